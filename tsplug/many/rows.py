"""A long or wide table as arrays of rows, in order of series and then of time."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.data.factors import Numbered, names_of, names_to_fit, terms_of, with_level_numbers
from tsplug.data.time.timeline import as_times, spell
from tsplug.errors import InputError
from tsplug.many.layout import Layout

Mask = NDArray[np.bool_]
TEXT = np.inf  # stands for text among numbers, so that one check after sorting finds both


@dataclass(eq=False)
class Rows:
    """Nothing here depends on the order of the table's rows."""

    ids: pd.DataFrame  # a row for each series
    times: pd.Index  # every distinct time, increasing
    series: Indices
    when: Indices  # into `times`; -1 where a row has none
    values: Array
    xreg: Array  # a factor has one column, of the positions of its levels
    names: tuple[str, ...]  # of the regressors once coded
    faults: dict[int, str] = field(default_factory=dict)  # why each unusable series is so
    end: Any = None  # where these are a part of a table, the last time at which the whole has a value

    @classmethod
    def of(cls, frame: pd.DataFrame, layout: Layout, names: tuple[str, ...] | None = None) -> Rows:
        """`names` are those of another table, whose factors are factors here too."""
        when, times = coded_times(layout.times(frame))
        (values, text), (xreg, names) = _numbers(frame, layout.values), _regressors(frame, layout.regressors, names)
        if layout.ids:
            series, ids = coded_ids([frame[name] for name in layout.ids])
        else:
            _refuse_disguised_long_table(frame, layout, times, when, text)
            count = len(layout.values)
            ids = pd.DataFrame({"id": pd.Index(layout.values, tupleize_cols=False)})
            series, when = np.arange(count).repeat(len(frame)), np.tile(when, count)
            values, text = values.T.reshape(-1, 1), text.T.reshape(-1, 1)
            xreg = np.tile(xreg, (count, 1))
        values[text] = TEXT
        rows, key = cls(ids, times, series, when, values, xreg, names), series * (len(times) + 1) + when
        return rows if (key[1:] >= key[:-1]).all() else rows.take(np.argsort(key))

    @cached_property
    def lengths(self) -> Indices:
        return np.diff(np.searchsorted(self.series, np.arange(len(self.ids) + 1)))

    def take(self, which: Indices) -> Rows:
        taken = self.series[which], self.when[which], self.values.take(which, 0), self.xreg.take(which, 0)
        return Rows(self.ids, self.times, *taken, self.names, dict(self.faults), self.end)

    def as_part_of(self, times: pd.Index, end: Any) -> Rows:
        """With the times of the whole table, which give a sparse series its step."""
        times = times.union(self.times)
        return replace(self, times=times, when=np.append(times.get_indexer(self.times), -1)[self.when], end=end)

    def count(self, marked: Mask) -> Indices:
        """How many rows of each series are marked."""
        if 2 * np.count_nonzero(marked) > len(marked):
            return self.lengths - self.count(~marked)
        return np.bincount(self.series[marked], minlength=len(self.ids))

    def first_times(self, series: Iterable[int]) -> dict[int, Any]:
        """The time of the first value of each of these series that has one."""
        if not (wanted := list(series)):
            return {}
        valued = np.isin(self.series, wanted) & (self.when >= 0) & ~np.isnan(self.values).all(axis=1)
        found, firsts = np.unique(self.series[valued], return_index=True)
        return dict(zip(found.tolist(), self.times.take(self.when[valued][firsts]), strict=True))

    def repeats(self) -> Mask:
        """The rows that have the series and time of the row before."""
        return np.append(False, (self.series[1:] == self.series[:-1]) & (self.when[1:] == self.when[:-1]))

    def usable(self, layout: Layout, to_common_end: bool) -> Rows:
        """The sound series, each from its first value to its last, or to the last of any series.

        An empty cell is how a wide table leaves out a row, so it is dropped.
        """
        rows, known = replace(self, faults={}), np.logical_or.reduce(~np.isnan(self.values), axis=1)
        nameless = np.logical_or.reduce([pd.isna(self.ids[name].array) for name in self.ids])
        rows._refuse(nameless[self.series], lambda _: "Some rows have no id. Give them one.")
        rows._refuse(
            (self.when < 0) & known,
            lambda _: "Some rows have no time, or one that is not ISO 8601. Correct or drop them.",
        )
        rows._refuse(
            self.repeats() & (self.when >= 0),
            lambda time: f"The time {time} is a duplicate. Keep one row for each time.",
        )
        names = [f"The value of {name!r}" if layout.ids else "The value" for name in layout.values]
        names = names[: self.values.shape[1]] + [f"The regressor {name!r}" for name in layout.regressors]
        for name, column in zip(names, [*self.values.T, *self.xreg.T], strict=True):
            rows._refuse(np.isinf(column), f"{_escaped(name)} at {{}} is text or infinite. Correct it.".format)
            for series in np.flatnonzero(rows.count(np.isnan(column)) == rows.lengths).tolist():
                rows.faults.setdefault(series, f"{name} is missing in every row. Check how the series was read.")
        if known.all() and not rows.faults:
            return rows
        sound = ~np.isin(self.series, list(rows.faults))
        if not layout.ids:
            return rows.take(np.flatnonzero(known & sound))
        ends, seen = np.cumsum(counts := rows.count(known)), np.cumsum(known)
        if to_common_end and self.end is not None:
            before_end = self.when <= self.times.searchsorted(self.end)
        elif to_common_end:
            before_end = self.when <= self.when.max(where=known & sound, initial=-1)
        else:
            before_end = seen - known < ends[self.series]
        return rows.take(np.flatnonzero((seen > (ends - counts)[self.series]) & before_end & sound))

    def _refuse(self, marked: Mask, reason: Callable[[str], str]) -> None:
        """Refuse each series that has a marked row, for a reason that is given the time of the first."""
        if not len(rows := np.flatnonzero(marked)):
            return
        for row in rows[np.diff(self.series[rows], prepend=-1) != 0].tolist():
            self.faults.setdefault(self.series.item(row), reason(spell(self.times[self.when[row]])))


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def coded_ids(columns: list[pd.Series]) -> tuple[Indices, pd.DataFrame]:
    """Each row's series, numbered in order of the ids, and a row of ids for each series."""
    # A series' rows are mostly together, and comparing neighbours costs far less than hashing text.
    runs = np.append(0, np.flatnonzero(np.logical_or.reduce([_changes(column) for column in columns])) + 1)
    codes: Any = None
    for column in columns:
        try:
            own, distinct = pd.factorize(_plain(column)[runs], sort=True)
        except TypeError as error:
            raise InputError(f"The ids in {column.name!r} cannot be sorted ({error}). Make them text.") from None
        own[own < 0] = len(distinct)
        codes = own if codes is None else pd.factorize(codes * (len(distinct) + 1) + own, sort=True)[0]
    examples = np.empty(codes.max() + 1, np.intp)
    examples[codes] = runs
    ids = pd.DataFrame({column.name: column.array.take(examples) for column in columns}, copy=False)
    return codes.repeat(np.diff(runs, append=len(columns[0]))), ids


