"""Transforms of a series. `tsplug.Transformed` fits them on training data alone and undoes them on the forecast."""

from tsplug.transforms.base import Transform
from tsplug.transforms.kinds import BoxCox, Detrend, Difference, Log, MinMax, Standardize

BY_NAME: dict[str, type[Transform]] = {
    each.name: each for each in (BoxCox, Detrend, Difference, Log, MinMax, Standardize)
}

__all__ = [
    "BY_NAME",
    "BoxCox",
    "Detrend",
    "Difference",
    "Log",
    "MinMax",
    "Standardize",
    "Transform",
]
