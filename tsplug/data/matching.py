"""Finds the steps of a series that other rows belong to: regressors, actual values and new rows."""

from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.data.time.timeline import Timeline, as_times, spell
from tsplug.errors import InputError

SHORTEST_DAY = pd.Timedelta(hours=23)
FEWEST_TELLING_ROWS, FEWEST_DIFFERENT_ROWS = 3, 5
SHARE_UNREVISED = 0.8


def steps_of(index: pd.Index | None, timeline: Timeline, role: str) -> Array | None:
    """Each row's step, which is whole if it lies on the grid. None if there are no times to compare."""
    if index is None or timeline.given is None or len(index) == 0:
        return None
    index = as_times(index)
    if timeline.comparable(index):
        steps = timeline.grid.locate(_in_one_zone(index, timeline, role))
        row_numbers_beside_years = (
            index.dtype.kind == "i"
            and timeline.given.dtype.kind == "f"
            and (timeline.grid.frequency > 1 or steps.max() < 0)
        )
        return None if row_numbers_beside_years else np.where(index.isna(), np.nan, steps)
    if index.dtype.kind == "i" or isinstance(timeline.given, pd.RangeIndex):
        return None
    raise InputError(
        f"y has times such as {spell(timeline.given[0])}, but {role} has times such as {spell(index[0])}. "
        f"Give both the same kind of index, or pass {role} as arrays."
    )


def counts_from_zero(index: pd.Index | None) -> bool:
    """Whether these are the labels that pandas gives to rows that have none."""
    return index is not None and index.dtype.kind == "i" and index.equals(pd.RangeIndex(len(index)))


def starts_with(rows: Array, past: Array) -> bool:
    """Whether `rows` begin with all of `past`, of which a few may be revised."""
    if len(rows) < len(past):
        return False
    same: Any = np.isclose(rows[: len(past)], past, rtol=1e-9, atol=0, equal_nan=True).all(axis=1)
    telling = same[1:][np.abs(np.diff(past, axis=0)).sum(axis=1) > 0]  # runs of zeros agree by chance
    return bool(same.all() or (len(telling) >= 10 and telling.mean() >= SHARE_UNREVISED))


def restates(rows: Array, past: Array) -> bool:
    """Whether rows with no times of their own are `past` again, from its start, and cannot be what follows it."""
    if min(len(rows), len(past)) < FEWEST_TELLING_ROWS or not starts_with(rows, past[: len(rows)]):
        return False
    if len(rows) < len(past):
        return not np.isclose(past[1:], past[0]).all(axis=1).any()
    cycles = 1 + np.flatnonzero(len(past) % np.arange(1, len(past) // 2 + 1) == 0)
    return not any(np.allclose(past[cycle:], past[:-cycle], equal_nan=True) for cycle in cycles)


def overlap(rows: Array, past: Array) -> int:
    """How many of `rows` repeat the end of `past`: too many different values for chance, in an order seen once only."""
    places = np.flatnonzero((past == rows[0]).all(axis=1))
    for place in places[places >= len(past) - len(rows)].tolist():
        shared = past[place:]
        if np.array_equal(shared, rows[: len(shared)], equal_nan=True):
            earlier = (past[each : each + len(shared)] for each in places[places < place].tolist())
            telling = len(np.unique(shared, axis=0)) >= FEWEST_DIFFERENT_ROWS
            return len(shared) if telling and not any(np.array_equal(each, shared) for each in earlier) else 0
    return 0


def time_at(timeline: Timeline, step: Any) -> str:
    """A step's time, as a message shows it."""
    return spell(timeline.labels(int(step), int(step) + 1)[0])


def _in_one_zone(index: Any, timeline: Timeline, role: str) -> pd.Index:
    """`index` as instants, or as calendar dates, whichever is the only reading beside the series' own times."""
    own: Any = timeline.given
    zone, other = getattr(own, "tz", None), getattr(index, "tz", None)
    if zone is other is None or str(zone) == str(other):
        return index
    first: Any = timeline.grid.dates(0, 3)
    within_a_day = (first[1:] - first[:-1]).min() < SHORTEST_DAY
    if None not in (zone, other) and (within_a_day or np.isin(_clock(index.tz_convert(zone)), _clock(own)).all()):
        return index
    if not within_a_day and _shows_its_dates(own, other) and _shows_its_dates(index, zone):
        return index if other is None else index.tz_localize(None)
    raise InputError(
        f"The times of y are in {zone or 'no time zone'} and those of {role} in {other or 'no time zone'}, so it is "
        "unclear which belong together. Give both one zone, with tz_localize or tz_convert."
    )


def _shows_its_dates(index: Any, other_zone: Any) -> bool:
    """Times in UTC may be the midnights of another place, and so fall on the day before."""
    zone = getattr(index, "tz", None)
    return zone is None or not _clock(index).any() or (other_zone is None and str(zone) != "UTC")


def _clock(index: pd.DatetimeIndex) -> Any:
    return (index.hour * 60 + index.minute).to_numpy()
