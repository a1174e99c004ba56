"""The grids that a table's series share. Each is inferred once, and tried on all of them together."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices, edges_of
from tsplug.data.time.grids import Grid, MonthGrid
from tsplug.data.time.timeline import Timeline, exact_steps, most_steps
from tsplug.errors import InputError
from tsplug.many.rows import Mask, Rows

MOST_SHARED_GRIDS = 16
SHORTEST_UNEVEN_STEP = 13  # days, between half months
ROWS_TO_SHOW_A_STEP, ROWS_TO_SHOW_MONTHS = 6, 4
# The chance that sparse rows fall on a longer step, below which they show it: if they fill half its steps, and if not.
UNLIKELY, ALL_BUT_IMPOSSIBLE = 2e-3, 1e-6


class SharedGrids:
    """`choice` is the grid of each series, or -1. The first grid is that of all the table's times, if they have one."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._counts, self._edges = rows, rows.lengths, edges_of(rows.lengths)
        self.grids: list[Grid] = []
        self.choice = np.full(len(self._counts), -1)
        self._steps_of_times = np.empty((0, len(rows.times)))
        self._spans = np.empty((0, len(self._counts)))  # steps from a series' first row to its last; NaN off the grid
        self._doubtful = self._counts > 0
        with suppress(InputError):
            grid = Timeline.of(rows.times, surely_times=True).grid
            # Weekly series on different weekdays make no daily table: some series must take single steps.
            elsewhere = rows.end is not None or self._counts.max() == 1  # they may be in another part, or be unknown
            if elsewhere or self._need_single_steps(exact_steps(grid, rows.times)[rows.when]):
                self.add(grid)

    def add(self, grid: Grid) -> None:
        """Let every series choose again, with this grid among the others."""
        rows = self._rows
        if len(self.grids) == MOST_SHARED_GRIDS or grid in self.grids:
            return
        steps = (steps_of_times := exact_steps(grid, rows.times))[rows.when]
        spans = steps.take(self._edges[1:] - 1, mode="clip") - steps.take(self._edges[:-1], mode="clip")
        longest = most_steps(len(rows.times))
        spans[(self._counts == 0) | (rows.count(np.isnan(steps)) > 0) | (spans >= longest)] = np.nan
        self.grids.append(grid)
        self._steps_of_times = np.vstack([self._steps_of_times, steps_of_times])
        self._spans = np.vstack([self._spans, spans])
        self.choice = self._chosen()
        self._doubtful &= (self.choice < 0) | self._may_have_own_step()

    def steps(self) -> Indices:
        """Each row's step on the grid of its series; 0 off it."""
        if not self.grids:
            return np.zeros_like(self._rows.when)
        places = (self.choice.clip(0) * len(self._rows.times)).repeat(self._counts)
        places += self._rows.when  # in place: arrays of this length set the peak of memory
        return np.nan_to_num(self._steps_of_times).astype(np.intp).take(places)

    def doubtful_series(self) -> Iterator[int]:
        """Those that no grid suits so far, the longest first. A grid that is added meanwhile may settle others."""
        doubtful = np.flatnonzero(self._doubtful)
        for series in doubtful[np.argsort(-self._counts[doubtful], kind="stable")].tolist():
            if self._doubtful[series]:
                yield series

    def is_own_step(self, series: int, timeline: Timeline) -> bool:
        """Whether the series is better on the grid that it has alone than on any that is shared."""
        if self.choice[series] < 0:
            return True
        count, span, grid = self._counts[series], self._spans[self.choice[series], series], timeline.grid
        if count < ROWS_TO_SHOW_A_STEP and not (_is_of_months(grid) and grid.span(0, count).equals(timeline.index)):
            return False  # some step or other fits any few rows
        return bool(timeline.length - 1 < span and _shows(grid, count, timeline.length - 1, span))

    def _need_single_steps(self, steps: Array) -> bool:
        """Whether a series takes one, or takes short strides that no longer step divides, as 3 days and 40."""
        if ((strides := self._strides(steps)) == 1).any():
            return True
        strides = np.nan_to_num(strides).astype(np.intp)
        short = self._rows.count((strides > 0) & (strides < SHORTEST_UNEVEN_STEP)) > 0
        return bool((short & (self._by_series(np.gcd, strides) == 1)).any())

    def _chosen(self) -> Indices:
        """The longest step that a series shows; with none or several, the one that most series have."""
        spans, on_grid = self._spans, ~np.isnan(self._spans)
        if len(spans) == 1:
            return np.where(on_grid[0], 0, -1)
        most = np.fmax.reduce(spans)
        shown = np.array([_shows(grid, self._counts, span, most) for grid, span in zip(self.grids, spans, strict=True)])
        shown &= spans == spans.min(axis=0, where=shown, initial=np.inf)
        eligible = np.where(shown.any(axis=0), shown, on_grid)
        votes = np.count_nonzero(eligible & (eligible.sum(axis=0) == 1), axis=1, keepdims=True)
        merit = np.where(eligible, votes + (spans == most) / 2, -1)
        return np.where(on_grid.any(axis=0), merit.argmax(axis=0), -1)

    def _may_have_own_step(self) -> Mask:
        """A quick look at all the series with gaps, since to infer a grid for each would take far longer."""
        counts, spans = self._counts, self._spans[self.choice, np.arange(len(self.choice))]
        if not (gappy := (spans >= counts) & (counts >= 3)).any():
            return gappy
        strides = self._strides(self.steps())
        least = self._by_series(np.minimum, np.where(strides > 0, strides, np.iinfo(np.int32).max))
        steady = self._rows.count((strides > 0) & (strides <= (1.35 * least).repeat(counts))) >= 0.6 * (counts - 1)
        spaced = steady & (least > 1) & ((counts >= ROWS_TO_SHOW_MONTHS) | (least >= 28))
        divisor = self._by_series(np.gcd, strides).clip(1)
        return gappy & (spaced | (divisor ** (1.0 - counts) < UNLIKELY) | self._keeps_fewer_hours(spans))

    def _keeps_fewer_hours(self, spans: Array) -> Any:
        """Whether a series never has some weekday or hour of its grid, and has most of the others."""
        times = self._rows.times
        if not isinstance(times, pd.DatetimeIndex):
            return False
        share = np.ones(len(spans))
        for field in (times.day_of_week, times.hour):
            bits = 1 << field.to_numpy(np.int32)
            of_grids = np.bitwise_or.reduce(np.where(np.isnan(self._steps_of_times), 0, bits), axis=1)
            share *= _bits_set(self._by_series(np.bitwise_or, bits[self._rows.when])) / _bits_set(of_grids)[self.choice]
        return (share < 1) & (self._counts >= np.maximum(ROWS_TO_SHOW_A_STEP, share * spans / 2))

    def _strides(self, steps: Any) -> Any:
        """The steps to each row from the one before; 0 for the first of a series."""
        strides = np.diff(steps, prepend=0)
        strides[self._edges[:-1][self._counts > 0]] = 0
        return strides

    def _by_series(self, function: np.ufunc, values: Any) -> Any:
        reduced = np.ones(len(self._counts), values.dtype)
        reduced[self._counts > 0] = function.reduceat(values, self._edges[:-1][self._counts > 0])
        return reduced


def _shows(grid: Grid, counts: Any, spans: Any, finest_spans: Any) -> Any:
    """Whether so many rows, which span so many steps of `grid`, lie on it by more than chance."""
    chance = (np.maximum(1, spans) / np.maximum(1, finest_spans)) ** np.maximum(0, counts - 1)
    whole = (spans == counts - 1) & (counts >= (ROWS_TO_SHOW_MONTHS if _is_of_months(grid) else ROWS_TO_SHOW_A_STEP))
    return whole | (chance < np.where(2 * counts > spans, UNLIKELY, ALL_BUT_IMPOSSIBLE))


def _is_of_months(grid: Grid) -> bool:
    return isinstance(grid, MonthGrid) and grid.months in (1, 3, 12)


def _bits_set(masks: Any) -> Any:
    return np.unpackbits(masks.astype(np.uint32)[:, None].view(np.uint8), axis=1).sum(axis=1).clip(1)
