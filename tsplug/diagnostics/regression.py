"""The columns that the diagnostics regress on."""

import numpy as np

from tsplug.contract.history import Array


def lag_matrix(y: Array, lags: int) -> Array:
    """A view whose row t holds y[t + lags], y[t + lags - 1], ..., y[t]: R's `embed(y, lags + 1)`."""
    return np.lib.stride_tricks.sliding_window_view(y, lags + 1)[:, ::-1]


def within_seasons(values: np.ndarray, seasons: np.ndarray) -> Array:
    """`values` less the mean of their season: the residuals from seasonal dummies (Frisch and Waugh 1933)."""
    return values - np.bincount(seasons, values)[seasons] / np.bincount(seasons)[seasons]
