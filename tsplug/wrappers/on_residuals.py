"""A model of what another model leaves."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsplug.contract.abilities import Abilities
from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History
from tsplug.contract.prediction import OneStep, Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import FitError, InputError
from tsplug.fitting.feedback import convolved
from tsplug.fitting.sampling import root_mean_square
from tsplug.fitting.trained import Trained
from tsplug.plugin_system.registry import described
from tsplug.wrappers.parts import padded, predict_after, stretched
from tsplug.wrappers.responses import growth, own_responses, responses, typical_size


@dataclass(frozen=True)
class Stages:
    """Both models, each with the data that it learned from."""

    first: Trained
    second: Trained
    training: History
    residuals: History


@dataclass(frozen=True)
class OnResiduals(Forecaster):
    """One model, plus a second that is fitted to the first one's errors on the training data.

    One step ahead the forecast is their sum. Further on, the first model also builds on the corrections before.
    Regressors go to the first of the two that takes them.
    """

    first: Any
    second: Any

    abilities = Abilities(multivariate=True, regressors=True, missing=True, intervals=True)

    def __post_init__(self) -> None:
        self.set_checked(first=described(self.first), second=described(self.second))
        if self.first.can().pooled or self.second.can().pooled:
            raise InputError("OnResiduals trains on each series alone, so it takes no pooled model. Leave out pooled.")

    def can(self) -> Abilities:
        first, second = self.first.can(), self.second.can()
        return replace(
            Abilities.together([first, second]),
            non_negative=False,
            multivariate=first.multivariate,  # which may leave the second a single target
            # Trees and networks fit their training data far better than they forecast, so held-out rows must tell.
            intervals=second.intervals and (first.intervals or first.parametric),
        )

    def target_columns(self, columns: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
        targets = self.first.target_columns(columns)
        if self.second.target_columns(targets) != targets:
            raise InputError("The second model must forecast every target of the first. Leave out its targets.")
        return targets

    def twin(self) -> OnResiduals | None:
        first, second = self.first.twin(), self.second.twin()
        return None if first is None or second is None else OnResiduals(first, second)

    def learn(self, history: History) -> Stages:
        training = self._for_first(history)
        first = self.first.train(training)
        residuals = self._residuals(first, history)
        return Stages(first, self.second.train(residuals), training, residuals)

    def predict(self, state: Stages, history: History, future: Future) -> Prediction:
        base, residuals, ahead = self._first_stage(state, history, future)
        return _corrected(state, base, state.second.predict(residuals, ahead))

    def predict_batch(self, state: Stages, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction | None:
        """None if some residuals draw on later rows, as a smoother's do, so that each history gets its own."""

        def from_origins(history: History, origins: list[int]) -> Prediction:
            residuals = self._residuals(state.first, history)
            if origins[0] < len(history):
                early = self._residuals(state.first, history.rows(0, origins[0])).values
                if not np.allclose(early, residuals.values[: len(early)], rtol=1e-9, atol=0, equal_nan=True):
                    raise FitError("The residuals draw on later rows.")
            base = state.first.predict_origins(self._for_first(history), origins, h)
            lost = len(history) - len(residuals)
            return _corrected(
                state, base, predict_after(state.second, residuals, lost, origins, h, self._asked(levels))
            )

        if not self.first.can().fitted_in_hindsight:
            with suppress(InputError, FitError):
                return histories.by_series(h, from_origins)
        return None

    def simulate(self, state: Stages, history: History, future: Future, innovations: Array) -> Array | None:
        base, residuals, ahead = self._first_stage(state, history, future)
        errors = state.second.simulate_errors(residuals, ahead, np.atleast_3d(innovations))
        return None if errors is None else _corrected(state, base, Prediction(errors)).mean

    def one_step(self, state: Stages, history: History) -> OneStep:
        residuals = self._residuals(state.first, history)
        left = padded(residuals.values - state.second.one_step(residuals)[0], len(history))
        return OneStep(state.first.actual(history) - left, sd=root_mean_square(left))

    def describe(self, state: Stages, history: History) -> Summary:
        stages = {"first": state.first.summary, "second": state.second.summary}
        return Summary(
            f"{stages['first'].label}, then {stages['second'].label} on its residuals",
            {f"{stage}.{name}": value for stage, each in stages.items() for name, value in each.coef.items()},
            {f"{stage}.{name}": value for stage, each in stages.items() for name, value in each.se.items()},
            stages["second"].sigma2,
            notes=tuple(note for each in stages.values() for note in each.labelled_notes),
            details={stage: dict(each.details) for stage, each in stages.items()},
        )

    def _for_first(self, history: History) -> History:
        return history if self.first.can().regressors else history.without_regressors()

    def _first_stage(self, state: Stages, history: History, future: Future) -> tuple[Prediction, History, Future]:
        """The first model's forecast, and the history and future of the second."""
        seen, residuals = self._for_first(history), self._residuals(state.first, history)
        taken = len(seen.xreg_names)
        base = state.first.predict(seen, Future(future.h, future.xreg[:, :taken]))
        return base, residuals, Future(future.h, future.xreg[:, taken:], self._asked(future.levels))

    def _asked(self, levels: tuple[float, ...]) -> tuple[float, ...]:
        return levels if self.can().intervals else ()

    def _residuals(self, first: Trained, history: History) -> History:
        """The first model's errors in the series' units, from the first row that it forecasts."""
        errors = first.one_step_errors(self._for_first(history))
        complete = ~np.isnan(errors).any(axis=1)
        if not complete.any():
            raise InputError(f"The series is too short for {self.first.text} to leave residuals. Give more data.")
        lost = int(complete.argmax())
        rows = replace(history, columns=first.targets).rows(lost, len(history)).with_values(errors[lost:])
        return rows.without_regressors() if self.first.can().regressors else rows


def _corrected(state: Stages, base: Prediction, correction: Prediction) -> Prediction:
    """A correction is a surprise to the first model, which carries it to later steps by its responses."""
    h, size = base.mean.shape[-2], typical_size(state.residuals.values)
    carried = responses(state.first, state.training, np.diag(size), h) / size
    mean = base.mean + convolved(carried, correction.mean[..., None])[..., 0]
    if correction.lower is None:
        return Prediction(mean)
    own = own_responses(state.second, state.residuals, h)
    return stretched(correction, mean, growth(own, convolved(carried, own)))
