"""Filtering by statsmodels' Kalman filter, and forecasts from the states that it predicts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tsplug import Array

CELLS_AT_ONCE = 4_000_000  # the filter keeps a covariance for every row, so long series go through in pieces


class System(NamedTuple):
    """y[t] = design @ state[t], and state[t + 1] = transition @ state[t] + a shock of covariance `shocks`."""

    design: Array
    transition: Array
    shocks: Array


class Start(NamedTuple):
    """The distribution of the state at the first row."""

    mean: Array
    covariance: Array


def innovations(system: System, start: Start, y: Array) -> tuple[Array, Array]:
    """The one-step errors of a single series, and their variances."""
    pieces = [(each.forecasts_error[0], each.forecasts_error_cov[0, 0]) for _, each in _filter(system, start, y)]
    errors, variances = zip(*pieces, strict=True)
    return np.concatenate(errors), np.concatenate(variances)


def forecasts(system: System, start: Start, y: Array, origins: np.ndarray, h: int) -> tuple[Array, Array]:
    """The means and variances after the first `origin` rows, as (origins, h, targets)."""
    means, variances = np.full((2, len(origins), h, len(system.design)), np.nan)
    for first, filtered in _filter(system, start, y[: max(origins[-1], 1)]):
        inside = (first <= origins) & (origins <= first + filtered.nobs)
        if inside.any():
            steps = origins[inside] - first
            states, covariances = filtered.predicted_state.T[steps], filtered.predicted_state_cov.T[steps]
            means[inside], variances[inside] = project(system, states, covariances, h)
    return means, variances


def project(system: System, states: Array, covariances: Array, h: int) -> tuple[Array, Array]:
    """Carry predicted states, one a row, over `h` steps with no new data (Durbin and Koopman 2012, section 4.11)."""
    loading, from_shocks = system.design, np.zeros(len(system.design))
    means, variances = np.empty((len(states), h, len(loading))), np.empty((len(covariances), h, len(loading)))
    with np.errstate(over="ignore", invalid="ignore"):
        for step in range(h):
            means[:, step] = states @ loading.T
            variances[:, step] = (loading @ covariances * loading).sum(axis=-1) + from_shocks
            from_shocks = from_shocks + (loading @ system.shocks * loading).sum(axis=-1)
            loading = loading @ system.transition
    return means, np.maximum(variances, 0)


def _filter(system: System, start: Start, y: Array) -> Iterator[tuple[int, Any]]:
    from statsmodels.tsa.statespace.kalman_filter import KalmanFilter

    targets, size = system.design.shape
    rows = max(1, CELLS_AT_ONCE // size**2)
    for first in range(0, len(y), rows):
        model = KalmanFilter(
            targets, size, design=system.design, transition=system.transition, selection=np.eye(size), tolerance=0
        )
        model["state_cov"] = system.shocks
        model.bind(np.array(y[first : first + rows].reshape(-1, targets), order="C"))
        model.initialize_known(*start)
        filtered = model.filter()
        yield first, filtered
        start = Start(filtered.predicted_state[:, -1], filtered.predicted_state_cov[..., -1])
