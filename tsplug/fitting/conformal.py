"""Intervals for a model that has none: split conformal prediction (Lei et al. 2018), for each step ahead."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, History, trailing_gaps
from tsplug.contract.panel import Panel
from tsplug.contract.prediction import order_statistics
from tsplug.errors import InputError, PluginError
from tsplug.fitting.sampling import Sampling, correlated_like, root_mean_square
from tsplug.fitting.trained import Trained

MOST_ORIGINS = 1_000  # which pin a 95% interval's coverage to 0.7 points
MOST_ERRORS = 2_000_000  # over all steps, which bounds the memory of a very long horizon
ENOUGH_ROWS = 100
FEWEST_ERRORS = 5
TRIAL_PATHS = 200
SIGNIFICANCE = 0.01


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
        """Half as many rows are held out if the model needs more."""
        rows, held = len(history), held_out_rows(len(history))
        for split in (rows - held, rows - held // 2):
            try:
                return cls(model.train(history.rows(0, split)), history, split)
            except PluginError:
                raise
            except Exception as error:  # a model that took all the rows can fail on fewer in any way
                reason = f"the model could not be trained on the first {split:,} of {rows:,} rows. {error}"
        return cls(reason, history, split)

    def around(self, mean: Array, levels: tuple[float, ...], history: History, origins: Any) -> Intervals:
        """The intervals around forecasts of shape (..., h, targets), made after so many rows of `history`."""
        if isinstance(self.early, str):
            nothing = np.full((len(levels), *mean.shape), np.nan)
            reason = f"interval, because too little data is left to calibrate it: {self.early}"
            return Intervals(nothing, nothing, {level: f"There is no {level}% {reason}" for level in levels})
        steps = np.add.outer(_rows_in_last_gap(self.early, history, origins), np.arange(mean.shape[-2]))
        scale, errors = self.early.scale, np.sort(np.abs(self._held_out_errors(self.early, steps.max() + 1)), axis=0)
        counts = np.count_nonzero(~np.isnan(errors), axis=0)
        widths = np.full((len(levels), steps.max() + 1, mean.shape[-1]), np.nan)
        shortfalls = {}
        for width, level in zip(widths, levels, strict=True):
            width[: len(counts)] = _conformal_quantile(errors, counts, level)
            if np.isnan(width).any():
                first = max(int(np.isnan(width).any(axis=1).argmax()), steps.min())
                shortfalls[level] = _shortfall(level, first - steps.min(), counts[steps.min() :])
        widths, centre = widths[:, steps], scale.forward_where_defined(mean)
        lower, upper = scale.backward(centre - widths), scale.backward(centre + widths)
        if self.early.model.can().non_negative and not (self.early.actual(self.history) < 0).any():
            lower = np.maximum(lower, 0)
        return Intervals(lower, upper, shortfalls)

    def paths(
        self, mean: Array, history: History, simulate: Callable[[Array], Array | None], sampling: Sampling
    ) -> Array:
        """Paths around `mean`, (h, targets): the model's own, from innovations like its held-out one-step errors.

        Where it has none, or the held-out errors of whole forecasts contradict them, they vary as those errors do.
        """
        early, h = self.early, len(mean)
        if isinstance(early, str):
            raise InputError(f"There are no paths, because too little data is left to calibrate them: {early}")
        gap = int(_rows_in_last_gap(early, history, len(history)))
        errors, centre = self._held_out_errors(early, gap + h)[:, gap:], early.scale.forward_where_defined(mean)
        errors = errors[np.isfinite(errors).all(axis=(1, 2))] if errors.shape[1] == h else errors[:0]
        residuals = self._held_out_residuals
        size = root_mean_square(residuals)
        if sampling.bootstrap and np.isfinite(size).all():
            # The bootstrap centres them, and a bias on held-out rows is as much an error as their spread is.
            residuals = residuals - np.nanmean(residuals, axis=0)
            residuals *= np.divide(size, spread := root_mean_square(residuals), np.ones(len(size)), where=spread > 0)
        trial = simulate(Sampling(paths=TRIAL_PATHS).innovations(residuals, size, h))
        if trial is not None and (
            len(errors) < FEWEST_ERRORS or _same_variance(early.scale.forward_where_defined(trial) - centre, errors)
        ):
            return np.asarray(simulate(sampling.innovations(residuals, size, h)))
        if len(errors) < FEWEST_ERRORS:
            raise InputError(
                f"There are no paths of {h:,} steps, because there is too little data to calibrate them: they need "
                f"{FEWEST_ERRORS} forecasts of that length on held-out rows. Give a longer series, or fewer steps."
            )
        independent = (residuals / np.where(size > 0, size, 1)).reshape(-1, 1)
        standard = sampling.innovations(independent, np.ones(1), mean.size)[..., 0]
        moves = correlated_like(errors.reshape(len(errors), -1), standard)
        return early.scale.backward(centre + moves.reshape(-1, *mean.shape))

    @cached_property
    def _held_out_residuals(self) -> Array:
        return cast(Trained, self.early).one_step(self.history)[1][self.split :]

    def _held_out_errors(self, early: Trained, h: int) -> Array:
        """Errors on the model's own scale as (origins, steps, targets). There are no more steps than held-out rows."""
        if (errors := self._errors.get(h)) is not None:
            return errors
        held = len(self.history) - self.split
        steps = max(1, min(h, held))
        origins = np.arange(self.split, self.split + max(held, 1))
        if held > (most := min(MOST_ORIGINS, max(ENOUGH_ROWS, MOST_ERRORS // steps))):
            # A random choice, because an even stride could fall on one season only.
            origins = np.sort(np.random.default_rng(0).choice(origins, most, replace=False))
        mean = early.predict_origins(self.history, origins.tolist(), steps).mean
        actual = Panel.of(self.history).steps_after(early.targets, np.zeros_like(origins), origins, steps)
        errors = early.scale.forward_where_defined(actual) - early.scale.forward_where_defined(mean)
        self._errors = {h: errors}
        return errors


def held_out_rows(rows: int) -> int:
    """A third of the training data, or up to half of a short series."""
    return min(rows // 2, max(rows // 3, ENOUGH_ROWS))


def _rows_in_last_gap(trained: Trained, history: History, origins: Any) -> Any:
    """A forecast that is made after a gap lies so many steps farther ahead, which a fixed horizon cannot try."""
    any_target = np.fmax.reduce(trained.actual(history), axis=1)
    return trailing_gaps(any_target, origins) * (not trained.model.can().needs_horizon)


def _conformal_quantile(ordered: Array, counts: Array, level: float) -> Array:
    """The error of rank `(count + 1) * level`, or NaN past the last. Rounding the rank up would cover too much."""
    ranks = np.maximum(1, ((counts + 1) * level / 100).round(9))
    return np.where(ranks <= counts, order_statistics(ordered, ranks[None])[0], np.nan) if level else 0.0 * counts


def _same_variance(simulated: Array, observed: Array) -> bool:
    """Whether both sets of errors give totals of one variance, by the ratio test of Lo and MacKinlay (1988)."""
    from scipy.special import chdtri

    origins, h, _ = observed.shape
    freedom = max(1, 1.5 * origins / h)  # as the forecasts overlap
    lowest, highest = chdtri(freedom, [1 - SIGNIFICANCE / 2, SIGNIFICANCE / 2]) / freedom
    expected, found = (root_mean_square(each.sum(axis=1)) ** 2 for each in (simulated, observed))
    return bool(((lowest * expected <= found) & (found <= highest * expected)).all())


def _shortfall(level: float, step: int, counts: Array) -> str:
    needed = math.ceil(level / (100 - level) - 1e-9)
    has = int(counts[step].min()) if step < len(counts) else 0
    where = f" from step {step + 1} on" if step else ""
    return (
        f"There is no {level}% interval{where}, because there is too little data to calibrate it: it needs at least "
        f"{needed:,} errors on held-out rows, and there are {has:,}. Give a longer series, or ask for a lower level."
    )
