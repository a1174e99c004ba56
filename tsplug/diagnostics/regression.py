"""Least squares as R's `lm` does it: a column that repeats the earlier ones is left out."""

from typing import NamedTuple

import numpy as np

from tsplug.contract.history import Array

ALIASED = 1e-7
WELL_CONDITIONED = 1e5  # the variance inflation up to which the normal equations keep ten digits


class Regression(NamedTuple):
    coef: Array  # 0 for a column left out
    se: Array  # NaN for a column left out, and where no degree of freedom remains
    residuals: Array
    rank: int


def least_squares(design: Array, y: Array) -> Regression:
    rows, columns = design.shape
    kept, inverse, projection = _by_cross_products(design, y) or _by_reflections(design, y)
    rank = len(kept)
    coef, se = np.zeros(columns), np.full(columns, np.nan)
    coef[kept] = inverse @ projection
    residuals = y - design @ coef
    if rows > rank:
        se[kept] = np.sqrt((inverse * inverse).sum(axis=1) * (residuals @ residuals) / (rows - rank))
    return Regression(coef, se, residuals, rank)


def _by_cross_products(design: Array, y: Array) -> tuple[np.ndarray, Array, Array] | None:
    """The columns kept, the inverse of R in design = QR, and Q'y; None where they are nearly collinear."""
    products = design.T @ design
    try:
        inverse = np.linalg.inv(np.linalg.cholesky(products)).T
    except np.linalg.LinAlgError:
        return None
    if not products.diagonal() @ (inverse * inverse).sum(axis=1) < WELL_CONDITIONED:
        return None
    return np.arange(len(products)), inverse, y @ design @ inverse


def _by_reflections(design: Array, y: Array) -> tuple[np.ndarray, Array, Array]:
    kept, norms = np.arange(design.shape[1]), np.linalg.norm(design, axis=0)
    while True:
        triangle = np.asarray(np.linalg.qr(np.column_stack([design[:, kept], y]), mode="r"))
        rank = min(len(kept), len(y))
        aliased = np.abs(triangle.diagonal()[:rank]) <= ALIASED * norms[kept[:rank]]
        if not aliased.any():
            return kept[:rank], np.linalg.inv(triangle[:rank, :rank]), triangle[:rank, -1]
        kept = np.delete(kept, aliased.argmax())


def lag_matrix(y: Array, lags: int) -> Array:
    """A view whose row t holds y[t + lags], y[t + lags - 1], ..., y[t]: R's `embed(y, lags + 1)`."""
    return np.lib.stride_tricks.sliding_window_view(y, lags + 1)[:, ::-1]
