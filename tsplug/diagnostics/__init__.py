"""Diagnostics with R's values. All take gaps, and none depends on the data's units."""

from tsplug.diagnostics.correlations import acf, ccf, lagged_correlations, ljung_box, pacf
from tsplug.diagnostics.decompositions import decompose, interpolate, seasonal_figure, stl
from tsplug.diagnostics.polynomials import LagPolynomial
from tsplug.diagnostics.results import Decomposition, TestResult
from tsplug.diagnostics.seasonality import nsdiffs, seasonal_strength
from tsplug.diagnostics.unit_roots import adf, kpss, ndiffs, pp

__all__ = [
    "Decomposition",
    "LagPolynomial",
    "TestResult",
    "acf",
    "adf",
    "ccf",
    "decompose",
    "interpolate",
    "kpss",
    "lagged_correlations",
    "ljung_box",
    "ndiffs",
    "nsdiffs",
    "pacf",
    "pp",
    "seasonal_figure",
    "seasonal_strength",
    "stl",
]
