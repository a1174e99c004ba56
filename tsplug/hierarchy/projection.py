"""Minimum trace reconciliation (Wickramasuriya, Athanasopoulos and Hyndman 2019), without a matrix of all pairs."""

from typing import NamedTuple

import numpy as np

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.hierarchy.structure import Structure

LEAST_INTENSITY = 1e-6  # duplicated series would otherwise make the covariance singular
NEGLIGIBLE = 1e-10  # the variance of a series with no errors, against those of others


class Covariance(NamedTuple):
    """`diag(variances) + factor @ factor.T`."""

    variances: Array
    factor: Array

    @classmethod
    def diagonal(cls, variances: Array) -> Covariance:
        return cls(variances, np.empty((len(variances), 0)))

    @classmethod
    def shrunk(cls, sd: Array, unit_errors: Array) -> Covariance:
        intensity = shrinkage_intensity(unit_errors)
        return cls(intensity * sd**2, np.sqrt(1 - intensity) * sd[:, None] * unit_errors)


def shrinkage_intensity(unit_errors: Array) -> float:
    """How far to shrink correlations towards zero (Schäfer and Strimmer 2005), from rows of length one or zero.

    The sums over all pairs of series are taken over pairs of times, where those are fewer.
    """
    series, times = unit_errors.shape
    squares = unit_errors**2
    gram = unit_errors @ unit_errors.T if series < times else unit_errors.T @ unit_errors
    correlations = np.vdot(gram, gram) - (squares.sum(axis=1) ** 2).sum()
    products = (squares.sum(axis=0) ** 2).sum() - np.vdot(squares, squares)
    if times < 2 or correlations <= 0:
        return 1.0
    return float(np.clip((times * products - correlations) / ((times - 1) * correlations), LEAST_INTENSITY, 1))


class Projection:
    """Finds the bottom series that are nearest to all the base forecasts, by generalised least squares.

    It solves for a multiplier of each total. The diagonal part of the covariance makes that system sparse, and the
    rest enters by the Woodbury identity.
    """

    def __init__(self, structure: Structure, totals: Indices, covariance: Covariance) -> None:
        """Only the base forecasts of the series `totals`, and of the bottom ones, count."""
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import splu

        variances, factor = covariance
        self._bottom, self._totals = structure.bottom, totals
        self._adder = adder = structure.totals[totals - self._bottom]
        positive = variances[variances > 0]
        variances = np.maximum(variances, NEGLIGIBLE * positive.min() if len(positive) else 1)
        self._gain = (diags_array(variances[: self._bottom]) @ adder.T).tocsr()
        system = adder @ self._gain
        system = system + diags_array(np.maximum(variances[totals], NEGLIGIBLE * system.diagonal()))
        # The finest totals come first, which keeps the factors sparse. A positive definite matrix needs no pivoting.
        self._solve = splu(system.tocsc(), "NATURAL", 0, options={"SymmetricMode": True}).solve
        gaps, self._factor = self._gaps(factor), factor[: self._bottom]
        if gaps.shape[1] > len(gaps):
            basis = np.linalg.qr(gaps.T)[0]
            gaps, self._factor = gaps @ basis, self._factor @ basis
        self._solved = self._solve(gaps) if gaps.size else gaps
        self._loadings = np.linalg.solve(np.eye(gaps.shape[1]) + gaps.T @ self._solved, self._solved.T)

    def __call__(self, base: Array) -> Array:
        """For each column of `base`."""
        gaps = self._gaps(base)
        common = self._loadings @ gaps
        bottom = base[: self._bottom] + self._gain @ (self._solve(gaps) - self._solved @ common)
        return bottom - self._factor @ common if len(common) else bottom

    def _gaps(self, values: Array) -> Array:
        """By how much each total exceeds the sum of its parts."""
        return values[self._totals] - self._adder @ values[: self._bottom]
