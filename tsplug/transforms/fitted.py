"""A transform used apart from a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsplug.arrays import Array, Future, History
from tsplug.forecaster import Abilities, Forecaster
from tsplug.series import labelled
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
        placed = self._fit.apply(y)
        result = self.transform.forward(self._fit.state, placed.history)
        return labelled(result.values, placed.timeline.index[-len(result) :], result.columns)

    def undo(self, transformed: Any) -> Any:
        """The values that `apply` turns into these."""
        placed = self._fit.apply(transformed)
        history = placed.history
        values = self.transform.backward(self._fit.state, history.values, history.offset + np.arange(len(history)))
        return labelled(values, placed.timeline.index, history.columns)

    def __repr__(self) -> str:
        return f"{self.transform.text} with {self.parameters}"


@dataclass(frozen=True)
class _Unforecast(Forecaster):
    """Lends a transform the checks of `fit`, and the matching of times and columns of `Fit.apply`."""

    transform: Transform

    abilities = Abilities(multivariate=True, missing=True)

    def learn(self, history: History) -> Array:
        return self.transform.learn(history)

    def predict(self, state: Array, history: History, future: Future) -> Array:
        raise TypeError("A transform alone has no forecast.")
