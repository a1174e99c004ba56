# R's arima, Arima and auto.arima, and the inputs on which they go wrong.
# Run from the project's root: tsplug r run r_reference/arima.R
suppressMessages(library(forecast))
source("r_reference/record.R")

H <- 8
ends <- function(x) as.numeric(x)[c(1:3, length(x) - 2:0)]

answer <- function(fit, newxreg = NULL) {
  free <- names(fit$coef)[fit$mask]
  shared <- list(
    coef = as.list(fit$coef), se = if (length(free)) as.list(setNames(sqrt(diag(fit$var.coef)), free)),
    sigma2 = fit$sigma2, loglik = fit$loglik, aic = fit$aic, residual_ends = ends(residuals(fit))
  )
  if (!inherits(fit, "forecast_ARIMA")) {
    ahead <- predict(fit, H, newxreg = newxreg)
    half <- qnorm(0.975) * ahead$se
    return(c(shared, list(mean = c(ahead$pred), lower95 = c(ahead$pred - half), upper95 = c(ahead$pred + half))))
  }
  ahead <- forecast(fit, H, level = 95, xreg = newxreg)
  c(shared, list(
    label = as.character(fit), aicc = fit$aicc, bic = fit$bic, fitted_ends = ends(fitted(fit)),
    mean = c(ahead$mean), lower95 = c(ahead$lower), upper95 = c(ahead$upper)
  ))
}
refusal <- function(call) tryCatch({ suppressWarnings(call); NULL }, error = conditionMessage)

air <- log(AirPassengers)
airline <- function(y, ...) Arima(y, c(0, 1, 1), c(0, 1, 1), ...)
gappy <- replace(air, c(5, 30, 31, 125), NA)
deaths <- window(log(Seatbelts[, "drivers"]), end = c(1984, 4))
causes <- Seatbelts[, c("kms", "PetrolPrice", "law")]
past <- causes[seq_along(deaths), ]
future <- causes[-seq_along(deaths), ]
early <- window(air, end = c(1957, 12))

given <- list(
  css_ar = answer(arima(astsa::cmort, c(3, 0, 0), method = "CSS")),
  white_noise = answer(arima(lh)),
  no_mean = answer(arima(diff(LakeHuron), c(1, 0, 2), include.mean = FALSE)),
  ml = answer(arima(LakeHuron, c(2, 0, 1), method = "ML")),
  untransformed = answer(arima(lh, c(1, 0, 1), transform.pars = FALSE)),
  twice_differenced = answer(arima(austres, c(0, 2, 1))),
  seasonal_ar = answer(arima(nottem, c(1, 0, 0), c(2, 1, 0))),
  seasonal_css = answer(arima(USAccDeaths, c(1, 1, 1), c(0, 1, 1), method = "CSS")),
  own_period = answer(arima(log(lynx), c(2, 0, 0), list(order = c(0, 0, 1), period = 10))),
  fixed_ma = answer(arima(air, c(0, 1, 2), c(0, 1, 1), fixed = c(NA, 0.1, NA))),
  fixed_mean = answer(arima(lh, c(1, 0, 0), fixed = c(NA, 2.5))),
  all_fixed = answer(arima(lh, c(1, 0, 0), fixed = c(0.5, 2.4), transform.pars = FALSE)),
  gaps = answer(airline(gappy)),
  gaps_css = answer(arima(presidents, c(2, 0, 0), method = "CSS")),
  random_walk = answer(Arima(Nile, c(0, 1, 0))),
  constant = answer(Arima(UKgas, c(1, 0, 0), c(0, 1, 1), include.constant = TRUE, lambda = 0.25)),
  trend = answer(Arima(LakeHuron, c(2, 0, 0), include.drift = TRUE)),
  forecast_css = answer(Arima(WWWusage, c(1, 1, 1), method = "CSS")),
  biasadj = answer(airline(AirPassengers, lambda = "auto", biasadj = TRUE)),
  regressors = answer(Arima(deaths, c(1, 0, 0), c(1, 0, 0), xreg = past), future),
  applied = answer(Arima(air, model = airline(early))),
  applied_drift = answer(Arima(air, model = Arima(early, c(1, 0, 0), c(0, 1, 0), include.drift = TRUE)))
)

