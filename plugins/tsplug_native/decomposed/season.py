"""The season of a classical decomposition, which the Theta models take out where a test finds one."""

from dataclasses import dataclass

import numpy as np

import tsplug
from tsplug import Array, Departure, History
from tsplug_native.sampling import CONSTANT

SEASONAL_Z = 1.6448536269514722  # a two-sided test at 10%
SMALLEST_INDEX = 1e-4

ZERO_INDEX = "As in R, the season was left out, since one of its indices is zero. stlf can model it."
ADDITIVE = Departure(
    "Unlike R, which divides by a trend or by seasonal indices that change sign, the season is additive.",
    Departure.NUMBERS,
)


@dataclass
class Season:
    indices: Array  # from the first training row on; none where there is no season
    additive: bool = False
    notes: tuple[str, ...] = ()

    def removed(self, history: History) -> History:
        if not len(self.indices):
            return history
        own = self._at(history, np.arange(len(history)))
        return history.with_values(history.y - own if self.additive else history.y / own)

    def restored(self, values: Array, history: History, rows: np.ndarray) -> Array:
        if not len(self.indices):
            return values
        return values + self._at(history, rows) if self.additive else values * self._at(history, rows)

    def _at(self, history: History, rows: np.ndarray) -> Array:
        return self.indices[(history.offset + rows) % len(self.indices)]


def classical_season(y: Array, period: int) -> Season:
    """The indices of a classical decomposition, if the autocorrelation at one cycle is significant."""
    observed, none = y[y == y], np.empty(0)
    if period == 1 or len(observed) <= 2 * period:
        return Season(none)
    lowest, highest = observed.min(), observed.max()
    constant = highest - lowest <= CONSTANT * abs(highest)
    if constant or not _is_seasonal(tsplug.diagnostics.acf(y, period).to_numpy(), len(observed)):
        return Season(none)
    if len(observed) < len(y):
        y = tsplug.diagnostics.interpolate(y, period).to_numpy()
    indices = tsplug.diagnostics.seasonal_figure(y, period, multiplicative=True)
    if lowest < 0 < highest:
        trend = tsplug.diagnostics.ma(y, period)
        if trend.min() <= 0 <= trend.max() or indices.min() < 0:
            return Season(tsplug.diagnostics.seasonal_figure(y, period), True, (ADDITIVE,))
    return Season(indices) if indices.min() >= SMALLEST_INDEX else Season(none, notes=(ZERO_INDEX,))


def classical_indices(stack: Array, period: int) -> Array:
    """Those of `classical_season` for each row, or ones. NaN for a row that it has to look at more closely.

    The rows have no gaps, and their squares do not overflow.
    """
    n, indices = stack.shape[1], np.ones((len(stack), period))
    if period > 1 and n > 2 * period:
        lowest, highest, x = stack.min(axis=1), stack.max(axis=1), stack - stack.mean(axis=1, keepdims=True)
        sums = np.array([np.vecdot(x[:, lag:], x[:, : n - lag]) for lag in range(period + 1)])
        with np.errstate(invalid="ignore"):
            seasonal = (highest - lowest > CONSTANT * abs(highest)) & _is_seasonal(sums / sums[0], n)
        indices[seasonal] = tsplug.diagnostics.seasonal_figure(stack[seasonal], period, multiplicative=True)
        indices[seasonal & (lowest < 0) | ~(indices.min(axis=1) >= SMALLEST_INDEX)] = np.nan
    return indices


def _is_seasonal(correlations: Array, count: int) -> np.ndarray:
    """By Bartlett's (1946) standard error, which allows for the shorter lags. The lags run along the first axis."""
    shorter = np.fmax(correlations[1:-1] ** 2, 0).sum(axis=0)  # gaps can leave a lag with no pair
    return abs(correlations[-1]) > SEASONAL_Z * np.sqrt((1 + 2 * shorter) / count)
