"""Models of a seasonally adjusted series."""

from tsplug import Forecaster

MODELS: dict[str, type[Forecaster]] = {}
