"""Diagnostics with R's values. All take gaps, and none depends on the data's units."""

from tsplug.diagnostics.results import Decomposition, TestResult
from tsplug.diagnostics.seasonality import nsdiffs, seasonal_strength
from tsplug.diagnostics.unit_roots import adf, kpss, ndiffs, pp

__all__ = ["Decomposition", "TestResult", "adf", "kpss", "ndiffs", "nsdiffs", "pp", "seasonal_strength"]
