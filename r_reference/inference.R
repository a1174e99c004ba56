# Covariances and intervals of coefficients, fitted values several steps ahead, refits of ets, and arima.sim.
source("r_reference/record.R")
suppressMessages(library(forecast))

uncertainty <- function(fit) list(vcov = vcov(fit), confint = confint(fit, level = 0.9)[colnames(vcov(fit)), ])
belts <- Seatbelts[, c("PetrolPrice", "law")]
regression <- Arima(log(Seatbelts[, "drivers"]), c(1, 0, 1), c(0, 1, 1), belts)
refit <- function(y, rows, ...) {
  fit <- suppressMessages(ets(y, model = ets(head(y, rows), ...)))
  fc <- forecast(fit, 6, level = 95)
  list(label = fit$method, coef = fit$par, sigma2 = fit$sigma2, loglik = fit$loglik, mean = c(fc$mean), lower95 = c(fc$lower))
}
simulated <- function(model, ...) {
  set.seed(3)
  c(arima.sim(model, 12, ...))
}

record("inference", list(
  regression = uncertainty(regression),
  subset = uncertainty(arima(lh, c(3, 0, 0), fixed = c(NA, 0, NA, NA), transform.pars = FALSE)),
  fitted = list(
    regression = tail(c(fitted(regression, h = 3)), 30),
    drift = tail(c(fitted(Arima(airmiles, c(1, 1, 0), include.drift = TRUE), h = 2)), 20),
    ets = tail(c(fitted(ets(USAccDeaths, "AAA", FALSE), h = 14)), 58)
  ),
  refit = list(AirPassengers = refit(AirPassengers, 120), WWWusage = refit(WWWusage, 80), UKgas = refit(UKgas, 80, lambda = 0)),
  simulated = list(
    noise = simulated(list()),
    arma = simulated(list(ar = c(0.9, -0.5), ma = c(-0.2, 0.25)), sd = 2),
    integrated = simulated(list(order = c(0, 2, 1), ma = 0.6)),
    short_start = simulated(list(ar = 0.95, ma = 0.5), n.start = 2)
  )
))
