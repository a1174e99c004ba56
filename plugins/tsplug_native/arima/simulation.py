"""Future paths of a learned ARIMA, by its difference equation (Box and Jenkins 1970, chapter 5)."""

import numpy as np

from tsplug import Array, Future, History
from tsplug.jit import inlined, kernel
from tsplug.specs import ArimaOrders
from tsplug_native.arima import forecasting
from tsplug_native.arima.state import ArimaState

ALIGNED_ROWS = 20


def simulate(state: ArimaState, history: History, future: Future, innovations: Array) -> Array:
    """As in R, the paths go on from the last values and residuals.

    At the steps where a gap among those leaves R with none, they take the mean and the spread of the forecast.
    """
    forecast, (ar, ma) = forecasting.predict(state, history, future), polynomials(state)
    errors, residuals = forecasting.regression_errors(state, history), forecasting.one_step(state, history).residuals
    assert residuals is not None and forecast.sd is not None
    centre = _continued(ar, ma, errors, residuals, np.zeros((1, future.h)))[0]
    centre += forecasting.regression_ahead(state, history, future)
    if len(ar) == 1 < len(ma):
        centre += _misalignment(ma, errors, residuals)

    at_rest = np.zeros(max(len(ar), len(ma)))
    noise = _continued(ar, ma, at_rest, at_rest, np.array(innovations, float, order="C"))
    if (unknown := np.isnan(centre)).any():
        centre[unknown] = forecast.mean[unknown]
        if state.sigma2 > 0:
            psi = _continued(ar, ma, at_rest, at_rest, np.eye(1, future.h))[0]
            noise *= np.where(unknown, forecast.sd / np.sqrt(state.sigma2 * np.cumsum(psi * psi)), 1)
    return centre + noise


def polynomials(state: ArimaState) -> tuple[Array, Array]:
    """The AR polynomial with the differencing, and the MA polynomial, by rising lag."""
    p, d, q, P, D, Q, period = ArimaOrders(*state.orders)
    ar, ma, sar, sma, _ = np.split(state.coefficients, np.cumsum([p, q, P, Q]))

    def product(*factors: tuple[Array | list[float], int]) -> Array:
        whole = np.ones(1)
        for coefficients, lag in factors:
            factor = np.eye(1, 1 + lag * len(coefficients))[0]
            factor[lag::lag] = coefficients
            whole = np.convolve(whole, factor)
        return whole

    return product((-ar, 1), (-sar, period), *[([-1.0], 1)] * d, *[([-1.0], period)] * D), product(
        (ma, 1), (sma, period)
    )


def _misalignment(ma: Array, errors: Array, residuals: Array) -> float:
    """What R adds to a pure moving average: how far the last rows lie from those that their residuals give."""
    rebuilt = np.convolve(residuals, ma)[: len(errors)]
    rebuilt[: len(ma) - 1] = 0
    misses = (errors - rebuilt)[-ALIGNED_ROWS:]
    return float(misses[-1] if (misses > 0).all() or (misses < 0).all() else misses.mean())


@kernel
def _continued(ar: Array, ma: Array, values: Array, residuals: Array, innovations: Array) -> Array:
    """The path that each row of `innovations` leads to. It is NaN where it needs a gap, or a row before the first."""
    paths = innovations.copy()
    for lag in range(1, len(ma)):
        if ma[lag] != 0:
            for row in range(len(paths)):
                for step in range(paths.shape[1]):
                    paths[row, step] += ma[lag] * _earlier(residuals, innovations[row], step - lag)
    lags = np.flatnonzero(ar)[1:]
    for path in paths:
        for step in range(len(path)):
            for lag in lags:
                path[step] -= ar[lag] * _earlier(values, path, step - lag)
    return paths


@inlined
def _earlier(past: Array, ahead: Array, step: int) -> float:
    return ahead[step] if step >= 0 else past[step] if step >= -len(past) else np.nan
