"""Regression on a series' own past, and the choice of how much of it, as R's `ar.ols`."""

import numpy as np
from scipy.linalg import lapack, orth
from statsmodels.regression.linear_model import OLS

from tsplug import Array

CELLS_AT_ONCE = 1_000_000
CELLS_IN_CACHE = 20_000
SINGULAR = 1e-7


def depths(values: Array) -> np.ndarray:
    """How many complete rows directly precede each row; -1 for a row with a gap."""
    rows = np.arange(len(values))
    return rows - np.maximum.accumulate(np.where(np.isnan(values).any(axis=1), rows, -1)) - 1


def past(values: Array, rows: np.ndarray, order: int) -> Array:
    """For each of `rows`, a 1 and then the `order` rows before it, the latest first."""
    table, k = np.ones((len(rows), 1 + order * values.shape[1])), values.shape[1]
    table[:, 1:] = values.take(rows[:, None] - np.arange(1, order + 1), axis=0, mode="clip").reshape(
        len(rows), k * order
    )
    return table


def regress(values: Array, rows: np.ndarray, order: int, constant: bool) -> tuple[Array, Array, Array]:
    """The coefficients and their standard errors, in the order of `past`, and the covariance of the errors."""
    design, now = np.hsplit(_condensed(values, rows, order), [-values.shape[1]])
    design[:, 0] *= constant
    basis = orth(design.T)  # of the coefficients that the data determine, where the lags of an exact cycle repeat
    coef, inflation = np.zeros((now.shape[1], len(basis))), np.zeros(len(basis))
    if basis.size:
        fit = OLS(now, design @ basis, hasconst=False).fit()
        coef[:], inflation = (basis @ fit.params).T, (basis @ fit.normalized_cov_params * basis).sum(axis=1)
    errors = now - design @ coef.T
    covariance = errors.T @ errors / len(rows)
    return coef, np.sqrt(np.outer(covariance.diagonal(), inflation)), covariance


def aic_by_order(values: Array, depth: np.ndarray, max_order: int, constant: bool) -> Array:
    """The AIC of each order on all the rows that it can use, up to the first order whose lags are collinear.

    One matrix of cross products serves them all: each lower order only adds the rows that the one above lacked.
    """
    k, complete = values.shape[1], np.count_nonzero(depth >= 0)
    aic = np.full(max_order + 1, np.inf)
    products = np.zeros((1 + k * (max_order + 1),) * 2)  # of a 1, the present row, and the lags
    rows = np.argsort(-np.minimum(depth, max_order).astype(np.int16), kind="stable")
    ends = np.searchsorted(-depth[rows].clip(max=max_order), -np.arange(max_order + 2), side="right")
    for order in range(max_order, -1, -1):
        size = 1 + k * (order + 1)
        products, stride = products[:size, :size], max(1, CELLS_AT_ONCE // size)
        for first in range(ends[order + 1], ends[order], stride):
            block = past(values, rows[first : min(first + stride, ends[order])] + 1, order + 1)
            products += block.T @ block
        arranged = [0] * constant + [*range(1 + k, size), *range(1, 1 + k)]
        moments = products[arranged][:, arranged]
        if _collinear(moments[:-k, :-k]):
            aic[order:] = np.inf
            continue
        factor, exact = lapack.dpotrf(moments)
        log_det = -np.inf if exact else np.log(factor.diagonal()[-k:] ** 2 / ends[order]).sum()
        aic[order] = complete * log_det + 2 * k * (k * order + constant)
    return aic


def _condensed(values: Array, rows: np.ndarray, order: int) -> Array:
    """`past` beside the present, in a triangle that has the same cross products and so the same least squares."""
    size = 1 + values.shape[1] * (order + 1)
    table, stride = np.empty((0, size)), max(4 * size, CELLS_IN_CACHE // size)
    for first in range(0, len(rows), stride):
        block = rows[first : first + stride]
        table = np.vstack([table, np.hstack([past(values, block, order), values[block]])])
        table = np.asarray(np.linalg.qr(table, mode="r"))
    return table


def _collinear(products: Array) -> bool:
    if not len(products):
        return False
    pivots = lapack.dgeqrf(products)[0].diagonal()
    return bool((pivots * pivots <= SINGULAR**2 * (products * products).sum(axis=0)).any())
