"""Croston's method, classical Holt-Winters and the autoregressive network."""

from tsplug import Forecaster
from tsplug_native.classics.croston import Croston
from tsplug_native.classics.holt_winters import HoltWintersDialects
from tsplug_native.classics.nnetar import Nnetar

MODELS: dict[str, type[Forecaster]] = {"croston": Croston, "holt_winters": HoltWintersDialects, "nnetar": Nnetar}
