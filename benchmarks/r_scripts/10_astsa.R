# astsa's wrappers, purrr, and arguments that are built as lists.
suppressPackageStartupMessages({library(fpp2); library(astsa); library(purrr)})
sarima(austa, 0, 1, 1, details = FALSE)
p1 <- sarima.for(austa, n.ahead = 10, 1, 1, 0)
p2 <- sarima.for(log(a10), 12, 1, 1, 1, 0, 1, 1, 12)
p3 <- sarima.for(uschange[, 1], 4, p = 3, d = 0, q = 0)
settings <- list(list(model = "AAN"), list(model = "MAN", damped = TRUE), list(opt.crit = "mae"))
fc_each <- settings |> map(\(each) do.call(ets, c(list(livestock), each))) |> map(forecast, h = 5)
