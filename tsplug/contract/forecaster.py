"""The contract between the core and a model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

import tsplug
from tsplug.contract import states
from tsplug.contract.history import Array, Future, History
from tsplug.contract.prediction import OneStep, Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import InputError
from tsplug.fitting.trained import Trained
from tsplug.plugin_system import registry

if TYPE_CHECKING:
    from tsplug.fitting.fit import Fit


@dataclass(frozen=True)
class Abilities:
    """What a model can do. The core refuses any other use with one clear message."""

    multivariate: bool = False  # takes several columns
    regressors: bool = False
    missing: bool = False  # takes gaps
    needs_horizon: bool = False  # must know h to fit
    intervals: bool = False  # has its own; the core calibrates intervals for the others
    thread_safe: bool = False  # is safe in threads and releases the GIL, so threads beat processes


@dataclass(frozen=True)
class Forecaster(ABC):
    """A model's description: a frozen dataclass of its parameters.

    A plugin writes `learn` and `predict`. The methods after them have defaults, to override for speed or detail.
    Users call `fit`; models that wrap other models call `train`.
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

    def predict_origins(
        self, state: Any, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...]
    ) -> Prediction | None:
        """Forecasts after the first `origin` rows, for all rising `origins` at once; None loops over `predict`."""
        return None

    def forecast_stack(self, stack: Array, frequency: float, future: Future) -> Prediction | None:
        """`learn` and `predict` for each row of (series, time) values with no gap, as (series, h); None loops.

        For a model so cheap that Python's calls would cost more than it does. No row may affect another's digits.
        """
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
        twin = registry.forecaster_class(self.r_twin)
        shared = {each.name for each in fields(twin)}
        return twin(**{name: value for name, value in self.parameters.items() if name in shared})

    def r_code(self, history: History, future: Future) -> str | None:
        """For a model that runs in R: a script, data included, that prints its fit and forecast."""
        return None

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
        return registry.missing_modules(cls.requires, cls.extra)

    def fit(self, y: Any, xreg: Any = None, frequency: float | None = None, h: int | None = None) -> Fit:
        """Fit to a Series, DataFrame, array or list."""
        return tsplug.Fit.of(self, y, xreg, frequency, h)

    def train(self, history: History) -> Trained:
        """Fit to checked arrays."""
        return Trained.of(self, history)

    @property
    def name(self) -> str:
        """The registered name, or the class's name if there is none."""
        return registry.name_of(type(self)) or type(self).__name__

    @property
    def parameters(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.init}

    @property
    def text(self) -> str:
        """The model as the command line spells it, without the parameters left at their defaults."""
        defaults = {each.name: each.default for each in fields(self)}
        given = (
            f"{name}={value.text if isinstance(value, Forecaster) else repr(value)}"
            for name, value in self.parameters.items()
            if defaults[name] is MISSING or isinstance(value, np.ndarray) or value != defaults[name]
        )
        return f"{self.name}({', '.join(given)})"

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
