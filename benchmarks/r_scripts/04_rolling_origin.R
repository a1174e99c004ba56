# Rolling origins: by refitting, by reusing the estimates, and through tsCV.
library(fpp2)
first <- Arima(window(auscafe, end = 2012), order = c(2, 1, 1), seasonal = c(0, 1, 2), lambda = 0)
fc_reused <- list()
for (year in 2013:2016) {
  moved <- Arima(window(auscafe, end = year), model = first)
  fc_reused[[length(fc_reused) + 1]] <- forecast(moved, h = 12)
}
far2 <- function(x, h) forecast(Arima(x, order = c(2, 0, 0)), h = h)
errors <- tsCV(lynx, far2, h = 2, initial = 20)
smooth <- ets(window(austourists, end = c(2012, 4)))
fc_smooth <- forecast(ets(austourists, model = smooth), h = 8)
