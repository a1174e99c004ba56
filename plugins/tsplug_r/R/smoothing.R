# Exponential smoothing and the methods built on it: their reports, and their move to a new history.

report_ets <- function(fit) report_with(fit, coef = model_of(fit)$par)

# R starts any new history from the first training state, which is out of date unless both begin together.
update_ets <- function(fit, y, offset) {
  passed <- min(max(offset, 0), nrow(fit$states) - 1)
  if (passed) fit$initstate[] <- fit$states[passed + 1, ]
  beyond <- offset - passed
  seasonal <- grep("^s", names(fit$initstate))
  # The seasonal states run backwards in time from the row before the first.
  fit$initstate[seasonal] <- fit$initstate[seasonal][(seq_along(seasonal) - 1 - beyond) %% length(seasonal) + 1]
  smoothing <- fit$par
  # Holt's beta, in a model with no likelihood, acts on the change of level and not on the error.
  if (is.null(fit[["loglik"]]) && "beta" %in% names(smoothing)) fit$par["beta"] <- prod(smoothing[c("alpha", "beta")])
  moved <- forecast::ets(y, model = fit, use.initial.values = TRUE, biasadj = isTRUE(attr(fit$lambda, "biasadj")))
  moved$par <- smoothing
  # R estimates the variance again. That stands for a history from the same start that leaves it a degree of freedom.
  if (offset != 0 || length(y) <= length(smoothing) + 1) moved$sigma2 <- fit$sigma2
  moved
}

report_theta <- function(fit) {
  report_with(fit, coef = c(alpha = unname(fit$model$alpha), drift = unname(fit$model$drift)))
}

update_theta <- function(fit, y, offset) {
  season <- if (is.null(fit$seas_component)) 1 else as.numeric(fit$seas_component)
  # The kept indices belong to the last cycle of the training data.
  at <- function(rows) season[(offset + rows - length(fit$y) - 1) %% length(season) + 1]
  indices <- at(seq_along(y))
  if (length(season) > 1) fit$seas_component <- at(length(y) + seq_along(season))
  fit$ses_model <- update_ets(fit$ses_model, transformed(y, fit$lambda) / indices, offset)
  fit$fitted <- untransformed(fitted(fit$ses_model) * indices, fit$lambda, fit$sigma2)
  fit$residuals <- y - fit$fitted
  fit$y <- y
  fit
}

report_stlm <- function(fit) {
  adjusted <- if (inherits(fit$model, "ets")) report_ets(fit$model) else report_arima(fit$model)
  modifyList(adjusted, list(label = paste("STL + ", adjusted$label), lambda = as.numeric(fit$lambda)))
}

update_stlm <- function(fit, y, offset, ...) {
  move <- function(adjusted) {
    if (inherits(fit$model, "ets")) update_ets(fit$model, adjusted, offset) else {
      update_arima(fit$model, adjusted, NULL, offset)
    }
  }
  forecast::stlm(y, modelfunction = move, lambda = fit$lambda, biasadj = isTRUE(attr(fit$lambda, "biasadj")), ...)
}
