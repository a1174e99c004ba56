"""The sum of squares of a long series, from its two ends and its lagged products.

Away from the ends, the squared errors are the series' lagged products weighted by the model's inverse autocovariances
(Cleveland 1972). So the recursions run on the two ends joined together, and the products make up what that omits.
"""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.arima import arma
from tsplug_native.arima.problem import Problem
from tsplug_native.arima.workspace import zeros
from tsplug_native.lanes import Lanes, LanesArray

END = 1024  # the rows that are kept at each end, and the lags of the products
FEWEST_ROWS = 8 * END  # for each column, from which abridging pays
FORGOTTEN = 1e-13
MOST_CANCELLATION = 1e3


def omitted_products(rows: Array, origin: Array) -> tuple[Array, Array]:
    """By pair of columns and by lag, the products that the ends of `rows` lack; and `origin`.

    The first column is taken as its residuals from the regression coefficients `origin`, to keep the products small.
    """
    columns = rows.T.copy()
    columns[0] -= origin @ columns[1:]
    products = _lagged_products(columns) - _lagged_products(np.hstack([columns[:, :END], columns[:, -END:]]))
    products[:, :, 1:] *= 2  # for the negative lags
    return np.ascontiguousarray(products.reshape(-1, END)), origin


def _lagged_products(columns: Array) -> Array:
    """By Fourier transforms of sections, each against itself and the next (Rader 1970)."""
    sections = np.pad(columns, ((0, 0), (0, -columns.shape[1] % END))).reshape(len(columns), -1, END)
    spectra = np.fft.rfft(sections, 2 * END).transpose(2, 0, 1)
    earlier, later = spectra.conj(), spectra.mT
    cross = earlier @ later + (-1) ** np.arange(END + 1)[:, None, None] * (earlier[:, :, :-1] @ later[:, 1:])
    return np.fft.irfft(cross.transpose(1, 2, 0))[:, :, :END]


@borrowing
@subroutine
def omitted_rows(problem: Problem) -> int:
    if len(problem.omitted) == 0 or 4 * problem.lags > END:
        return 0
    return len(problem.table) - (len(problem.delta) - 1) - 2 * END


@borrowing
@subroutine
def omitted_squares(problem: Problem, coefficients: LanesArray, phi: LanesArray, theta: LanesArray) -> Lanes:
    """NaN where the model remembers more rows than an end has, or where the sum would lose its digits."""
    ar, ma = zeros(problem.space, problem.lags), zeros(problem.space, problem.lags)
    for lag in range(problem.lags):
        ar[lag], ma[lag] = 0.0 - theta[lag], 0.0 - phi[lag]
    ar[0], ma[0] = 0.0, 1.0
    inverse = arma.autocovariances(problem.space, ar, ma, problem.ma_lags, problem.ar_lags, END)
    squares = size = remembered = lanes.full(0.0)
    for lag in range(END - problem.lags, END):
        remembered += abs(inverse[lag])

    columns = problem.table.shape[1]
    weights = zeros(problem.space, columns)
    weights[0] = 1.0
    for column in range(1, columns):
        weights[column] = problem.origin[column - 1] - coefficients[len(coefficients) - columns + column]
    for pair in range(len(problem.omitted)):
        total, weight = lanes.full(0.0), weights[pair // columns] * weights[pair % columns]
        for lag in range(END):
            total += inverse[lag] * problem.omitted[pair, lag]
        squares += weight * total
        size += abs(weight * inverse[0] * problem.omitted[pair, 0])
    squares = lanes.where_less(size, MOST_CANCELLATION * squares, squares, math.nan)
    return lanes.where_less(remembered, FORGOTTEN * inverse[0], squares, math.nan)
