"""Croston's method, classical Holt-Winters and the autoregressive network."""

from tsplug import Forecaster

MODELS: dict[str, type[Forecaster]] = {}
