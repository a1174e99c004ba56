# R's tools for cleaning and describing a series, its checks of a regression, and its calendar regressors.
source("r_reference/record.R")
suppressMessages(library(forecast))

spoilt <- function(y) {
  y[c(15, 40)] <- y[c(15, 40)] * c(3, 0.3)
  replace(y, c(1, 7, 8, 9, 30, length(y) - 5), NA)
}
whole <- list(
  AirPassengers = AirPassengers, UKgas = UKgas, nottem = nottem, USAccDeaths = USAccDeaths, wineind = wineind,
  cmort = astsa::cmort, lh = lh, lynx = lynx, Nile = Nile, WWWusage = WWWusage, austres = austres
)
demand <- msts(colMeans(matrix(taylor, 2))[1:600], c(24, 168))
whole$demand <- demand
series <- c(whole, setNames(lapply(whole, spoilt), paste(names(whole), "spoilt")))

thinned <- function(x) as.vector(x)[unique(c(1:2, seq(1, length(x), 23), length(x) - 1:0))]
parts <- function(fit) unname(lapply(as.data.frame(unclass(fit)[, -1]), thinned))
found <- function(outliers) list(rows = I(outliers$index - 1), replacements = I(outliers$replacements))

answers <- lapply(series, function(y) list(
  mstl = list(
    default = parts(mstl(y)), logs = parts(mstl(y, lambda = 0, s.window = 9, iterate = 3, robust = TRUE))
  ),
  interpolated = lapply(list(default = na.interp(y), auto = na.interp(y, "auto"), linear = na.interp(y, linear = TRUE)), function(x) I(x[is.na(y)])),
  outliers = list(default = found(tsoutliers(y)), once = found(tsoutliers(y, 1)), logs = found(tsoutliers(y, lambda = 0))),
  clean = c(sum = sum(tsclean(y)), unfilled = sum(tsclean(y, FALSE), na.rm = TRUE), roots = sum(tsclean(y, lambda = 0.5))),
  frequency = findfrequency(y),
  ma = lapply(list(odd = ma(y, 5), even = ma(y, 4), uncentred = ma(y, 4, FALSE)), thinned),
  lambda = c(guerrero = BoxCox.lambda(y), loglik = BoxCox.lambda(y, "loglik"), bounded = BoxCox.lambda(y, "loglik", 0.1, 0.9))
))

petrol <- Seatbelts[, "PetrolPrice"]
law <- Seatbelts[, "law"]
drivers <- replace(Seatbelts[, "drivers"], c(5, 90), NA)
fits <- list(
  season = tslm(AirPassengers ~ trend + season), logs = tslm(UKgas ~ trend + season, lambda = 0),
  trend = tslm(Nile ~ trend),
  # R's CV fails on a tslm with gaps.
  regressors = lm(c(drivers) ~ factor(cycle(drivers)) + c(petrol) + c(law))
)
regressions <- lapply(fits, function(fit) {
  test <- function(result) unname(c(result$statistic, result$p.value, result$parameter))
  list(cv = CV(fit), default = test(if (inherits(fit, "tslm")) checkresiduals(fit, plot = FALSE) else lmtest::bgtest(fit, 24)), two = test(lmtest::bgtest(fit, 2)))
})

days <- lapply(c(monthly = 12, quarterly = 4), function(frequency) {
  y <- ts(0, start = c(2002, 1), end = c(2026, frequency), frequency = frequency)
  centres <- c("New York", "London", "NERC", "Toronto", "Zurich")
  c(
    list(monthdays = c(monthdays(y)), easter = c(easter(y)), easter_monday = c(easter(y, TRUE))),
    lapply(setNames(nm = centres), function(centre) as.vector(bizdays(y, centre)))
  )
})

record("series_tools", list(demand = c(demand), series = answers, regressions = regressions, days = days))
