"""Intervals for a model that has none: split conformal prediction (Lei et al. 2018), for each step ahead."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tsplug import boxcox
from tsplug.contract.history import Array, History
from tsplug.contract.panel import Panel
from tsplug.errors import PluginError
from tsplug.fitting.trained import Trained

if TYPE_CHECKING:
    from tsplug.contract.forecaster import Forecaster

MOST_ORIGINS = 1_000  # which pin a 95% interval's coverage to 0.7 points
MOST_ERRORS = 2_000_000  # over all steps, which bounds the memory of a very long horizon
ENOUGH_ROWS = 100


class Intervals(NamedTuple):
    """Bounds as (levels, ..., h, targets), NaN where there is none, with the reason for each level that has a NaN."""

    lower: Array
    upper: Array
    shortfalls: dict[float, str]


@dataclass(eq=False)
class Calibration:
    """A second training of a model on the early rows, whose errors on the later rows give the widths."""

    early: Trained | str  # or why the model could not be trained on them
    history: History
    split: int
    _errors: dict[int, Array] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, model: Forecaster, history: History) -> Calibration:
        """Hold out a third of the training data, or up to half of a short series, or less if the model needs it."""
        rows = len(history)
        held = min(rows // 2, max(rows // 3, ENOUGH_ROWS))
        for split in (rows - held, rows - held // 2):
            try:
                return cls(model.train(history.rows(0, split)), history, split)
            except PluginError:
                raise
            except Exception as error:  # a model that took all the rows can fail on fewer in any way
                reason = f"the model could not be trained on the first {split:,} of {rows:,} rows. {error}"
        return cls(reason, history, split)

    def around(self, mean: Array, levels: tuple[float, ...]) -> Intervals:
        """The intervals around forecasts of shape (..., h, targets)."""
        if isinstance(self.early, str):
            nothing = np.full((len(levels), *mean.shape), np.nan)
            reason = f"interval, because too little data is left to calibrate it: {self.early}"
            return Intervals(nothing, nothing, {level: f"There is no {level}% {reason}" for level in levels})
        h, power = mean.shape[-2], self.early.power
        if (errors := self._errors.get(h)) is None:
            errors = self._sorted_errors(self.early, h)
            self._errors = {h: errors}
        counts = np.count_nonzero(~np.isnan(errors), axis=0)
        widths = np.full((len(levels), *mean.shape[-2:]), np.nan)
        shortfalls = {}
        for width, level in zip(widths, levels, strict=True):
            width[: len(counts)] = _conformal_quantile(errors, counts, level)
            if np.isnan(width).any():
                shortfalls[level] = _shortfall(level, int(np.isnan(width).any(axis=1).argmax()), counts)
        widths = np.expand_dims(widths, tuple(range(1, mean.ndim - 1)))
        if power is None:
            return Intervals(mean - widths, mean + widths, shortfalls)
        centre = _on_scale(mean, power)
        lower, upper = (boxcox.inverse_box_cox(centre + sign * widths, power) for sign in (-1, 1))
        return Intervals(lower, upper, shortfalls)

    def _sorted_errors(self, early: Trained, h: int) -> Array:
        """Absolute errors on the model's own scale as (origins, steps, targets), sorted along the first axis."""
        held = len(self.history) - self.split
        steps = max(1, min(h, held))
        origins = np.arange(self.split, self.split + max(held, 1))
        if held > (most := min(MOST_ORIGINS, max(ENOUGH_ROWS, MOST_ERRORS // steps))):
            # A random choice, because an even stride could fall on one season only.
            origins = np.sort(np.random.default_rng(0).choice(origins, most, replace=False))
        mean = early.predict_origins(self.history, origins.tolist(), steps).mean
        actual = Panel.of(self.history).steps_after(early.targets, np.zeros_like(origins), origins, steps)
        return np.sort(np.abs(_on_scale(actual, early.power) - _on_scale(mean, early.power)), axis=0)


def _conformal_quantile(ordered: Array, counts: Array, level: float) -> Array:
    """The error of rank `(count + 1) * level`, or NaN past the last. Rounding the rank up would cover too much."""
    ranks = np.maximum(1, ((counts + 1) * level / 100).round(9))
    below, above = (
        np.take_along_axis(ordered, np.minimum(whole, len(ordered)).astype(int)[None] - 1, axis=0)[0]
        for whole in (np.floor(ranks), np.ceil(ranks))
    )
    with np.errstate(invalid="ignore"):  # the errors of a model that explodes
        return np.where(ranks <= counts, np.where(above > below, below + ranks % 1 * (above - below), above), np.nan)


def _on_scale(values: Array, power: float | None) -> Array:
    if power is None:
        return values
    return boxcox.box_cox(values if power > 0 else np.where(values > 0, values, np.nan), power)


def _shortfall(level: float, step: int, counts: Array) -> str:
    needed = math.ceil(level / (100 - level) - 1e-9)
    has = int(counts[step].min()) if step < len(counts) else 0
    where = f" from step {step + 1} on" if step else ""
    return (
        f"There is no {level}% interval{where}, because there is too little data to calibrate it: it needs at least "
        f"{needed:,} errors on held-out rows, and there are {has:,}. Give a longer series, or ask for a lower level."
    )
