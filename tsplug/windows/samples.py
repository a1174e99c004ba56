"""Samples as positions in one table, so that no window is copied until a learner asks for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.errors import InputError
from tsplug.windows.window import Window

MAX_COPIED_VALUES = 500_000_000
VALUES_IN_A_BLOCK = 1_000_000
VALUES_IN_CACHE = 15_000
VALUES_WORTH_A_KERNEL = 1_000_000  # in the table


@dataclass(frozen=True)
class Layout:
    """Where a sample's values lie in a table of y's columns followed by the regressors.

    A cell is a position in the flattened table, counted from the first column of the sample's origin.
    """

    window: Window
    inputs: tuple[int, ...]  # the columns known only in the past
    targets: tuple[int, ...]
    regressors: tuple[int, ...]  # the columns known in advance
    columns: int
    means: tuple[int, ...] = ()  # the columns of rolling means, each up to its own row

    def cells(self, rows: Indices, columns: tuple[int, ...]) -> Indices:
        """The cells of `columns` in `rows`, as (rows, columns)."""
        return rows[:, None] * self.columns + np.array(columns, dtype=np.int64)

    @cached_property
    def target_cells(self) -> Indices:
        return self.cells(np.arange(self.window.horizon), self.targets)

    @property
    def flat_cells(self) -> Indices:
        """One feature for each input at each lag, latest first, each regressor at each target row, and each mean."""
        lagged = self.cells(self.window.input_rows[::-1], self.inputs).T
        ahead = self.cells(np.arange(self.window.horizon), self.regressors)
        latest = self.cells(np.array([-self.window.gap - 1]), self.means)
        return np.concatenate([lagged.ravel(), ahead.ravel(), latest.ravel()])

    @property
    def sequence_cells(self) -> Indices:
        """A row for each row of history, oldest first: its inputs and means, then the regressors moved ahead.

        The last row has the regressors of the last target row. Further copies cover the target rows that this misses.
        """
        rows, unseen = self.window.input_rows, np.arange(self.window.horizon)
        if not len(rows):
            return self.cells(unseen, self.regressors)
        parts = [self.cells(rows, self.inputs + self.means)]
        while self.regressors and len(unseen):
            moved = rows + (unseen[-1] - rows[-1])
            parts.append(self.cells(moved, self.regressors))
            unseen = np.setdiff1d(unseen, moved, assume_unique=True)
        return np.hstack(parts)

    def single_step(self, ahead: int) -> Layout:
        """The layout that predicts only the row `ahead` rows after the origin, from the same history."""
        return replace(self, window=replace(self.window, horizon=1, gap=self.window.gap + ahead))


@dataclass(frozen=True, eq=False)
class Samples:
    """Complete, scaled samples in order of time; for a pooled model, series after series."""

    table: Array  # (time, columns)
    origins: Indices
    input_cells: Indices
    layout: Layout
    edges: Indices | None = None  # the row of the table at which each series starts
    own_spreads: Array | None = None  # what each series' first target was divided by, if each has its own scale

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def spreads(self) -> Array | None:
        """For each sample, what its series was divided by; None if all have one scale."""
        if self.edges is None or self.own_spreads is None:
            return None
        return self.own_spreads.repeat(np.diff(self.origins.searchsorted(self.edges)))

    @cached_property
    def inputs(self) -> Array:
        """A copy of the inputs: one array of the shape of `input_cells` for each sample."""
        return self._copy(self.input_cells)

    @cached_property
    def targets(self) -> Array:
        """A copy of the targets, as (samples, horizon, targets)."""
        return self._copy(self.layout.target_cells)

    def take(self, picks: Indices | slice, dtype: DTypeLike) -> tuple[NDArray[Any], NDArray[Any]]:
        """A copy of the inputs and targets of the samples numbered `picks`."""
        origins = self.origins[picks]
        with np.errstate(over="ignore"):  # a learner in single precision reports the infinite loss
            inputs = self._gather(origins, self.input_cells, dtype)
            return inputs, self._gather(origins, self.layout.target_cells, dtype)

    def inputs_of(self, picks: Indices | slice, dtype: DTypeLike) -> NDArray[Any]:
        """`take` without the targets."""
        with np.errstate(over="ignore"):
            return self._gather(self.origins[picks], self.input_cells, dtype)

    def _copy(self, cells: Indices) -> Array:
        if len(self) * cells.size > MAX_COPIED_VALUES:
            raise InputError(
                f"{len(self):,} windows of {cells.size:,} values pass the limit of {MAX_COPIED_VALUES:,} values. "
                "Raise stride or step, or use lightgbm or a keras model, which do not copy their windows."
            )
        return self._gather(self.origins, cells, float)

    def _gather(self, origins: Indices, cells: Indices, dtype: DTypeLike) -> NDArray[Any]:
        values, flat = np.empty((len(origins), cells.size), dtype), self.table.reshape(-1)
        if flat.size > VALUES_WORTH_A_KERNEL and values.dtype.char in "fd" and len(origins):
            from tsplug.windows.kernels import gather

            ends = np.array([origins.min(), origins.max()]) * self.layout.columns + [cells.min(), cells.max()]
            if ends[0] < 0 or ends[1] >= flat.size:
                raise IndexError("A window's cells lie outside the table.")
            gather(flat, origins, self.layout.columns, cells.ravel(), values)
        else:
            for block in blocks(len(origins), cells.size, VALUES_IN_CACHE):
                values[block] = flat.take(origins[block, None] * self.layout.columns + cells.ravel())
        return values.reshape(len(origins), *cells.shape)


def without_gaps(table: Array, origins: Indices, cells: Indices) -> NDArray[np.bool_]:
    """For each origin, whether all of its `cells` hold a value."""
    missing, complete = np.isnan(table), np.ones(len(origins), dtype=bool)
    if missing.any():
        rows, columns = np.divmod(np.unique(cells), table.shape[1])
        for column in np.flatnonzero(missing.any(axis=0)):
            present = ~missing[:, column]
            for row in rows[columns == column]:
                complete &= present[origins + row]
    return complete


def blocks(count: int, values_each: int, most: int = VALUES_IN_A_BLOCK) -> Iterator[slice]:
    """Slices of `count` samples, small enough to copy one at a time."""
    size = max(1, most // values_each)
    return (slice(first, first + size) for first in range(0, count, size))


def standardisation(table: Array, centred: bool) -> tuple[Array, Array]:
    """Each column's centre and spread. A constant column keeps its units."""
    mean, deviation = (np.nanmean, np.nanstd) if np.isnan(table).any() else (np.mean, np.std)
    size = np.maximum(np.nanmax(np.abs(table), axis=0), np.finfo(float).tiny)
    shrunk = table / size  # so that no square overflows
    centre, spread = mean(shrunk, axis=0), deviation(shrunk, axis=0)
    if not centred:
        centre, spread = np.zeros_like(centre), np.hypot(centre, spread)
    return centre * size, np.where(spread > 1e-15, spread * size, 1.0)
