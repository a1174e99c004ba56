"""Diagnostics with R's values. All take gaps."""

from tsplug.diagnostics.cleaning import clean, interpolate, outliers
from tsplug.diagnostics.correlations import acf, ccf, lagged_correlations, ljung_box, pacf
from tsplug.diagnostics.decompositions import decompose, ma, mstl, mstl_periods, mstl_seasons, seasonal_figure, stl
from tsplug.diagnostics.linear_models import breusch_godfrey, cv
from tsplug.diagnostics.polynomials import LagPolynomial
from tsplug.diagnostics.powers import box_cox_lambda
from tsplug.diagnostics.results import Decomposition, TestResult
from tsplug.diagnostics.seasonality import nsdiffs, seasonal_strength
from tsplug.diagnostics.spectra import findfrequency
from tsplug.diagnostics.unit_roots import adf, kpss, ndiffs, pp

__all__ = [
    "Decomposition",
    "LagPolynomial",
    "TestResult",
    "acf",
    "adf",
    "box_cox_lambda",
    "breusch_godfrey",
    "ccf",
    "clean",
    "cv",
    "decompose",
    "findfrequency",
    "interpolate",
    "kpss",
    "lagged_correlations",
    "ljung_box",
    "ma",
    "mstl",
    "mstl_periods",
    "mstl_seasons",
    "ndiffs",
    "nsdiffs",
    "outliers",
    "pacf",
    "pp",
    "seasonal_figure",
    "seasonal_strength",
    "stl",
]
