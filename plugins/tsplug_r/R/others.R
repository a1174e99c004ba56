# The report of arfima.

numbered <- function(name, values) if (length(values)) setNames(as.numeric(values), paste0(name, seq_along(values)))

report_arfima <- function(fit) {
  list(
    label = sprintf("ARFIMA(%d,%s,%d)", length(fit$ar), round(fit$d, 2), length(fit$ma)),
    coef = c(d = fit$d, numbered("ar", fit$ar), numbered("ma", fit$ma)),
    sigma2 = fit$sigma^2, loglik = fit$log.likelihood, aic = AIC(fit), lambda = as.numeric(fit$lambda)
  )
}
