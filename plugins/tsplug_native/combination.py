"""The average of several models' forecasts (Bates and Granger 1969)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import tsplug
from tsplug import Abilities, Array, Batch, Future, History, InputError, OneStep, Prediction, Summary, Trained
from tsplug_native.members import (
    EachAlone,
    OfMembers,
    batch_forecast,
    failure,
    for_model,
    forecast_or_error,
    inputs,
    listed,
    needs_batches,
    trained_or_error,
)

Members = list[Trained | str]  # a member that failed leaves its note


@dataclass(frozen=True)
class Combination(OfMembers):
    """The weighted mean or the median of any models, given as descriptions or names.

    The bounds are averaged too (Lichtendahl, Grushka-Cockayne and Winkler 2013). Only the members that take
    regressors are given them. If a member fails, the others serve.
    """

    weights: tuple[float, ...] | None = None  # equal by default; scaled to add up to 1
    average: str = "mean"  # or "median"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(average=tsplug.checks.choice("average", self.average, ("mean", "median")))
        if self.weights is not None:
            weights = tuple(tsplug.checks.number("Each weight", each, 0) for each in listed(self.weights))
            if len(weights) != len(self.models) or not sum(weights):
                raise InputError(f"weights must hold {len(self.models)} numbers, not all zero, not {self.weights!r}.")
            if self.average == "median":
                raise InputError("A median takes no weights. Leave out one of the two.")
            self.set_checked(weights=weights)
        if len({model.can().pooled for model in self.models}) > 1:
            raise InputError("A combination's models must all be pooled, or none. Forecast with each kind apart.")

    def can(self) -> Abilities:
        pooled, vectorized = self.models[0].can().pooled, any(map(needs_batches, self.models))
        return replace(super().can(), pooled=pooled, vectorized=vectorized)

    def learn(self, history: History) -> Members:
        results = dict(enumerate(trained_or_error(model, history) for model in self.models))
        self._errors(results)
        return [each if isinstance(each, Trained) else failure(self.models[k], each) for k, each in results.items()]

    def learn_many(self, histories: Batch) -> list[Trained | EachAlone]:
        return [
            Trained.of_many(model, for_model(model, histories))
            if model.can().pooled or needs_batches(model)
            else EachAlone(model)
            for model in self.models
        ]

    def predict(self, state: Members, history: History, future: Future) -> Prediction:
        results = _of_each(state, lambda member: forecast_or_error(member, history, future))
        self.warn_of(self._errors(results))
        return self._averaged({k: each for k, each in results.items() if isinstance(each, Prediction)})

    def predict_batch(self, state: Members, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction | None:
        results = _of_each(state, lambda member: batch_forecast(member, histories, h, levels))
        return None if None in results.values() else self._averaged(results)

    def simulate(self, state: Members, history: History, future: Future, innovations: Array) -> Array | None:
        """Every member meets the same surprises and, if its bounds are averaged, keeps its own spread."""
        errors, size = np.atleast_3d(innovations), None
        if self.can().intervals:
            actual = history.select(self.target_columns(history.columns))
            size = np.sqrt(np.nanmean((actual - self.one_step(state, history).fitted) ** 2, axis=0))
        paths = _of_each(state, lambda member: member.simulate_errors(*inputs(member, history, future), errors, size))
        return None if any(each is None for each in paths.values()) else self._average(paths)

    def one_step(self, state: Members, history: History) -> OneStep:
        fitted = _of_each(state, lambda member: member.one_step(for_model(member.model, history))[0])
        return OneStep(self._average(fitted))

    def notes(self, state: Members, history: History) -> tuple[str, ...] | None:
        return None if any(isinstance(each, str) or each.notes for each in state) else ()

    def describe(self, state: Members, history: History) -> Summary:
        summaries = _of_each(state, lambda member: member.summary)
        labels, weights = [each.label for each in summaries.values()], np.array(self._weights(summaries))
        lines = [f"{share:.4f}  {label}" for share, label in zip(weights / weights.sum(), labels, strict=True)]
        failures = [f"Left out of the combination, as {each}" for each in state if isinstance(each, str)]
        return Summary(
            f"{'Median' if self.average == 'median' else 'Combination'} of {len(labels)} models",
            notes=(*failures, *(note for each in summaries.values() for note in each.labelled_notes)),
            text="\n".join(labels if self.average == "median" else lines),
            details={"members": labels},
        )

    def _errors(self, results: Mapping[int, Any]) -> list[tuple[Any, Exception]]:
        """The members that failed, which must leave one that has weight."""
        errors = {k: each for k, each in results.items() if isinstance(each, Exception)}
        failed = [(self.models[k], error) for k, error in errors.items()]
        if not any(self._weights({k: each for k, each in results.items() if k not in errors})):
            raise self.none_serves(failed)
        return failed

    def _weights(self, parts: Mapping[int, Any]) -> list[float]:
        return [self.weights[k] if self.weights else 1.0 for k in parts]

    def _average(self, parts: Mapping[int, Any]) -> Array:
        if self.average == "median":
            return np.median(list(parts.values()), axis=0)
        return np.average(list(parts.values()), axis=0, weights=self.weights and self._weights(parts))

    def _averaged(self, predictions: Mapping[int, Prediction]) -> Prediction:
        def average(part: str) -> Array:
            return self._average({k: getattr(each, part) for k, each in predictions.items()})

        if any(each.lower is None for each in predictions.values()) or not self.can().intervals:
            return Prediction(average("mean"))
        return Prediction(average("mean"), None, average("lower"), average("upper"))


def _of_each(state: Members, work: Callable[[Trained], Any]) -> dict[int, Any]:
    """By the place of each member that was trained."""
    return {k: work(member) for k, member in enumerate(state) if not isinstance(member, str)}
