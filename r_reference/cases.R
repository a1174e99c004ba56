# Sourced by ets.R and baselines.R: one case is a series, tsplug's model text, and what the matching R call gives.
source("r_reference/record.R")
suppressMessages(library(forecast))

H <- 14
PATHS <- 200

with_gaps <- function(y, gaps) replace(y, gaps, NA)
first <- function(y, n, frequency = stats::frequency(y)) ts(head(c(y), n), frequency = frequency)

# `series` is the list that `name` refers to, and `call` makes a forecast of its `y`.
case_of <- function(series, estimates) function(name, model, call) {
  y <- series[[name]]
  set.seed(1)
  fc <- suppressWarnings(eval(substitute(call)))
  c(
    list(series = name, model = model, label = fc$method), estimates(fc$model),
    lapply(list(mean = fc$mean, lower95 = fc$lower[, 2], upper95 = fc$upper[, 2]), as.vector),
    lapply(fc[intersect(c("fitted", "residuals"), names(fc))], function(x) tail(as.vector(x), 5))
  )
}

record_cases <- function(name, series, cases) {
  plain <- lapply(series, function(y) list(y = I(as.vector(y)), start = tsp(y)[1], frequency = frequency(y)))
  record(name, list(series = plain, cases = cases))
}
