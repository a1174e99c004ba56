# The mean, the random walks and tslm, with and without gaps and Box-Cox.
source("r_reference/cases.R")

from_april <- window(USAccDeaths, start = c(1973, 4))
series <- list(
  deaths = from_april, gappy = with_gaps(from_april, c(14, 15, 40, 64, 69)), miles = airmiles,
  drivers = window(Seatbelts[, "drivers"], end = c(1983, 10))
)
case <- case_of(series, function(fit) {
  if (!inherits(fit, "lm")) return(list())
  fit$residuals <- na.omit(c(fit$residuals)) # tslm pads them, which lm's own methods do not expect
  fit$fitted.values <- model.response(fit$model) - fit$residuals
  list(coef = coef(fit), se = sqrt(diag(vcov(fit))), sigma2 = sigma(fit)^2, loglik = c(logLik(fit)), aic = AIC(fit))
})

on_each <- function(name) list(
  case(name, "mean()", meanf(y, H)),
  case(name, "naive()", naive(y, H)),
  case(name, "snaive()", snaive(y, H)),
  case(name, "drift()", rwf(y, H, drift = TRUE)),
  case(name, "mean(box_cox=0)", meanf(y, H, lambda = 0)),
  case(name, "snaive(box_cox=0.5)", snaive(y, H, lambda = 0.5)),
  case(name, "drift(box_cox=0, biasadj=True)", rwf(y, H, drift = TRUE, lambda = 0, biasadj = TRUE)),
  case(name, "tslm(season=False)", forecast(tslm(y ~ trend), h = H))
)
window_mean <- function(y, width) modifyList(
  meanf(tail(y[!is.na(y)], width), H),
  list(method = paste("Mean of the last", width, "values"), fitted = NULL, residuals = NULL)
)
belts <- as.data.frame(Seatbelts)[c("PetrolPrice", "law")]
past <- seq_along(series$drivers)

record_cases("baselines", series, c(on_each("deaths"), on_each("gappy"), on_each("miles"), list(
  case("deaths", "window_mean()", window_mean(y, 12)),
  case("gappy", "window_mean(width=7)", window_mean(y, 7)),
  case("miles", "window_mean()", window_mean(y, 3)),
  case("deaths", "tslm()", forecast(tslm(y ~ trend + season), h = H)),
  case("gappy", "tslm()", forecast(tslm(y ~ trend + season), h = H)),
  case("deaths", "tslm(trend=False)", forecast(tslm(y ~ season), h = H)),
  case("deaths", "tslm(box_cox=0)", forecast(tslm(y ~ trend + season, lambda = 0), h = H)),
  c(
    case("drivers", "tslm()", forecast(tslm(y ~ trend + season + PetrolPrice + law, belts[past, ]), belts[-past, ])),
    list(xreg = as.list(belts[past, ]), newxreg = as.list(belts[-past, ]))
  )
)))
