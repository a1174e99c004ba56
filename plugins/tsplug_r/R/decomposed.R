# Models of a seasonally adjusted series, and bagged ones: their reports, and their move to a new history.

report_theta <- function(fit) {
  report_with(fit, coef = c(alpha = unname(fit$model$alpha), drift = unname(fit$model$drift)))
}

# R gives Theta's residuals in the units of the data, and those of its other models on the Box-Cox scale.
restore_theta <- function(fit) {
  smoother <- fit$ses_model
  indices <- if (is.null(fit$seas_component)) 1 else rev(rep_len(rev(fit$seas_component), length(fit$y)))
  fit$one_step <- list(fitted = fit$fitted, residuals = c(residuals(smoother)) * indices)
  fit
}

update_theta <- function(fit, y, offset) {
  season <- if (is.null(fit$seas_component)) 1 else as.numeric(fit$seas_component)
  # The kept indices belong to the last cycle of the training data.
  at <- function(rows) season[(offset + rows - length(fit$y) - 1) %% length(season) + 1]
  indices <- at(seq_along(y))
  if (length(season) > 1) fit$seas_component <- at(length(y) + seq_along(season))
  fit$ses_model <- update_ets(fit$ses_model, transformed(y, fit$lambda) / indices, offset)
  fit$sigma2 <- fit$ses_model$sigma2
  fit$one_step <- one_step_from(c(fitted(fit$ses_model)) * indices, y, fit$lambda, fit$sigma2)
  fit$y <- y
  fit
}

report_stlm <- function(fit) {
  model <- fit$model
  adjusted <- if (inherits(model, "ets")) report_ets(model) else if (inherits(model, "Arima")) report_arima(model) else {
    modifyList(report_walk(forecast(model)), list(label = paste0("Random walk", if (model$par$includedrift) " with drift")))
  }
  modifyList(adjusted, list(label = paste("STL + ", adjusted$label), lambda = as.numeric(fit$lambda)))
}

update_stlm <- function(fit, y, xreg, offset, ...) {
  move <- function(adjusted) {
    if (inherits(fit$model, "ets")) return(update_ets(fit$model, forecast::na.interp(adjusted), offset))
    if (inherits(fit$model, "Arima")) return(update_arima(fit$model, adjusted, xreg, offset))
    walk <- update_walk(fit$model, adjusted)
    walk$fitted <- replace(adjusted, TRUE, walk$one_step$fitted)
    walk
  }
  if (!is.null(periods <- attr(fit$stl, "msts"))) y <- forecast::msts(c(y), periods)
  moved <- forecast::stlm(y, modelfunction = move, lambda = fit$lambda, biasadj = isTRUE(attr(fit$lambda, "biasadj")), ...)
  moved$residuals <- one_step(moved$model, y)$residuals
  moved
}

# A member keeps its bootstrapped value wherever the new history repeats the training data.
update_bagged <- function(fit, y, offset) {
  rows <- offset + seq_along(y)
  rows[rows < 1] <- NA
  same <- which(same_values(y, c(fit$y)[rows]))
  fit$models <- Map(function(member, series) {
    update_ets(member, replace(y, same, series[rows[same]]), offset)
  }, fit$models, fit$bootstrapped_series)
  fit$y <- y
  fit$fitted <- rowMeans(vapply(fit$models, function(member) c(fitted(member)), numeric(length(y))))
  fit$residuals <- c(y) - fit$fitted
  fit
}
