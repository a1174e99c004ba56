"""Where each of many series lies in time, so that all can be cut at one time, whatever their starts and steps."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.panel import Indices, Panel
from tsplug.data.time.grids import Grid
from tsplug.data.time.timeline import ROW_NUMBERS

DECIMAL_SLACK = 1e-6  # two grids may round one decimal year differently


@dataclass(frozen=True, eq=False)
class Spans:
    """Series `k` has `lengths[k]` rows, from step `first_steps[k]` of `grids[grid_of[k]]`."""

    grids: list[Grid]
    grid_of: Indices
    first_steps: Indices
    lengths: Indices

    @classmethod
    def of(cls, panel: Panel) -> Spans:
        calendars = [None] * len(panel.lengths) if panel.calendars is None else panel.calendars.tolist()
        _, examples, grid_of = np.unique(list(map(id, calendars)), return_index=True, return_inverse=True)
        first_steps = np.zeros_like(grid_of) if panel.first_steps is None else panel.first_steps
        return cls([calendars[each] or ROW_NUMBERS for each in examples], grid_of, first_steps, panel.lengths)

    def time_of(self, series: int, row: int) -> Any:
        return _label(self.grids[self.grid_of[series]], self.first_steps.item(series) + row)

    @cached_property
    def first_time(self) -> Any:
        return min(_label(self.grids[grid], first) for grid, first, _ in self._ranges)

    @cached_property
    def last_time(self) -> Any:
        return max(_label(self.grids[grid], last) for grid, _, last in self._ranges)

    def as_one(self) -> Spans:
        """One series from the first time to the last, on the grid of the longest of those that end last."""
        rows = np.where(self.rows_through(self.last_time) == self.lengths, self.lengths, 0)
        grid = self.grids[self.grid_of[series := int(rows.argmax())]]
        last = self.first_steps.item(series) + rows.item(series) - 1
        first = _last_step_through(grid, last, self.first_time)
        return Spans([grid], np.array([0]), np.array([first]), np.array([last - first + 1]))

    def rows_through(self, time: Any) -> Indices:
        """The steps of each series up to `time`: past its length if it ends sooner, and below 1 if it starts later."""
        steps, time = np.zeros(len(self.grids), np.intp), time + DECIMAL_SLACK if isinstance(time, float) else time
        for grid, _, last in self._ranges:
            steps[grid] = _last_step_through(self.grids[grid], last, time)
        return np.where(self.lengths > 0, steps[self.grid_of] - self.first_steps + 1, 0)

    @cached_property
    def _ranges(self) -> list[tuple[int, int, int]]:
        """Each grid that has rows, with their first and last steps."""
        steps = pd.DataFrame({"first": self.first_steps, "last": self.first_steps + self.lengths - 1}, self.grid_of)
        return list(steps[self.lengths > 0].groupby(level=0).agg({"first": "min", "last": "max"}).itertuples())


def _label(grid: Grid, step: int) -> Any:
    return grid.labels(np.array([step]))[0]


def _last_step_through(grid: Grid, near: int, time: Any) -> int:
    """By search, since `locate` has no answer for a time between steps, such as a weekend."""
    below, above = 0, 1
    while _label(grid, near - below) > time:
        below = 2 * below + 1
    while _label(grid, near + above) <= time:
        above *= 2
    steps = range(near - below, near + above)
    return steps[bisect_right(steps, time, key=lambda step: _label(grid, step)) - 1]
