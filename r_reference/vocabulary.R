# The names that forecast exports, and what astsa's sarima.for gives for each kind of differencing.
source("r_reference/record.R")
suppressMessages(library(forecast))

sarima_for <- function(order, seasonal) {
  y <- log(UKgas)
  fc <- do.call(astsa::sarima.for, c(list(y, 6), as.list(c(order, seasonal)), S = 4, plot = FALSE, ylab = ""))
  list(order = order, seasonal = seasonal, mean = c(fc$pred), se = c(fc$se))
}

record("vocabulary", list(
  exports = sort(getNamespaceExports("forecast"), method = "radix"),
  sarima_for = list(
    sarima_for(c(1, 0, 0), c(0, 0, 1)), sarima_for(c(0, 1, 1), c(1, 0, 0)), sarima_for(c(1, 0, 0), c(0, 1, 1)),
    sarima_for(c(0, 1, 1), c(0, 1, 1)), sarima_for(c(0, 2, 1), c(1, 0, 0))
  )
))
