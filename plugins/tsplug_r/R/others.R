# tbats and arfima: their reports, and the move to a new history.

numbered <- function(name, values) if (length(values)) setNames(as.numeric(values), paste0(name, seq_along(values)))

report_tbats <- function(fit) {
  coef <- c(
    alpha = fit[["alpha"]], beta = fit[["beta"]], phi = fit[["damping.parameter"]],
    numbered("gamma_one", fit[["gamma.one.values"]]), numbered("gamma_two", fit[["gamma.two.values"]]),
    numbered("ar", fit[["ar.coefficients"]]), numbered("ma", fit[["ma.coefficients"]])
  )
  report_with(fit, label = as.character(fit), coef = coef, sigma2 = fit$variance, aic = fit$AIC)
}

# R starts any new history from the first training state, which is out of phase unless both begin together.
update_tbats <- function(fit, y, offset) {
  if (is.null(fit[["parameters"]])) {  # of a constant series, which R gives a random walk with no noise
    fitted <- c(y[1], y[-length(y)])
    return(modifyList(fit, list(y = y, x = t(c(y)), fitted.values = fitted, errors = y - fitted)))
  }
  passed <- min(max(offset, 0), ncol(fit$x))
  state <- if (passed) fit$x[, passed] else c(fit$seed.states)
  before <- 1 + !is.null(fit[["beta"]])
  for (season in seq_along(fit[["k.vector"]])) {
    harmonics <- seq_len(fit$k.vector[season])
    cosines <- before + harmonics
    sines <- cosines + length(harmonics)
    turn <- exp(-2i * pi * harmonics * (offset - passed) / fit$seasonal.periods[season])
    turned <- complex(real = state[cosines], imaginary = state[sines]) * turn
    state[c(cosines, sines)] <- c(Re(turned), Im(turned))
    before <- max(sines)
  }
  fit$seed.states <- matrix(state)
  moved <- forecast::tbats(y, model = fit, biasadj = isTRUE(attr(fit$lambda, "biasadj")))
  moved$variance <- fit$variance
  moved
}

report_arfima <- function(fit) {
  list(
    label = sprintf("ARFIMA(%d,%s,%d)", length(fit$ar), round(fit$d, 2), length(fit$ma)),
    coef = c(d = fit$d, numbered("ar", fit$ar), numbered("ma", fit$ma)),
    sigma2 = fit$sigma^2, loglik = fit$log.likelihood, aic = AIC(fit), lambda = as.numeric(fit$lambda)
  )
}
