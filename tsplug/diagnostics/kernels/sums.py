"""Single passes over a series, where numpy's cost for each call would outweigh the work."""

import math

import numpy as np

from tsplug.contract.history import Array
from tsplug.jit import kernel, subroutine


@kernel
def centre(x: Array, close_gaps: bool) -> tuple[int, float]:
    """Subtract the mean and divide by the largest magnitude, in place. `close_gaps` moves the values to the front.

    Returns the number of values, or 0 if one is infinite, and their new range.
    """
    low, high, total, count = math.inf, -math.inf, 0.0, 0
    for t in range(len(x)):
        value = x[t]
        if value == value:
            low, high = value if value < low else low, value if value > high else high
            total += value * 2.0**-32  # which cannot overflow
            if close_gaps:
                x[count] = value
            count += 1
    size = high if high > -low else -low
    if count == 0 or size == math.inf:
        return 0, 0.0
    size = size if size > 0 else 1.0
    mean = total / size / count * 2.0**32
    for t in range(len(x)):
        x[t] = x[t] / size - mean
    return count, high / size - low / size


@kernel
def durbin_levinson(correlations: Array, partial: Array, coef: Array) -> None:
    """Fill `partial` with the last coefficient of the best linear predictor of each order (Durbin 1960)."""
    unexplained = 1.0
    for k in range(len(partial)):
        surprise = correlations[k + 1]
        for j in range(k):
            surprise -= coef[j] * correlations[k - j]
        partial[k] = coef[k] = step = surprise / unexplained
        for j in range((k + 1) // 2):
            near, far = coef[j], coef[k - 1 - j]
            coef[j], coef[k - 1 - j] = near - step * far, far - step * near
        unexplained *= 1 - step * step


@kernel
def kpss_statistic(x: Array, trend: bool, lags: int, rounding: float) -> float:
    """Kwiatkowski, Phillips, Schmidt and Shin (1992). It is 0 if `x` is its level or trend but for `rounding`."""
    n, middle = len(x), (len(x) - 1) / 2
    total = moment = 0.0
    for t in range(n):
        total += x[t]
        moment += x[t] * (t - middle)
    mean, slope = total / n, 12 * moment / (n * (n * n - 1.0)) if trend and n > 1 else 0.0
    # Bartlett's weights make the long-run variance the mean square of the sums of `lags + 1` neighbours.
    partial_sum = earlier_sum = squares = neighbour_squares = largest = 0.0
    for t in range(n + lags):
        if t < n:
            residual = _detrended(x, t, mean, slope)
            largest = abs(residual) if abs(residual) > largest else largest
            partial_sum += residual
            squares += partial_sum * partial_sum
        if t > lags:
            earlier_sum += _detrended(x, t - lags - 1, mean, slope)
        neighbour_squares += (partial_sum - earlier_sum) * (partial_sum - earlier_sum)
    return squares * (lags + 1) / (n * neighbour_squares) if 2 * largest > rounding else 0.0


@subroutine
def _detrended(x: Array, t: int, mean: float, slope: float) -> float:
    return x[np.uint64(t)] - mean - slope * (t - (len(x) - 1) / 2)
