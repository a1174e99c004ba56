# Saves fits as users do, into tests/r_fits/files, and records what R says of each.
source("r_reference/record.R")
suppressMessages(library(forecast))
folder <- Sys.getenv("TSPLUG_RECORD_FOLDER", "tests/r_fits/files")
answers <- list()

keep <- function(name, fit, ahead = NULL, ...) {
  saveRDS(fit, file.path(folder, paste0(name, ".rds")), ...)
  set.seed(1)
  if (identical(class(fit), "Arima")) {
    found <- predict(fit, 8, newxreg = ahead)
    found <- list(mean = found$pred, upper = cbind(found$pred + qnorm(0.975) * found$se))
  } else {
    found <- if (is.null(ahead)) forecast(fit, h = 8, level = 95) else forecast(fit, xreg = ahead, level = 95)
  }
  answers[[name]] <<- list(mean = c(found$mean), upper95 = c(found$upper))
}
refuse <- function(name, object) saveRDS(object, file.path(folder, paste0(name, ".rds")))

deaths <- USAccDeaths
waves <- cbind(sine = sin(1:108), cosine = cos(1:108))
x <- waves[1:100, ]
gappy <- replace(Nile, c(30, 31, 99), NA)

keep("arima", arima(deaths, c(0, 1, 1), c(0, 1, 1)))
keep("arima_gaps_fixed", arima(gappy, c(3, 0, 0), fixed = c(NA, 0, NA, NA), transform.pars = FALSE), compress = "xz")
keep("arima_css", arima(deaths, c(2, 1, 1), c(0, 1, 1), method = "CSS"), compress = "bzip2")
keep("arima_xreg", arima(Nile, c(1, 0, 1), xreg = x), waves[101:108, ], compress = FALSE)
keep("arima_decades", arima(uspop, c(0, 2, 1), kappa = 1e8), version = 2)
keep("forecast_arima", Arima(Nile, c(1, 1, 1), xreg = x, include.drift = TRUE, lambda = 0, biasadj = TRUE),
     waves[101:108, ], ascii = TRUE)
keep("auto_arima", auto.arima(WWWusage))
keep("auto_arima_constant", auto.arima(rep(2, 20), allowmean = FALSE))
keep("auto_arima_late_start", auto.arima(replace(austres, 1:3, NA), d = 1, seasonal = FALSE))
keep("ets", ets(deaths, "MAM", damped = TRUE), compress = "zstd")
keep("ets_box_cox", ets(deaths, "ANA", alpha = 0.4, lambda = 0.3, biasadj = TRUE))
keep("ets_simulated", ets(airmiles, "MMN"))
keep("ets_short", ets(c(1, 3, 2, 5)))
keep("ets_gaps", suppressWarnings(ets(gappy, "ANN")))
keep("hw_simple", hw(deaths, initial = "simple")$model)
keep("holt_winters", HoltWinters(deaths))
keep("holt_winters_multiplicative", HoltWinters(deaths, alpha = 0.5, beta = FALSE, seasonal = "multiplicative"))
keep("holt_winters_trend", HoltWinters(uspop, gamma = FALSE))
keep("tbats", tbats(msts(c(deaths), c(3, 12)), use.box.cox = TRUE, use.trend = FALSE, use.arma.errors = FALSE,
                    biasadj = TRUE, use.parallel = FALSE))
keep("tbats_trend", tbats(deaths, FALSE, TRUE, TRUE, use.arma.errors = FALSE, use.parallel = FALSE))
keep("tbats_constant", tbats(rep(3, 20)))
keep("bats_arma", bats(lynx, TRUE, FALSE, use.parallel = FALSE))
keep("bats_gaps", suppressWarnings(bats(replace(deaths, 5, NA), FALSE, FALSE, use.arma.errors = FALSE,
                                        use.parallel = FALSE)))

fit <- arima(deaths, c(0, 1, 1), c(0, 1, 1))
other <- HoltWinters(deaths)
helper <- compiler::cmpfun(function(y) for (each in y) stop("This is never run."))
place <- local({ itself <- environment(); itself })
save(x, fit, helper, place, file = file.path(folder, "one_fit.RData"))
save(fit, other, file = file.path(folder, "two_fits.RData"))

refuse("a_regression", lm(dist ~ speed, cars[1:5, ]))
refuse("a_forecast", naive(1:5))
refuse("a_series", Nile)
refuse("css_with_gaps", arima(gappy, c(1, 0, 0), method = "CSS"))
refuse("edited", replace(other, "alpha", 0.9))
refuse("subclass", structure(fit, class = c("Arimax", "Arima")))

record("saved_fits", answers)
