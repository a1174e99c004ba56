# Models of a seasonally adjusted series, and bagged ones: their reports, and their move to a new history.

# A member keeps its bootstrapped value wherever the new history repeats the training data.
update_bagged <- function(fit, y, offset) {
  rows <- offset + seq_along(y)
  rows[rows < 1] <- NA
  same <- which(c(y) == c(fit$y)[rows])
  fit$models <- Map(function(member, series) {
    update_ets(member, replace(y, same, series[rows[same]]), offset)
  }, fit$models, fit$bootstrapped_series)
  fit$y <- y
  fit$fitted <- rowMeans(vapply(fit$models, function(member) c(fitted(member)), numeric(length(y))))
  fit$residuals <- c(y) - fit$fitted
  fit
}
