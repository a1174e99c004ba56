"""Runs one model over the folds of one series. A training is given no row past its origin."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tsplug.arrays import Array, History, Prediction
from tsplug.backtesting.plan import Plan
from tsplug.conformal import Calibration, Intervals
from tsplug.errors import TsplugError
from tsplug.forecaster import Forecaster
from tsplug.parallel import as_failure
from tsplug.trained import Trained

RECALIBRATE_AFTER = 0.25  # the share of the training data that must be new


class Folds(NamedTuple):
    """The forecasts from consecutive origins, NaN where a fold failed."""

    mean: Array  # (origins, h, targets)
    bounds: Array  # (2, levels, origins, h, targets)
    failures: dict[int, TsplugError]  # by origin
    own_intervals: bool

    @classmethod
    def joined(cls, parts: Sequence[Folds]) -> Folds:
        return cls(
            np.concatenate([part.mean for part in parts]),
            np.concatenate([part.bounds for part in parts], axis=2),
            {origin: error for part in parts for origin, error in part.failures.items()},
            any(part.own_intervals for part in parts),
        )


@dataclass(frozen=True)
class Course:
    """The folds that a model has to run. They come in trainings, each of which serves `plan.refit` origins."""

    model: Forecaster
    history: History
    plan: Plan
    origins: range

    @property
    def trainings(self) -> range:
        """The origins at which the model is trained."""
        return self.origins[:: self.plan.refit]

    def run(self, first: int, stop: int) -> Folds:
        """The folds of trainings `first` to `stop - 1`."""
        refit = self.plan.refit
        origins = self.origins[first * refit : stop * refit]
        (mean, bounds, failures, _), own_intervals = self._blank(origins), False
        for row in range(0, len(origins), refit):
            served = origins[row : row + refit]
            first_row = self._first_row(served[0])
            try:
                trained = self.model.train(self.history.rows(first_row, served[0]))
            except Exception as error:
                failures |= dict.fromkeys(served, as_failure(error))
                continue
            for place, prediction in self._predictions(trained, first_row, served, row, failures):
                mean[place] = prediction.mean
                if prediction.lower is not None:
                    bounds[0, :, place], bounds[1, :, place], own_intervals = prediction.lower, prediction.upper, True
        return Folds(mean, bounds, failures, own_intervals)

    def lost(self, training: int, error: TsplugError) -> Folds:
        origins = self.origins[training * self.plan.refit :][: self.plan.refit]
        return self._blank(origins)._replace(failures=dict.fromkeys(origins, error))

    def intervals(self, folds: Folds) -> Intervals:
        """The model's own or conformal ones. A calibration serves later folds until enough of their data is new."""
        if folds.own_intervals or not self.plan.levels:
            return Intervals(folds.bounds[0], folds.bounds[1], {})
        starts: list[int] = []
        for origin in self.trainings:
            rows = origin - self._first_row(origin)
            if origin not in folds.failures and (not starts or origin - starts[-1] > RECALIBRATE_AFTER * rows):
                starts.append(origin)
        intervals = Intervals(folds.bounds[0].copy(), folds.bounds[1].copy(), {})
        for first, stop in pairwise([*map(self.origins.index, starts), len(self.origins)]):
            origin, span = self.origins[first], slice(first, stop)
            known = self.history.rows(self._first_row(origin), origin)
            lower, upper, shortfalls = Calibration.of(self.model, known).around(folds.mean[span], self.plan.levels)
            intervals.lower[:, span], intervals.upper[:, span] = lower, upper
            intervals.shortfalls.update(shortfalls)
        return intervals

    def _first_row(self, origin: int) -> int:
        return max(0, origin - self.plan.span(self.origins))

    def _blank(self, origins: range) -> Folds:
        shape = (len(origins), self.plan.h, len(self.model.target_columns(self.history.columns)))
        return Folds(np.full(shape, np.nan), np.full((2, len(self.plan.levels), *shape), np.nan), {}, False)

    def _predictions(
        self, trained: Trained, first_row: int, origins: range, row: int, failures: dict[int, TsplugError]
    ) -> list[tuple[int | slice, Prediction]]:
        """All origins in one batch. If that fails, halves are tried, so that only the folds at fault are lost."""
        history, h, levels = self.history, self.plan.h, self.plan.levels
        try:
            known = history.rows(first_row, origins[-1])
            if self.plan.refit > 1:
                trained.check(known)
            if len(origins) == 1:
                future = history.future_from(origins[0], h, levels)
                if not (history.xreg_names and np.isnan(future.xreg).any()):
                    return [(row, trained.predict(known, future))]
            shifted = range(origins.start - first_row, origins.stop - first_row, origins.step)
            prediction = trained.predict_origins(history.rows(first_row, origins[-1] + h), shifted, h, levels)
            return [(slice(row, row + len(origins)), prediction)]
        except Exception as error:
            if len(origins) == 1:
                failures[origins[0]] = as_failure(error)
                return []
        half = len(origins) // 2
        return [
            *self._predictions(trained, first_row, origins[:half], row, failures),
            *self._predictions(trained, first_row, origins[half:], row + half, failures),
        ]
