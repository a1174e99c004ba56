"""The kernels that ready a table for the optimiser: differences, the regression's start, and a centred start."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import kernel, rolled


@rolled
@kernel
def difference(table: Array, d: int, D: int, period: int) -> tuple[Array, Array]:
    """The differencing polynomial, and the table differenced with zeros before it.

    A row with any gap gets one in its first column, which is where the other kernels look.
    """
    rows, columns = table.shape
    differenced, delta = np.empty((rows, columns)), np.empty(d + D * period + 1)
    for t in range(rows):
        for column in range(columns - 1, -1, -1):
            if math.isnan(table[t, column]):
                table[t, 0] = math.nan
            differenced[t, column] = table[t, column]
    for lag in range(len(delta)):
        delta[lag] = lag == 0
    for count in range(d + D):
        lag = 1 if count < d else period
        for t in range(len(delta) - 1, lag - 1, -1):
            delta[t] -= delta[t - lag]
        for t in range(rows - 1, lag - 1, -1):
            for column in range(columns):
                differenced[t, column] -= differenced[t - lag, column]
    return delta, differenced


@rolled
@kernel
def least_squares(table: Array, differenced: Array, lost: int) -> tuple[Array, float, float, float]:
    """Regress the differences by modified Gram-Schmidt (Bjorck 1967).

    Returns the coefficients over their standard errors; the root mean squares of the residuals and of the differences;
    and the largest of the first `lost` residuals before differencing.
    """
    size = table.shape[1] - 1
    columns, count = np.empty((size + 1, len(table))), 0  # the regressors, then y
    total = 0.0
    for t in range(lost, len(table)):
        if not math.isnan(differenced[t, 0]):
            for j in range(size + 1):
                columns[j, count] = differenced[t, j + 1 if j < size else 0]
            total += differenced[t, 0] * differenced[t, 0]
            count += 1
    # The same operations on an identity matrix give each orthogonal column in terms of the given ones.
    recipes, norms = np.empty((size + 1, size + 1)), np.empty(size + 1)
    for j in range(size + 1):
        for k in range(j + 1):
            recipes[j, k] = k == j
        for i in range(j + 1):
            product = 0.0
            for t in range(count):
                product += columns[i, t] * columns[j, t]
            if i == j:
                norms[j] = product
            elif norms[i] > 0:
                for t in range(count):
                    columns[j, t] -= product / norms[i] * columns[i, t]
                for k in range(i + 1):
                    recipes[j, k] -= product / norms[i] * recipes[i, k]

    fit = np.empty((2, size))
    for k in range(size):
        variance = 0.0
        for j in range(k, size):
            variance += recipes[j, k] * recipes[j, k] / norms[j]
        fit[0, k] = -recipes[size, k]
        fit[1, k] = math.sqrt(variance * norms[size] / (count - size))
    level, seen = 0.0, 0
    for t in range(len(table)):
        if seen < lost and not math.isnan(table[t, 0]):
            residual = table[t, 0]
            for k in range(size):
                residual -= fit[0, k] * table[t, k + 1]
            level, seen = max(level, abs(residual)), seen + 1
    return fit, math.sqrt(norms[size] / count), math.sqrt(total / count), level
