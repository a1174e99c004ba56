"""An autoregression on the recent lags and those about each season, by ridge regression (Hoerl and Kennard 1970)."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tsplug import Array, History, InputError, Summary, checks
from tsplug_native.decomposed.season import Season
from tsplug_native.innovations.linear import LinearModel, Recursion

PRIOR_PRECISION = 50  # of a coefficient, which is thus expected to be about 0.14 in size
MOST_LAGS = 500
RECENT_LAGS, MOST_RECENT_LAGS = 14, 54  # the latter a year of weeks, and two more
CYCLES = 7
ROWS_A_LAG = 3  # the default lags reach back over a third of the rows at most
LEAST_PENALTY = 1e-12  # of the mean square, so that a series with no noise has a solution


@dataclass
class Autoregression(Recursion):
    constant: float
    lags: tuple[int, ...]  # of the series itself, differenced or not
    weights: Array

    def __post_init__(self) -> None:
        # The kernel checks no bounds, and a state may come from a file.
        if self.lags != _checked_lags(self.lags, 2 * MOST_LAGS + 1) or self.weights.shape != (len(self.lags),):
            raise InputError("The weights of this subset_ar model do not match its lags. Fit it again.")

    def fill(self, y: Array, start: int, origins: np.ndarray, innovations: Array, fitted: Array, paths: Array) -> None:
        from tsplug_native.innovations.kernels.lags import run

        lags, weights = np.array(self.lags, np.intp), np.array(self.weights, float)
        run(float(self.constant), lags, weights, y.copy(), origins, innovations, fitted, paths)


@dataclass(frozen=True)
class SubsetAr(LinearModel):
    """An autoregression on some `lags` of the series or, with `difference`, of its changes. It suits long seasons.

    By default it takes the lags of the first cycle, and those about the next cycles of each season.
    """

    lags: tuple[int, ...] | None = None
    difference: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        lags = None if self.lags is None else _checked_lags(self.lags, MOST_LAGS)
        self.set_checked(lags=lags, difference=checks.flag("difference", self.difference))

    def learn(self, history: History) -> Autoregression:
        known = np.flatnonzero(history.y == history.y)
        lags = np.array(self.lags or _seasonal_lags(history.usable_periods(), len(known) // ROWS_A_LAG))
        self.require_rows(history, int(lags[-1]) + self.difference + 3)
        y = np.interp(np.arange(len(history)), known, history.y[known])
        x = np.diff(y, prepend=y[0]) if self.difference else y
        rows = known[known >= known[0] + lags[-1] + self.difference]
        centre = x[rows].mean()
        size = np.abs(x - centre).max() or 1.0
        table = ((x - centre) / size)[rows[:, None] - np.append(0, lags)]
        means = table.mean(axis=0)
        weights = _damped(lags, _ridge(table - means))
        constant = centre * (1 - weights.sum()) + size * (means[0] - means[1:] @ weights)
        if self.difference:
            lags, places = np.unique(np.concatenate([[1], lags, lags + 1]), return_inverse=True)
            weights = np.bincount(places, np.concatenate([[1], weights, -weights])).astype(float)
        state = Autoregression(history.y, Season(np.empty(0)), math.nan, constant, tuple(lags.tolist()), weights)
        state.measure_errors(history, min(len(means), len(rows) // 2))
        return state

    def describe(self, state: Autoregression, history: History) -> Summary:
        coef = {f"ar{lag}": weight for lag, weight in zip(state.lags, state.weights.tolist(), strict=True)}
        label = f"Subset AR({state.lags[-1] - self.difference}){' of the changes' * self.difference}"
        return self.summary(label, {**coef, "constant": state.constant}, state, history)


def _checked_lags(given: object, most: int) -> tuple[int, ...]:
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if not 0 < len(listed) <= most:
        raise InputError(f"lags must be a list of 1 to {most} whole numbers, such as [1, 24, 168].")
    return tuple(sorted({checks.whole_number("Each lag", each, 1, checks.MAX_ROWS) for each in listed}))


def _seasonal_lags(periods: Sequence[float], reach: int) -> list[int]:
    """Each cycle's lag comes with the next, so that the model sees how the series changed at that time."""
    recent = max(round(periods[0]) + 2 if periods else 0, RECENT_LAGS)
    lags = set(range(1, (recent if recent <= MOST_RECENT_LAGS else RECENT_LAGS) + 1))
    for period in periods:
        lags |= {round(period) + beside for beside in (-1, 0, 1, 2)}
        later = [round(cycle * period) for cycle in range(2, CYCLES + 1) if cycle * period <= reach / 2]
        lags |= {lag + beside for lag in later for beside in (0, 1)}
    return sorted(lag for lag in lags if 1 <= lag <= max(reach, 1))


def _ridge(table: Array) -> Array:
    """The first column on the others. The penalty is the prior precision times the residual variance."""
    products = table.T @ table
    gram, cross, identity = products[1:, 1:], products[0, 1:], np.eye(len(products) - 1)
    variance, least = products[0, 0] / len(table), LEAST_PENALTY * (np.trace(products) or 1)
    for _ in range(3):
        weights = np.linalg.solve(gram + max(PRIOR_PRECISION * variance, least) * identity, cross).astype(float)
        variance = np.mean((table[:, 0] - table[:, 1:] @ weights) ** 2)
    return weights


def _damped(lags: np.ndarray, weights: Array) -> Array:
    """The weights, discounted by their lags until the response to an innovation no longer grows."""
    from tsplug_native.innovations.kernels.lags import run

    reach, half = lags.item(-1), 2 * lags.item(-1) + 200
    impulse, response = np.eye(1, 2 * half), np.empty((1, 1, 2 * half))
    run(0.0, lags, weights, np.zeros(reach), lags[-1:], impulse, np.empty(reach), response)
    early, late = np.abs(response).reshape(2, half).max(axis=1)
    if not np.isfinite(late):
        return _damped(lags, weights * 0.9**lags)
    return weights * (early / late) ** (lags / half) if late > early else weights
