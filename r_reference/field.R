# For the cases of tests/data/field.json that R refuses or gets wrong: the nearest call that it gets right.
source("r_reference/record.R")
suppressMessages(library(forecast))

answer <- function(fit, ...) {
  fc <- forecast(fit, h = 12, level = 95, ...)
  list(
    label = fc$method, coef = coef(fit), se = sqrt(diag(fit$var.coef)), sigma2 = fit$sigma2, loglik = fit$loglik,
    mean = c(fc$mean), lower95 = c(fc$lower), upper95 = c(fc$upper)
  )
}
drivers <- ts(log(Seatbelts[1:120, "drivers"]), frequency = 12)
petrol <- function(rows) cbind(petrol = Seatbelts[rows, "PetrolPrice"])

record("field", list(
  huge_with_mean = answer(Arima(Nile, c(1, 0, 1))),
  xreg_zero_dummy = answer(Arima(drivers, c(1, 0, 0), c(0, 1, 1), xreg = petrol(1:120)), xreg = petrol(121:132)),
  css_start_nonstationary = answer(arima(airmiles, c(1, 0, 0), method = "ML")),
  auto_tiny_scale = answer(auto.arima(WWWusage))
))
