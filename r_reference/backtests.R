# R's tsCV, accuracy and dm.test. Run from the project's root: tsplug r run r_reference/backtests.R
suppressMessages(library(forecast))
source("r_reference/record.R")

air <- log(AirPassengers)
airline <- function(y, ...) Arima(y, c(0, 1, 1), c(0, 1, 1), ...)
by_airline <- function(y, h) forecast(airline(y), h)
from <- function(errors, origin) unname(as.matrix(errors)[origin:(NROW(errors) - 1), , drop = FALSE])

# tsCV's first fold trains on initial + 1 rows, and with a window on initial + window rows.
gappy <- replace(air, c(30, 31, 125, 133), NA)
once <- airline(window(air, end = c(1958, 12)))
year <- cbind(year = as.numeric(time(LakeHuron)) - 1920)
with_year <- function(y, h, xreg, newxreg) forecast(Arima(y, c(2, 0, 0), xreg = xreg), xreg = newxreg)
errors <- list(
  expanding = from(tsCV(air, by_airline, h = 3, initial = 119), 120),
  window = from(tsCV(air, by_airline, h = 3, window = 100), 100),
  gaps = from(tsCV(gappy, by_airline, h = 3, initial = 119), 120),
  no_refit = from(tsCV(air, function(y, h) forecast(Arima(y, model = once), h), h = 3, initial = 119), 120),
  box_cox = from(tsCV(AirPassengers, function(y, h) forecast(airline(y, lambda = "auto"), h), h = 3, initial = 129), 130),
  regressors = from(tsCV(LakeHuron, with_year, h = 2, xreg = year, initial = 79), 80),
  drift = from(tsCV(Nile, rwf, drift = TRUE, h = 4, initial = 9), 10),
  ets = from(tsCV(Nile, function(y, h) forecast(ets(y), h), h = 2, initial = 89), 90)
)

measures <- function(table) lapply(split(table, row(table)), setNames, colnames(table)) |> setNames(rownames(table))
accuracies <- list(
  seasonal = measures(accuracy(forecast(once, 24), window(air, start = 1959))),
  yearly = measures(accuracy(rwf(window(Nile, end = 1950), 20, drift = TRUE), Nile)),
  gaps = measures(accuracy(snaive(window(gappy, end = c(1958, 12)), 24), gappy))
)

first <- as.matrix(tsCV(Nile, naive, h = 3, initial = 19))[20:97, ]
second <- as.matrix(tsCV(Nile, meanf, h = 3, initial = 19))[20:97, ]
options <- expand.grid(
  h = c(1, 3), power = 1:2, alternative = c("two.sided", "less", "greater"), varestimator = c("acf", "bartlett"),
  stringsAsFactors = FALSE
)
tests <- lapply(seq_len(nrow(options)), function(row) {
  given <- as.list(options[row, ])
  test <- do.call(dm.test, c(list(first[, given$h], second[, given$h]), given))
  list(options = given, statistic = unname(test$statistic), p_value = unname(test$p.value))
})

record("backtests", list(errors = errors, accuracy = accuracies, diebold_mariano = tests))
