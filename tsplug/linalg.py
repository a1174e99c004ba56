"""Least squares as R's `lm` does it: a column that repeats the earlier ones is left out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug.contract.history import Array

ALIASED = 1e-7
WELL_CONDITIONED = 1e5  # the variance inflation up to which the normal equations keep ten digits


class Regression(NamedTuple):
    coef: Array  # (columns,), or (columns, responses); 0 for a column left out
    residuals: Array
    kept: NDArray[np.intp]  # the columns that are not left out
    root: Array  # the inverse of R in design[:, kept] = QR, so root @ root.T is their covariance over sigma2

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def se(self) -> Array:
        """NaN for a column left out, and where no degree of freedom remains."""
        se, freedom = np.full(self.coef.shape, np.nan), len(self.residuals) - self.rank
        if freedom > 0:
            sigma2 = np.einsum("i...,i...->...", self.residuals, self.residuals) / freedom
            se[self.kept] = np.sqrt(np.multiply.outer((self.root**2).sum(axis=1), sigma2))
        return se


def least_squares(design: Array, y: Array, negligible: Array | None = None) -> Regression:
    """Regress `y`, one column or several, on the columns of `design`. Neither may have a gap.

    A column is left out if the earlier ones leave a norm of at most its `negligible`: by default 1e-7 of its own.
    """
    kept, root, projection = _by_cross_products(design, y, negligible) or _by_reflections(design, y, negligible)
    coef = np.zeros((design.shape[1], *y.shape[1:]))
    coef[kept] = root @ projection
    return Regression(coef, y - design @ coef, kept, root)


def _by_cross_products(design: Array, y: Array, negligible: Array | None) -> tuple[np.ndarray, Array, Array] | None:
    """The columns kept, the inverse of R, and Q'y, by Cholesky's method; None where they are nearly collinear."""
    with np.errstate(over="ignore", invalid="ignore"):
        products = design.T @ design
        try:
            factor = np.linalg.cholesky(products)
            root = np.linalg.inv(factor).T
        except np.linalg.LinAlgError:
            return None
        if not products.diagonal() @ (root * root).sum(axis=1) < WELL_CONDITIONED:
            return None
    if negligible is not None and (factor.diagonal() <= negligible).any():
        return None
    return np.arange(len(products)), root, root.T @ (design.T @ y)


def _by_reflections(design: Array, y: Array, negligible: Array | None) -> tuple[np.ndarray, Array, Array]:
    """The same by Householder's QR, which loses fewer digits (Golub 1965)."""
    kept, triangle = np.arange(design.shape[1]), _triangle(np.column_stack([design, y]))
    if negligible is None:
        negligible = ALIASED * np.hypot.reduce(triangle[:, : len(kept)], axis=0, initial=0)
    while True:
        rank = min(len(kept), len(y))
        aliased = np.abs(triangle.diagonal()[:rank]) <= negligible[kept[:rank]]
        if not aliased.any():
            projection = triangle[:rank, len(kept) :].reshape(rank, *y.shape[1:])
            return kept[:rank], np.asarray(np.linalg.inv(triangle[:rank, :rank]), float), projection
        kept, triangle = np.delete(kept, aliased.argmax()), _triangle(np.delete(triangle, aliased.argmax(), axis=1))


def _triangle(columns: Array) -> Array:
    return np.asarray(np.linalg.qr(columns, mode="r"))
