# The detrended cmort series, its windows of width 3, and the autoregression on them.
source("r_reference/record.R")

cmort <- astsa::cmort
x <- as.vector(residuals(lm(cmort ~ time(cmort))))
train <- x[time(cmort) < 1978]
lags <- embed(train, 4)
by_least_squares <- coef(lm(lags[, 1] ~ lags[, -1]))
css <- arima(train, order = c(3, 0, 0), method = "CSS")

record("windows", list(
  windows = unname(lags[, 4:1]),
  least_squares = setNames(
    c(by_least_squares[-1], by_least_squares[1] / (1 - sum(by_least_squares[-1]))), names(coef(css))
  ),
  css = list(coef = coef(css), se = sqrt(diag(css$var.coef)), sigma2 = css$sigma2, loglik = css$loglik)
))
