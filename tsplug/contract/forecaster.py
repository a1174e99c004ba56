"""The contract between the core and a model."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

from tsplug.contract import engines, states
from tsplug.contract.abilities import Abilities
from tsplug.contract.batch import Batch
from tsplug.contract.description import Description
from tsplug.contract.history import Array, Future, History
from tsplug.contract.prediction import OneStep, Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import InputError, PluginError


@dataclass(frozen=True)
class Forecaster(Description, ABC):
    """The hooks of a model. A plugin writes `learn` and `predict`; the others have defaults.

    What users call, such as `fit`, is in `Description`.
    """

    abilities: ClassVar[Abilities] = Abilities()
    requires: ClassVar[tuple[str, ...]] = ()  # modules of the engine, imported on first use
    extra: ClassVar[str | None] = None  # the pip extra that installs them
    r_twin: ClassVar[str | None] = None  # the model that `crosscheck` compares with

    @abstractmethod
    def learn(self, history: History) -> Any:
        """Estimate the model and return its state: plain data, or a dataclass of it named by the return annotation.

        Plain data is numbers, text, bytes, None, arrays, `Trained` models, and lists, tuples and dicts of them.
        """

    @abstractmethod
    def predict(self, state: Any, history: History, future: Future) -> Prediction | Array:
        """Forecast from the end of `history`, which need not be the training data."""

    def describe(self, state: Any, history: History) -> Summary:
        """The label, coefficients and notes. Called once, on demand, with the training data."""
        return Summary(self.name)

    def notes(self, state: Any, history: History) -> tuple[str, ...] | None:
        """The notes alone, for runs over many series, where `describe` is costly; None takes them from it."""
        return None

    def simulate(self, state: Any, history: History, future: Future, innovations: Array) -> Array | None:
        """The paths that `innovations`, in the units of the residuals, lead to; None feeds back one-step forecasts.

        Both are (paths, h), with a last axis for the targets where there are several.
        """
        return None

    def learn_many(self, histories: Batch) -> Any:
        """One state for all the histories. It is called for a model that declares `pooled` or `vectorized`.

        A vectorized model may leave a history NaN in `predict_batch`. That one then goes to `learn`.
        """
        raise PluginError(f"{self.name} declares that it learns from many series at once. Write its learn_many.")

    def predict_batch(self, state: Any, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction | None:
        """Forecasts after all the histories, as (histories, h), NaN where there is none; None loops over `predict`."""
        return None

    def one_step(self, state: Any, history: History) -> OneStep | None:
        """Fitted values and residuals; None takes them from one-step forecasts."""
        return None

    def can(self) -> Abilities:
        """The abilities of this description, where they depend on its parameters."""
        return self.abilities

    def target_columns(self, columns: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
        """The columns to forecast. The others are inputs known only in the past."""
        return columns

    def twin(self) -> Forecaster | None:
        """The same model in R: `r_twin`, given the parameters that the two share."""
        if self.r_twin is None:
            return None
        from tsplug.plugin_system import registry

        twin = registry.forecaster_class(self.r_twin)
        shared = {each.name for each in fields(twin)}
        return twin(**{name: value for name, value in self.parameters.items() if name in shared})

    def pack(self, state: Any) -> Any:
        """The state as plain data, for saving."""
        return states.as_plain(state, states.returned_by(type(self).learn))

    def unpack(self, packed: Any) -> Any:
        """The state that `pack` was given. `packed` comes from a file: never unpickle or run it."""
        return states.from_plain(packed, states.returned_by(type(self).learn))

    def pack_parameters(self) -> dict[str, Any]:
        """The parameters as plain data, which here may hold other forecasters and transforms."""
        return self.parameters

    @classmethod
    def unpack_parameters(cls, packed: Mapping[str, Any]) -> Self:
        """The description that `pack_parameters` was called on."""
        return cls(**packed)

    @classmethod
    def unavailable(cls) -> str | None:
        """What to run to install the engine, or None if it is there. Must not import it."""
        return engines.missing_modules(cls.requires, cls.extra)

    def set_checked(self, **checked: Any) -> None:
        """Replace parameters by their checked forms; for `__post_init__` only."""
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def require_rows(self, history: History, needed: int) -> None:
        """Refuse a history with fewer than `needed` observed values."""
        observed = int(np.count_nonzero(~np.isnan(history.y)))
        if observed < needed:
            raise InputError(
                f"The series is too short: {self.text} needs at least {needed:,} values and has {observed:,}. "
                "Give more data or choose a smaller model."
            )
