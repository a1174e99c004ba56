"""From learners that each predict a few rows to forecasts of any length (Ben Taieb et al. 2012)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.history import Array
from tsplug.windows.learners import Learner
from tsplug.windows.samples import Layout, blocks
from tsplug.windows.window import Indices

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
    centre: Array  # of each column of y, then of each regressor
    spread: Array
    windows: int  # trained on
    held_out: int  # validated on
    skipped: int  # for their gaps

    def __post_init__(self) -> None:
        layout = self.layout
        named = {*layout.inputs, *layout.targets, *layout.regressors}
        scaled = self.centre.shape == self.spread.shape == (layout.columns,)
        if not (scaled and len(self.stages) == len(self.learners) and named <= set(range(layout.columns))):
            raise ValueError("its learners and scales do not match its windows")

    @np.errstate(over="ignore", invalid="ignore")  # the core reports a forecast that explodes
    def forecasts(self, histories: Batch, h: int, innovations: Array | None = None) -> Array:
        """(histories, h, targets) in the user's units; NaN where a window is not complete.

        `innovations`, of that shape, are added to each step before the next one reads it.
        """
        window, targets = self.layout.window, list(self.layout.targets)
        rows = np.arange(-window.reach, h + -h % window.horizon)
        forecasts = np.empty((len(histories), h, len(targets)))
        for block in blocks(len(histories), len(rows) * self.layout.columns):
            paths = self._paths(histories.take(block), rows)
            for start in range(window.reach, window.reach + h, window.horizon):
                for stage, learner in zip(self.stages, self.learners, strict=True):
                    if start + stage.ahead < window.reach + h:
                        _extend(paths, start + stage.ahead, stage, learner)
                if innovations is not None:
                    paths[:, start, targets] += innovations[block, start - window.reach] / self.spread[targets]
            forecasts[block] = paths[:, window.reach : window.reach + h, targets]
        return forecasts * self.spread[targets] + self.centre[targets]

    def _paths(self, histories: Batch, rows: Indices) -> Array:
        """For each history, the scaled table around its end."""
        paths = histories.values_at(rows)
        if self.layout.regressors:
            paths = np.concatenate([paths, histories.xreg_at(rows)], axis=2)
        paths -= self.centre
        paths /= self.spread
        return paths


def _extend(paths: Array, row: int, stage: Stage, learner: Learner) -> None:
    """Write the learner's forecasts into the paths from `row` on, where later windows will read them."""
    flat, origin = paths.reshape(len(paths), -1), row * paths.shape[2]
    inputs, outputs = flat.take(origin + stage.input_cells, axis=1), origin + stage.layout.target_cells.ravel()
    finite = np.isfinite(inputs)
    if finite.all():
        flat[:, outputs] = learner.predict(inputs).reshape(len(paths), -1)
    elif len(complete := np.flatnonzero(finite.reshape(len(paths), -1).all(axis=1))):
        flat[complete[:, None], outputs] = learner.predict(inputs[complete]).reshape(len(complete), -1)
