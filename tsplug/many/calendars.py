"""Puts many series on grids of time. A series takes the step of its table, unless it shows one of its own."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsplug.contract.history import History
from tsplug.contract.panel import Indices, Panel, edges_of, groups_of
from tsplug.data.series import Frequency, checked_seasons
from tsplug.data.spans import Spans
from tsplug.data.time.grids import Grid
from tsplug.data.time.timeline import ROW_NUMBERS, Timeline
from tsplug.errors import InputError
from tsplug.many.rows import Rows
from tsplug.many.shared_grids import SharedGrids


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

    def spans(self, lengths: Indices) -> Spans:
        return Spans(self.grids, self.grid_of, self.first_steps, lengths)

    def labels(self, series: Indices, rows: Indices) -> pd.Index:
        """The times of the given rows of the given series. A row may lie past the end."""
        grids, steps = self.grid_of[series], self.first_steps[series] + rows
        if len(self.grids) == 1 and len(steps) and (count := np.ptp(steps) + 1) <= len(steps):
            return self.grids[0].labels(np.arange(count) + (first := steps.min())).take(steps - first)
        places, parts, offset = np.empty(len(steps), np.intp), [], 0
        for group in groups_of(grids):
            codes, distinct = pd.factorize(steps[group], sort=True)
            parts.append(self.grids[grids[group[0]]].labels(distinct))
            places[group], offset = offset + codes, offset + len(distinct)
        return parts[0].append(parts[1:]).take(places) if parts else self.no_times


def placed(rows: Rows) -> tuple[Calendars, Indices, dict[int, str]]:
    """The calendars, each row's step from the start of its series, and why some series lie on no grid."""
    shared, lengths = SharedGrids(rows), rows.lengths
    edges = edges_of(lengths)
    own: dict[int, Timeline] = {}
    faults: dict[int, str] = {}
    for series in shared.doubtful_series():
        try:
            timeline = Timeline.of(rows.times.take(rows.when[edges[series] : edges[series + 1]]), surely_times=True)
        except InputError as error:
            faults[series] = str(error)
            continue
        if shared.is_own_step(series, timeline):
            own[series] = timeline
            shared.add(timeline.grid)
    grid_of, steps = shared.choice.clip(0), shared.steps()
    numbers = {grid: number for number, grid in enumerate(shared.grids)}
    for series, timeline in own.items():
        grid_of[series] = numbers.setdefault(timeline.grid, len(numbers))
        steps[edges[series] : edges[series + 1]] = (
            np.arange(timeline.length) if timeline.steps is None else timeline.steps
        )
    first_steps = np.zeros_like(lengths)
    first_steps[lengths > 0] = steps[edges[:-1][lengths > 0]]
    steps -= first_steps.repeat(lengths)
    faults = {series: fault for series, fault in sorted(faults.items()) if shared.choice[series] < 0}
    return Calendars(list(numbers), grid_of, first_steps, rows.times[:0]), steps, faults
