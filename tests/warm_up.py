"""Compiles the kernels of the main models into their cache."""

import tsplug

for name in ("auto_arima", "ets"):
    fit = tsplug.model(name).fit(tsplug.dataset("AirPassengers"))
    print(fit.label, "forecasts", round(fit.forecast(1).mean.iloc[0], 1))
