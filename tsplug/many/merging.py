"""A table with new rows appended to it, or put in place of its own, by the rules of `Fit.update`."""

import numpy as np
import pandas as pd

from tsplug.contract.panel import Indices, positions_within
from tsplug.data.factors import Numbered
from tsplug.data.time.timeline import spell
from tsplug.errors import InputError
from tsplug.many.layout import Layout
from tsplug.many.rows import Rows, coded_ids
from tsplug.many.table import SeriesTable

LEAST_ROWS_TO_SHOW_A_STEP = 3
NOT_KEPT = " Its rows were not kept, so an update must bring them all again."


def merged_rows(table: SeriesTable, ahead: Rows, new: Rows, layout: Layout) -> tuple[Rows, Indices]:
    """The rows of both, and the number that each old series has among them. A missing value erases no known one."""
    numbers, ids = _merged_ids(table.ids, new.ids, layout)
    lengths, old = table.panel.lengths, table.panel.rows
    owners = np.arange(len(lengths)).repeat(lengths)
    old_when, old_times = table.calendars.labels(owners, positions_within(lengths)).factorize()
    parts = [
        (owners, old_when, old_times, old.values, Numbered.of_coded(old.xreg, old.xreg_names).values),
        (ahead.series, ahead.when, ahead.times, ahead.values, ahead.xreg),
        (new.series + len(lengths), new.when, _like(pd.Index(old_times), new.times), new.values, new.xreg),
    ]
    series, whens, all_times, values, xreg = zip(*parts, strict=True)
    times = all_times[0].append(list(all_times[1:])).unique().sort_values()
    when = [np.append(times.get_indexer(own), -1)[codes] for codes, own in zip(whens, all_times, strict=True)]
    source = np.arange(3).repeat([len(each) for each in series])
    joined = np.concatenate
    rows = Rows(ids, times, numbers[joined(series)], joined(when), joined(values), joined(xreg), new.names)
    order = np.argsort(rows.series * (len(times) + 1) + rows.when, kind="stable")
    rows, source = rows.take(order), source[order]
    revises = rows.repeats() & (np.diff(source, prepend=0) > 0)
    for part in (1, 2):
        later = np.flatnonzero(revises & (source == part))
        for array in (rows.values, rows.xreg):
            array[later] = np.where(np.isnan(array[later]), array[later - 1], array[later])
    return rows.take(np.flatnonzero(~np.append(revises[1:], False))), numbers[: len(lengths)]


def still_refused(old: SeriesTable, rows: Rows, numbers: Indices) -> list[int]:
    """The refused series that would be fitted to a part of their history: the merged `rows` begin later, or never."""
    firsts = rows.first_times(numbers[list(old.refused)])
    return [
        series
        for series in old.refused
        if numbers[series] not in firsts
        or (series in old.lost_from and firsts[numbers[series]] > old.lost_from[series])
    ]


def carry_refusals(old: SeriesTable, new: SeriesTable, numbers: Indices, refused: list[int]) -> None:
    for series in refused:
        new.refused[numbers.item(series)] = old.refused[series]
        if series in old.lost_from:
            new.refused[numbers.item(series)] = old.refused[series].removesuffix(NOT_KEPT) + NOT_KEPT
            new.lost_from[numbers.item(series)] = old.lost_from[series]


def shifts_of(old: SeriesTable, new: SeriesTable, numbers: Indices, refit: bool) -> dict[int, tuple[int, int]]:
    """For each series that keeps its step: its number in `new`, and the rows that now precede its first.

    Rows that would cost a series its history or change its step are refused. One too short to have shown a step is
    left out, to be trained anew.
    """
    series = np.flatnonzero(old.panel.lengths)
    lengths, now = old.panel.lengths[series], numbers[series]
    if len(lost := now[new.panel.lengths[now] == 0]):
        raise InputError(f"The new rows of {new.counted(lost.tolist())} cannot be used. {new.refused[lost.item(0)]}")
    if refit:
        return {}
    shifts = _rows_before(new, now, old.calendars.labels(series, np.zeros_like(series)))
    same = new.calendars.labels(now, shifts + lengths - 1) == old.calendars.labels(series, lengths - 1)
    same &= new.panel.frequencies[now] == old.panel.frequencies[series]
    if len(changed := now[~same & (lengths >= LEAST_ROWS_TO_SHOW_A_STEP)]):
        raise InputError(
            f"The new rows of {new.counted(changed.tolist())} are not on the step that was fitted. "
            "Correct their times, or pass refit=True."
        )
    # A frequency that was given counts its seasons from the first row that was trained on.
    new.panel.starts[now[same]] = (old.panel.starts[series] - shifts / old.panel.frequencies[series])[same]
    return dict(zip(series[same].tolist(), zip(now[same].tolist(), shifts[same].tolist(), strict=True), strict=True))


def _rows_before(table: SeriesTable, series: Indices, times: pd.Index) -> Indices:
    """How many rows of each series precede its time in `times`."""
    counts = np.zeros_like(series)
    for place in np.flatnonzero(table.calendars.labels(series, counts) != times).tolist():
        rows = np.arange(table.panel.lengths[series[place]])
        counts[place] = table.calendars.labels(np.full_like(rows, series[place]), rows).searchsorted(times[place])
    return counts


def _merged_ids(old: pd.DataFrame, new: pd.DataFrame, layout: Layout) -> tuple[Indices, pd.DataFrame]:
    """The number of each row of both, and the distinct ids. A wide table's stay in the order of its columns."""
    if not layout.ids:
        numbers, names = pd.factorize(pd.concat([old["id"], new["id"]]))
        return numbers, pd.DataFrame({"id": pd.Index(list(names), tupleize_cols=False)})
    for name in layout.ids:
        before, after = (each[name].dropna().astype(object).tolist()[:1] for each in (old, new))
        if before and after and isinstance(before[0], str) != isinstance(after[0], str):
            raise InputError(
                f"The new rows have ids such as {after[0]!r} in {name!r}, and the fits such as {before[0]!r}. "
                "Give both the same type."
            )
    both = pd.concat([old, new], ignore_index=True)
    return coded_ids([both[name] for name in layout.ids])


def _like(old: pd.Index, new: pd.Index) -> pd.Index:
    """The new times in the form of the old ones."""
    if isinstance(old, pd.DatetimeIndex) and isinstance(new, pd.DatetimeIndex):
        if (old.tz is None) == (new.tz is None):
            return new if old.tz is None else new.tz_convert(old.tz)
    elif old.dtype.kind == "f" and new.dtype.kind in "iuf":
        known = old.sort_values()
        nearest = known.get_indexer(new, "nearest", tolerance=1e-6)
        return pd.Index(np.where(nearest < 0, new, known[nearest]))
    elif old.dtype == new.dtype or (old.dtype.kind in "iu" and new.dtype.kind in "iuf"):
        return new
    raise InputError(
        f"The new rows have times such as {spell(new[0])} ({new.dtype}), and the fits such as {spell(old[0])} "
        f"({old.dtype}). Give both the same kind of time, and a zone to both or to neither."
    )
