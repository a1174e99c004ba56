"""Puts many series on grids of time. Most share one, so it is inferred once and tried on all of them together."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsplug.contract.history import Array, History
from tsplug.contract.panel import Indices, Panel, edges_of
from tsplug.data.series import Frequency, checked_seasons
from tsplug.data.time.grids import Grid
from tsplug.data.time.timeline import MAX_FILLED_ROWS_PER_ROW, ROW_NUMBERS, Timeline
from tsplug.errors import InputError
from tsplug.many.rows import Rows

MOST_SHARED_GRIDS = 16
LEAST_ROWS_TO_SHOW_A_STEP = 3
DAYS_IN_A_WEEK = 7
OFF, WITH_GAPS, WHOLE = 0, 1, 2  # how well a series lies on a grid


class Calendars(NamedTuple):
    """Series `k` starts at step `first_steps[k]` of `grids[grid_of[k]]`."""

    grids: list[Grid]
    grid_of: Indices
    first_steps: Indices
    no_times: pd.Index

    def panel(self, rows: History, edges: Indices, frequency: Frequency | None) -> Panel:
        """The series with their seasons and times. A frequency that is not a grid's counts from the first row."""
        grids = self.grids or [ROW_NUMBERS]
        own, starts = np.array([(grid.frequency, grid.start) for grid in grids])[self.grid_of].T
        starts = starts + self.first_steps / own
        if frequency is not None:
            frequency, periods = checked_seasons(frequency)
            rows = replace(rows, given_periods=periods)
            own, starts = np.full(len(own), frequency), np.where(own == frequency, starts, 1.0)
        return Panel(rows, edges, own, starts, np.array(grids)[self.grid_of], self.first_steps)

    def labels(self, series: Indices, rows: Indices) -> pd.Index:
        """The times of the given rows of the given series. A row may lie past the end."""
        grids, steps = self.grid_of[series], self.first_steps[series] + rows
        if len(self.grids) == 1 and len(steps) and (count := np.ptp(steps) + 1) <= len(steps):
            return self.grids[0].labels(np.arange(count) + (first := steps.min())).take(steps - first)
        order = np.argsort(grids, kind="stable")
        places, parts, offset = np.empty(len(steps), np.intp), [], 0
        for group in np.split(order, np.flatnonzero(np.diff(grids[order])) + 1) if len(order) else ():
            codes, distinct = pd.factorize(steps[group], sort=True)
            parts.append(self.grids[grids[group[0]]].labels(distinct))
            places[group], offset = offset + codes, offset + len(distinct)
        return parts[0].append(parts[1:]).take(places) if parts else self.no_times


def placed(rows: Rows) -> tuple[Calendars, Indices, dict[int, str]]:
    """The calendars, each row's step from the start of its series, and why some series lie on no grid."""
    lengths = rows.lengths
    edges = edges_of(lengths)
    grids, steps_of_times, matches = _shared_grids(rows, lengths, edges)
    # A series that lies on several grids, as a short one can, takes the one that most series lie on.
    merit = matches * (len(lengths) + 1) + np.count_nonzero(matches, axis=1, keepdims=True) * (matches > OFF)
    grid_of, alone = merit.argmax(axis=0), (lengths > 0) & ~matches.any(axis=0)
    steps = (grid_of * len(rows.times)).repeat(lengths)
    steps += rows.when  # in place, here and below: arrays of this length set the peak of memory
    steps = np.where(np.isnan(steps_of_times), 0, steps_of_times).astype(np.intp).take(steps)
    faults: dict[int, str] = {}
    known: dict[Grid, int] = {}
    for series in np.flatnonzero(alone).tolist():
        span = slice(edges[series], edges[series + 1])
        try:
            timeline = Timeline.of(rows.times.take(rows.when[span]))
        except InputError as error:
            faults[series] = str(error)
            continue
        steps[span] = np.arange(timeline.length) if timeline.steps is None else timeline.steps
        grid_of[series] = known.setdefault(timeline.grid, len(grids) + len(known))
    first_steps = np.zeros_like(lengths)
    first_steps[lengths > 0] = steps[edges[:-1][lengths > 0]]
    steps -= first_steps.repeat(lengths)
    return Calendars([*grids, *known], grid_of, first_steps, rows.times[:0]), steps, faults


def _shared_grids(rows: Rows, lengths: Indices, edges: Indices) -> tuple[list[Grid], Array, Indices]:
    """The grids of the longest series, each one's step for every time, and how well each series lies on each."""
    grids: list[Grid] = []
    steps, matches, untried = [], [], lengths.copy()
    for _ in range(MOST_SHARED_GRIDS):
        if not untried[longest := untried.argmax()]:
            break
        untried[longest] = 0
        with suppress(InputError):
            grids.append(Timeline.of(rows.times.take(rows.when[edges[longest] : edges[longest + 1]])).grid)
            steps.append(_exact_steps(grids[-1], rows.times))
            matches.append(_match(grids[-1], steps[-1][rows.when], rows, lengths, edges))
            untried[matches[-1] > OFF] = 0
    return grids, np.array(steps or [np.zeros(len(rows.times))]), np.array(matches or [np.zeros_like(lengths)])


def _exact_steps(grid: Grid, times: pd.Index) -> Array:
    """NaN for a time that is not one of the grid's own labels: `locate` alone puts any day of a month on its step."""
    with np.errstate(invalid="ignore"):
        steps = np.array(grid.locate(times), float)
        whole = np.flatnonzero((steps == steps.round()) & (np.abs(steps) < 2**40))
    labels, given = grid.labels(steps[whole].astype(np.int64)), times.take(whole)
    same = np.isclose(labels, given, rtol=0, atol=1e-9) if times.dtype.kind == "f" else labels == given
    exact = np.full(len(times), np.nan)
    exact[whole[same]] = steps[whole[same]]
    return exact


def _match(grid: Grid, steps: Array, rows: Rows, lengths: Indices, edges: Indices) -> Indices:
    """A series with gaps matches only where it would choose this grid by itself, or is too short to choose."""
    spans = steps.take(edges[1:] - 1, mode="clip") - steps.take(edges[:-1], mode="clip") + 1
    on_grid = (lengths > 0) & (rows.count(np.isnan(steps)) == 0)
    whole = on_grid & (spans == lengths)
    gappy = on_grid & ~whole & (spans <= MAX_FILLED_ROWS_PER_ROW * lengths)
    if gappy.any():
        adjacent = np.append(False, (np.diff(steps) == 1) & (np.diff(rows.series) == 0))
        chooses = 10 * rows.count(adjacent) >= lengths - 1
        for day in range(int(grid.frequency) if grid.frequency <= DAYS_IN_A_WEEK else 0):
            chooses &= rows.count(steps % int(grid.frequency) == day) > 0  # or it has a working week of its own
        gappy &= chooses | (lengths < LEAST_ROWS_TO_SHOW_A_STEP)
    return WHOLE * whole + WITH_GAPS * gappy
