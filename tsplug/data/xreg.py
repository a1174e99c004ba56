"""Matches regressors to a series: columns by name, and rows by index where they have one."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.data.columns import Columns, as_columns
from tsplug.data.time.timeline import Timeline, as_times, spell
from tsplug.errors import InputError


def past_regressors(
    xreg: Any, timeline: Timeline, names: tuple[str, ...] | None = None
) -> tuple[Array, tuple[str, ...]]:
    """The regressors at the series' own times, and their names. With `names`, exactly those, in that order."""
    if xreg is None and not names:
        return np.empty((timeline.length, 0)), ()
    columns = _in_order(xreg, names)
    rows = timeline.length if timeline.steps is None else len(timeline.steps)
    if columns.index is not None and timeline.given is not None and columns.index.equals(timeline.given):
        values = timeline.place(columns.values)
    elif (steps := _steps_of(columns, timeline, rows)) is None:
        values = timeline.place(_with_rows(columns, rows, "y has"))
    else:
        values = _at_steps(columns, steps, timeline, 0, timeline.length)
        values.flags.writeable = False
    if (empty := np.isnan(values).all(axis=0)).any():
        raise InputError(
            f"Every value of the regressor {columns.names[int(empty.argmax())]!r} is missing. Leave it out."
        )
    return values, names or tuple(map(str, columns.names))


def future_regressors(xreg: Any, timeline: Timeline, names: tuple[str, ...], h: int) -> Array:
    """The regressors for the `h` steps after the series, in the order of `names`."""
    if xreg is None and not names:
        return np.empty((h, 0))
    columns = _in_order(xreg, names)
    if (steps := _steps_of(columns, timeline, h)) is None:
        values = _with_rows(columns, h, "the horizon is")
    else:
        values = _at_steps(columns, steps, timeline, timeline.length, timeline.length + h)
    if np.isnan(values).any():
        row, column = np.argwhere(np.isnan(values))[0]
        time = spell(timeline.labels(timeline.length + row, timeline.length + row + 1)[0])
        raise InputError(f"The regressor {names[column]!r} is missing at {time}. Give its value for every step ahead.")
    return values


def steps_covered(xreg: Any, timeline: Timeline) -> int | None:
    """How far past the series the regressors ahead reach, and at least one step; None if there are none."""
    if xreg is None:
        return None
    columns = as_columns(xreg, "xreg")
    if (steps := _steps_of(columns, timeline, len(columns.values))) is None:
        return max(1, len(columns.values))
    ahead = (steps >= timeline.length) & ~np.isnan(columns.values).all(axis=1)
    return max(1, int(ahead.sum()))


def _in_order(xreg: Any, names: tuple[str, ...] | None) -> Columns:
    if xreg is None:
        raise InputError(f"The model was fitted with the regressors {_listed(names)}. Pass their values as xreg.")
    columns = as_columns(xreg, "xreg")
    given = [str(name) for name in columns.names]
    if len(set(given)) < len(given):
        raise InputError(f"The regressors {_listed(given)} repeat a name. Give each its own.")
    if names is None:
        return columns
    if not names and given:
        raise InputError(f"The model was fitted without regressors, but xreg has {_listed(given)}. Leave out xreg.")
    if not columns.named:
        if len(given) != len(names):
            raise InputError(f"xreg has {len(given)} unnamed columns. Pass the regressors {_listed(names)}.")
        return columns._replace(names=names)
    missing, extra = [name for name in names if name not in given], [name for name in given if name not in names]
    if missing or extra:
        faults = [f"lacks {_listed(missing)}"] * bool(missing) + [f"has the extra {_listed(extra)}"] * bool(extra)
        raise InputError(f"xreg {' and '.join(faults)}. Pass the regressors of the fit: {_listed(names)}.")
    return columns._replace(
        values=np.ascontiguousarray(columns.values[:, [given.index(name) for name in names]]), names=names
    )


def _steps_of(columns: Columns, timeline: Timeline, rows_wanted: int) -> Array | None:
    """Each row's step on the timeline, or None if the rows carry no times to compare with the series'."""
    index = columns.index
    if index is None or timeline.given is None or len(index) == 0:
        return None
    if len(index) <= rows_wanted and index.equals(pd.RangeIndex(len(index))):
        return None
    index = as_times(index)
    if timeline.comparable(index):
        steps = timeline.grid.locate(index)
        row_numbers_beside_years = (
            index.dtype.kind == "i"
            and timeline.given.dtype.kind == "f"
            and (timeline.grid.frequency > 1 or steps.max() < 0)
        )
        return None if row_numbers_beside_years else steps
    if index.dtype.kind == "i" or isinstance(timeline.given, pd.RangeIndex):
        return None
    raise InputError(
        f"y has times such as {spell(timeline.given[0])}, but xreg has times such as {spell(index[0])}. "
        "Give both the same kind of index, or pass xreg's columns as arrays."
    )


def _with_rows(columns: Columns, rows: int, reason: str) -> Array:
    if len(columns.values) != rows:
        raise InputError(
            f"xreg ({_listed(columns.names)}) has {len(columns.values):,} rows, but {reason} {rows:,}. "
            "Give one row for each step."
        )
    return columns.values


def _at_steps(columns: Columns, steps: Array, timeline: Timeline, first: int, stop: int) -> Array:
    wanted = (steps == np.round(steps)) & (steps >= first) & (steps < stop)
    rows = steps[wanted].astype(np.int64) - first
    counts = np.bincount(rows, minlength=stop - first)
    needed = np.arange(stop - first) if first or timeline.steps is None else np.sort(timeline.steps)
    for faulty, fault in ((np.flatnonzero(counts > 1), "several rows"), (needed[counts[needed] == 0], "no row")):
        if len(faulty):
            time = spell(timeline.labels(first + faulty[0], first + faulty[0] + 1)[0])
            raise InputError(
                f"xreg ({_listed(columns.names)}) has {fault} for {time}. "
                "Give one row for each time, or pass its columns as arrays to match them by position."
            )
    values = np.full((stop - first, len(columns.names)), np.nan)
    values[rows] = columns.values[wanted]
    return values


def _listed(names: Any) -> str:
    return ", ".join(repr(str(name)) for name in names)
