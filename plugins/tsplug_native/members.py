"""What `combination` and `best` share: members that are given the data they take, and that may fail."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import tsplug
from tsplug import (
    Abilities,
    Batch,
    FitError,
    Forecaster,
    Future,
    History,
    InputError,
    PluginError,
    Prediction,
    Trained,
    TsplugError,
)


@dataclass(frozen=True)
class OfMembers(Forecaster):
    """A model of other models, given as descriptions or names. Only those that take regressors are given them."""

    models: tuple[Any, ...] = ("ets", "auto_arima")

    abilities = Abilities(multivariate=True, regressors=True, missing=True, intervals=True)

    def __post_init__(self) -> None:
        models = listed(self.models)
        if not models or not all(isinstance(each, Forecaster | str) for each in models):
            raise InputError(
                f"models must be a list of models or names, such as ['ets', 'drift'], not {self.models!r}."
            )
        self.set_checked(models=tuple(tsplug.model(each) if isinstance(each, str) else each for each in models))

    def can(self) -> Abilities:
        """Gaps need only one member that takes them. The core still fills holidays for the others."""
        members = [model.can() for model in self.models]
        together = Abilities.together(members)
        if together.missing or not any(each.missing for each in members):
            return together
        return replace(together, missing=True, needs_recent_values=True)

    def target_columns(self, columns: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
        targets = {model.target_columns(columns) for model in self.models}
        if len(targets) > 1:
            raise InputError(f"The models of {self.name} forecast different columns. Give them the same targets.")
        return targets.pop()

    def none_serves(self, errors: Sequence[tuple[Forecaster, Exception]]) -> TsplugError:
        kind = InputError if all(isinstance(error, InputError) for _, error in errors) else FitError
        return kind(" ".join([f"No model of {self.name} is left.", *(failure(*each) for each in errors)]))

    def warn_of(self, errors: Sequence[tuple[Forecaster, Exception]]) -> None:
        """A failure after the training has no place among the notes."""
        for model, error in errors:
            warnings.warn(f"{self.name} forecast without one of its models. {failure(model, error)}", stacklevel=2)


@dataclass(frozen=True)
class EachAlone:
    """A member that trains on each history apart, beside one that takes them all at once."""

    model: Forecaster

    def predict_batch(self, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        """NaN after a failure or a note, so that the core fits that series alone, and reports it."""
        shape = (h, len(self.model.target_columns(histories[0].columns)))
        parts = [Prediction(np.full(shape, np.nan))] * len(histories)
        for place, history in enumerate(histories):
            with suppress(Exception):
                if not (member := self.model.train(history)).notes:
                    parts[place] = member.predict(history, histories.future(place, h, levels))
        return Prediction.joined(parts, [(1, *shape)] * len(parts))


def needs_batches(model: Forecaster) -> bool:
    """Whether it is far quicker on many series at once, and slow enough for that to matter."""
    return model.can().vectorized and model.can().slow


def listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []


def for_model[Data: (History, Batch)](model: Forecaster, data: Data) -> Data:
    return data if model.can().regressors else data.without_regressors()


def inputs(member: Trained, history: History, future: Future) -> tuple[History, Future]:
    seen = for_model(member.model, history)
    return seen, future._replace(xreg=future.xreg[:, : len(seen.xreg_names)])


def trained_or_error(model: Forecaster, history: History) -> Trained | Exception:
    """A member that trains but cannot forecast has failed too. A missing engine is no fault of the series."""
    seen = for_model(model, history)
    try:
        member = model.train(seen)
        ahead = seen.future_from(len(seen), 1)
        if not (needs_batches(model) or np.isnan(ahead.xreg).any()):
            member.predict(seen, ahead)
    except PluginError:
        raise
    except Exception as error:
        return error
    return member


def forecast_or_error(member: Trained, history: History, future: Future) -> Prediction | Exception:
    seen, ahead = inputs(member, history, future)
    try:
        if not member.model.can().missing:
            member.check(seen)
        return member.predict(seen, ahead)
    except Exception as error:
        return error


def batch_forecast(member: Trained, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction | None:
    """None if the member fails on some history, so that the core asks for each alone."""
    if isinstance(member, Trained) and not member.model.can().missing and histories.has_gaps.any():
        return None
    try:
        return member.predict_batch(for_model(member.model, histories), h, levels)
    except Exception:
        return None


def short_name(model: Forecaster) -> str:
    return model.text.removesuffix("()")


def failure(model: Forecaster, error: Exception) -> str:
    reason = error if isinstance(error, TsplugError) else f"{type(error).__name__}: {error}"
    return f"{short_name(model)} failed: {reason}"
