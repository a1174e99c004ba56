# Means and random walks: their reports, and their move to a new history.

report_mean <- function(fit) {
  report_with(fit, coef = c(mean = fit$model$mu), se = c(mean = fit$model$mu.se), sigma2 = fit$model$sigma^2)
}

update_mean <- function(fit, y) {
  fit$one_step <- one_step_from(rep(fit$mu, length(y)), y, fit$lambda, fit$sigma^2)
  fit
}

update_window_mean <- function(fit, y) {
  width <- length(fit$y)
  known <- y[!is.na(y)]
  if (length(known) < width) stop("the series has fewer values than the window")
  moved <- forecast::mean_model(tail(known, width), fit$lambda, isTRUE(attr(fit$lambda, "biasadj")))
  means <- c(NA, stats::filter(transformed(known, fit$lambda), rep(1 / width, width), sides = 1))
  moved$one_step <- one_step_from(means[cumsum(!is.na(y)) + is.na(y)], y, as.vector(fit$lambda), NULL)
  moved
}

report_walk <- function(fit) {
  steps <- fit$model$par
  if (!steps$includedrift) return(report(fit))
  report_with(fit, coef = c(drift = steps$drift), se = c(drift = steps$drift.se))
}

update_walk <- function(fit, y) {
  moved <- forecast::rw_model(transformed(y, fit$lambda), lag = fit$par$lag)
  fit$future <- moved$future
  fit$one_step <- one_step_from(as.numeric(moved$fitted) + fit$par$drift, y, fit$lambda, fit$sigma2)
  fit
}
