# Linear models and regression with ARIMA errors.
library(fpp2)
fc_beer <- forecast(tslm(window(ausbeer, start = 1992) ~ trend + season))
spending <- tslm(Consumption ~ Income + Savings + Unemployment, data = uschange)
fc_up <- forecast(spending, newdata = data.frame(Income = rep(1, 4), Savings = 0.5, Unemployment = 0))
fc_race <- forecast(tslm(marathon ~ trend, lambda = 0), h = 10)
income <- auto.arima(uschange[, "Consumption"], xreg = uschange[, "Income"])
fc_income <- forecast(income, xreg = rep(mean(uschange[, 2]), 8))
weather <- cbind(MaxTemp = elecdaily[, "Temperature"], MaxTempSq = elecdaily[, "Temperature"]^2, Workday = elecdaily[, "WorkDay"])
demand <- Arima(elecdaily[, "Demand"], c(2, 1, 2), c(2, 0, 0), xreg = weather)
fc_demand <- forecast(demand, xreg = cbind(MaxTemp = 26, MaxTempSq = 26^2, Workday = c(0, 1, 0, 0, 1, 1, 1)))
advert <- cbind(now = insurance[, "TV.advert"], before = stats::lag(insurance[, "TV.advert"], -1))[1:40, ]
fc_quotes <- forecast(auto.arima(insurance[, 1], xreg = advert, d = 0), xreg = cbind(now = rep(8, 5), before = 8))
