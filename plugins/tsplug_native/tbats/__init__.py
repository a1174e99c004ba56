"""TBATS and BATS."""

from tsplug import Forecaster

MODELS: dict[str, type[Forecaster]] = {}
