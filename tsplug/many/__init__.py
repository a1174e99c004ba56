"""Forecasts, backtests and cross-checks for a table of many series. One bad series costs no other."""

from tsplug.many.backtests import backtest_many
from tsplug.many.crosschecks import ManyCrossChecks, crosscheck_many
from tsplug.many.forecasts import ManyForecasts, forecast_many

__all__ = ["ManyCrossChecks", "ManyForecasts", "backtest_many", "crosscheck_many", "forecast_many"]
