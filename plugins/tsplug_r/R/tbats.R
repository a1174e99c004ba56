# tbats and bats: their report, and the move to a new history.

report_tbats <- function(fit) {
  coef <- c(
    alpha = fit[["alpha"]], beta = fit[["beta"]], phi = fit[["damping.parameter"]],
    numbered("gamma", fit[["gamma.values"]]),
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
  fit$seed.states <- matrix(turn_seasons(fit, state, offset - passed))
  moved <- forecast::tbats(y, model = fit)
  power <- fit[["lambda"]]
  moved$fitted.values[] <- untransformed(c(transformed(y, power)) - c(moved$errors), power, fit$variance)
  moved$variance <- fit$variance
  moved
}

turn_seasons <- function(fit, state, steps) {
  before <- 1 + !is.null(fit[["beta"]])
  for (season in seq_along(fit[["seasonal.periods"]])) {
    period <- fit$seasonal.periods[season]
    if (inherits(fit, "tbats")) {
      harmonics <- seq_len(fit$k.vector[season])
      places <- before + seq_len(2 * length(harmonics))
      waves <- complex(real = state[places[harmonics]], imaginary = state[places[-harmonics]])
      waves <- waves * exp(-2i * pi * harmonics * steps / period)
      state[places] <- c(Re(waves), Im(waves))
    } else {
      places <- before + seq_len(period)
      state[places] <- state[places[(seq_len(period) - 1 - steps) %% period + 1]]
    }
    before <- max(places)
  }
  state
}
