"""Backtests on rolling origins (Tashman 2000), for one series. `tsplug.many` runs them over a table of series."""

from tsplug.backtesting.comparison import DieboldMariano, diebold_mariano
from tsplug.backtesting.result import Backtest, FailureWarning
from tsplug.backtesting.single import backtest

__all__ = ["Backtest", "DieboldMariano", "FailureWarning", "backtest", "diebold_mariano"]
