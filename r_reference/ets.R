# ets and its presets: every form, every option, gaps, and short series.
source("r_reference/cases.R")

series <- list(
  air = AirPassengers, deaths = USAccDeaths, gas = first(UKgas, 48), usage = WWWusage, miles = airmiles,
  signed = first(USAccDeaths, 48) - 9000, two_years = first(AirPassengers, 30), weekly = first(astsa::cmort, 120),
  sevens = first(ldeaths, 50, 7), gappy = with_gaps(first(UKgas, 48), c(15, 16, 30, 48)), early_gap = presidents,
  five = first(airmiles, 5), nine = first(UKgas, 9), nine_gappy = with_gaps(first(UKgas, 9), 2),
  constant = ts(rep(7, 20), frequency = 4), huge = Nile * 1e9, tiny = Nile / 1e9,
  # N1365 of the M3 competition, with gaps: a single run of SciPy's L-BFGS-B stalls on it.
  valley = ts(c(
    5386.09, 5316.12, 5331.11, 5344.44, 5254.48, NA, 5341.11, 5367.76, 5359.43, 5337.78, 5399.42, 5382.76, 5259.48,
    5194.5, NA, 5172.84, 5016.24, 4954.6, 5002.92, 4987.92, 4904.62, 4894.63, 4956.27, 5002.92, 4919.62, 4909.62,
    4972.93, 5096.21, 5027.9, 5024.57, 5076.22, NA, 5101.21, 5089.55, 5142.86, 5237.82, 5119.53, 5006.25, 5036.23,
    5131.19, 5079.55, 5027.9, 5087.88, 5136.19
  ), frequency = 4)
)
case <- case_of(series, function(fit) {
  c(list(coef = fit$par, sigma2 = fit$sigma2), fit[intersect(c("loglik", "aic", "aicc", "bic"), names(fit))])
})
ahead <- function(...) forecast(ets(...), H, npaths = PATHS)
text <- function(...) sprintf("ets(%s, npaths=%d)", sprintf(...), PATHS)

forms <- expand.grid(error = c("A", "M"), trend = c("N", "A", "Ad", "M", "Md"), season = c("N", "A", "M"))
every_form <- unname(apply(forms, 1, function(form) {
  letters <- paste(substr(form, 1, 1), collapse = "")
  damped <- nchar(form[["trend"]]) == 2
  model <- text("components='%s', damped=%s, restrict=False", letters, if (damped) "True" else "False")
  eval(bquote(case("gas", model, ahead(y, .(letters), .(damped), restrict = FALSE))))
}))
automatic <- lapply(setdiff(names(series), "air"), function(name) case(name, "ets()", ahead(y)))
criteria <- lapply(c("amse", "mse", "sigma", "mae"), function(criterion) {
  eval(bquote(case("gas", text("components='MAM', opt_crit='%s'", criterion), ahead(y, "MAM", opt.crit = .(criterion)))))
})

record_cases("ets", series, c(every_form, automatic, criteria, list(
  case("usage", "ets(opt_crit='amse', nmse=6)", ahead(y, opt.crit = "amse", nmse = 6)),
  case("gas", "ets(ic='bic')", ahead(y, ic = "bic")),
  case("two_years", "ets(ic='aic')", ahead(y, ic = "aic")),
  case("gas", "ets(additive_only=True)", ahead(y, additive.only = TRUE)),
  case("miles", text("allow_multiplicative_trend=True"), ahead(y, allow.multiplicative.trend = TRUE)),
  case("usage", "ets(bounds='admissible')", ahead(y, bounds = "admissible")),
  case("deaths", "ets(components='AAA', bounds='admissible')", ahead(y, "AAA", bounds = "admissible")),
  case("deaths", "ets(components='AAA', bounds='usual')", ahead(y, "AAA", bounds = "usual")),
  case("usage", "ets(lower=(0.1, 0.05, 0, 0.7), upper=(0.8, 0.3, 1, 0.9))",
       ahead(y, lower = c(0.1, 0.05, 0, 0.7), upper = c(0.8, 0.3, 1, 0.9))),
  case("gas", "ets(alpha=0.3)", ahead(y, alpha = 0.3)),
  case("gas", "ets(beta=0.05, gamma=0.2)", ahead(y, beta = 0.05, gamma = 0.2)),
  case("usage", "ets(components='AAN', damped=True, phi=0.9)", ahead(y, "AAN", TRUE, phi = 0.9)),
  case("air", "ets(box_cox=0)", ahead(y, lambda = 0)),
  case("gas", "ets(box_cox='auto', biasadj=True)", ahead(y, lambda = "auto", biasadj = TRUE)),
  case("signed", text("components='AAM', restrict=False"), ahead(y, "AAM", restrict = FALSE)),
  case("nine", "ets(components='AAA')", ahead(y, "AAA")),
  case("five", "ets(components='ANN')", ahead(y, "ANN")),
  case("usage", "ses()", ses(y, H)),
  case("usage", "ses(alpha=0.3, initial='simple')", ses(y, H, alpha = 0.3, initial = "simple")),
  case("miles", "holt()", holt(y, H)),
  case("usage", "holt(damped=True)", holt(y, H, damped = TRUE)),
  case("usage", "holt(initial='simple')", holt(y, H, initial = "simple")),
  case("nine_gappy", "holt(initial='simple')", holt(y, H, initial = "simple")),
  case("miles", "holt(damped=True, exponential=True, npaths=200)", holt(y, H, TRUE, exponential = TRUE, npaths = 200)),
  case("valley", "holt(initial='simple', exponential=True, npaths=200)",
       holt(y, H, initial = "simple", exponential = TRUE, npaths = 200)),
  case("deaths", "holt_winters()", hw(y, H)),
  case("air", "holt_winters(seasonal='multiplicative')", hw(y, H, "multiplicative")),
  case("gas", "holt_winters(seasonal='multiplicative', damped=True)", hw(y, H, "multiplicative", TRUE)),
  case("deaths", "holt_winters(initial='simple')", hw(y, H, initial = "simple")),
  case("gas", "holt_winters(seasonal='multiplicative', initial='simple')", hw(y, H, "multiplicative", initial = "simple"))
)))
