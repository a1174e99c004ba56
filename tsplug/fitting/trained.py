"""A model with its learned state, on arrays. Every call into a plugin goes through here."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History
from tsplug.contract.prediction import OneStep, Prediction
from tsplug.contract.summary import Summary
from tsplug.data.factors import Design, learnable, recoded
from tsplug.fitting import feedback, gate
from tsplug.fitting.alignment import (
    Alignment,
    aligned_batch,
    aligned_future,
    aligned_training,
    at_steps,
    needs_alignment,
    spread_over,
)
from tsplug.fitting.sampling import root_mean_square
from tsplug.fitting.scale import Scale, asked_power
from tsplug.plugin_system import registry

ONE_SD = 68.26894921370859  # the level of a normal interval that is one standard deviation wide on each side


@dataclass(eq=False)
class Trained:
    """Checks what goes into a model and what comes out, and hands it the series on its own scale.

    Predictions always have a last axis for the targets. A model with intervals gives `lower` and `upper`.
    """

    stored_whole: ClassVar[bool] = True

    model: Forecaster
    state: Any
    targets: tuple[Hashable, ...]
    scale: Scale
    origin: int  # the offset of the first training row
    report: Summary | History  # the training data as the model saw it, until the summary is asked for
    design: tuple[str, ...] | None = None  # with factors, the coded columns of the levels that it was trained on
    alignment: Alignment | None = None  # of the training data, for the details of the summary

    @classmethod
    def of(cls, model: Forecaster, history: History) -> Trained:
        registry.require_engine(model)
        gate.refuse_misuse(model, history)
        gate.refuse_unobserved(history)
        alignment = aligned_training(history, model.can()) if _is_uneven(history, model) else None
        history = history if alignment is None else alignment.history
        scale = Scale.of(model, history)
        trained = cls(
            model, None, model.target_columns(history.columns), scale, history.offset, history, alignment=alignment
        )
        if isinstance(history.xreg_names, Design):
            trained.design = learnable(history)
        trained.report = seen = trained._as_seen(history)
        trained.state = model.learn(seen)
        return trained

    @classmethod
    def of_many(cls, model: Forecaster, batch: Batch) -> Trained:
        """One training on all the histories, of a pooled or vectorized model. The summary describes the first."""
        registry.require_engine(model)
        if aligned := aligned_batch(batch, 0, model.can(), 0):
            batch = aligned[0]
        first = batch[0]
        trained = cls(model, None, model.target_columns(first.columns), Scale.of_many(model, first), 0, first)
        seen = trained._batch_as_seen(batch)
        trained.report, trained.state = seen[0], model.learn_many(seen)
        return trained

    @staticmethod
    def in_batches(model: Forecaster, history: History) -> bool:
        """Whether series like this one may be learned together, with the result that each would have alone."""
        has_factors = isinstance(history.xreg_names, Design)  # whose levels each training learns for itself
        plain = len(history.columns) == 1 and not has_factors and asked_power(model) is None
        return plain and model.can().vectorized

    @property
    def summary(self) -> Summary:
        if isinstance(self.report, History):
            self.report = self.scale.described(self.model, self.model.describe(self.state, self.report))
            if self.alignment is not None:
                self.report = replace(self.report, details=self.alignment.by_own_rows(self.report.details))
        return self.report

    @property
    def notes(self) -> tuple[str, ...]:
        """The summary's notes, without the cost of the rest of it where the model can spare that."""
        report = self.report
        plain = isinstance(report, History) and self.scale.power is None
        notes = self.model.notes(self.state, report) if plain else None  # type: ignore[arg-type]
        return self.summary.notes if notes is None else notes

    def check(self, history: History) -> None:
        """Refuse a new history that the model cannot take."""
        gate.refuse_misuse(self.model, history)
        self._as_seen(history)

    def predict(self, history: History, future: Future) -> Prediction:
        """Forecast from the end of `history`."""
        if _is_uneven(history, self.model):
            history, future, steps = aligned_future(history, future, self.model.can(), self.origin)
            return at_steps(self.predict(history, future), steps)
        h, _, levels = future
        asked = self._future_as_seen(history, future, self.scale.levels_to_ask(levels))
        prediction = self._finish(self.model.predict(self.state, self._as_seen(history), asked), (h,), levels)
        gate.refuse_infinite(self.model, prediction.mean)
        return prediction

    def predict_batch(self, batch: Batch, h: int, levels: tuple[float, ...] = ()) -> Prediction:
        """Forecasts after each history, as (histories, h, targets).

        A forecast that the model cannot make, for want of history or of a regressor's value, is NaN.
        """
        if aligned := aligned_batch(batch, h, self.model.can(), self.origin):
            batch, steps = aligned
            return at_steps(self.predict_batch(batch, int(steps.max()) + 1, levels), steps)
        raw = self._predict_seen(self._batch_as_seen(batch), h, self.scale.levels_to_ask(levels))
        return self._finish(raw, (len(batch), h), levels)

    def predict_origins(
        self, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...] = ()
    ) -> Prediction:
        """`predict_batch` after the first `origin` rows of one history, for each of the increasing `origins`."""
        return self.predict_batch(Batch.of_origins(history, origins), h, levels)

    def one_step(self, history: History) -> tuple[Array, Array]:
        """Fitted values in the user's units, and residuals in the model's, as (time, targets)."""
        return self._one_step(history)[:2]

    def one_step_with_sd(self, history: History) -> tuple[Array, Array, Array]:
        """`one_step`, and for each target the standard deviation of the innovations that the residuals estimate."""
        fitted, residuals, sd = self._one_step(history)
        if sd is None:
            stated = len(self.targets) == 1 and math.isfinite(sigma2 := self.summary.sigma2)
            sd = math.sqrt(sigma2) if stated else root_mean_square(residuals)
        return fitted, residuals, np.broadcast_to(sd, len(self.targets))

    def one_step_errors(self, history: History) -> Array:
        """Actual less fitted values, in the user's units."""
        return self.actual(history) - self._one_step(history)[0]

    def simulate(self, history: History, future: Future, innovations: Array) -> Array | None:
        """The paths that `innovations`, in the units of the residuals, lead to. Both are (paths, h, targets).

        None if the model cannot go step by step: its inputs are not all forecast, or its steps are learned apart.
        """
        if _is_uneven(history, self.model):
            history, future, steps = aligned_future(history, future, self.model.can(), self.origin)
            paths = self.simulate(history, future, spread_over(innovations, steps))
            return None if paths is None else paths[:, steps]
        seen, future = self._as_seen(history), self._future_as_seen(history, future, ())
        given = innovations[..., 0] if len(self.targets) == 1 else innovations
        paths = self.model.simulate(self.state, seen, future, given)
        if paths is None and self.targets == seen.columns and not self.model.can().needs_horizon:
            paths = replace(self, scale=Scale(), origin=0, design=None, report=self.summary)._fed_back(
                seen, future, innovations
            )
        return None if paths is None else self.scale.backward(gate.shaped(self.model, paths, innovations.shape))

    def simulate_errors(
        self, history: History, future: Future, errors: Array, size: Array | None = None
    ) -> Array | None:
        """`simulate` for one-step errors in the series' units, which models on different scales can share.

        An error of `size`, by default the model's own root mean square error, becomes an innovation of the usual size.
        """
        fitted, residuals, sd = self.one_step_with_sd(history)
        usual = sd if self.model.can().intervals else root_mean_square(residuals)
        size = root_mean_square(self.actual(history) - fitted) if size is None else size
        return self.simulate(history, future, errors * np.divide(usual, size, np.ones(len(size)), where=size > 0))

    def actual(self, history: History) -> Array:
        """The target columns of `history`."""
        return history.select(self.targets)

    def _as_seen(self, history: History) -> History:
        if self.origin:
            history = history.rows(0, len(history))
            history.offset -= self.origin
        return self._recoded(history)

    def _recoded(self, history: History) -> History:
        """The values on the model's scale, and the factors in its levels."""
        if self.design is not None:
            xreg = recoded(history.xreg, history.xreg_names, self.design)
            history = replace(history, xreg=xreg, xreg_names=self.design)
        return history if self.scale.power is None else history.with_values(self.scale.forward(history.values))

    def _future_as_seen(self, history: History, future: Future, levels: tuple[float, ...]) -> Future:
        if self.design is None:
            return future if levels is future.levels else Future(future.h, future.xreg, levels)
        return Future(future.h, recoded(future.xreg, history.xreg_names, self.design, strict=True), levels)

    def _batch_as_seen(self, batch: Batch) -> Batch:
        if (rows := self._recoded(batch.panel.rows)) is not batch.panel.rows:
            batch = replace(batch, panel=replace(batch.panel, rows=rows))
        return replace(batch, offset=batch.offset - self.origin) if self.origin else batch

    def _predict_seen(self, seen: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        raw = self.model.predict_batch(self.state, seen, h, levels) if len(seen) else None
        return raw or gate.predict_each(self.model, self.state, seen, (h, len(self.targets)), levels)

    def _one_step(self, history: History) -> tuple[Array, Array, Array | float | None]:
        if _is_uneven(history, self.model):
            alignment = Alignment.of(history, self.origin, self.model.can())
            fitted, residuals, sd = self._one_step(alignment.history)
            return *alignment.at_own_rows(fitted, residuals, self.actual(history), self.actual(alignment.history)), sd
        seen, shape = self._as_seen(history), (len(history), len(self.targets))
        step = self.model.one_step(self.state, seen) or self._one_step_by_forecasts(seen)
        fitted = gate.shaped(self.model, step.fitted, shape)
        given = step.residuals is not None
        residuals = gate.shaped(self.model, step.residuals, shape) if given else self.actual(seen) - fitted
        variance = self.summary.sigma2 if self.scale.adjusts_bias else math.nan
        return self.scale.backward(fitted, None if math.isnan(variance) else variance), residuals, step.sd

    def _one_step_by_forecasts(self, seen: History) -> OneStep:
        ahead = self._predict_seen(Batch.of_origins(seen, range(1, len(seen))), 1, ()).mean
        fitted = np.full((len(seen), len(self.targets)), np.nan)
        fitted[1:] = gate.shaped(self.model, ahead, fitted[1:].shape)
        return OneStep(fitted)

    def _fed_back(self, history: History, future: Future, innovations: Array) -> Array:
        """Paths around the model's own forecast, whose first step has the model's own spread."""
        own = self.predict(history, future._replace(levels=(ONE_SD,)))
        if own.lower is not None and own.upper is not None:
            sd, spread = self.one_step_with_sd(history)[2], (own.upper[0, 0] - own.lower[0, 0]) / 2
            innovations = innovations * np.divide(spread, sd, np.ones(len(sd)), where=(sd > 0) & (spread >= 0))

        def ahead(batch: Batch) -> Array:
            return self.predict_batch(batch, 1).mean[:, 0]

        return own.mean + feedback.deviations(ahead, history, future, innovations, self.model.can().slow)

    def _finish(self, raw: Prediction | Array, shape: tuple[int, ...], levels: tuple[float, ...]) -> Prediction:
        asked = self.scale.levels_to_ask(levels)
        prediction = gate.shaped_prediction(self.model, raw, (*shape, len(self.targets)), asked).with_bounds(asked)
        if self.scale.power is not None:
            prediction = self.scale.backward_prediction(prediction, asked)
        return prediction if levels else Prediction(prediction.mean, prediction.sd)


def _is_uneven(history: History, model: Forecaster) -> bool:
    # The calendar is asked first, since it nearly always settles the matter and `can` may take microseconds.
    return bool(history.calendar and history.calendar.regular) and needs_alignment(history, model.can())
