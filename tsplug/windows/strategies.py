"""From learners that each predict a few rows to forecasts of any length (Ben Taieb et al. 2012)."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.windows.calendar import calendar_of
from tsplug.windows.features import Features, Scales
from tsplug.windows.learners import Learner
from tsplug.windows.samples import Layout, blocks
from tsplug.windows.window import MAX_WIDTH

STRATEGIES = ("recursive", "vector", "direct")
MAX_DIRECT_MODELS = 1_000


class Stage(NamedTuple):
    """One learner's share of a forecast: the rows from `ahead` rows after the origin."""

    ahead: int
    layout: Layout
    input_cells: Indices


@dataclass(eq=False)
class WindowedState:
    """What a windowed forecaster learned."""

    layout: Layout
    stages: list[Stage]
    learners: list[Learner]  # one for each stage
    centre: Array  # of each column of the table, besides the scale that each series of a pooled model has
    spread: Array
    windows: int  # trained on
    held_out: int  # validated on
    skipped: int  # for their gaps
    features: Features = field(default_factory=Features)
    series: int = 1  # trained on
    short: int = 0  # series that gave no window

    def __post_init__(self) -> None:
        layout = self.layout
        named = {*layout.inputs, *layout.targets, *layout.regressors, *layout.means}
        scaled = self.centre.shape == self.spread.shape == (layout.columns,)
        scaled &= len(layout.means) == len(self.features.mean_sources(layout))
        scaled &= all(0 < width <= MAX_WIDTH for width in self.features.rolling_means)
        if not (scaled and len(self.stages) == len(self.learners) and named <= set(range(layout.columns))):
            raise ValueError("its learners and scales do not match its windows")

    @np.errstate(over="ignore", invalid="ignore")  # the core reports a forecast that explodes
    def forecasts(self, histories: Batch, h: int, innovations: Array | None = None) -> Array:
        """(histories, h, targets) in the user's units; NaN where a window is not complete.

        `innovations`, of that shape, are added to each step before the next one reads it.
        """
        layout, features = self.layout, self.features
        window, targets = layout.window, list(layout.targets)
        past = window.reach + max(features.rolling_means, default=1) - 1
        rows = np.arange(-past, h + -h % window.horizon)
        forecasts = np.empty((len(histories), h, len(targets)))
        all_scales = features.scales(histories) if features.own_scales else None
        for block in blocks(len(histories), len(rows) * layout.columns):
            scales = all_scales and Scales._make(each[block] for each in all_scales)
            own = scales and Scales._make(each[:, None, targets] for each in scales)
            centre, spread = own[:2] if own else (self.centre[targets], self.spread[targets])
            paths = self._paths(histories.take(block), rows, scales)
            self._write_means(paths, past - window.reach, window.reach)
            for start in range(past, past + h, window.horizon):
                for stage, learner in zip(self.stages, self.learners, strict=True):
                    if start + stage.ahead < past + h:
                        _extend(paths, start + stage.ahead, stage, learner)
                if own:  # a series that has never moved has no scale to move on
                    made = paths[:, start : start + window.horizon, targets] * ~own.flat
                    paths[:, start : start + window.horizon, targets] = np.maximum(made, (own.floor - centre) / spread)
                if innovations is not None:
                    paths[:, start : start + 1, targets] += innovations[block, start - past, None] / spread
                self._write_means(paths, start, 1)
            forecasts[block] = paths[:, past : past + h, targets] * spread + centre
            if own and innovations is None:  # which rounding may have crossed
                forecasts[block] = np.maximum(forecasts[block], own.floor)
        return forecasts

    def _paths(self, histories: Batch, rows: Indices, scales: Scales | None) -> Array:
        """For each history, the scaled table around its end."""
        layout, features, past = self.layout, self.features, -rows.item(0)
        values = histories.values_at(rows)
        if scales:
            values = (values - scales.centre[:, None]) / scales.spread[:, None]
        parts = [values, histories.xreg_at(rows)] if histories.panel.rows.xreg_names else [values]
        given = sum(each.shape[2] for each in parts)
        if features.calendar:
            dated, origins = calendar_of(histories, past, rows.item(-1) + 1, features.calendar, features.tree_based)
            parts.append(dated.take(origins[:, None] + rows, axis=0))
        if scales and features.sized:
            parts.append(np.broadcast_to(features.size(scales.spread, layout)[:, None, None], (*values.shape[:2], 1)))
        if layout.means:
            parts.append(np.broadcast_to(np.nan, (*values.shape[:2], len(layout.means))))
        paths = np.ascontiguousarray(np.concatenate(parts, axis=2)) if len(parts) > 1 else values
        flat = paths.reshape(len(paths), -1)  # a view, along which numpy is far quicker than along a few columns
        flat -= np.tile(self.centre, len(rows))
        flat /= np.tile(self.spread, len(rows))
        if features.pooled_frequency:
            from tsplug.windows.kernels import fill_gaps

            fill_gaps(paths, past - layout.window.reach, past, given, max(1, int(features.pooled_frequency + 1e-8)))
            paths[histories.frequencies != features.pooled_frequency] = np.nan
        return paths

    def _write_means(self, paths: Array, first: int, rows: int) -> None:
        if self.layout.means:
            edges = np.arange(len(paths) + 1) * paths.shape[1]
            self.features.write_means(paths.reshape(-1, paths.shape[2]), edges, self.layout, first, rows)


def _extend(paths: Array, row: int, stage: Stage, learner: Learner) -> None:
    """Write the learner's forecasts into the paths from `row` on, where later windows will read them."""
    flat, origin = paths.reshape(len(paths), -1), row * paths.shape[2]
    inputs, outputs = flat.take(origin + stage.input_cells, axis=1), origin + stage.layout.target_cells.ravel()
    finite = np.isfinite(inputs)
    if finite.all():
        flat[:, outputs] = learner.predict(inputs).reshape(len(paths), -1)
    elif len(complete := np.flatnonzero(finite.reshape(len(paths), -1).all(axis=1))):
        flat[complete[:, None], outputs] = learner.predict(inputs[complete]).reshape(len(complete), -1)
