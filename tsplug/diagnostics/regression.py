"""Least squares as R's `lm` does it: a column that repeats the earlier ones is left out."""

from typing import NamedTuple

import numpy as np

from tsplug.arrays import Array

ALIASED = 1e-7


class Regression(NamedTuple):
    coef: Array  # 0 for a column left out
    se: Array  # NaN for a column left out, and where no degree of freedom remains
    residuals: Array
    rank: int


def least_squares(design: Array, y: Array) -> Regression:
    rows, columns = design.shape
    kept, norms = np.arange(columns), np.sqrt(np.einsum("ij,ij->j", design, design))
    while True:
        triangle = np.linalg.qr(np.column_stack([design[:, kept], y]), mode="r")
        rank = min(len(kept), rows)
        aliased = np.abs(triangle.diagonal()[:rank]) <= ALIASED * norms[kept[:rank]]
        if not aliased.any():
            break
        kept = np.delete(kept, aliased.argmax())
    kept, inverse = kept[:rank], np.linalg.inv(triangle[:rank, :rank])
    coef, se = np.zeros(columns), np.full(columns, np.nan)
    coef[kept] = inverse @ triangle[:rank, -1]
    residuals = y - design @ coef
    if rows > rank:
        se[kept] = np.sqrt((inverse * inverse).sum(axis=1) * (residuals @ residuals) / (rows - rank))
    return Regression(coef, se, residuals, rank)


def lag_matrix(y: Array, lags: int) -> Array:
    """A view whose row t holds y[t + lags], y[t + lags - 1], ..., y[t]: R's `embed(y, lags + 1)`."""
    return np.lib.stride_tricks.sliding_window_view(y, lags + 1)[:, ::-1]
