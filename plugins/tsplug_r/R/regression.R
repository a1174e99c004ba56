# tslm and ar.ols: their reports, and their move to a new history.

report_tslm <- function(fit, regressors) {
  # tslm pads and back-transforms these, which lm's own methods do not expect.
  fit$residuals <- na.omit(c(fit$residuals))
  fit$fitted.values <- model.response(fit$model) - fit$residuals
  terms <- names(coef(fit))
  terms[length(terms) - length(regressors) + seq_along(regressors)] <- regressors
  loglik <- logLik(fit)
  size <- attr(loglik, "df")
  report_with(
    fit, coef = setNames(coef(fit), terms), se = setNames(sqrt(diag(vcov(fit))), terms), sigma2 = sigma(fit)^2,
    vcov = unname(vcov(fit)), residual_df = df.residual(fit),
    loglik = c(loglik), aic = AIC(fit), aicc = AIC(fit) + 2 * size * (size + 1) / (nobs(fit) - size - 1), bic = BIC(fit)
  )
}

update_tslm <- function(fit, y, xreg, offset) {
  rows <- data.frame(trend = offset + seq_along(y), season = factor(cycle(y)))
  if (!is.null(xreg)) rows[paste0("x", seq_len(ncol(xreg)))] <- data.frame(xreg)
  fit$one_step <- one_step_from(as.numeric(predict(fit, rows)), y, fit$lambda, sigma(fit)^2)
  fit
}

# As in `arima`, "intercept" is the mean of the process. Several series give names such as ar1[to,source].
report_ar <- function(fit, columns) {
  k <- max(length(columns), 1)
  weights <- array(fit$ar, c(fit$order, k, k))
  pairs <- if (k > 1) sprintf("[%s,%s]", rep(columns, each = k), columns) else ""
  named <- function(x) {
    setNames(as.vector(aperm(array(x, dim(weights)))), sprintf("ar%d%s", rep(seq_len(fit$order), each = k^2), pairs))
  }
  means <- if (!is.null(fit$x.intercept)) {
    shift <- tryCatch(solve(diag(k) - colSums(weights), fit$x.intercept), error = function(condition) rep(NA, k))
    setNames(fit$x.mean + shift, if (k > 1) sprintf("intercept[%s]", columns) else "intercept")
  }
  list(
    label = sprintf("%s(%d)", if (k > 1) "VAR" else "AR", fit$order), coef = c(named(fit$ar), means),
    se = if (fit$order) named(fit$asy.se.coef$ar), sigma2 = if (k == 1) c(fit$var.pred)
  )
}

update_ar <- function(fit, y) {
  k <- NCOL(y)
  if (NROW(y) < fit$order) stop("the series is shorter than the order")
  centred <- sweep(bare(y), 2, fit$x.mean)
  weights <- array(fit$ar, c(fit$order, k, k))
  fitted <- matrix(fit$x.mean + if (is.null(fit$x.intercept)) 0 else fit$x.intercept, NROW(y), k, byrow = TRUE)
  for (lag in seq_len(fit$order)) {
    fitted <- fitted + rbind(matrix(NA, lag, k), head(centred, -lag)) %*% t(matrix(weights[lag, , ], k))
  }
  fit$one_step <- list(fitted = fitted, residuals = bare(y) - fitted)
  fit
}
