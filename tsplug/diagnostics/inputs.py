"""What every diagnostic does with its input."""

from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tsplug import boxcox
from tsplug.contract.abilities import Abilities
from tsplug.contract.history import Array, History
from tsplug.data.series import Frequency, checked
from tsplug.data.time.timeline import Timeline
from tsplug.errors import InputError
from tsplug.fitting.alignment import Alignment, needs_alignment

# Variation below this share of the data's magnitude is rounding error.
ROUNDING = 1e-12
WITHOUT_GAPS = Abilities()  # the rows that the calendar adds are filled


class Centred(NamedTuple):
    """A series less its mean, over its largest magnitude, so that no square overflows or vanishes."""

    x: Array
    complete: bool
    constant: bool


def one_series(y: Any, frequency: Frequency | None = None) -> tuple[History, Timeline]:
    history, timeline = checked(y, frequency=frequency)
    if len(history.columns) > 1:
        raise InputError(f"Pass one series, not the columns {', '.join(map(str, history.columns))}.")
    return history, timeline


def on_calendar(history: History, can: Abilities = WITHOUT_GAPS) -> tuple[History, Any]:
    """The series with a row at every holiday and hour of the clock, so that no season slips; and its own rows there."""
    if not needs_alignment(history, can):
        return history, slice(None)
    aligned = Alignment.of(history, 0, can)
    return aligned.history, aligned.places.clip(0)


def labelled_like(values: Array, history: History, timeline: Timeline) -> pd.Series:
    return pd.Series(values, timeline.index, name=history.columns[0], copy=True)


def power_for(y: Array, history: History, box_cox: float | str | None) -> float | None:
    """The power that a `box_cox` parameter stands for, with these values in the rows of `history`."""
    power = boxcox.checked_power(box_cox)
    return boxcox.guerrero(y, history.frequency) if isinstance(power, str) else power


def centred(y: Any, close_gaps: bool = False) -> Centred:
    """`close_gaps` is R's `na.omit`."""
    plain = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind == "f"
    x = (y if plain else one_series(y)[0].y).astype(float)
    count, spread = sums().centre(x, close_gaps)
    if not count:
        one_series(y)  # names the fault
    return Centred(x[:count] if close_gaps else x, close_gaps or count == len(x), spread <= ROUNDING)


def is_constant(x: Array) -> bool:
    """Whether values derived from `centred` differ by rounding alone."""
    if len(x) > 1 and abs(x[0] - x[-1]) > ROUNDING:
        return False
    return len(x) < 2 or not np.fmax.reduce(x) - np.fmin.reduce(x) > ROUNDING


@cache
def sums() -> ModuleType:
    """The kernels, loaded on first use. An import statement would cost more than they do on a short series."""
    from tsplug.diagnostics.kernels import sums

    return sums
