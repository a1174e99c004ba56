"""The dynamic optimised Theta model (Fiorucci, Pellegrini, Louzada, Petropoulos and Koehler 2016)."""

import math
from dataclasses import dataclass

import numpy as np

from tsplug import Array, History, Summary
from tsplug_native.decomposed.season import classical_season
from tsplug_native.innovations.linear import LinearModel, Recursion

UNSCORED = 2  # values, which the line goes through whatever the parameters are


@dataclass
class DynamicTheta(Recursion):
    first: float  # the first observed value, from which the recursion counts the others
    level: float
    alpha: float
    share: float  # of the linear trend that is kept: 1 - 1 / theta

    def fill(self, y: Array, start: int, origins: np.ndarray, innovations: Array, fitted: Array, paths: Array) -> None:
        from tsplug_native.innovations.kernels.theta import run

        run(np.array([self.level, self.alpha, self.share], float), y - self.first, origins, innovations, fitted, paths)
        fitted += self.first
        paths += self.first


@dataclass(frozen=True)
class Dotm(LinearModel):
    """The dynamic optimised Theta model: smoothing, plus an estimated share of a trend that each value revises."""

    def learn(self, history: History) -> DynamicTheta:
        from tsplug_native.innovations.kernels.theta import minimise

        self.require_rows(history, 1)
        season = classical_season(history.y, history.period)
        y = season.removed(history).y
        observed, point = np.flatnonzero(y == y), np.array([0, 0.5, 0.5])
        first, unscored = observed.item(0), observed.item(UNSCORED - 1) + 1 if len(observed) > UNSCORED else 0
        changes = y[first:] - y[first]
        if size := np.nanmax(np.abs(changes)):
            minimise(changes / size, max(unscored - first, 0), point)
        state = DynamicTheta(y, season, math.nan, y.item(first), float(point[0] * size), *point[1:].tolist())
        if len(observed) > 1:
            state.measure_errors(history, len(point), unscored)
        return state

    def describe(self, state: DynamicTheta, history: History) -> Summary:
        theta = 1 / (1 - state.share) if state.share < 1 else math.inf
        coef = {"l": state.level + state.first / theta, "alpha": state.alpha, "theta": theta}
        return self.summary("Dynamic optimised Theta", coef, state, history)
