"""The Theta method (Assimakopoulos and Nikolopoulos 2000), as smoothing with drift (Hyndman and Billah 2003)."""

from dataclasses import dataclass

import numpy as np

import tsplug
from tsplug import Abilities, Array, Forecaster, Future, History, OneStep, Prediction, Summary, Trained

SEASONAL_Z = 1.6448536269514722  # a two-sided test at 10%
SMALLEST_INDEX = 1e-4


@dataclass(frozen=True)
class ThetaState:
    indices: Array  # by season; a single 1 where there is no season
    smoother: Trained  # of the seasonally adjusted series
    drift: float

    def seasonal(self, history: History, rows: int) -> Array:
        return self.indices[(history.offset + np.arange(rows)) % len(self.indices)]

    def adjusted(self, history: History) -> History:
        return history.with_values(history.y / self.seasonal(history, len(history)))


@dataclass(frozen=True)
class Theta(Forecaster):
    """The Theta method: simple exponential smoothing plus half the linear trend, as R's thetaf."""

    abilities = Abilities(intervals=True)
    r_twin = "r.thetaf"

    def learn(self, history: History) -> ThetaState:
        self.require_rows(history, 2)
        indices = seasonal_indices(history.y, history.period)
        adjusted = history.with_values(history.y / np.resize(indices, len(history)))
        slope = np.polyfit(np.arange(len(history)), adjusted.y, 1)[0]
        return ThetaState(indices, tsplug.model("ses").train(adjusted), float(slope) / 2)

    def predict(self, state: ThetaState, history: History, future: Future) -> Prediction:
        summary, steps, n = state.smoother.summary, np.arange(future.h), len(history)
        alpha = summary.coef["alpha"]
        level = state.smoother.predict(state.adjusted(history), future).mean[:, 0]
        mean = level + state.drift * (steps + (1 - (1 - alpha) ** n) / alpha)
        sd = np.sqrt(summary.sigma2 * (1 + steps * alpha**2))
        return Prediction(mean * state.seasonal(history, n + future.h)[n:], sd)

    def one_step(self, state: ThetaState, history: History) -> OneStep:
        """As in R, the fitted values leave out the drift."""
        smoothed = state.smoother.one_step(state.adjusted(history))[0][:, 0]
        return OneStep(smoothed * state.seasonal(history, len(history)))

    def describe(self, state: ThetaState, history: History) -> Summary:
        summary = state.smoother.summary
        return Summary("Theta", {"alpha": summary.coef["alpha"], "drift": state.drift}, sigma2=summary.sigma2)


def seasonal_indices(y: Array, period: int) -> Array:
    """Classical multiplicative indices from the first row on, if the autocorrelation at one cycle is significant."""
    if period == 1 or len(y) <= 2 * period or not np.ptp(y):
        return np.ones(1)
    centred = y - y.mean()
    correlations = np.array([centred[lag:] @ centred[:-lag] for lag in range(1, period + 1)]) / (centred @ centred)
    if abs(correlations[-1]) <= SEASONAL_Z * np.sqrt((1 + 2 * np.sum(correlations[:-1] ** 2)) / len(y)):
        return np.ones(1)
    weights = np.full(period, 1 / period) if period % 2 else np.convolve([0.5, 0.5], np.full(period, 1 / period))
    rows = np.arange(period // 2, len(y) - period // 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = y[rows] / np.convolve(y, weights, "valid")
        indices = np.bincount(rows % period, ratios) / np.bincount(rows % period)
        indices /= indices.mean()
    return indices if (np.abs(indices) >= SMALLEST_INDEX).all() else np.ones(1)


@tsplug.hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {"theta": Theta}
