"""The filling of gaps, as by `forecast::na.interp`."""

from collections.abc import Sequence

import numpy as np

from tsplug import boxcox
from tsplug.contract.history import Array
from tsplug.diagnostics.loess import Stl
from tsplug.linalg import least_squares
from tsplug.regressors import fourier_terms

MOST_WAVES, MOST_WAVES_OF_SEVERAL_SEASONS = 5, 20


def filled(y: Array, periods: Sequence[float], power: float | None = None) -> Array:
    """`y` with straight lines across the gaps of its seasonally adjusted values, on the Box-Cox scale of `power`."""
    gaps = np.isnan(y)
    if not gaps.any():
        return y

    def restored(guess: Array) -> Array:
        return np.where(gaps, guess if power is None else boxcox.inverse_box_cox(guess, power), y)

    z = y if power is None else boxcox.box_cox(y, power)
    time, known = np.arange(len(y)), np.flatnonzero(~gaps)
    if periods and periods[0] >= 2 and len(known) > 2 * periods[-1]:
        rough = np.where(gaps, _harmonic_regression(z, known, periods), z)
        seasonal = Stl(robust=True).seasons(rough, periods)[0].sum(axis=0)
        guess = restored(np.interp(time, known, (z - seasonal)[known]) + seasonal)
        low, high = y[known].min(), y[known].max()
        if guess.min() >= low - (high - low) / 2 and guess.max() <= high + (high - low) / 2:
            return guess
    return restored(np.interp(time, known, z[known]))


def _harmonic_regression(y: Array, known: np.ndarray, periods: Sequence[float]) -> Array:
    n, most = len(y), MOST_WAVES if len(periods) == 1 else MOST_WAVES_OF_SEVERAL_SEASONS
    waves, _ = fourier_terms(np.arange(1, n + 1), periods, [min(int(period / 2), most) for period in periods])
    polynomials = np.polynomial.legendre.legvander(np.linspace(-1, 1, n), min(max(n // 10, 1), 6))
    design = np.column_stack([polynomials[:, 0], waves, polynomials[:, 1:]])
    size = np.abs(y[known]).max() or 1  # so that no square overflows
    return design @ least_squares(design[known], y[known] / size).coef * size
