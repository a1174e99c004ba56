# Base R alone, in an older style: = for assignment, semicolons, and gaps.
data(gold, package = "forecast"); data(livestock, package = "fpp2"); data(debitcards, package = "fpp2")
m1 = arima(gold, order = c(1,1,1)); p1 = predict(m1, n.ahead = 10)
m2 = arima(log(debitcards), c(0,1,1), list(order = c(0,1,1), period = 12), method = "ML"); p2 = predict(m2, 12)
m3 = arima(livestock, c(0,1,1), xreg = 1:length(livestock))
p3 = predict(m3, 5, newxreg = length(livestock) + 1:5)
m4 = HoltWinters(debitcards, seasonal = "mult"); p4 = predict(m4, 12, prediction.interval = TRUE)
m5 = ar.ols(diff(livestock), aic = FALSE, order.max = 2); p5 = predict(m5, n.ahead = 4)
m6 = arima(livestock, c(3,1,0), fixed = c(NA,0,NA), transform.pars = FALSE); p6 = predict(m6, 3)
