# Exponential smoothing: its report, and its move to a new history.

report_ets <- function(fit) report_with(fit, coef = model_of(fit)$par)

# Another processor may round a transform of the training data differently.
same_values <- function(y, x) abs(c(y) - c(x)) <= 1e-11 * max(abs(y), na.rm = TRUE)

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
  # R estimates the variance again. That stands for other rows from the same start that leave it a degree of freedom.
  trained_on <- length(y) == length(fit$x) && all(same_values(y, fit$x), is.na(y) == is.na(fit$x), na.rm = TRUE)
  if (offset != 0 || trained_on || length(y) <= length(smoothing) + 1) moved$sigma2 <- fit$sigma2
  moved
}
