"""Matches regressors to a series: columns by name, and rows by time where they have one."""

from typing import Any

import numpy as np

from tsplug.contract.history import Array, History, read_only
from tsplug.data import factors
from tsplug.data.columns import Columns, as_columns, as_frame, as_rows, has_index, holds_only_numbers, unnamed_columns
from tsplug.data.factors import Design, Numbered, terms_of
from tsplug.data.matching import counts_from_zero, restates, starts_with, steps_of, time_at
from tsplug.data.time.grids import Steps
from tsplug.data.time.timeline import Timeline
from tsplug.errors import InputError


def past_regressors(
    xreg: Any, timeline: Timeline, names: tuple[str, ...] | None = None
) -> tuple[Array, tuple[str, ...]]:
    """The coded regressors at the series' own times, and their names. With a fit's `names`, exactly those."""
    if xreg is None and not terms_of(names or ()):
        return np.empty((timeline.length, 0)), ()
    columns, terms = _in_order(xreg, names)
    index, rows = columns.index, timeline.length if timeline.steps is None else len(timeline.steps)
    unlabelled = len(columns.values) <= rows and counts_from_zero(index)
    if index is not None and timeline.given is not None and index.equals(timeline.given):
        values = timeline.place(columns.values)
    elif unlabelled or (steps := steps_of(index, timeline, "xreg")) is None:
        values = timeline.place(_with_rows(columns, rows, "y has"))
    else:
        values = _at_steps(columns, steps, timeline, np.arange(timeline.length), timeline.steps)
    if (empty := np.isnan(values).all(axis=0)).any():
        raise InputError(
            f"Every value of the regressor {columns.names[int(empty.argmax())]!r} is missing. Leave it out."
        )
    names = factors.names_to_fit(Numbered(values, terms)) if names is None else names
    return coded(Numbered(values, terms), names, timeline), names


def regressors_ahead(xreg: Any, history: History, timeline: Timeline, h: int) -> Array:
    """The coded regressors for the `h` steps after the series."""
    if xreg is None and not history.xreg_names:
        return np.empty((h, 0))
    rows = np.arange(h)
    ahead = regressors_at(xreg, history, timeline, timeline.length + rows, rows, rows, "the horizon is")
    if np.isnan(ahead.values).any():
        row, column = np.argwhere(np.isnan(ahead.values))[0]
        raise InputError(
            f"The regressor {list(ahead.terms)[column]!r} is missing at {time_at(timeline, timeline.length + row)}. "
            "Give its value for every step ahead."
        )
    return coded(ahead, history.xreg_names, timeline, timeline.length).copy()


def regressors_at(
    xreg: Any, history: History, timeline: Timeline, wanted: Steps, listed: Steps, needed: Steps, counted: str
) -> Numbered:
    """The regressors at the increasing steps `wanted`, with NaN where there is no row.

    `listed` and `needed` are positions among those: of the rows, if they have no times, and of those that must exist.
    """
    columns, terms = _in_order(xreg, history.xreg_names)
    if (steps := _later_steps(columns, terms, history, timeline, len(listed))) is None:
        values = np.full((len(wanted), len(terms)), np.nan)
        values[listed] = _with_rows(columns, len(listed), counted)
        return Numbered(values, terms)
    return Numbered(_at_steps(columns, steps, timeline, wanted, needed), terms)


def horizon_of(xreg: Any, history: History, timeline: Timeline) -> int | None:
    """How far past the series the regressors ahead reach, and at least one step; None if there are none."""
    if xreg is None:
        return None
    columns, terms = _in_order(xreg, history.xreg_names)
    if (steps := _later_steps(columns, terms, history, timeline, None)) is None:
        return max(1, len(columns.values))
    if columns.index is None and steps.max() < timeline.length:
        raise InputError("xreg repeats the regressors of the past. Pass their values ahead, or h if these are they.")
    ahead = (steps >= timeline.length) & (steps % 1 == 0) & ~np.isnan(columns.values).all(axis=1)
    return max(1, int(ahead.sum()))


def coded(numbered: Numbered, names: tuple[str, ...], timeline: Timeline, first: int = 0) -> Array:
    """The read-only columns `names`, of rows from the step `first` on. A level that `names` lack is refused."""
    if unseen := numbered.unseen(names):
        raise InputError(f"At {time_at(timeline, first + unseen[0])}: {unseen[1]}")
    return read_only(numbered.coded(names))


