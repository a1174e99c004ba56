"""TBATS and BATS, in R."""

from tsplug import Forecaster

MODELS: dict[str, type[Forecaster]] = {}
