"""A transform used apart from a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsplug.contract.abilities import Abilities
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History
from tsplug.data.series import labelled
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit
from tsplug.transforms.base import Transform


class FittedTransform:
    """What `transform.fit` returns. New data are placed by their times; data with none start where training did."""

    def __init__(self, transform: Transform, y: Any, frequency: float | None) -> None:
        self.transform = transform
        self._fit = _Unforecast(transform).fit(y, frequency=frequency)

    @property
    def parameters(self) -> dict[str, Any]:
        return self.transform.report(self._fit.state, self._fit.history)

    def apply(self, y: Any) -> Any:
        """`y` transformed, as a Series or DataFrame."""
        placed = self._placed(y)
        result = self.transform.forward(self._fit.state, placed.history)
        return labelled(result.values, placed.timeline.index[-len(result) :], result.columns)

    def undo(self, transformed: Any) -> Any:
        """The values that `apply` turns into these."""
        placed = self._placed(transformed)
        history = placed.history
        steps = np.arange(history.offset, history.offset + len(history))
        values = self.transform.backward(self._fit.state, history.values, steps)
        return labelled(values, placed.timeline.index, history.columns)

    def __repr__(self) -> str:
        return f"{self.transform.text} with {self.parameters}"

    def _placed(self, y: Any) -> Fit:
        placed, fit = self._fit.apply(y), self._fit
        # A short stretch is most often a test set or a forecast, to which the first rows' trend does not belong.
        if self.transform.depends_on_time and placed.history.offset == 0 and len(placed.history) < len(fit.history):
            untimed = placed.timeline.given is None or fit.timeline.given is None
            if untimed or placed.timeline.index[0] != fit.timeline.index[0]:
                raise InputError(
                    f"{self.transform.text} cannot tell where these {len(placed.history):,} values lie in time. "
                    "Fit it to a Series, and pass a Series with the same kind of times."
                )
        return placed


@dataclass(frozen=True)
class _Unforecast(Forecaster):
    """Lends a transform the checks of `fit`, and the matching of times and columns of `Fit.apply`."""

    transform: Transform

    abilities = Abilities(multivariate=True, missing=True)

    def learn(self, history: History) -> Array:
        return self.transform.learn(history)

    def predict(self, state: Array, history: History, future: Future) -> Array:
        raise TypeError("A transform alone has no forecast.")