chosen <- list(
  lynx = answer(auto.arima(lynx)),
  approximated = answer(auto.arima(wineind)),
  quarterly = answer(auto.arima(woolyrnq)),
  drift = answer(auto.arima(austres, max.d = 1)),
  full_search = answer(auto.arima(lh, stepwise = FALSE)),
  bic = answer(auto.arima(LakeHuron, ic = "bic")),
  stationary = answer(auto.arima(Nile, stationary = TRUE)),
  not_seasonal = answer(auto.arima(USAccDeaths, seasonal = FALSE)),
  given_d = answer(auto.arima(ldeaths, d = 1, D = 1, max.P = 0)),
  no_drift = answer(auto.arima(airmiles, d = 1, allowdrift = FALSE)),
  adf = answer(auto.arima(BJsales, test = "adf")),
  ocsb = answer(auto.arima(UKgas, seasonal.test = "ocsb", lambda = 0)),
  few_models = answer(suppressWarnings(auto.arima(sunspot.year, nmodels = 7))),
  box_cox = answer(auto.arima(JohnsonJohnson, lambda = "auto", biasadj = TRUE)),
  gaps = answer(auto.arima(gappy)),
  regressors = answer(auto.arima(deaths, xreg = past[, 2:3], max.P = 1, max.Q = 1), future[, 2:3]),
  three_values = answer(auto.arima(c(4, 7, 5))),
  five_values = answer(auto.arima(c(4, 7, 5, 9, 8)))
)

# Beside each fault is a call that R gets right, and that has the same answer.
climb <- ts(c(1.1^(1:24)) + sin(1:24) / 10)
days <- ts(10 * sin(2 * pi * (1:1100) / 365) + sin((1:1100)^2), frequency = 365)
small_ar <- function(...) arima(USAccDeaths, c(1, 0, 0), c(2, 1, 0), fixed = c(0.003, -0.8, -0.5), transform.pars = FALSE, ...)
late <- ts(c(NA, NA, NA, austres))
faults <- list(
  climb = list(r = refusal(arima(climb, c(1, 0, 0))), right = answer(arima(climb, c(1, 0, 0), method = "ML"))),
  huge = list(r = refusal(arima(Nile * 1e9, c(1, 0, 1))), right = answer(arima(Nile, c(1, 0, 1)))),
  high_level = list(r = answer(airline(air + 1e5)), right = answer(airline(air))),
  zero_regressor = list(r = refusal(Arima(deaths, c(1, 0, 0), xreg = cbind(past[, 3, drop = FALSE], zero = 0)))),
  collinear = list(
    r = refusal(Arima(deaths, c(1, 0, 0), xreg = cbind(law = past[, 3], twice = 2 * past[, 3]))),
    right = answer(Arima(deaths, c(1, 0, 0), xreg = past[, 3, drop = FALSE]), future[, 3, drop = FALSE])
  ),
  tiny = list(r = as.character(auto.arima(WWWusage / 1e7)), right = answer(auto.arima(WWWusage))),
  long_season = list(r = refusal(arima(days, c(0, 0, 0), c(0, 1, 1)))),
  small_ar = list(
    r_is_off = !isTRUE(abs(suppressWarnings(small_ar())$loglik - small_ar(SSinit = "Rossignol2011")$loglik) < 0.01),
    right = answer(small_ar(SSinit = "Rossignol2011"))
  ),
  leading_gaps = list(r = answer(auto.arima(late, max.d = 1)), right = answer(auto.arima(ts(c(austres)), max.d = 1)))
)

powers <- list(
  AirPassengers = BoxCox.lambda(AirPassengers, lower = -0.9), lynx = BoxCox.lambda(lynx, lower = -0.9),
  UKgas = BoxCox.lambda(UKgas, lower = -0.9), presidents = BoxCox.lambda(presidents, lower = -0.9)
)
record("arima", list(given = given, chosen = chosen, faults = faults, guerrero = powers))
