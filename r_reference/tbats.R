# tbats and bats: each way of choosing harmonics, several and fractional seasons, and every option.
source("r_reference/cases.R")

series <- list(
  air = AirPassengers, deaths = USAccDeaths, gas = first(UKgas, 48), usage = WWWusage, miles = airmiles,
  signed = first(USAccDeaths, 48) - 9000, weekly = first(astsa::cmort, 160), short = first(AirPassengers, 20),
  demand = ts(c(taylor)[seq(1, by = 2, length.out = 380)], frequency = 24), constant = ts(rep(7, 20), frequency = 4)
)
numbered <- function(name, values) if (length(values)) setNames(as.numeric(values), paste0(name, seq_along(values)))
case <- case_of(series, function(fit) {
  coef <- c(
    alpha = fit[["alpha"]], beta = fit[["beta"]], phi = fit[["damping.parameter"]],
    numbered("gamma", fit[["gamma.values"]]),
    numbered("gamma_one", fit[["gamma.one.values"]]), numbered("gamma_two", fit[["gamma.two.values"]]),
    numbered("ar", fit[["ar.coefficients"]]), numbered("ma", fit[["ma.coefficients"]])
  )
  parts <- if (is.finite(fit$AIC)) tbats.components(fit)
  components <- lapply(setNames(nm = colnames(parts)), function(name) tail(c(parts[, name]), 3))
  list(coef = coef, sigma2 = fit$variance, aic = fit$AIC, components = components)
})
# forecast() looks for beta under the name beta.v, which no fit has. Given that, its intervals are right.
ahead <- function(fit) forecast(modifyList(fit, list(beta.v = fit[["beta"]])), H)

record_cases("tbats", series, list(
  case("air", "tbats()", ahead(tbats(y))),
  case("deaths", "tbats()", ahead(tbats(y))),
  case("gas", "tbats(biasadj=True)", ahead(tbats(y, biasadj = TRUE))),
  case("usage", "tbats()", ahead(tbats(y))),
  case("short", "tbats()", ahead(tbats(y))),
  case("signed", "tbats(use_trend=True)", ahead(tbats(y, use.trend = TRUE))),
  case("constant", "tbats()", ahead(tbats(y))),
  case("weekly", "tbats(seasonal_periods=52.18, use_box_cox=False)", ahead(tbats(y, FALSE, seasonal.periods = 52.18))),
  case(
    "demand", "tbats(seasonal_periods=(24, 168), use_box_cox=False, use_trend=False)",
    ahead(tbats(y, FALSE, FALSE, seasonal.periods = c(24, 168)))
  ),
  case(
    "gas", "tbats(use_box_cox=True, use_trend=True, use_damped_trend=False, bc_lower=-1, bc_upper=2)",
    ahead(tbats(y, TRUE, TRUE, FALSE, bc.lower = -1, bc.upper = 2))
  ),
  case("air", "bats()", ahead(bats(y))),
  case("deaths", "bats(biasadj=True)", ahead(bats(y, biasadj = TRUE))),
  case("gas", "bats(use_damped_trend=True)", ahead(bats(y, use.damped.trend = TRUE))),
  case("miles", "bats()", ahead(bats(y))),
  case(
    "usage", "bats(use_box_cox=False, use_trend=False, use_arma_errors=False)",
    ahead(bats(y, FALSE, FALSE, use.arma.errors = FALSE))
  ),
  case(
    "demand", "bats(seasonal_periods=(12, 24), use_box_cox=False, use_arma_errors=False)",
    ahead(bats(y, FALSE, seasonal.periods = c(12, 24), use.arma.errors = FALSE))
  ),
  case(
    "air", "bats(seasonal_periods=(4, 6), use_box_cox=False, use_arma_errors=False)",
    ahead(bats(y, FALSE, seasonal.periods = c(4, 6), use.arma.errors = FALSE))
  )
))
