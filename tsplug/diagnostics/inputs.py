"""What every diagnostic does with its input."""

from typing import Any

import numpy as np

from tsplug.arrays import Array, History
from tsplug.errors import InputError
from tsplug.series import checked
from tsplug.time.timeline import Timeline

# Variation below this share of the data's magnitude is rounding error.
ROUNDING = 1e-12


def one_series(y: Any, frequency: float | None = None) -> tuple[History, Timeline]:
    history, timeline = checked(y, frequency=frequency)
    if len(history.columns) > 1:
        raise InputError(f"Pass one series, not the columns {', '.join(map(str, history.columns))}.")
    return history, timeline


def observed(y: Array) -> Array:
    """The values with the gaps closed up: R's `na.omit`."""
    return y[y == y]


def in_own_units(y: Array) -> Array:
    """`y` over its largest magnitude, so that no square overflows or vanishes and `is_constant` applies."""
    return y / (np.fmax.reduce(np.abs(y)) or 1.0)


def is_constant(y: Array) -> bool:
    """Whether values derived from `in_own_units` differ by rounding alone."""
    if len(y) > 1 and abs(y[0] - y[-1]) > ROUNDING:
        return False
    return len(y) < 2 or not np.fmax.reduce(y) - np.fmin.reduce(y) > ROUNDING
