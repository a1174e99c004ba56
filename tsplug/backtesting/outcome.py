"""The arrays of a backtest: every model's forecasts beside the actual values, for one series or for many."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug import scores
from tsplug.arrays import Array, steps_after
from tsplug.backtesting.folds import Course, Folds
from tsplug.conformal import Intervals
from tsplug.errors import FitError, TsplugError

NO_FORECAST = "The model gave no forecast for some step: it lacked history or a regressor's value, or it overflowed."


class Failure(NamedTuple):
    model: int
    fold: int
    error: TsplugError


class Outcome(NamedTuple):
    """A fold is one origin of one series. Values past the end of a series are NaN."""

    series: NDArray[np.intp]  # (folds,)
    origins: NDArray[np.intp]  # (folds,)
    actual: Array  # (folds, h, targets)
    last: Array  # (folds, 1, targets): the value at the origin
    scale: Array  # (folds, 1, targets): MASE's, from the rows known at the origin
    mean: Array  # (models, folds, h, targets)
    failures: list[Failure]

    @classmethod
    def of(cls, runs: Sequence[tuple[Course, Folds]], targets: tuple[Hashable, ...], series: int = 0) -> Outcome:
        history, plan, origins = runs[0][0].history, runs[0][0].plan, runs[0][0].origins
        values, stops = history.select(targets), np.arange(origins.start, origins.stop, origins.step)
        firsts = np.maximum(0, stops - plan.span(origins))
        actual = steps_after(values, stops, plan.h)
        mean = np.stack([_scored(folds.mean, course, targets) for course, folds in runs])
        mean[np.isinf(mean)] = np.nan
        failures = []
        for model, fold in np.argwhere((np.isnan(mean) & ~np.isnan(actual)).any(axis=(2, 3))).tolist():
            runs[model][1].failures.setdefault(origins[fold], FitError(NO_FORECAST))
        for model, (_, folds) in enumerate(runs):
            failures += [Failure(model, origins.index(at), folds.failures[at]) for at in sorted(folds.failures)]
        scale = scores.naive_errors(values, history.frequency, firsts, stops)
        return cls(np.full(len(stops), series), stops, actual, values[stops - 1, None], scale[:, None], mean, failures)

    @classmethod
    def joined(cls, parts: Sequence[Outcome]) -> Outcome:
        series, origins, actual, last, scale, mean, failures = zip(*parts, strict=True)
        offsets = np.cumsum([0, *map(len, origins)]).tolist()
        return cls(
            *map(np.concatenate, (series, origins, actual, last, scale)),  # type: ignore[arg-type]
            np.concatenate(mean, axis=1),
            [each._replace(fold=each.fold + at) for at, part in zip(offsets, failures, strict=False) for each in part],
        )

    def shared(self) -> NDArray[np.bool_]:
        """The points that every model forecast, leaving aside a model that forecast none."""
        made = ~np.isnan(self.actual - self.mean)
        return made[made.any(axis=(1, 2, 3))].all(axis=0) & ~np.isnan(self.actual)

    def points(self, model: int, shared: NDArray[np.bool_]) -> scores.Points:
        actual = np.where(shared, self.actual, np.nan)
        earlier_errors = scores.lagged(actual - self.mean[model])
        earlier_errors[np.diff(self.series, prepend=-1) != 0] = np.nan
        previous = np.concatenate([self.last, self.actual[:, :-1]], axis=1)
        return scores.Points(actual, self.mean[model], previous, self.scale, earlier_errors)


def intervals_of(runs: Sequence[tuple[Course, Folds]], targets: tuple[Hashable, ...]) -> list[Intervals]:
    """Each model's intervals. This is what trains the models again that need conformal ones."""
    found = ((course, course.intervals(folds)) for course, folds in runs)
    return [
        Intervals(_scored(lower, course, targets), _scored(upper, course, targets), shortfalls)
        for course, (lower, upper, shortfalls) in found
    ]


def _scored(values: Array, course: Course, targets: tuple[Hashable, ...]) -> Array:
    own = course.model.target_columns(course.history.columns)
    return values if own == targets else values[..., [own.index(target) for target in targets]]
