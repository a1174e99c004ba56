# ARIMA fits of both dialects: their report, the numbers to keep, and their move to a new history.

report_arima <- function(fit) {
  parameters <- sum(fit$mask) + 1
  criteria <- if (inherits(fit, "forecast_ARIMA")) list(label = as.character(fit)) else list(
    aicc = fit$aic + 2 * parameters * (parameters + 1) / (fit$nobs - parameters - 1),
    bic = fit$aic + parameters * (log(fit$nobs) - 2)
  )
  variances <- if (length(fit$var.coef)) setNames(diag(fit$var.coef), names(fit$coef)[fit$mask])
  errors <- if (length(variances)) list(se = suppressWarnings(sqrt(variances)), vcov = unname(fit$var.coef))
  do.call(report_with, c(list(fit), errors, criteria))
}

keep_arima <- function(fit, y) {
  # `predict` counts the regressors in the call, which is code and cannot be kept.
  terms <- setdiff(names(fit$coef)[seq_along(fit$coef) > sum(fit$arma[1:4])], "intercept")
  fit$call <- list(xreg = if (length(terms)) matrix(0, 1, length(terms)))
  if (!inherits(fit, "forecast_ARIMA")) {
    fitted <- as.numeric(transformed(y, fit$lambda) - fit$residuals)
    fit$one_step <- list(fitted = untransformed(fitted, fit$lambda, fit$sigma2), residuals = fit$residuals)
  }
  fit
}

update_arima <- function(fit, y, xreg, offset, css = FALSE) {
  coefficients <- fit$coef
  drift <- "drift" %in% names(coefficients)
  arma <- seq_along(coefficients) <= sum(fit$arma[1:4])
  # The drift counts from the first row of `y`, so the steps since training began go into the mean.
  if (drift && sum(fit$arma[6:7]) == 0) {
    level <- sum(coefficients[names(coefficients) == "intercept"], coefficients[["drift"]] * offset)
    coefficients <- c(coefficients[arma], intercept = level, coefficients[!arma & names(coefficients) != "intercept"])
  }
  settings <- list(
    order = fit$arma[c(1, 6, 2)], seasonal = list(order = fit$arma[c(3, 7, 4)], period = fit$arma[5]),
    include.mean = "intercept" %in% names(coefficients), method = if (css) "CSS" else "ML",
    fixed = coefficients, transform.pars = FALSE
  )
  moved <- if (inherits(fit, "forecast_ARIMA")) {
    do.call(forecast::Arima, c(list(quote(y), xreg = xreg, include.drift = drift, lambda = fit$lambda), settings))
  } else {
    z <- transformed(y, fit$lambda)
    do.call(arima, c(list(quote(z), xreg = cbind(drift = if (drift) seq_along(y), xreg)), settings))
  }
  moved$sigma2 <- fit$sigma2
  moved$lambda <- fit$lambda
  moved$fitted <- NULL
  keep_arima(moved, y)
}
