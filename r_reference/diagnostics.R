# R's diagnostics on classic series, whole and with gaps.
source("r_reference/record.R")
suppressMessages(library(forecast))

gapped <- function(y) replace(y, c(1, 7, 8, 9, 30, length(y) - 5), NA)
whole <- list(
  AirPassengers = AirPassengers, UKgas = UKgas, nottem = nottem, USAccDeaths = USAccDeaths, co2 = co2,
  cmort = astsa::cmort, lh = lh, lynx = lynx, Nile = Nile, WWWusage = WWWusage, austres = austres, BJsales = BJsales
)
series <- c(whole, setNames(lapply(whole, gapped), paste(names(whole), "with gaps")), list(presidents = presidents))

values <- function(correlations) I(as.vector(correlations$acf))
test <- function(result) list(
  statistic = unname(result$statistic), p_value = unname(result$p.value), parameter = unname(result$parameter)
)
silently <- function(expression) { capture.output(result <- suppressWarnings(expression)); result }
# Every 23rd value and both ends: all seasons, in a tenth of the space.
thinned <- function(x) as.vector(x)[unique(c(1:2, seq(1, length(x), 23), length(x) - 1:0))]
parts <- function(trend, seasonal, remainder) lapply(list(trend = trend, seasonal = seasonal, remainder = remainder), thinned)

stl_options <- list(
  periodic = list(s.window = "periodic"),
  window = list(s.window = 7),
  robust = list(s.window = 13, robust = TRUE),
  detailed = list(s.window = 8, s.degree = 1, t.window = 20, t.degree = 0, l.window = 15, t.jump = 3, inner = 3, outer = 1)
)

answers <- lapply(series, function(y) {
  x <- as.vector(na.omit(c(y)))
  lagged <- sapply(c(0, 1, 2, 12), function(lag) c(rep(NA, lag), y)[seq_along(y)])
  choices <- expand.grid(test = c("kpss", "adf", "pp"), type = c("level", "trend"), alpha = c(0.01, 0.05, 0.1), stringsAsFactors = FALSE)
  answer <- list(
    acf = values(acf(y, plot = FALSE, na.action = na.pass)),
    pacf = values(pacf(y, plot = FALSE, na.action = na.pass)),
    ccf = values(ccf(y, sqrt(stats::lag(y, -3)), plot = FALSE, na.action = na.pass)),
    lagged = cor(lagged, use = "pairwise.complete.obs"),
    ljung_box = test(silently(checkresiduals(diff(y), plot = FALSE))),
    kpss = list(level = test(silently(tseries::kpss.test(x))), trend = test(silently(tseries::kpss.test(x, "Trend")))),
    adf = list(default = test(silently(tseries::adf.test(x))), one_lag = test(silently(tseries::adf.test(x, k = 1)))),
    adf_level = urca::ur.df(x, "drift", lags = 2)@teststat[1],
    pp = lapply(c(level = "constant", trend = "trend"), function(model) urca::ur.pp(x, "Z-tau", model)@teststat[1]),
    ndiffs = setNames(mapply(ndiffs, list(y), choices$alpha, choices$test, choices$type), do.call(paste, choices)),
    interpolated = I(as.vector(na.interp(y))[is.na(y)])
  )
  if (frequency(y) == 1) return(answer)
  filled <- na.interp(y)
  at_gaps <- 0 * y
  c(answer, list(
    strength = forecast:::seas.heuristic(y),
    nsdiffs = c(seas = nsdiffs(y), twice = nsdiffs(y, max.D = 2), ocsb = silently(nsdiffs(y, test = "ocsb"))),
    stl = lapply(stl_options, function(options) {
      fit <- do.call(stl, c(list(filled), options))$time.series
      parts(fit[, "trend"], fit[, "seasonal"], fit[, "remainder"] + at_gaps)
    }),
    decompose = lapply(c(additive = "additive", multiplicative = "multiplicative"), function(type) {
      fit <- decompose(filled, type)
      parts(fit$trend, fit$seasonal, fit$random + at_gaps)
    })
  ))
})

airline <- Arima(log(AirPassengers), c(0, 1, 1), c(0, 1, 1))
lake <- Arima(LakeHuron, c(2, 0, 0), xreg = cbind(year = c(time(LakeHuron))))
record("diagnostics", list(
  series = answers,
  long_acf = thinned(acf(gapped(astsa::cmort), 400, plot = FALSE, na.action = na.pass)$acf),
  residuals = lapply(
    list(airline = airline, lake = lake, ets = ets(USAccDeaths, "ANA"), naive = naive(Nile)),
    function(fit) test(silently(checkresiduals(fit, plot = FALSE)))
  ),
  psi = ARMAtoMA(c(1, -0.25), c(1, 0.3), 12),
  roots = sort(Mod(polyroot(c(1, -0.5, 0.3, -0.1)))),
  differences = thinned(diff(diff(gapped(AirPassengers), 12)))
))
