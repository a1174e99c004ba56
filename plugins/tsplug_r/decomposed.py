"""Models of a seasonally adjusted series, in R."""

from tsplug import Forecaster

MODELS: dict[str, type[Forecaster]] = {}
