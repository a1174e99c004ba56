"""Cuts every series of a table at one time, whatever its start and its step."""

from __future__ import annotations

from bisect import bisect_right
from typing import Any

import numpy as np

from tsplug.contract.panel import Indices
from tsplug.data.time.grids import Grid
from tsplug.many.calendars import Calendars


def rows_through(calendars: Calendars, lengths: Indices, time: Any) -> Indices:
    """The length of each series if it ran on to `time`, which none passes."""
    used = np.flatnonzero(lengths)
    grids, lasts = calendars.grid_of[used], np.full(len(calendars.grids), np.iinfo(np.intp).min)
    np.maximum.at(lasts, grids, calendars.first_steps[used] + lengths[used] - 1)
    for grid in np.unique(grids).tolist():
        lasts[grid] += _steps_until(calendars.grids[grid], lasts.item(grid), time)
    through = np.zeros_like(lengths)
    through[used] = lasts[grids] - calendars.first_steps[used] + 1
    return through


def _steps_until(grid: Grid, step: int, time: Any) -> int:
    """How many steps follow `step` up to `time`. That need not lie on the grid, so `locate` cannot tell."""

    def label(further: int) -> Any:
        return grid.labels(np.array([step + further]))[0]

    past = 1
    while label(past) <= time:
        past *= 2
    return bisect_right(range(1, past), time, key=label)
