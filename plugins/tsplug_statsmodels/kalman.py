"""Filtering by statsmodels' Kalman filter, and forecasts from the states that it predicts."""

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
    """The one-step errors of a single series, and their variances; NaN at a gap."""
    model = _bound(system, start, y)
    model.set_conserve_memory(
        memory_no_predicted=True,
        memory_no_filtered=True,
        memory_no_gain=True,
        memory_no_smoothing=True,
        memory_no_std_forecast=True,
    )
    filtered = model.filter()
    return filtered.forecasts_error[0], np.where(np.isnan(y), np.nan, filtered.forecasts_error_cov[0, 0])


def forecasts(system: System, start: Start, y: Array, origins: np.ndarray, h: int) -> tuple[Array, Array]:
    """The means and variances after the first `origin` rows, as (origins, h, targets)."""
    means, variances = np.full((2, len(origins), h, len(system.design)), np.nan)
    y, rows = y[: max(origins[-1], 1)], max(1, CELLS_AT_ONCE // len(system.shocks) ** 2)
    for first in range(0, len(y), rows):
        filtered = _bound(system, start, y[first : first + rows]).filter()
        start = Start(filtered.predicted_state[:, -1], filtered.predicted_state_cov[..., -1])
        inside = (first <= origins) & (origins <= first + filtered.nobs)
        if inside.any():
            steps = origins[inside] - first
            states, covariances = filtered.predicted_state.T[steps], filtered.predicted_state_cov.T[steps]
            means[inside], variances[inside] = project(system, states, covariances, h)
    return means, variances


def project(system: System, states: Array, covariances: Array, h: int) -> tuple[Array, Array]:
    """Carry predicted states, one a row, over `h` steps with no new data (Durbin and Koopman 2012, section 4.11)."""
    targets, size = system.design.shape
    means, variances = np.empty((len(states), h, targets)), np.empty((len(covariances), h, targets))
    from_shocks, loading = np.zeros((h + 1, targets)), system.design
    steps = max(1, CELLS_AT_ONCE // (len(covariances) * targets * size))
    with np.errstate(over="ignore", invalid="ignore"):
        for first in range(0, h, steps):
            loadings = np.empty((min(steps, h - first), targets, size))
            for step in range(len(loadings)):
                loadings[step], loading = loading, loading.dot(system.transition)
            span, rows = slice(first, first + steps), loadings.reshape(-1, size)
            means[:, span] = (states @ rows.T).reshape(len(states), -1, targets)
            variances[:, span] = (rows @ covariances * rows).sum(axis=-1).reshape(len(covariances), -1, targets)
            from_shocks[1:][span] = (rows @ system.shocks * rows).sum(axis=-1).reshape(-1, targets)
        return means, np.maximum(variances + from_shocks[:-1].cumsum(axis=0), 0)


def _bound(system: System, start: Start, y: Array) -> Any:
    from statsmodels.tsa.statespace.kalman_filter import KalmanFilter

    targets, size = system.design.shape
    # With any tolerance, the filter would stop updating its variances, at a point that depends on the units.
    model = KalmanFilter(
        targets, size, design=system.design, transition=system.transition, selection=np.eye(size), tolerance=0
    )
    model["state_cov"] = system.shocks
    model.bind(np.array(y.reshape(-1, targets), order="C"))
    model.initialize_known(*start)
    return model
