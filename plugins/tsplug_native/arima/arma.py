"""The polynomials and autocovariances of an ARMA process with unit innovation variance, in lanes.

`phi[j]` and `theta[j]` are the coefficients at lag j of w[t] = sum phi[j] w[t-j] + sum theta[j] e[t-j], with
phi[0] = 0 and theta[0] = 1.
"""

from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.arima.problem import Indices, Problem
from tsplug_native.arima.workspace import zeros
from tsplug_native.lanes import Lanes, LanesArray


@borrowing
@subroutine
def levinson_step(ar: LanesArray, first: int, order: int, partial: Lanes, scale: Lanes) -> None:
    """One step of Durbin (1960) on the `order` coefficients from `first`: up, or with other arguments down."""
    low, high = first, first + order - 1
    while low <= high:
        ar[low], ar[high] = (ar[low] - partial * ar[high]) * scale, (ar[high] - partial * ar[low]) * scale
        low += 1
        high -= 1


@borrowing
@subroutine
def make_stationary(coefficients: LanesArray, first: int, order: int) -> None:
    """Read free numbers as the inverse tanh of partial autocorrelations, and replace them by the AR (Jones 1980)."""
    for known in range(order):
        partial = coefficients[first + known] = lanes.tanh(coefficients[first + known])
        levinson_step(coefficients, first, known, partial, lanes.full(1.0))


@borrowing
@subroutine
def polynomials(problem: Problem, coefficients: LanesArray) -> tuple[LanesArray, LanesArray]:
    """phi and theta, multiplied out."""
    p, q, P, Q, period = problem.p, problem.q, problem.P, problem.Q, problem.period
    phi, theta = zeros(problem.space, problem.lags), zeros(problem.space, problem.lags)
    for season in range(P + 1):
        seasonal = coefficients[p + q + season - 1] if season else -1.0
        for lag in range(p + 1):
            phi[season * period + lag] -= seasonal * (coefficients[lag - 1] if lag else -1.0)
    phi[0] = 0.0
    for season in range(Q + 1):
        seasonal = coefficients[p + q + P + season - 1] if season else 1.0
        for lag in range(q + 1):
            theta[season * period + lag] += seasonal * (coefficients[p + lag - 1] if lag else 1.0)
    return phi, theta


@borrowing
@subroutine
def integrated(problem: Problem, phi: LanesArray) -> LanesArray:
    """phi for the series itself: the AR polynomial times the differencing."""
    whole, delta = zeros(problem.space, problem.lags), problem.delta
    for shift in range(len(delta)):
        if delta[shift] != 0:
            whole[shift] -= delta[shift]
            for lag in problem.ar_lags:
                whole[shift + lag] += delta[shift] * phi[lag]
    whole[0] = 0.0
    return whole


@borrowing
@subroutine
def autocovariances(
    space: LanesArray, phi: LanesArray, theta: LanesArray, ar_lags: Indices, ma_lags: Indices, count: int
) -> LanesArray:
    """The first `count`: those of the AR part, from its partial autocorrelations, smoothed twice by the MA."""
    p, q = ar_lags[-1], ma_lags[-1]
    pure = zeros(space, max(count + q, p + 1))
    ar = zeros(space, p + 1)
    for lag in ar_lags:
        ar[lag] = phi[lag]
    variance = lanes.full(1.0)
    for order in range(p, 0, -1):
        scale = 1.0 / ((1.0 - ar[order]) * (1.0 + ar[order]))
        variance *= scale
        levinson_step(ar, 1, order - 1, 0.0 - ar[order], scale)
    pure[0] = variance
    for order in range(1, p):
        levinson_step(ar, 1, order - 1, ar[order], lanes.full(1.0))
        total = ar[order] * variance
        for lag in range(1, order):
            total += ar[lag] * pure[order - lag]
        pure[order] = total
    for order in range(max(p, 1), len(pure)):
        total = lanes.full(0.0)
        for lag in ar_lags:
            total += phi[lag] * pure[order - lag]
        pure[order] = total

    once, gamma = zeros(space, count + q), zeros(space, count)
    for lag in ma_lags:
        for shifted in range(count + q):
            once[shifted] += theta[lag] * pure[abs(shifted - q + lag)]
    for lag in ma_lags:
        for order in range(count):
            gamma[order] += theta[lag] * once[order + q - lag]
    return gamma


@borrowing
@subroutine
def covariances_for(problem: Problem, phi: LanesArray, theta: LanesArray) -> LanesArray:
    """The autocovariances across the state and across the rows that differencing loses."""
    count = max(max(problem.ar_lags[-1], problem.ma_lags[-1]) + 1, len(problem.delta))
    return autocovariances(problem.space, phi, theta, problem.ar_lags, problem.ma_lags, count)


@borrowing
@subroutine
def state_covariances(problem: Problem, phi: LanesArray, gamma: LanesArray) -> LanesArray:
    """The covariance of w[t] with what is known at t of w[t+j] less its AR terms from t on, for each j in the state."""
    column, width = zeros(problem.space, problem.lags), max(problem.ar_lags[-1], problem.ma_lags[-1])
    for order in range(width + 1):
        column[order] = gamma[order]
    for lag in problem.ar_lags:
        for order in range(lag, width + 1):
            column[order] -= phi[lag] * gamma[order - lag]
    return column
