"""Runs a model over folds: the origins of a backtest, or the ends of many series. No training sees past its origin."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future
from tsplug.contract.panel import Indices, Panel
from tsplug.contract.prediction import Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import FitError, InputError, TsplugError
from tsplug.fitting.conformal import Calibration
from tsplug.fitting.trained import Trained
from tsplug.running.parallel import Job, Workers, as_failure

RECALIBRATE_AFTER = 0.25  # the share of the training data that must be new
MOST_STACKED_VALUES = 2**20
STACKED_BATCH = 10_000  # folds; fewer would leave too few of each length to stack


class Folds(NamedTuple):
    """In order of series, then of origin. An origin is the number of its series' rows that are known at it."""

    series: Indices
    firsts: Indices  # the row that a training at this origin starts from
    origins: Indices
    trains: NDArray[np.bool_]  # False where the last training serves again

    def take(self, which: slice | Indices) -> Folds:
        return Folds(self.series[which], self.firsts[which], self.origins[which], self.trains[which])


@dataclass(eq=False)
class Forecasts:
    """What a model made of its folds. The arrays are NaN where it made nothing, and the dicts are by fold."""

    mean: Array  # (folds, h, targets)
    bounds: Array  # (2, levels, folds, h, targets)
    bounded: NDArray[np.bool_]  # (folds,): whether the model gave bounds of its own
    failures: dict[int, TsplugError] = field(default_factory=dict)
    shortfalls: dict[int, dict[float, str]] = field(default_factory=dict)  # of the calibration made at the fold
    summaries: dict[int, Summary] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Sequence[Forecasts]) -> Forecasts:
        whole = cls(
            np.concatenate([part.mean for part in parts]),
            np.concatenate([part.bounds for part in parts], axis=2),
            np.concatenate([part.bounded for part in parts]),
        )
        offset = 0
        for part in parts:
            for name in ("failures", "shortfalls", "summaries"):
                getattr(whole, name).update((offset + fold, each) for fold, each in getattr(part, name).items())
            offset += len(part.mean)
        return whole

    def keep(self, folds: int | slice | Indices, prediction: Prediction) -> None:
        self.mean[folds] = prediction.mean
        if prediction.lower is not None:
            self.bounds[0][:, folds], self.bounds[1][:, folds] = prediction.lower, prediction.upper
            self.bounded[folds] = True


