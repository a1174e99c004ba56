"""Fits, forecasts, backtests and cross-checks for a table of many series. One bad series costs no other."""

from tsplug.many.backtests import backtest_many
from tsplug.many.crosschecks import ManyCrossChecks, crosscheck_many
from tsplug.many.fits import ManyFits, fit_many
from tsplug.many.forecasts import forecast_many
from tsplug.many.results import ManyForecasts

__all__ = [
    "ManyCrossChecks",
    "ManyFits",
    "ManyForecasts",
    "backtest_many",
    "crosscheck_many",
    "fit_many",
    "forecast_many",
]
