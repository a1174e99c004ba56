# R's ARIMA with the fault of its starting covariance mended, by which a cross-check confirms that this fault struck.
# SSinit = "Rossignol2011" mends it too, but takes minutes for one seasonal search.

# Gardner's covariance if it solves P = T P T' + R R', and otherwise the solution by doubling (Anderson and Moore 1979).
checked_covariance <- function(gardner, phi, theta) {
  size <- nrow(gardner)
  transition <- cbind(c(phi, numeric(size))[seq_len(size)], diag(1, size, size - 1))
  covariance <- tcrossprod(c(1, theta, numeric(size))[seq_len(size)])
  carried <- function(x) transition %*% tcrossprod(x, transition)
  if (isTRUE(max(abs(carried(gardner) + covariance - gardner)) <= 1e-11 * gardner[1])) return(gardner)
  for (doubling in 1:40) {
    covariance <- covariance + carried(covariance)
    transition <- transition %*% transition
    if (isTRUE(max(abs(transition)) < 1e-10)) return(covariance)
  }
  gardner  # the AR part is not stationary
}

# Evaluates `code` while stats::arima, which offers no hook, is a copy that checks each starting covariance.
with_exact_start <- function(code) {
  stats <- asNamespace("stats")
  scope <- new.env(parent = stats)
  scope$.Call <- function(routine, ...) {
    if (routine$name == "getQ0") checked_covariance(.Call(routine, ...), ...) else .Call(routine, ...)
  }
  for (name in c("arima", "makeARIMA")) scope[[name]] <- as.function(as.list(stats[[name]]), scope)
  use <- function(arima) for (place in list(stats, as.environment("package:stats"))) {
    unlockBinding("arima", place)
    place$arima <- arima
    lockBinding("arima", place)
  }
  original <- stats$arima
  on.exit(use(original))
  use(scope$arima)
  code
}