@dataclass(frozen=True, eq=False)
class FoldRun:
    """A model and the folds that it has to run."""

    model: Forecaster
    panel: Panel
    folds: Folds
    h: int
    levels: tuple[float, ...]
    refits: bool = True  # whether each fold has its own training
    describes: bool = False  # whether to keep each training's summary

    def forecast(self, workers: Workers, title: str) -> Forecasts:
        return self._spread(workers, title, lambda part, _: part._forecast_here)

    def with_intervals(self, made: Forecasts, workers: Workers, title: str) -> Forecasts:
        """`made`, with conformal bounds wherever the model gave none. This trains the model again."""
        needy = np.flatnonzero(~made.bounded & ~np.isnan(made.mean).all(axis=(1, 2)))
        if not (self.levels and len(needy)):
            return made
        folds, mean = self.folds.take(needy), made.mean[needy]
        calibrations = replace(self, folds=folds._replace(trains=_calibration_points(folds)))
        found = calibrations._spread(workers, title, lambda part, span: partial(part._calibrate_here, mean[span]))
        bounds = made.bounds.copy()
        bounds[:, :, needy] = found.bounds
        for fold, error in found.failures.items():
            found.shortfalls[fold] = {level: f"There is no {level}% interval. {error}" for level in self.levels}
        return replace(made, bounds=bounds, shortfalls={int(needy[at]): each for at, each in found.shortfalls.items()})

    def _spread(
        self, workers: Workers, title: str, work: Callable[[FoldRun, slice], Callable[[], Forecasts]]
    ) -> Forecasts:
        """Share out the trainings. A batch is sent only its own series."""
        edges = self._trainings()

        def batch(first: int, stop: int) -> Callable[[], Forecasts]:
            span = slice(edges[first], edges[stop])
            folds = self.folds.take(span)
            panel = self.panel.part(folds.series[0], folds.series[-1] + 1)
            return work(replace(self, panel=panel, folds=folds._replace(series=folds.series - folds.series[0])), span)

        def lost(training: int, error: TsplugError) -> Forecasts:
            count = edges[training + 1] - edges[training]
            return replace(self._blank(count), failures=dict.fromkeys(range(count), error))

        job = Job(len(edges) - 1, batch, lost, self.model.can().thread_safe, STACKED_BATCH if self._stacks else 1)
        return Forecasts.joined(workers.run(job, title) or [self._blank(0)])

    @property
    def _stacks(self) -> bool:
        return self.refits and not self.describes and Trained.stacks(self.model, self.panel.rows)

    def _trainings(self) -> Indices:
        """The first fold of each training, and the end of the last."""
        return np.append(np.flatnonzero(self.folds.trains), len(self.folds.trains))

    def _blank(self, folds: int) -> Forecasts:
        shape = (folds, self.h, len(self.model.target_columns(self.panel.rows.columns)))
        return Forecasts(np.full(shape, np.nan), np.full((2, len(self.levels), *shape), np.nan), np.zeros(folds, bool))

    def _forecast_here(self) -> Forecasts:
        made, edges = self._blank(len(self.folds.series)), self._trainings()
        firsts, stops = edges[:-1], edges[1:]
        if self._stacks:
            self._forecast_stacks(made)
            firsts = np.flatnonzero(~np.isfinite(made.mean).all(axis=(1, 2)))
            stops, made.mean[firsts], made.bounds[:, :, firsts] = firsts + 1, np.nan, np.nan
        series, rows, origins, _ = (each.tolist() for each in self.folds.take(firsts))
        for first, stop, *span in zip(firsts.tolist(), stops.tolist(), series, rows, origins, strict=True):
            try:
                trained = self.model.train(self.panel.history(*span))
                if self.describes:
                    made.summaries[first] = trained.summary
            except Exception as error:
                made.failures |= dict.fromkeys(range(first, stop), as_failure(error))
            else:
                folds = self._accepted(trained, range(first, stop), made) if stop > first + 1 else range(first, stop)
                self._predict(trained, span[0], span[1], folds, made)
        return made

    def _accepted(self, trained: Trained, folds: range, made: Forecasts) -> range:
        """The folds before the first whose history the model refuses. The later histories hold the same fault."""
        series, first_row = self.folds.series.item(folds[0]), self.folds.firsts.item(folds[0])

        def refusal(fold: int) -> TsplugError | None:
            try:
                trained.check(self.panel.history(series, first_row, self.folds.origins.item(fold)))
            except InputError as error:
                return as_failure(error)
            return None

        if not (error := refusal(folds[-1])):
            return folds
        sound = bisect_left(folds, True, 1, key=lambda fold: refusal(fold) is not None)
        made.failures |= dict.fromkeys(folds[sound:], error)
        return folds[:sound]

    def _forecast_stacks(self, made: Forecasts) -> None:
        """Forecast the folds of each length together. What this leaves out, or gets wrong, the loop does after it."""
        series, firsts, origins, _ = self.folds
        y, lengths, frequencies = self.panel.rows.y, origins - firsts, self.panel.frequencies[series]
        future, order = Future(self.h, np.empty((self.h, 0)), self.levels), np.lexsort((lengths, frequencies))
        changes = np.flatnonzero((np.diff(lengths[order]) != 0) | (np.diff(frequencies[order]) != 0)) + 1
        starts, has_gaps = self.panel.edges[series] + firsts, np.isnan(y).any()
        for first, stop in pairwise([0, *changes.tolist(), len(order)]):
            length, frequency = lengths.item(order[first]), frequencies.item(order[first])
            for at in range(first, stop, most := 1 + MOST_STACKED_VALUES // length):
                folds = order[at : min(at + most, stop)]
                stack = y[starts[folds, None] + np.arange(length)]
                if has_gaps:
                    complete = ~np.isnan(stack).any(axis=1)
                    folds, stack = folds[complete], stack[complete]
                if len(folds) and (prediction := Trained.forecast_stack(self.model, stack, frequency, future)):
                    made.keep(folds, prediction)

    def _predict(self, trained: Trained, series: int, first_row: int, folds: range, made: Forecasts) -> None:
        """All origins in one batch. If that fails, halves are tried, so that only the folds at fault are lost."""
        h, levels, last = self.h, self.levels, self.folds.origins.item(folds[-1])
        known = self.panel.history(series, first_row, last)
        try:
            reach = self.panel.history(series, first_row, last + h) if known.xreg_names else known
            future = reach.future_from(len(known), h, levels)
            if len(folds) == 1 and not (known.xreg_names and np.isnan(future.xreg).any()):
                return made.keep(folds[0], trained.predict(known, future))
            span = slice(folds.start, folds.stop)
            origins = (self.folds.origins[span] - first_row).tolist()
            return made.keep(span, trained.predict_origins(reach, origins, h, levels))
        except Exception as error:
            if len(folds) == 1:
                made.failures[folds[0]] = as_failure(error)
                return None
        for half in (folds[: len(folds) // 2], folds[len(folds) // 2 :]):
            self._predict(trained, series, first_row, half, made)
        return None

    def _calibrate_here(self, mean: Array) -> Forecasts:
        made = self._blank(len(mean))
        for first, stop in pairwise(self._trainings().tolist()):
            known = self.panel.history(*(each.item(first) for each in self.folds[:3]))
            try:
                lower, upper, shortfalls = Calibration.of(self.model, known).around(mean[first:stop], self.levels)
            except Exception as error:
                made.failures[first] = FitError(f"Its calibration failed: {as_failure(error)}")
                continue
            made.keep(slice(first, stop), Prediction(mean[first:stop], None, lower, upper))
            if shortfalls:
                made.shortfalls[first] = shortfalls
        return made


def _calibration_points(folds: Folds) -> NDArray[np.bool_]:
    """A calibration serves the later folds of its series until enough of their training data is new."""
    points, made_at = np.diff(folds.series, prepend=-1) != 0, 0
    for fold in np.flatnonzero(points | folds.trains).tolist():
        origin = folds.origins[fold]
        if points[fold] or origin - made_at > RECALIBRATE_AFTER * (origin - folds.firsts[fold]):
            points[fold], made_at = True, origin
    return points
