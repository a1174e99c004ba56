"""Croston's method, classical Holt-Winters and the autoregressive network, in R."""

from tsplug import Forecaster

MODELS: dict[str, type[Forecaster]] = {}