def _plain(column: pd.Series) -> Any:
    """The values without the index, in the form that pandas handles fastest."""
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _changes(column: pd.Series) -> Mask:
    """Whether each value but the last may differ from the next."""
    values = _plain(column)
    try:
        return np.asarray(values[1:] != values[:-1], bool)
    except TypeError, ValueError:  # pandas' NA is neither equal nor unequal
        return np.ones(len(column) - 1, bool)


def coded_times(given: pd.Index) -> tuple[Indices, pd.Index]:
    distinct: Any
    codes, distinct = given.factorize()
    if not len(distinct):
        raise InputError("No row has a time. Check how the table was read.")
    if isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.astype(distinct.categories.dtype)
    try:
        times = as_times(distinct)
    except InputError:
        times = _mostly_dates(distinct)
    ranks, increasing = times.factorize(sort=True)
    return np.append(ranks, -1).take(codes), pd.Index(increasing).rename(None)


def _mostly_dates(labels: pd.Index) -> pd.Index:
    """NaT for the few that are not ISO 8601, so that they cost only their own series."""
    try:
        times = pd.DatetimeIndex(pd.to_datetime(labels, format="ISO8601", errors="coerce"))
    except ValueError:
        raise InputError("The times mix zones or offsets. Convert them with pandas.to_datetime(utc=True).") from None
    if 2 * np.count_nonzero(times.isna()) > len(times):
        raise InputError(
            f"The times are labels such as {labels[times.isna()][0]!r}. Convert them with pandas.to_datetime, "
            "or name another column with time=."
        ) from None
    return times


def _numbers(frame: pd.DataFrame, names: list[Hashable]) -> tuple[Array, Mask]:
    """The columns as floats, and which cells are not numbers. One such cell makes pandas read its column as text."""
    if not names:
        return np.empty((len(frame), 0)), np.empty((len(frame), 0), bool)
    columns: Any = frame[names] if len(names) > 1 else frame[names[0]]
    if all(kind.kind in "fiub" for kind in (set(columns.dtypes) if len(names) > 1 else [columns.dtype])):
        values = np.array(columns.to_numpy(float, na_value=np.nan), order="C").reshape(len(frame), -1)
        return values, np.zeros(values.shape, bool)
    cells = columns.to_numpy(object).reshape(len(frame), -1)
    numbers = np.asarray(pd.to_numeric(cells.ravel(), errors="coerce")).reshape(cells.shape)
    values = np.where(numbers.imag == 0, numbers.real, np.nan)
    return values, np.isnan(values) & ~pd.isna(cells)


def _regressors(
    frame: pd.DataFrame, columns: list[Hashable], names: tuple[str, ...] | None
) -> tuple[Array, tuple[str, ...]]:
    """The regressors and their names once coded. Levels that `names` lack follow theirs, which keep their positions."""
    if not columns:
        return np.empty((len(frame), 0)), ()
    numbers, terms = with_level_numbers(frame[columns], names)
    xreg, text = _numbers(numbers, columns)
    xreg[text] = TEXT
    numbered = Numbered(xreg, terms)
    if names is None:
        names = names_to_fit(numbered)
    else:
        known, used = terms_of(names), terms_of(numbered.names_in_use())
        names = names_of({name: own and tuple(dict.fromkeys(own + (used[name] or ()))) for name, own in known.items()})
    return numbered.renumbered(terms_of(names)), names


def _refuse_disguised_long_table(
    frame: pd.DataFrame, layout: Layout, times: pd.Index, when: Indices, text: Mask
) -> None:
    remedy = "If the table is long, name its columns with id=, time= and value=."
    if 2 * len(times) <= np.count_nonzero(when >= 0) or (len(times) < len(when) and text.all(axis=0).any()):
        raise InputError(f"The table has no id column, so it is read as wide, but its times repeat. {remedy}")
    if layout.time is None and frame.index.dtype.kind == "i" and text.all(axis=0).any():
        name = layout.values[text.all(axis=0).argmax()]
        raise InputError(f"The table has no id column, so it is read as wide, but {name!r} holds no numbers. {remedy}")
