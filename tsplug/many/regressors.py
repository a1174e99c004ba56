"""Looks up regressors by id and time, for the steps ahead and for absent rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices, Panel
from tsplug.data.factors import Numbered, terms_of
from tsplug.data.time.timeline import spell
from tsplug.errors import InputError
from tsplug.many.layout import Layout
from tsplug.many.rows import Rows


class Regressors:
    """The regressors come from `future` or, where it has no row, from the table's own rows."""

    def __init__(self, rows: Rows, layout: Layout, future: pd.DataFrame | None) -> None:
        if not layout.regressors:  # so that the table's rows can be freed
            rows, future = rows.take(np.arange(0)), None
        self._rows, self._columns = rows, layout.regressors
        self._sources = [(rows, np.arange(len(rows.ids)))]
        self._has_future, self._constants = future is not None, dict[int, Array]()
        self._left_out = {k: name for k, name in enumerate(self._columns) if future is None or name not in future}
        if future is not None:
            future = future.reindex(columns=[*future.columns, *self._left_out.values()])
            self._sources.append(_rows_of_future(future, layout, rows))
        self.names = self._sources[-1][0].names  # once coded, with every level that either table has
        self.most_times = max(len(source.times) for source, _ in self._sources)

    def carry_constants(self, panel: Panel) -> None:
        """`future` may leave out a regressor that differs between the series and never within one, such as a region."""
        if not self._left_out:
            return
        values = Numbered.of_coded(panel.rows.xreg, panel.rows.xreg_names).renumbered(terms_of(self.names))
        usable = np.flatnonzero(panel.lengths)
        for column, name in self._left_out.items():
            least, most = (each.reduceat(values[:, column], panel.edges[usable]) for each in (np.fmin, np.fmax))
            if len(values) > len(usable) and np.array_equal(least, most, equal_nan=True) and (least != least[0]).any():
                self._constants[column] = np.full(len(panel.lengths), np.nan)
                self._constants[column][usable] = least
            elif self._has_future:
                raise InputError(f"future lacks the regressor {name!r}. Give it a column for each one that changes.")

    def at(self, series: Indices, times: pd.Index) -> Array:
        """A row for each pair of a series and a time, with NaN where no row gives the regressor."""
        found = np.full((len(series), len(self._columns)), np.nan)
        for rows, numbers in self._sources:
            _fill(found, rows, numbers[series], times)
        for column, constants in self._constants.items():
            np.copyto(found[:, column], constants[series], where=np.isnan(found[:, column]))
        return found

    def implied(self, series: Indices, times: pd.Index) -> Array:
        """As `at`, and from other rows if a regressor depends on the time alone or on the series alone."""
        rows, found = self._rows, self.at(series, times)
        for column, given in zip(found.T, rows.xreg.T, strict=True):
            for keys, wanted in ((rows.when, _places(rows.times, times)), (rows.series, series)):
                known = (keys >= 0) & np.isfinite(given)
                by_key = np.full(max(len(rows.times), len(rows.ids)) + 1, np.nan)  # the last is for no key
                by_key[keys[known]] = given[known]
                confirmed = np.count_nonzero(known) > np.count_nonzero(~np.isnan(by_key))  # some key has several rows
                if confirmed and (by_key[keys[known]] == given[known]).all():
                    np.copyto(column, by_key[wanted], where=np.isnan(column))
        return found

    def rows_with_no_value(self) -> Rows:
        """The table's rows that are there only for their regressors."""
        rows = self._rows
        rows = rows.take(np.flatnonzero(np.isnan(rows.values).all(axis=1) & (rows.when >= 0)))
        used, when = np.unique(rows.when, return_inverse=True)
        return replace(rows, times=rows.times.take(used), when=when, names=self.names)

    def coded(self, xreg: Array) -> Array:
        """With a column of 0 and 1 for each level of a factor but the first."""
        return Numbered(xreg, terms_of(self.names)).coded(self.names)

    def lacking(self, found: Array, series: Indices, times: pd.Index, remedy: str) -> dict[int, str]:
        """The first regressor that was not found, for each series that lacks one."""
        rows, columns = np.nonzero(~np.isfinite(found))
        firsts = np.flatnonzero(np.diff(series[rows], prepend=-1))
        return {
            series.item(row): f"The regressor {self._columns[column]!r} has no single number at {spell(time)}. {remedy}"
            for row, column, time in zip(rows[firsts], columns[firsts], times.take(rows[firsts]), strict=True)
        }


def _rows_of_future(future: pd.DataFrame, layout: Layout, rows: Rows) -> tuple[Rows, Indices]:
    """The rows of `future`, and each series' number among them. The id columns that it lacks do not matter to it."""
    if layout.time not in future.columns and layout.time is not None and isinstance(future.index, pd.RangeIndex):
        raise InputError(f"future lacks the time column {layout.time!r}. Say which time each row is for.")
    keys = [name for name in layout.ids if name in future.columns]
    if not keys:
        shared = Layout([], layout.time, layout.regressors[:1], layout.regressors)
        return Rows.of(future, shared, rows.names), np.zeros(len(rows.ids), np.intp)
    later = Rows.of(future, Layout(keys, layout.time, [], layout.regressors), rows.names)
    return later, pd.MultiIndex.from_frame(later.ids).get_indexer(pd.MultiIndex.from_frame(rows.ids[keys]))


def _fill(found: Array, rows: Rows, series: Indices, times: pd.Index) -> None:
    """Copy the regressors of the rows that have the given series and times. A time with several rows gives NaN."""
    when, width = _places(rows.times, times), len(rows.times) + 1
    if not len(rows.series) or (when < 0).all():
        return
    keys, wanted = rows.series * width + rows.when, series * width + when
    places = np.searchsorted(keys, wanted, side="right") - 1
    present = (when >= 0) & (series >= 0) & (keys[places] == wanted)
    found[present] = np.where(rows.repeats()[places[present], None], np.nan, rows.xreg[places[present]])


def _places(known: pd.Index, times: pd.Index) -> Indices:
    """Where each of `times` is among the `known`, or -1."""
    decimal = times.dtype.kind == known.dtype.kind == "f"
    return known.get_indexer(times, "nearest", tolerance=1e-6) if decimal else known.get_indexer(times)
