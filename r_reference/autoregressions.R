# R's ar.ols on one series and on several.
source("r_reference/record.R")

series <- list(
  lh = lh, lynx = lynx, sunspot.year = sunspot.year, AirPassengers = AirPassengers, cmort = astsa::cmort,
  deaths = cbind(mdeaths, fdeaths), Seatbelts = Seatbelts[, c("front", "rear", "PetrolPrice")]
)
settings <- list(
  chosen = list(), `order=3` = list(aic = FALSE, order.max = 3), `max_order=4` = list(order.max = 4),
  `order=2, include_mean=False` = list(aic = FALSE, order.max = 2, demean = FALSE)
)

answers <- lapply(series, function(y) lapply(settings, function(setting) {
  fit <- suppressWarnings(do.call(ar.ols, c(list(y), setting)))
  ahead <- predict(fit, y, n.ahead = 6, se.fit = NCOL(y) == 1)
  list(
    order = fit$order,
    ar = I(as.vector(aperm(fit$ar, 3:1))),
    se = I(as.vector(aperm(array(fit$asy.se.coef$ar, dim(fit$ar)), 3:1))),
    covariance = I(as.vector(fit$var.pred)),
    centre = I(unname(fit$x.mean)),
    constant = if (!is.null(fit$x.intercept)) I(unname(fit$x.intercept)),
    residuals = I(as.vector(t(tail(as.matrix(fit$resid), 3)))),
    mean = I(as.vector(t(if (is.list(ahead)) ahead$pred else ahead))),
    sd = if (is.list(ahead)) as.vector(ahead$se)
  )
}))
record("autoregressions", answers)