def _in_order(xreg: Any, names: tuple[str, ...] | None) -> tuple[Columns, dict[str, factors.Levels | None]]:
    """The regressors as numbers in the order of a fit's, and the levels that a factor's numbers stand for."""
    wanted = None if names is None else tuple(terms_of(names))
    if xreg is None:
        raise InputError(f"The model was fitted with the regressors {_listed(wanted)}. Pass their values as xreg.")
    xreg = as_rows(xreg, wanted or ())
    found: dict[str, factors.Levels | None] = {}
    if isinstance(names, Design) or not (wanted or holds_only_numbers(xreg)):
        frame = as_frame(xreg, "xreg", wanted)
        frame, found = factors.with_level_numbers(frame, names if wanted else None)
        columns = as_columns(frame, "xreg")
    else:
        columns = as_columns(xreg, "xreg")
    if not has_index(xreg):
        columns = columns._replace(index=None)
    given = tuple(map(str, columns.names))
    if len(set(given)) < len(given):
        raise InputError(f"The regressors {_listed(given)} repeat a name. Give each its own.")
    if wanted is not None and wanted != given:
        columns = _matched_by_name(columns, given, wanted)
    return columns, {name: found.get(name) for name in wanted or given}


def _matched_by_name(columns: Columns, given: tuple[str, ...], names: tuple[str, ...]) -> Columns:
    if not names:
        raise InputError(f"The model was fitted without regressors, but xreg has {_listed(given)}. Leave out xreg.")
    if not columns.named:
        if len(given) != len(names):
            raise unnamed_columns("xreg", len(given), names)
        return columns._replace(names=names)
    missing, extra = [name for name in names if name not in given], [name for name in given if name not in names]
    if missing or extra:
        faults = [f"lacks {_listed(missing)}"] * bool(missing) + [f"has the extra {_listed(extra)}"] * bool(extra)
        raise InputError(f"xreg {' and '.join(faults)}. Pass the regressors of the fit: {_listed(names)}.")
    return columns._replace(
        values=np.ascontiguousarray(columns.values[:, [given.index(name) for name in names]]), names=names
    )


def _later_steps(
    columns: Columns, terms: dict[str, factors.Levels | None], history: History, timeline: Timeline, rows: int | None
) -> Array | None:
    """Each row's step, or None if they are the `rows` wanted, in order. `rows` is None if they set the horizon.

    Rows with no times may still be the whole table, whose first rows are the past. Their values tell.
    """
    index, count = columns.index, len(columns.values)
    steps, labelled = steps_of(index, timeline, "xreg"), not (index is None or counts_from_zero(index))
    if (labelled and steps is not None) or (index is None and count == rows):
        return steps
    values, past = Numbered(columns.values, terms).coded(history.xreg_names), history.xreg
    whole = len(past) < count != rows and starts_with(values, past)  # as the future does too, if the past is periodic
    if restates(values, past) or (whole and (rows is not None or steps is not None)):
        return np.arange(count, dtype=float)
    if labelled and restates(values[::-1], past[::-1]):
        return np.arange(len(past) - count, len(past), dtype=float)
    if rows is None and (whole or (steps is not None and steps.min() <= 0 and steps.max() >= len(past))):
        raise InputError(
            f"xreg has {count:,} rows with no times, which may be the steps ahead, or the series' {len(past):,} "
            "rows and then the steps ahead. Pass h."
        )
    return steps if rows is not None and count > rows else None


def _with_rows(columns: Columns, rows: int, reason: str) -> Array:
    if len(columns.values) != rows:
        raise InputError(
            f"xreg ({_listed(columns.names)}) has {len(columns.values):,} rows, but {reason} {rows:,}. "
            "Give one row for each step."
        )
    return columns.values


def _at_steps(columns: Columns, steps: Array, timeline: Timeline, wanted: Steps, needed: Steps | None) -> Array:
    if len(steps) == len(wanted) and (steps == wanted).all():
        return columns.values
    places = np.searchsorted(wanted, steps).clip(max=len(wanted) - 1)
    places[wanted[places] != steps] = -1
    counts = np.bincount(places[places >= 0], minlength=len(wanted))
    needed = np.arange(len(wanted)) if needed is None else np.sort(needed)
    for faulty, fault in ((np.flatnonzero(counts > 1), "several rows"), (needed[counts[needed] == 0], "no row")):
        if len(faulty):
            raise InputError(
                f"xreg ({_listed(columns.names)}) has {fault} for {time_at(timeline, wanted[faulty[0]])}. "
                "Give one row for each time, or pass its columns as arrays to match them by position."
            )
    values = np.full((len(wanted), len(columns.names)), np.nan)
    values[places[places >= 0]] = columns.values[places >= 0]
    return values


def _listed(names: Any) -> str:
    return ", ".join(repr(str(name)) for name in names)
