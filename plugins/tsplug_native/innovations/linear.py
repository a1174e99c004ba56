"""What follows from a linear recursion with one source of error: forecasts, their spread, and paths."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tsplug import Abilities, Array, Batch, BoxCoxOption, Future, History, OneStep, Prediction, Summary, trailing_gaps
from tsplug.specs.decomposed import AdjustedSpec
from tsplug_native.decomposed.season import Season
from tsplug_native.sampling import TOO_SHORT_FOR_INTERVALS


@dataclass
class Recursion(ABC):
    y: Array  # the training data without `season`, which lead up to a history that begins later
    season: Season
    sd: float  # of the innovations

    @abstractmethod
    def fill(self, y: Array, start: int, origins: np.ndarray, innovations: Array, fitted: Array, paths: Array) -> None:
        """Run the kernel along `y`, whose first row has the offset `start`."""

    def run(self, history: History, origins: Sequence[int], innovations: Array) -> tuple[Array, Array, np.ndarray]:
        """Fitted values and (origins, paths, h), without the season, and the length of the gap before each origin."""
        before = np.full(max(history.offset, 0), np.nan)
        before[: len(self.y)] = self.y[: len(before)]
        y, rows = np.append(before, self.season.removed(history).y), np.array(origins, np.intp) + len(before)
        fitted, paths = np.empty(len(y)), np.full((len(rows), *innovations.shape), np.nan)
        self.fill(y, min(history.offset, 0), rows, np.array(innovations, float, order="C"), fitted, paths)
        return fitted[len(before) :], paths, trailing_gaps(y, rows)

    def forecast(self, history: History, origins: Sequence[int], h: int) -> Prediction:
        mean, sd = self._moments(history, origins, h)
        rows = np.add.outer(origins, np.arange(h))
        return Prediction(
            self.season.restored(mean, history, rows),
            sd if self.season.additive else self.season.restored(sd, history, rows),
        )

    def simulate(self, history: History, innovations: Array) -> Array:
        end, h = [len(history)], innovations.shape[1]
        _, (paths,), gaps = self.run(history, end, innovations)
        if gaps[0] and self.sd > 0:
            mean, sd = self._moments(history, end, h)
            paths = mean + (paths - mean) * sd / self._moments(history, end, h, widened=False)[1]
        return self.season.restored(paths, history, len(history) + np.arange(h))

    def one_step(self, history: History) -> OneStep:
        fitted = self.run(history, [], np.empty((0, 0)))[0]
        residuals = self.season.removed(history).y - fitted
        return OneStep(self.season.restored(fitted, history, np.arange(len(history))), residuals, self.sd)

    def measure_errors(self, history: History, parameters: int, unscored: int = 0) -> None:
        errors = np.asarray(self.one_step(history).residuals)[unscored:]
        errors = errors[errors == errors]
        if len(errors):
            self.sd = float(np.hypot.reduce(errors, initial=0)) / math.sqrt(max(len(errors) - parameters, 1))

    def _moments(self, history: History, origins: Sequence[int], h: int, widened: bool = True) -> tuple[Array, Array]:
        """The variance sums the squared responses to one innovation, from the last observed row on."""
        impulses = np.zeros((2, h))
        impulses[1, 0] = size = self.sd or 1.0
        _, paths, gaps = self.run(history, origins, impulses)
        mean, responses, gaps = paths[:, 0], paths[:, 1] - paths[:, 0], gaps * widened
        sd = np.sqrt(np.cumsum((responses / size) ** 2, axis=1))
        for place in np.flatnonzero(gaps).tolist():
            earlier = self.run(history, [origins[place] - gaps[place]], np.pad(impulses, [(0, 0), (0, gaps[place])]))
            sd[place] = np.sqrt(np.cumsum((np.diff(earlier[1][0], axis=0) / size) ** 2))[-h:]
        return mean, self.sd * sd


class LinearModel(AdjustedSpec, BoxCoxOption):
    """A model whose state is a `Recursion`."""

    abilities = Abilities(missing=True, intervals=True, thread_safe=True)

    def predict(self, state: Recursion, history: History, future: Future) -> Prediction:
        return state.forecast(history, [len(history)], future.h)

    def predict_batch(self, state: Recursion, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return histories.by_series(h, partial(state.forecast, h=h))

    def simulate(self, state: Recursion, history: History, future: Future, innovations: Array) -> Array:
        return state.simulate(history, innovations)

    def one_step(self, state: Recursion, history: History) -> OneStep:
        return state.one_step(history)

    def notes(self, state: Recursion, history: History) -> tuple[str, ...]:
        return (TOO_SHORT_FOR_INTERVALS,) * math.isnan(state.sd)

    def summary(self, label: str, coef: dict[str, float], state: Recursion, history: History) -> Summary:
        return Summary(label, coef, sigma2=state.sd * state.sd, notes=self.notes(state, history))
