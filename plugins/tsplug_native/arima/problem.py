"""What the kernels are given: a regression with ARIMA errors, on plain arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug import Array
from tsplug.jit import borrowing, inlined, subroutine
from tsplug_native import lanes
from tsplug_native.arima import workspace
from tsplug_native.lanes import Lanes, LanesArray

# R leaves out of the likelihood any observation whose innovation variance is this large, taking it to be diffuse.
DIFFUSE_VARIANCE = 1e4

Indices = NDArray[np.int64]
Given = tuple[Array, float, Array, Array, bool, Array, Array]  # the fields of a problem from `delta` to `origin`

UNABRIDGED = np.empty((0, 0)), np.empty(0)


class Problem(NamedTuple):
    """Coefficients are ordered ar, ma, sar, sma, regression. Tables hold y, then the regressors."""

    p: int
    q: int
    P: int
    Q: int
    period: int
    ar_lags: Indices  # where the product of the two AR polynomials can be nonzero, rising from 0
    ma_lags: Indices
    delta: Array  # the differencing polynomial, from lag 0
    kappa: float  # the prior variance of each value before the sample
    table: Array
    differenced: Array  # the first rows are differenced against zeros
    complete: bool  # whether there is known to be no gap
    omitted: Array  # these two are what `abridgement.omitted_products` gives for a long series, or `UNABRIDGED`
    origin: Array
    lags: int  # the length of a polynomial, with zeros up to the longest lag that a filter reads
    space: LanesArray


@subroutine
def problem_of(orders: tuple[int, ...], given: Given) -> Problem:
    p, _, q, P, _, Q, period = orders
    delta, kappa, table, differenced, complete, omitted, origin = given
    ar_lags, ma_lags = _product_lags(p, P, period), _product_lags(q, Q, period)
    lags = max(p + P * period + len(delta), q + Q * period + 1) + 3
    space = lanes.empty(len(table) + 4 * omitted.shape[1] + (2 * lags + 32) * lags)
    workspace.release(space)
    return Problem(
        p, q, P, Q, period, ar_lags, ma_lags, delta, kappa, table, differenced, complete, omitted, origin, lags, space
    )


@subroutine
def _product_lags(order: int, seasonal_order: int, period: int) -> Indices:
    lags = np.empty((order + 1) * (seasonal_order + 1), np.int64)
    count = 0
    for lag in range(order + seasonal_order * period + 1):
        if lag - min(lag // period, seasonal_order) * period <= order:
            lags[count] = lag
            count += 1
    return lags[:count]


@subroutine
def in_every_lane(values: Array) -> LanesArray:
    points = lanes.empty(len(values))
    for i in range(len(values)):
        points[i] = values[i]
    return points


@borrowing
@inlined
def regression_error(table: Array, row: int, coefficients: LanesArray) -> Lanes:
    """y less its regression. The regression coefficients are the last ones."""
    error: Lanes = table[np.uintp(row), 0]
    first = len(coefficients) - table.shape[1]
    for column in range(1, table.shape[1]):
        error -= table[row, column] * coefficients[first + column]
    return error
