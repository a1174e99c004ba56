# stats::HoltWinters and StructTS: their reports and one-step results, and the move to a new history.

report_holt_winters <- function(fit) {
  model <- model_of(fit)
  if (!inherits(model, "HoltWinters")) return(report_ets(fit))
  gains <- Filter(is.numeric, lapply(model[c("alpha", "beta", "gamma")], unname))
  report_with(fit, coef = c(unlist(gains), coef(model)), sigma2 = var(c(residuals(model))))
}

keep_holt_winters <- function(fit) {
  model <- model_of(fit)
  if (inherits(model, "HoltWinters")) with_one_step(model, length(model$x)) else model
}

with_one_step <- function(model, rows) {
  fitted <- tail(c(rep(NA, rows), model$fitted[, "xhat"]), rows)
  model$one_step <- list(
    fitted = untransformed(fitted, model$lambda, var(c(residuals(model)))), residuals = tail(c(model$x), rows) - fitted
  )
  model
}

# A history that begins later follows the training rows before it, and the forecasts of any rows between.
update_holt_winters <- function(fit, y, offset) {
  period <- frequency(fit$x)
  between <- offset - length(fit$x)
  before <- c(head(c(fit$x), max(offset, 0)), if (between > 0) predict(fit, between))
  first <- function(part) if (part %in% colnames(fit$fitted)) c(fit$fitted[, part])
  early <- min(offset, 0)
  moved <- HoltWinters(
    ts(c(before, transformed(y, fit$lambda)), frequency = period), max(fit$alpha, 1e-300), fit$beta, fit$gamma,
    fit$seasonal,
    l.start = first("level")[1] + early * c(first("trend"), 0)[1], b.start = first("trend")[1],
    s.start = first("season")[(seq_len(period) - 1 + early) %% period + 1]
  )
  with_one_step(modifyList(moved, list(lambda = fit$lambda)), length(y))
}

one_step_structural <- function(fit, y) {
  states <- KalmanRun(y, fit$model0, -1)$states
  list(fitted = c(NA, head(states %*% t(fit$model0$T) %*% fit$model0$Z, -1)))
}
