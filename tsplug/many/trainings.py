"""What a model learned from a table: a training for each series, or one for all."""

from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import History
from tsplug.contract.panel import Panel
from tsplug.fitting.gate import refusals
from tsplug.fitting.trained import Trained
from tsplug.many.each import EachSeries, Learned, OneSeries, failures_among
from tsplug.running.parallel import Workers, as_failure
from tsplug.running.pools import Calibrations, EarlyTraining, train_pooled


def train(model: Forecaster, panel: Panel, workers: Workers) -> Trainings:
    if not model.can().pooled:
        return Separate(model, panel, [None] * len(panel.lengths), {}).completed(workers)
    try:
        trained = train_pooled(model, Batch.of_series(panel, np.flatnonzero(panel.lengths)))
    except Exception as error:
        raise as_failure(error) from error
    return Pooled(model, panel, trained, None, {}).completed(workers)


@dataclass(eq=False)
class Separate:
    model: Forecaster
    panel: Panel
    each: list[Learned | None]
    failures: dict[int, str]

    def completed(self, workers: Workers) -> Separate:
        """Train the series that have rows and no training."""
        wanted = np.flatnonzero((self.panel.lengths > 0) & np.array([each is None for each in self.each]))
        results = EachSeries(self.model, Batch.of_series(self.panel, wanted)).run(
            attrgetter("learned"), workers, "Fitting"
        )
        self.failures = {wanted.item(place): str(error) for place, error in failures_among(results).items()}
        for series, result in zip(wanted.tolist(), results, strict=True):
            self.each[series] = None if series in self.failures else result
        return self

    def learned(self, series: int) -> Learned:
        return self.each[series]  # type: ignore[return-value]

    def needs_others(self, series: int) -> bool:
        return False

    uncalibrated = learned  # which never calibrates

    def trained_of(self, series: int) -> Trained:
        return self.learned(series).trained

    def calibrate(self, workers: Workers) -> None:
        """Make the second trainings of a model with no intervals, once."""
        if self.model.can().intervals:
            return
        wanted = np.array([k for k, each in enumerate(self.each) if each and not each.calibration], np.intp)
        run = EachSeries(self.model, Batch.of_series(self.panel, wanted), self.learned)
        results = run.run(OneSeries.calibration, workers, "Calibrating")
        if failures := failures_among(results):  # a model's own failures are part of its calibration
            raise next(iter(failures.values()))
        for series, calibration in zip(wanted.tolist(), results, strict=True):
            self.each[series] = self.learned(series)._replace(calibration=calibration)

    def moved_to(self, panel: Panel, shifts: dict[int, tuple[int, int]]) -> Separate:
        """For a later table. `shifts` gives a kept series' number there, and the rows that now precede its first."""
        each: list[Learned | None] = [None] * len(panel.lengths)
        for series, (number, shift) in shifts.items():
            if (learned := self.each[series]) and shift:
                learned = learned._replace(trained=replace(learned.trained, origin=learned.trained.origin + shift))
            each[number] = learned
        return Separate(self.model, panel, each, {})


@dataclass(eq=False)
class Pooled:
    model: Forecaster
    panel: Panel
    trained: Trained
    early: EarlyTraining | None
    failures: dict[int, str]
    _calibrations: Calibrations | None = None

    def completed(self, workers: Workers) -> Pooled:
        """The one training serves any series that the model does not refuse."""
        series = np.flatnonzero(self.panel.lengths)
        refused = refusals(self.model, Batch.of_series(self.panel, series))
        self.failures = {series.item(place): str(error) for place, error in refused.items()}
        return self

    def learned(self, series: int) -> Learned:
        if self.model.can().intervals:
            return Learned(self.trained)
        return Learned(self.trained, self.calibrations().of(series, self._history(series)))

    def needs_others(self, series: int) -> bool:
        """Whether `learned` reads the rows of other series."""
        return not self.model.can().intervals and self.calibrations().borrows(series, self._history(series))

    def uncalibrated(self, series: int) -> Learned:
        return Learned(self.trained)

    def trained_of(self, series: int) -> Trained:
        return self.trained

    def calibrations(self) -> Calibrations:
        if self._calibrations is None:
            series = np.setdiff1d(np.flatnonzero(self.panel.lengths), list(self.failures))
            histories = Batch.of_series(self.panel, series)
            self.early = self.early or EarlyTraining.of(self.model, histories)
            self._calibrations = Calibrations(self.early, histories)
        return self._calibrations

    def calibrate(self, workers: Workers) -> None:
        if not self.model.can().intervals:
            self.calibrations()

    def moved_to(self, panel: Panel, shifts: dict[int, tuple[int, int]]) -> Pooled:
        return Pooled(self.model, panel, self.trained, self.early, {})

    def _history(self, series: int) -> History:
        return self.panel.history(series, 0, len(self.panel.rows))


Trainings = Separate | Pooled
