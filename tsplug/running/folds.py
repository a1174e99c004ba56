"""Runs a model over folds: the origins of a backtest, or the ends of many series. No training sees past its origin."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, History
from tsplug.contract.panel import Indices, Panel
from tsplug.contract.prediction import Prediction
from tsplug.errors import FitError, InputError, TsplugError
from tsplug.fitting.conformal import Calibration
from tsplug.fitting.trained import Trained
from tsplug.running.outputs import Folds, Forecasts
from tsplug.running.parallel import Job, Workers, as_failure

RECALIBRATE_AFTER = 0.25  # the share of the training data that must be new
VECTORIZED_BATCH = 10_000  # folds; fewer would leave too few of each length to learn together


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
    keeps_errors: bool = False  # whether to keep each fold's one-step errors

    def forecast(self, workers: Workers, title: str) -> Forecasts:
        return self._spread(workers, title, lambda part, _: part._forecast_here)

    def with_intervals(self, made: Forecasts, workers: Workers, title: str) -> Forecasts:
        """`made`, with conformal bounds wherever the model gave none. This trains the model again."""
        needy = np.flatnonzero(~made.bounded & ~np.isnan(made.mean).all(axis=(1, 2)))
        if not (self.levels and len(needy)):
            return made
        found = self._calibrated(needy, made.mean[needy], workers, title)
        bounds = made.bounds.copy()
        bounds[:, :, needy] = found.bounds
        for fold, error in found.failures.items():
            found.shortfalls[fold] = {level: f"There is no {level}% interval. {error}" for level in self.levels}
        return replace(made, bounds=bounds, shortfalls={int(needy[at]): each for at, each in found.shortfalls.items()})

    def _calibrated(self, needy: Indices, mean: Array, workers: Workers, title: str) -> Forecasts:
        """The conformal bounds around the `mean` of the `needy` folds."""
        folds = self.folds.take(needy)
        calibrations = replace(self, folds=folds._replace(trains=_calibration_points(folds)))
        return calibrations._spread(workers, title, lambda part, span: partial(part._calibrate_here, mean[span]))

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
            return self._failed(edges[training + 1] - edges[training], error)

        job = Job(
            len(edges) - 1, batch, lost, self.model.can().thread_safe, VECTORIZED_BATCH if self._vectorized else 1
        )
        return Forecasts.joined(workers.run(job, title) or [self.blank(0)])

    @property
    def _vectorized(self) -> bool:
        plain = self.refits and not (self.describes or self.keeps_errors)
        return plain and Trained.in_batches(self.model, self.panel.rows)

    def _trainings(self) -> Indices:
        """The first fold of each training, and the end of the last."""
        return np.append(np.flatnonzero(self.folds.trains), len(self.folds.trains))

    def blank(self, folds: int) -> Forecasts:
        shape = (folds, self.h, len(self.model.target_columns(self.panel.rows.columns)))
        return Forecasts(np.full(shape, np.nan), np.full((2, len(self.levels), *shape), np.nan), np.zeros(folds, bool))

    def _forecast_here(self) -> Forecasts:
        made, edges = self.blank(len(self.folds.series)), self._trainings()
        firsts, stops = edges[:-1], edges[1:]
        if self._vectorized:
            firsts = self._forecast_vectorized(made)
            stops = firsts + 1
        series, rows, origins, _ = (each.tolist() for each in self.folds.take(firsts))
        for first, stop, *span in zip(firsts.tolist(), stops.tolist(), series, rows, origins, strict=True):
            try:
                trained = self.model.train(self.panel.history(*span))
                self._describe(trained, [first], made)
            except Exception as error:
                made.failures |= dict.fromkeys(range(first, stop), as_failure(error))
            else:
                folds = self._accepted(trained, range(first, stop), made) if stop > first + 1 else range(first, stop)
                self._predict(trained, span[0], span[1], folds, made)
                self._keep_errors(trained, folds, made)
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

    def _describe(self, trained: Trained, folds: Sequence[int], made: Forecasts) -> None:
        if self.describes:
            made.summaries |= dict.fromkeys(folds, trained.summary)
        if notes := trained.notes:
            made.notes |= dict.fromkeys(folds, notes)

    def _keep_errors(self, trained: Trained, folds: Iterable[int], made: Forecasts) -> None:
        for fold in folds if self.keeps_errors else ():
            with suppress(Exception):  # a forecast stands without fitted values
                known = self.panel.history(*(each.item(fold) for each in self.folds[:3]))
                made.errors[fold] = trained.one_step_errors(known)[:, 0]

    def _forecast_vectorized(self, made: Forecasts) -> Indices:
        """Forecast the folds of each frequency together. Returns those that are left to be trained one by one."""
        everything, left = Batch(self.panel, *self.folds[:3]), np.ones(len(self.folds.series), bool)
        frequencies = np.where(self.model.can().missing or ~everything.has_gaps, everything.frequencies, np.nan)
        for frequency in np.unique(frequencies[frequencies == frequencies]):
            folds = np.flatnonzero(frequencies == frequency)
            batch = everything.take(folds)
            try:
                prediction = Trained.of_many(self.model, batch).predict_batch(batch, self.h, self.levels)
            except InputError, FitError:
                continue  # the loop finds which series are at fault
            sound = np.isfinite(prediction.mean if prediction.upper is None else prediction.upper[-1]).all(axis=(1, 2))
            if not sound.all():
                folds, prediction = folds[sound], prediction.map(partial(np.compress, sound, axis=-3))
            made.keep(folds, prediction)
            left[folds] = False
            # A vectorized model's notes depend on the frequency alone, which the conformance kit checks.
            if len(folds) and (notes := self.model.train(everything[folds.item(0)]).notes):
                made.notes |= dict.fromkeys(folds.tolist(), notes)
        return np.flatnonzero(left)

    def _failed(self, folds: int, error: TsplugError) -> Forecasts:
        return replace(self.blank(folds), failures=dict.fromkeys(range(folds), error))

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

    def _calibrate_here(self, mean: Array, calibrate: Callable[[int, History], Calibration] | None = None) -> Forecasts:
        made = self.blank(len(mean))
        for first, stop in pairwise(self._trainings().tolist()):
            known = self.panel.history(*(each.item(first) for each in self.folds[:3]))
            try:
                series = self.folds.series.item(first)
                calibration = calibrate(series, known) if calibrate else Calibration.of(self.model, known)
                origins = self.folds.origins[first:stop]
                rows = self.panel.history(series, 0, origins.item(-1))
                lower, upper, shortfalls = calibration.around(mean[first:stop], self.levels, rows, origins)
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
