# R's thetaf, stlf and baggedETS on classic series.
source("r_reference/cases.R")

gaps <- c(4, 51, 52, 100)
series <- list(
  AirPassengers = AirPassengers, UKgas = UKgas, USAccDeaths = USAccDeaths, Nile = Nile, austres = austres,
  returns = replace(UKgas, 9, -20), lynx = lynx, gapped = with_gaps(AirPassengers, gaps), short = first(Nile, 5),
  long = first(co2, 261, 1), two_cycles = first(UKgas, 8), weekly = first(astsa::cmort, 200, 52.18),
  closed = ts(replace(rep(c(1.1, 2.3, 2.9, 4.2, 6.7, 9.1, 0), 12) * (1 + sin(1:84) / 9), 30:45, 0), frequency = 7),
  demand = ts(colMeans(matrix(taylor, 2))[1:500], frequency = 168)
)
series$gapped_demand <- with_gaps(series$demand, c(gaps, 300:330))
series$short_demand <- first(series$gapped_demand, 299)

theta <- case_of(series, function(model) {
  list(coef = c(alpha = unname(model$alpha), drift = unname(model$drift)), sigma2 = model$sigma2)
})
by_stl <- case_of(series, function(model) {
  if (inherits(model, "rw_model")) return(list())
  list(coef = coef(model), sigma2 = model$sigma2, loglik = model$loglik, aicc = model$aicc)
})
bagged <- case_of(series, function(model) list(members = vapply(model$models, as.character, "")))

# Those of the forecast are the smoother's, without the season.
own_residuals <- function(fc) modifyList(fc, list(residuals = residuals(fc$model)))
hourly <- function(y) msts(y, c(24, 168))
with_range <- function(fit) {
  fc <- forecast(fit, h = H)
  modifyList(fc, list(lower = cbind(fc$lower, fc$lower), upper = cbind(fc$upper, fc$upper)))
}
bag <- function(y, num, block_size = NULL, ...) with_range(baggedETS(y, bld.mbb.bootstrap(y, num, block_size), ...))
wave <- cbind(wave = sin(seq_len(72 + H)))

record_cases("decomposed", series, c(
  lapply(c("AirPassengers", "UKgas", "Nile", "austres", "returns", "short", "two_cycles", "closed"), function(name) {
    theta(name, "thetaf", own_residuals(thetaf(y, H)))
  }),
  lapply(c("AirPassengers", "UKgas", "gapped", "weekly"), function(name) by_stl(name, "stlf", stlf(y, H))),
  lapply(c("demand", "gapped_demand", "short_demand"), function(name) {
    c(by_stl(name, "stlf", stlf(hourly(y), H)), list(periods = c(24, 168)))
  }),
  lapply(c("UKgas", "Nile", "lynx", "short", "long", "two_cycles", "closed"), function(name) {
    bagged(name, "bagged_ets(num=4, member_range=True)", bag(y, 4))
  }),
  list(
    theta("AirPassengers", "thetaf(box_cox='auto')", thetaf(y, H, lambda = "auto")),
    by_stl("AirPassengers", "stlf(box_cox=0, biasadj=True)", stlf(y, H, lambda = 0, biasadj = TRUE)),
    by_stl("UKgas", "stlf(s_window='periodic', t_window=13, robust=True)", stlf(y, H, "periodic", 13, TRUE)),
    by_stl("UKgas", "stlf(etsmodel='AAN', damped=True)", stlf(y, H, etsmodel = "AAN", damped = TRUE)),
    by_stl("gapped", "stlf(method='arima', box_cox='auto')", stlf(y, H, method = "arima", lambda = "auto")),
    by_stl("gapped", "stlf(method='naive')", stlf(y, H, method = "naive")),
    by_stl("UKgas", "stlf(method='rwdrift')", stlf(y, H, method = "rwdrift")),
    c(
      by_stl("USAccDeaths", "stlf(method='arima')", stlf(
        y, H, method = "arima", xreg = wave[1:72, , drop = FALSE], newxreg = wave[-(1:72), , drop = FALSE]
      )),
      list(xreg = list(wave = wave[1:72]), newxreg = list(wave = wave[-(1:72)]))
    ),
    c(
      by_stl("demand", "stlf(s_window=(7, 9), box_cox=0)", stlf(hourly(y), H, c(7, 9), lambda = 0)),
      list(periods = c(24, 168))
    ),
    bagged("USAccDeaths", "bagged_ets(components='ANA', num=3, block_size=5, member_range=True)", bag(y, 3, 5, model = "ANA"))
  )
))
