# Exponential smoothing: its report, and its move to a new history.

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
