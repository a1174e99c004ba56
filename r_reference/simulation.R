# Sample paths and bootstrapped intervals of ETS and ARIMA.
source("r_reference/cases.R")
SEED <- 7
FEW <- 3

belts <- cbind(petrol = c(Seatbelts[, "PetrolPrice"]), kms = c(Seatbelts[, "kms"]) / 1e4)[1:(60 + H), ]
past <- belts[1:60, ]
ahead <- belts[-(1:60), ]
series <- list(
  air = first(AirPassengers, 60), gas = first(UKgas, 48), usage = WWWusage, lh = lh, miles = airmiles,
  drivers = first(Seatbelts[, "drivers"], 60), gappy = with_gaps(first(UKgas, 48), c(15, 16, 30))
)

case <- function(name, model, call, regressors = FALSE, npaths = PATHS) {
  y <- series[[name]]
  fit <- model_of(suppressWarnings(eval(substitute(call))))
  paths <- function(count, bootstrap) {
    set.seed(SEED)
    replicate(count, c(simulate(fit, H, bootstrap = bootstrap, xreg = if (regressors) ahead)))
  }
  set.seed(SEED)
  # forecast(bootstrap = TRUE) loses the regressors on their way to simulate, so its steps are taken here.
  bounds <- if (regressors) t(apply(paths(npaths, TRUE), 1, quantile, c(0.025, 0.975), type = 8)) else {
    with(forecast(fit, H, level = 95, bootstrap = TRUE, npaths = npaths), cbind(c(lower), c(upper)))
  }
  list(
    series = name, model = model, sigma2 = fit$sigma2, normal = paths(FEW, FALSE), bootstrap = paths(FEW, TRUE),
    npaths = npaths, bounds = bounds, xreg = if (regressors) past, newxreg = if (regressors) ahead
  )
}
model_of <- function(fit) if (inherits(fit, "forecast")) fit$model else fit
arima_text <- function(text) sprintf("arima(%s, dialect='forecast')", text)

record_cases("simulation", series, list(
  case("air", "ets()", ets(y)),
  case("gas", "ets(components='AAA', damped=True)", ets(y, "AAA", TRUE)),
  case("gas", "ets(components='MAM', damped=True)", ets(y, "MAM", TRUE)),
  case("miles", "ets(components='MMN', damped=True)", ets(y, "MMN", TRUE)),
  case("gas", "ets(box_cox=0.3, biasadj=True)", ets(y, lambda = 0.3, biasadj = TRUE), npaths = 5000),
  case("gappy", "ets()", ets(y)),
  case("usage", "ses()", ses(y)),
  case("usage", "holt(damped=True)", holt(y, damped = TRUE)),
  case("air", "holt_winters(seasonal='multiplicative')", hw(y, seasonal = "multiplicative")),
  case("gas", "holt_winters(initial='simple')", hw(y, initial = "simple")),
  case("lh", "arima(order=(2, 0, 0))", `$<-`(arima(y, c(2, 0, 0)), "x", y)),
  case("lh", arima_text("order=(1, 0, 1), method='CSS'"), Arima(y, c(1, 0, 1), method = "CSS")),
  case("drivers", arima_text("order=(0, 0, 1), seasonal=(0, 0, 1)"), Arima(y, c(0, 0, 1), c(0, 0, 1))),
  case("miles", arima_text("order=(1, 0, 0), include_drift=True"), Arima(y, c(1, 0, 0), include.drift = TRUE)),
  case("miles", arima_text("order=(0, 1, 1), include_drift=True"), Arima(y, c(0, 1, 1), include.drift = TRUE)),
  case("usage", arima_text("order=(2, 2, 1)"), Arima(y, c(2, 2, 1))),
  case("air", arima_text("order=(0, 1, 1), seasonal=(0, 1, 1), box_cox=0"), Arima(y, c(0, 1, 1), c(0, 1, 1), lambda = 0)),
  case("gappy", arima_text("order=(1, 0, 0), seasonal=(1, 1, 0)"), Arima(y, c(1, 0, 0), c(1, 1, 0))),
  case("gas", "auto_arima(box_cox=0.5)", auto.arima(y, lambda = 0.5)),
  case("drivers", arima_text("order=(1, 0, 0), seasonal=(0, 1, 0), include_drift=True, box_cox=0"),
       Arima(y, c(1, 0, 0), c(0, 1, 0), past, include.drift = TRUE, lambda = 0), regressors = TRUE),
  case("drivers", arima_text("order=(1, 0, 1)"), Arima(y, c(1, 0, 1), xreg = past), regressors = TRUE)
))
