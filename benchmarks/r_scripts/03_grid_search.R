# A search over orders in nested loops, with some fits that fail.
library(fpp2)
best <- NULL
for (p in 0:3) for (q in 0:2) {
  for (P in 0:1) {
    fit <- try(Arima(h02, order = c(p, 0, q), seasonal = list(order = c(P, 1, 1), period = 12), lambda = 0), silent = TRUE)
    if (inherits(fit, "try-error")) next
    if (is.null(best) || fit$aicc < best$aicc) best <- fit
  }
}
fc_best <- forecast(best, h = 24)
