"""Any model, on a transformed series."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsplug import checks
from tsplug.contract.abilities import Abilities
from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History
from tsplug.contract.prediction import OneStep, Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import InputError
from tsplug.fitting.trained import Trained
from tsplug.plugin_system.registry import described
from tsplug.transforms import BY_NAME, Difference, Transform
from tsplug.wrappers.integration import Integration
from tsplug.wrappers.parts import padded, predict_after

MAX_TRANSFORMS = 20


@dataclass(frozen=True)
class TransformedState:
    """The first transform, and the model of what it gives. That model holds the other transforms in the same way."""

    learned: Array
    inner: Trained
    training: History  # as the inner model saw it


@dataclass(frozen=True)
class Transformed(Forecaster):
    """Any model on a transformed series, with forecasts and intervals in the series' own units.

    The transforms, given as objects or names, are fitted on the training data and applied in order.
    """

    model: Any
    transforms: Any

    abilities = Abilities(multivariate=True, regressors=True, missing=True, intervals=True)

    def __post_init__(self) -> None:
        listed = self.transforms if isinstance(self.transforms, list | tuple) else [self.transforms]
        checks.whole_number("The number of transforms", len(listed), 1, MAX_TRANSFORMS)
        self.set_checked(model=described(self.model), transforms=tuple(map(_checked_transform, listed)))

    def can(self) -> Abilities:
        can = replace(Abilities.together([self.model.can()]), non_negative=False)
        lags = {each.lag for each in self.transforms if isinstance(each, Difference)}
        return replace(can, seasonal=can.seasonal or bool(lags - {1}), needs_recent_values=True) if lags else can

    def target_columns(self, columns: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
        return self.model.target_columns(columns)

    def twin(self) -> Transformed | None:
        twin = self.model.twin()
        return None if twin is None else replace(self, model=twin)

    @property
    def text(self) -> str:
        return f"{self.name}(model={self.model.text}, transforms=[{', '.join(each.text for each in self.transforms)}])"

    def learn(self, history: History) -> TransformedState:
        first, *rest = self.transforms
        learned = first.learn(history)
        training = first.forward(learned, history)
        inner = replace(self, transforms=rest) if rest else self.model
        return TransformedState(learned, inner.train(training), training)

    def predict(self, state: TransformedState, history: History, future: Future) -> Prediction:
        seen = self.transforms[0].forward(state.learned, history)
        rows = len(history) + np.arange(future.h)
        return self._undone(state, history, seen, state.inner.predict(seen, future), rows)

    def predict_batch(self, state: TransformedState, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return histories.by_series(h, lambda history, origins: self._from_origins(state, history, origins, h, levels))

    def simulate(self, state: TransformedState, history: History, future: Future, innovations: Array) -> Array | None:
        seen, slope = self.transforms[0].forward(state.learned, history), self._slope(state, history)
        paths = state.inner.simulate(seen, future, np.atleast_3d(innovations) / slope)
        rows = len(history) + np.arange(future.h)
        return None if paths is None else self._undone(state, history, seen, Prediction(paths), rows).mean

    def _from_origins(
        self, state: TransformedState, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...]
    ) -> Prediction:
        # Rows after the last origin only lend their regressors, so a value there must not fail a transform.
        values = history.values.copy()
        values[origins[-1] :] = values[origins[-1] - 1]
        seen = self.transforms[0].forward(state.learned, history.with_values(values))
        prediction = predict_after(state.inner, seen, len(history) - len(seen), origins, h, levels)
        return self._undone(state, history, seen, prediction, np.add.outer(origins, np.arange(h)))

    def one_step(self, state: TransformedState, history: History) -> OneStep:
        seen = self.transforms[0].forward(state.learned, history)
        fitted, residuals, sd = state.inner.one_step_with_sd(seen)
        fitted, residuals = padded(fitted, len(history)), padded(residuals, len(history))
        undone = self._undone(state, history, seen, Prediction(fitted[:, None]), np.arange(len(history))[:, None])
        slope = self._slope(state, history)
        return OneStep(undone.mean[:, 0], residuals * slope, sd * slope)

    def notes(self, state: TransformedState, history: History) -> tuple[str, ...]:
        return state.inner.notes

    def describe(self, state: TransformedState, history: History) -> Summary:
        first, inner = self.transforms[0], state.inner.summary
        own = {"transform": first.text, **first.report(state.learned, history)}
        label = inner.label.rpartition(" after ")[0] if len(self.transforms) > 1 else inner.label
        return replace(
            inner,
            label=f"{label} after {', '.join(each.text.removesuffix('()') for each in self.transforms)}",
            details={**inner.details, "transforms": [own, *inner.details.get("transforms", ())]},
        )

    def _undone(
        self, state: TransformedState, history: History, seen: History, prediction: Prediction, rows: np.ndarray
    ) -> Prediction:
        first = self.transforms[0]
        if isinstance(first, Difference):
            return Integration(state.inner, history, seen).undo(prediction, rows, state.training)
        learned = self._of_targets(state, history)
        undone = prediction.transformed(lambda values: first.backward(learned, values, history.offset + rows))
        slope = first.slope(learned)
        return replace(undone, sd=None if prediction.sd is None or slope is None else prediction.sd * slope)

    def _slope(self, state: TransformedState, history: History) -> Array | float:
        """From the inner model's residuals to this one's, which stay on its scale if the transform is not linear."""
        slope = self.transforms[0].slope(self._of_targets(state, history))
        return 1.0 if slope is None else slope

    def _of_targets(self, state: TransformedState, history: History) -> Array:
        if len(state.inner.targets) == len(history.columns) == 1:
            return state.learned
        return state.learned[:, [history.columns.index(name) for name in state.inner.targets]]


def _checked_transform(given: Any) -> Transform:
    if isinstance(given, str):
        return BY_NAME[checks.choice("transform", given, list(BY_NAME))]()
    if not isinstance(given, Transform):
        raise InputError(f"Each transform must be a name or an object, such as 'log' or Detrend(), not {given!r:.80}.")
    return given
