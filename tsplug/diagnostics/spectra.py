"""The dominant cycle of a series, from its spectrum."""

import math
from typing import Any

import numpy as np

from tsplug.contract.history import Array
from tsplug.diagnostics.correlations import acf
from tsplug.diagnostics.inputs import ROUNDING, one_series, sums
from tsplug.linalg import least_squares

FREQUENCIES = np.linspace(0, 0.5, 500)
LEAST_PEAK = 10  # times the variance; or, as in R, in the squared units of the series


def findfrequency(y: Any) -> int:
    """The length of the strongest cycle about a linear trend, or 1 if there is none, as `forecast::findfrequency`.

    Unlike R's, it also finds a strong cycle in small values.
    """
    values = one_series(y)[0].y
    rows, size = np.flatnonzero(~np.isnan(values)), np.nanmax(np.abs(values)) or 1.0
    residuals = least_squares(np.column_stack([rows**0, rows - rows.mean()]), values[rows] / size).residuals
    x = max(np.split(residuals, np.flatnonzero(np.diff(rows) > 1) + 1), key=len)
    if np.ptp(x) <= ROUNDING:
        return 1
    density = autoregressive_spectrum(x)
    if density.max() <= LEAST_PEAK * x.var() and math.sqrt(density.max()) * size <= math.sqrt(LEAST_PEAK):
        return 1
    if not (peak := density.argmax()):  # what is left of the trend: take the highest point past the first trough
        trough = (np.diff(density) > 0).argmax()
        peak = trough + 1 + density[trough + 1 :].argmax()
        if density[trough + 1] <= density[trough] or peak == len(density) - 1:
            return 1
    return math.floor(1 / FREQUENCIES[peak] + 0.5)


def autoregressive_spectrum(x: Array) -> Array:
    """The density at `FREQUENCIES` of the Yule-Walker autoregression with the lowest AIC (Akaike 1969)."""
    n, correlations = len(x), acf(x).to_numpy(copy=True)
    partial, coef = np.empty((2, len(correlations) - 1))
    sums().durbin_levinson(correlations, partial, coef)
    variances = x.var() * np.append(1, np.cumprod(1 - partial**2))
    order = int(np.argmin(n * np.log(variances) + 2 * np.arange(len(variances))))
    sums().durbin_levinson(correlations, partial[:order], coef)
    response = 1 - np.exp(-2j * np.pi * np.outer(FREQUENCIES, np.arange(1, order + 1))) @ coef[:order]
    return variances[order] * n / max(n - order - 1, 1) / np.abs(response) ** 2
