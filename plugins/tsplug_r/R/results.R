# What tsplug reads from any fitted model or forecast.

model_of <- function(fit) if (inherits(fit, "forecast")) fit$model else fit

report <- function(fit) {
  model <- model_of(fit)
  figure <- function(name) if (is.list(model) && is.numeric(model[[name]])) as.numeric(model[[name]])
  list(
    label = if (is.list(fit) && is.character(fit[["method"]])) fit[["method"]],
    coef = tryCatch(unlist(coef(model)), error = function(condition) NULL),
    sigma2 = figure("sigma2"), loglik = figure("loglik"), lambda = figure("lambda"),
    aic = figure("aic"), aicc = figure("aicc"), bic = figure("bic")
  )
}

# `report`, with some of its entries replaced.
report_with <- function(fit, ...) modifyList(report(fit), list(...))

bare <- function(x) if (!is.null(x)) matrix(as.numeric(x), NROW(x))

forecast_parts <- function(fc) {
  list(mean = bare(fc[["mean"]]), se = bare(fc[["se"]]), lower = bare(fc[["lower"]]), upper = bare(fc[["upper"]]))
}

# Some models drop the leading rows, and some forecast from the residuals of the training data and so hold the
# current ones apart, in `one_step`.
one_step <- function(fit, y) {
  parts <- if (is.list(fit) && !is.null(fit[["one_step"]])) fit[["one_step"]] else {
    list(fitted = fitted(fit), residuals = residuals(fit))
  }
  lapply(parts, function(x) rbind(matrix(NA_real_, NROW(y) - NROW(x), NCOL(y)), bare(x)))
}

transformed <- function(y, lambda) if (is.null(lambda)) y else forecast::BoxCox(y, lambda)

untransformed <- function(z, lambda, variance) {
  if (is.null(lambda)) z else forecast::InvBoxCox(z, lambda, isTRUE(attr(lambda, "biasadj")), variance)
}

# One-step results, given the fitted values on the Box-Cox scale.
one_step_from <- function(fitted, y, lambda, variance) {
  list(fitted = untransformed(fitted, lambda, variance), residuals = as.numeric(transformed(y, lambda)) - fitted)
}
