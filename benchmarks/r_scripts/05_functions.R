# Helper functions and prefixes, with no library() call, and a main guard.
fit_one <- function(y, method = c("ets", "arima", "theta"), ...) {
  switch(match.arg(method),
    ets = forecast::forecast(forecast::ets(y, ...), h = 8),
    arima = forecast::forecast(forecast::auto.arima(y, ...), h = 8),
    theta = forecast::thetaf(y, h = 8)
  )
}
main <- function() {
  regions <- as.list(fpp2::visnights[, 1:6])
  fc_ets <<- lapply(regions, fit_one, dam = FALSE)
  fc_arima <<- Map(fit_one, regions, "arima", max.P = 1, ic = "bic")
  fc_theta <<- lapply(regions, fit_one, "theta")
}
if (sys.nframe() == 0) main()
