"""The random walk and its variants (Hyndman and Athanasopoulos 2021, chapter 5), with R's intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from tsplug import Abilities, Array, BoxCoxOption, Forecaster, Future, History, InputError, OneStep, Prediction, Summary
from tsplug_native.sampling import TOO_SHORT_FOR_INTERVALS, mean_and_variance


class Steps(NamedTuple):
    """The distribution of a walk's steps."""

    sigma2: float
    drift: float = 0.0
    drift_variance: float = 0.0


@dataclass(frozen=True)
class Walk(BoxCoxOption, Forecaster):
    """Each value is the one a lag before it, plus a step. As in R, a gap repeats the last known value."""

    abilities = Abilities(missing=True, intervals=True)
    label: ClassVar[str]

    def lag(self, history: History) -> int:
        return 1

    def learn(self, history: History) -> Steps:
        steps = self._steps(history)
        return Steps(float(steps.dot(steps)) / len(steps) if len(steps) else math.nan)

    def predict(self, state: Steps, history: History, future: Future) -> Prediction:
        lag = self.lag(history)
        last = history.y[-lag:]
        if len(last) < lag or math.isnan(last.dot(last)):
            self.require_rows(history, lag)
            last = _carried_forward(history.y, lag)[-lag:]
            if np.isnan(last).any():
                raise InputError(f"{self.name} needs a value in every season. Fill the gaps, or use naive.")
        cycles, seasons = np.divmod(np.arange(lag, lag + future.h), lag)
        return _walk_from(state, last[seasons], cycles)

    def predict_origins(
        self, state: Steps, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...]
    ) -> Prediction:
        lag = self.lag(history)
        cycles, seasons = np.divmod(np.arange(lag, lag + h), lag)
        mean, sd, *_ = _walk_from(state, _lagged(history.y, lag)[np.add.outer(origins, seasons)], cycles)
        return Prediction(mean, np.broadcast_to(np.asarray(sd), mean.shape))

    def one_step(self, state: Steps, history: History) -> OneStep:
        return OneStep(_lagged(history.y, self.lag(history))[: len(history)] + state.drift)

    def describe(self, state: Steps, history: History) -> Summary:
        notes = (TOO_SHORT_FOR_INTERVALS,) if math.isnan(state.sigma2) else ()
        return Summary(self.label, sigma2=state.sigma2, notes=notes)

    def _steps(self, history: History) -> Array:
        y, lag = history.y, self.lag(history)
        steps = y[lag:] - y[:-lag]
        if len(steps) and not math.isnan(steps.dot(steps)):
            return steps
        self.require_rows(history, lag)
        steps = y - _lagged(y, lag)[: len(y)]
        return steps[~np.isnan(steps)]


@dataclass(frozen=True)
class Naive(Walk):
    """The last value, as R's naive."""

    r_twin = "r.naive"
    label = "Naive method"


@dataclass(frozen=True)
class SeasonalNaive(Walk):
    """The last value of the same season, as R's snaive."""

    r_twin = "r.snaive"
    label = "Seasonal naive method"

    def lag(self, history: History) -> int:
        return history.period


@dataclass(frozen=True)
class Drift(Walk):
    """The last value plus the average step, as R's rwf with drift."""

    r_twin = "r.drift"
    label = "Random walk with drift"

    def learn(self, history: History) -> Steps:
        steps = self._steps(history)
        if not len(steps):
            self.require_rows(history, 2)
        drift, sigma2 = mean_and_variance(steps)
        return Steps(sigma2, drift, sigma2 / len(steps))

    def describe(self, state: Steps, history: History) -> Summary:
        summary = super().describe(state, history)
        return replace(summary, coef={"drift": state.drift}, se={"drift": math.sqrt(state.drift_variance)})


def _walk_from(state: Steps, last: Array, steps: np.ndarray) -> Prediction:
    if state.drift == 0 and state.drift_variance == 0:
        return Prediction(last, np.sqrt(state.sigma2 * steps))
    return Prediction(last + state.drift * steps, np.sqrt((state.sigma2 + state.drift_variance * steps) * steps))


def _lagged(y: Array, lag: int) -> Array:
    """The last known value of each row's season, for the rows of `y` and one more lag."""
    return np.concatenate([np.full(lag, np.nan), _carried_forward(y, lag)])


def _carried_forward(y: Array, lag: int) -> Array:
    gaps = np.isnan(y)
    if not gaps.any():
        return y
    rows = np.arange(len(y) + -len(y) % lag)
    rows[lag : len(y)][gaps[lag:]] = 0
    sources = np.maximum.accumulate(rows.reshape(-1, lag))
    return y[sources.ravel()[: len(y)]]
