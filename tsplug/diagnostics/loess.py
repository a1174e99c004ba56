"""STL on plain arrays, with R's defaults, and the filling of gaps that builds on it."""

import math
from typing import NamedTuple

import numpy as np

from tsplug.contract.history import Array
from tsplug.linalg import least_squares
from tsplug.regressors import fourier_terms

MSTL_WINDOW = 11


class Smoother(NamedTuple):
    window: int
    degree: int
    jump: int | None = None  # by default a tenth of the window

    def for_kernel(self) -> tuple[int, int, int]:
        return max(3, self.window) | 1, self.degree, self.jump or math.ceil(self.window / 10)


def default_smoothers(frequency: float, s_window: int) -> tuple[Smoother, Smoother, Smoother]:
    """Those of the season, the trend and the low-pass filter."""
    t_window = math.ceil(1.5 * frequency / (1 - 1.5 / s_window)) | 1
    return Smoother(s_window, 0), Smoother(t_window, 1), Smoother(round(frequency) | 1, 1)


def seasonal_trend_loess(
    y: Array, frequency: float, smoothers: tuple[Smoother, Smoother, Smoother], inner: int = 2, outer: int = 0
) -> tuple[Array, Array]:
    """The season and the trend of a series without gaps (Cleveland, Cleveland, McRae and Terpenning 1990)."""
    from tsplug.diagnostics.kernels.loess import stl_passes
    from tsplug.diagnostics.kernels.robustness import bisquare_weights

    y, period = np.array(y), int(frequency)
    weights, seasonal, trend = np.empty(len(y)), np.empty(len(y)), np.zeros(len(y))
    work = np.empty((5, len(y) + 2 * period))
    of_season, of_trend, of_low_pass = (each.for_kernel() for each in smoothers)
    for done in range(outer + 1):
        if done:
            bisquare_weights(y, seasonal, trend, weights)
        stl_passes(y, weights, period, of_season, of_trend, of_low_pass, inner, done > 0, seasonal, trend, work)
    return seasonal, trend


def filled(y: Array, frequency: float) -> Array:
    """`y` with straight lines across the gaps of its seasonally adjusted values, as `forecast::na.interp`."""
    gaps = np.isnan(y)
    if not gaps.any():
        return y
    time, known = np.arange(len(y)), np.flatnonzero(~gaps)
    if frequency >= 2 and len(known) > 2 * frequency:
        smoothers = default_smoothers(frequency, MSTL_WINDOW)
        rough = np.where(gaps, _harmonic_regression(y, known, frequency), y)
        seasonal, _ = seasonal_trend_loess(rough, frequency, smoothers, inner=1, outer=15)
        guess = np.where(gaps, np.interp(time, known, (y - seasonal)[known]) + seasonal, y)
        low, high = y[known].min(), y[known].max()
        if guess.min() >= low - (high - low) / 2 and guess.max() <= high + (high - low) / 2:
            return guess
    return np.interp(time, known, y[known])


def _harmonic_regression(y: Array, known: np.ndarray, frequency: float) -> Array:
    n = len(y)
    waves, _ = fourier_terms(np.arange(1, n + 1), [frequency], [min(int(frequency / 2), 5)])
    polynomials = np.polynomial.legendre.legvander(np.linspace(-1, 1, n), min(max(n // 10, 1), 6))
    design = np.column_stack([polynomials[:, 0], waves, polynomials[:, 1:]])
    size = np.abs(y[known]).max() or 1  # so that no square overflows
    return design @ least_squares(design[known], y[known] / size).coef * size
