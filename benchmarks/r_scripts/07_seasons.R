# Long and multiple seasons.
library(fpp2)
fc_calls <- stlf(subset(calls, end = 2600), h = 169)
fc_mstl <- forecast(mstl(taylor), h = 48, method = "naive")
fc_weekly <- forecast(window(gasoline, start = 2010), h = 52)
cafe <- window(auscafe, start = 2004)
fc_fourier <- lapply(1:3, function(K) {
  fit <- auto.arima(cafe, xreg = fourier(cafe, K = K), seasonal = FALSE, lambda = 0)
  forecast(fit, xreg = fourier(cafe, K = K, h = 24))
})
fc_tbats <- forecast(tbats(window(auscafe, start = 2010), use.parallel = FALSE))
fc_stlm <- forecast(stlm(usmelec, method = "arima", lambda = 0), h = 12)
