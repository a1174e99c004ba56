"""The average of several models' forecasts (Bates and Granger 1969)."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

import tsplug
from tsplug import (
    Abilities,
    Array,
    Batch,
    Forecaster,
    Future,
    History,
    InputError,
    OneStep,
    Prediction,
    Summary,
    Trained,
)

Data = TypeVar("Data", History, Batch)


@dataclass(frozen=True)
class Combination(Forecaster):
    """The average of any models, given as descriptions or names.

    The bounds are averaged too (Lichtendahl, Grushka-Cockayne and Winkler 2013). Only the members that take
    regressors are given them.
    """

    models: tuple[Any, ...] = ("ets", "auto_arima")
    weights: tuple[float, ...] | None = None  # equal by default; scaled to add up to 1

    abilities = Abilities(multivariate=True, regressors=True, missing=True, intervals=True)

    def __post_init__(self) -> None:
        models = _listed(self.models)
        if not models or not all(isinstance(each, Forecaster | str) for each in models):
            raise InputError(
                f"models must be a list of models or names, such as ['ets', 'drift'], not {self.models!r}."
            )
        self.set_checked(models=tuple(tsplug.model(each) if isinstance(each, str) else each for each in models))
        if self.weights is not None:
            weights = tuple(tsplug.checks.number("Each weight", each, 0) for each in _listed(self.weights))
            if len(weights) != len(models) or not sum(weights):
                raise InputError(f"weights must hold {len(models)} numbers, not all zero, not {self.weights!r}.")
            self.set_checked(weights=weights)

    def can(self) -> Abilities:
        return Abilities.together([model.can() for model in self.models])

    def target_columns(self, columns: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
        targets = {model.target_columns(columns) for model in self.models}
        if len(targets) > 1:
            raise InputError("The models of a combination forecast different columns. Give them the same targets.")
        return targets.pop()

    def learn(self, history: History) -> list[Trained]:
        return [model.train(_for_model(model, history)) for model in self.models]

    def predict(self, state: list[Trained], history: History, future: Future) -> Prediction:
        return self._averaged([each.predict(*_inputs(each, history, future)) for each in state])

    def predict_batch(self, state: list[Trained], histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return self._averaged([each.predict_batch(_for_model(each.model, histories), h, levels) for each in state])

    def simulate(self, state: list[Trained], history: History, future: Future, innovations: Array) -> Array | None:
        """Every member meets the same surprises and, if its bounds are averaged, keeps its own spread."""
        errors, size = np.atleast_3d(innovations), None
        if self.can().intervals:
            size = np.sqrt(np.nanmean((state[0].actual(history) - self.one_step(state, history).fitted) ** 2, axis=0))
        paths = [each.simulate_errors(*_inputs(each, history, future), errors, size) for each in state]
        return None if any(each is None for each in paths) else self._average(paths)

    def one_step(self, state: list[Trained], history: History) -> OneStep:
        return OneStep(self._average([each.one_step(_for_model(each.model, history))[0] for each in state]))

    def describe(self, state: list[Trained], history: History) -> Summary:
        labels = [member.summary.label for member in state]
        shares = np.divide(self.weights, sum(self.weights)) if self.weights else [1 / len(state)] * len(state)
        return Summary(
            f"Combination of {len(state)} models",
            notes=tuple(note for each in state for note in each.summary.labelled_notes),
            text="\n".join(f"{share:.4f}  {label}" for share, label in zip(shares, labels, strict=True)),
            details={"members": labels},
        )

    def _average(self, parts: Sequence[Any]) -> Array:
        return np.average(parts, axis=0, weights=self.weights)

    def _averaged(self, predictions: list[Prediction]) -> Prediction:
        mean = self._average([each.mean for each in predictions])
        if any(each.lower is None for each in predictions):
            return Prediction(mean)
        lower, upper = zip(*((each.lower, each.upper) for each in predictions), strict=True)
        return Prediction(mean, None, self._average(lower), self._average(upper))


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []


def _for_model(model: Forecaster, data: Data) -> Data:
    return data if model.can().regressors else data.without_regressors()


def _inputs(member: Trained, history: History, future: Future) -> tuple[History, Future]:
    seen = _for_model(member.model, history)
    return seen, future._replace(xreg=future.xreg[:, : len(seen.xreg_names)])
