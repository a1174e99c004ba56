"""Any model, on a transformed series."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tsplug import checks
from tsplug.contract.abilities import Abilities
from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History
from tsplug.contract.panel import Panel
from tsplug.contract.prediction import OneStep, Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import InputError
from tsplug.fitting import gate
from tsplug.fitting.trained import Trained
from tsplug.plugin_system.registry import described
from tsplug.transforms import BY_NAME, Difference, Log, Transform
from tsplug.wrappers.integration import Integration
from tsplug.wrappers.parts import padded, predict_after

MAX_TRANSFORMS = 20
FIXED = (Difference, Log)  # which learn nothing
ROWS_IN_A_PART = 2_000_000


@dataclass(frozen=True)
class TransformedState:
    """The first transform, and the model of what it gives. That model holds the other transforms in the same way."""

    learned: Array
    inner: Trained
    training: History  # as the inner model saw it


@dataclass(frozen=True)
class Transformed(Forecaster):
    """Any model on a transformed series, with forecasts and intervals in the series' own units.

    The transforms, given as objects or names, are fitted on the training data and applied in order. Around a
    pooled model, each history fits its own, so that a new series needs nothing from the training.
    """

    model: Any
    transforms: Any

    abilities = Abilities(multivariate=True, regressors=True, missing=True, intervals=True)

    def __post_init__(self) -> None:
        listed = self.transforms if isinstance(self.transforms, list | tuple) else [self.transforms]
        checks.whole_number("The number of transforms", len(listed), 1, MAX_TRANSFORMS)
        self.set_checked(model=described(self.model), transforms=tuple(map(_checked_transform, listed)))

    def can(self) -> Abilities:
        inner = self.model.can()
        can = replace(Abilities.together([inner]), non_negative=False, pooled=inner.pooled)
        if inner.pooled and not all(isinstance(each, FIXED) for each in self.transforms):
            can = replace(can, fitted_in_hindsight=True)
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
        learned = self.transforms[0].learn(history)
        training = self.transforms[0].forward(learned, history)
        return TransformedState(learned, self._inner.train(training), training)

    def learn_many(self, histories: Batch) -> TransformedState:
        """A series that the transform refuses is left out, and its own forecast says why."""
        parts = list(self._each_transformed(histories).values())
        learned, training = parts[0][1:] if parts else self._transformed(histories[0])[1:]
        panel = Panel.joined([seen for *_, seen in parts], training.horizon)
        inner = Trained.of_many(self._inner, Batch.of_series(panel, np.arange(len(parts))))
        return TransformedState(learned, inner, training)

    def predict(self, state: TransformedState, history: History, future: Future) -> Prediction:
        state, history, seen = self._applied(state, history)
        rows = len(history) + np.arange(future.h)
        return self._undone(state, history, seen, state.inner.predict(seen, future), rows)

    def predict_batch(self, state: TransformedState, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        if not self._pooled or (isinstance(self.transforms[0], FIXED) and not np.ptp(histories.series)):
            return histories.by_series(
                h, lambda history, origins: self._from_origins(state, history, origins, h, levels)
            )
        places = np.split(
            np.arange(len(histories)), np.flatnonzero(np.diff(histories.lengths.cumsum() // ROWS_IN_A_PART)) + 1
        )
        parts = [each for part in places for each in self._predict_pooled(state, histories.take(part), h, levels)]
        return Prediction.joined(parts, [(1, h, len(state.inner.targets))] * len(parts))

    def simulate(self, state: TransformedState, history: History, future: Future, innovations: Array) -> Array | None:
        state, history, seen = self._applied(state, history)
        paths = state.inner.simulate(seen, future, np.atleast_3d(innovations) / self._slope(state, history))
        rows = len(history) + np.arange(future.h)
        return None if paths is None else self._undone(state, history, seen, Prediction(paths), rows).mean

    @property
    def _inner(self) -> Forecaster:
        return replace(self, transforms=self.transforms[1:]) if len(self.transforms) > 1 else self.model

    @property
    def _pooled(self) -> bool:
        return self.model.can().pooled

    def _applied(self, state: TransformedState, history: History) -> tuple[TransformedState, History, History]:
        """The state for this history, and the history before and after the transform."""
        if not self._pooled:
            return state, history, self.transforms[0].forward(state.learned, history)
        history, learned, seen = self._transformed(history)
        return TransformedState(learned, state.inner, seen), history, seen

    def _transformed(self, history: History) -> tuple[History, Array, History]:
        """The history counted from its own first row, the transform fitted to it, and what that makes of it."""
        history = replace(history, offset=0)
        learned = self.transforms[0].learn(history)
        return history, learned, self.transforms[0].forward(learned, history)

    def _each_transformed(self, histories: Batch) -> dict[int, tuple[History, Array, History]]:
        """By the places of the histories that the transform takes."""
        found = {}
        for place, history in enumerate(histories):
            with suppress(InputError):
                gate.refuse_unobserved(history)
                if len(history):
                    found[place] = self._transformed(history)
        return found

    def _predict_pooled(
        self, state: TransformedState, histories: Batch, h: int, levels: tuple[float, ...]
    ) -> list[Prediction]:
        """Each history has its own transform, and the inner model forecasts them all at once."""
        made = [Prediction(np.full((h, len(state.inner.targets)), np.nan))] * len(histories)
        if not (parts := self._each_transformed(histories)):
            return made
        panel = Panel.joined([seen for *_, seen in parts.values()], state.training.horizon)
        lengths = panel.lengths
        if panel.rows.xreg_names:
            panel = panel.followed_by(histories.take(np.array(list(parts))).xreg_at(np.arange(h)))
        inner = state.inner.predict_batch(Batch.of_series(panel, np.arange(len(parts)), lengths), h, levels)
        for row, (place, (history, learned, seen)) in enumerate(parts.items()):
            own, prediction = (
                TransformedState(learned, state.inner, seen),
                inner.map(partial(np.take, indices=row, axis=-3)),
            )
            made[place] = self._undone(own, history, seen, prediction, len(history) + np.arange(h))
        return made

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
        state, history, seen = self._applied(state, history)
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
