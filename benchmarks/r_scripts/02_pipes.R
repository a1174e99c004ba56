# Pipes of both kinds, and a right assignment.
library(fpp2)
elecequip %>% stl(s.window = "periodic") %>% seasadj() -> adjusted
fc_equipment <- adjusted %>%
  Arima(order = c(3, 1, 1)) %>%
  forecast(h = 18)
fc_retail <- euretail |> Arima(order = c(0, 1, 3), seasonal = c(0, 1, 1)) |> forecast(h = 12, fan = TRUE)
elecequip %>% stl(t.window = 13, s.window = "periodic", robust = TRUE) %>% forecast(method = "naive") -> fc_stl
fc_auto <- a10 %>% window(start = 2000) %>% forecast(h = 6)
fc_cement <- qcement %>% window(start = 1988) %>% ets() %>% forecast(h = 12, level = 99)
