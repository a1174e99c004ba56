# Transforms and regressors as an R user writes them by hand.
source("r_reference/record.R")
suppressMessages(library(forecast))

bounds <- function(fc, undo = identity) lapply(
  list(mean = fc$mean, lower95 = fc$lower[, "95%"], upper95 = fc$upper[, "95%"]), function(x) undo(as.vector(x))
)
cmort <- astsa::cmort
line <- lm(cmort ~ time(cmort))
years <- as.vector(time(AirPassengers))
parabola <- lm(AirPassengers ~ years + I(years^2))
ahead <- predict(parabola, data.frame(years = 1961 + (0:13) / 12))
waves <- function(terms) lapply(as.data.frame(terms[c(1, 2, nrow(terms)), ]), I)
days <- msts(1:800, c(7, 365.25))

record("transforms", list(
  line = list(coef = unname(coef(line)), residuals = unname(head(residuals(line), 3))),
  parabola = c(
    list(coef = unname(coef(parabola))),
    bounds(snaive(ts(residuals(parabola), frequency = 12), 14), function(x) unname(x + ahead))
  ),
  guerrero = c(list(power = BoxCox.lambda(AirPassengers, lower = -0.9)), bounds(rwf(AirPassengers, 14, TRUE, lambda = "auto"))),
  log = bounds(snaive(AirPassengers, 14, lambda = 0)),
  scaled = head(as.vector(scale(presidents)), 5),
  # An ARMA of differences is an ARIMA.
  integrated = bounds(forecast(Arima(WWWusage, c(1, 1, 1), fixed = c(0.65, 0.53)), 14)),
  airline = bounds(forecast(Arima(AirPassengers, c(1, 1, 0), c(0, 1, 0), fixed = -0.3, lambda = 0), 30)),
  fourier = list(
    past = waves(fourier(AirPassengers, 6)), ahead = waves(fourier(AirPassengers, 2, 14)), two = waves(fourier(days, c(3, 2)))
  )
))
