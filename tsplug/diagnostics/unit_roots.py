"""Tests of stationarity, and the number of differences that they call for. Gaps are closed up, as by `na.omit`."""

import math
from bisect import bisect_right
from typing import Any

import numpy as np

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.diagnostics.inputs import ROUNDING, centred, is_constant, sums
from tsplug.diagnostics.regression import lag_matrix
from tsplug.diagnostics.results import TestResult
from tsplug.errors import InputError
from tsplug.linalg import least_squares

TYPES = ("level", "trend")
MAX_ADF_LAGS = 1_000

# Kwiatkowski, Phillips, Schmidt and Shin (1992), table 1.
KPSS_P = np.array([0.1, 0.05, 0.025, 0.01])
KPSS_QUANTILES = {"level": np.array([0.347, 0.463, 0.574, 0.739]), "trend": np.array([0.119, 0.146, 0.176, 0.216])}

# Fuller (1976), table 8.5.2: one row for each sample size.
FULLER_SIZES = (25, 50, 100, 250, 500, 100_000)
FULLER_P = (0.01, 0.025, 0.05, 0.1, 0.9, 0.95, 0.975, 0.99)
FULLER_QUANTILES = {
    "level": (
        (-3.75, -3.33, -3.00, -2.63, -0.37, 0.00, 0.34, 0.72),
        (-3.58, -3.22, -2.93, -2.60, -0.40, -0.03, 0.29, 0.66),
        (-3.51, -3.17, -2.89, -2.58, -0.42, -0.05, 0.26, 0.63),
        (-3.46, -3.14, -2.88, -2.57, -0.42, -0.06, 0.24, 0.62),
        (-3.44, -3.13, -2.87, -2.57, -0.43, -0.07, 0.24, 0.61),
        (-3.43, -3.12, -2.86, -2.57, -0.44, -0.07, 0.23, 0.60),
    ),
    "trend": (
        (-4.38, -3.95, -3.60, -3.24, -1.14, -0.80, -0.50, -0.15),
        (-4.15, -3.80, -3.50, -3.18, -1.19, -0.87, -0.58, -0.24),
        (-4.04, -3.73, -3.45, -3.15, -1.22, -0.90, -0.62, -0.28),
        (-3.99, -3.69, -3.43, -3.13, -1.23, -0.92, -0.64, -0.31),
        (-3.98, -3.68, -3.42, -3.13, -1.24, -0.93, -0.65, -0.32),
        (-3.96, -3.66, -3.41, -3.12, -1.25, -0.94, -0.66, -0.33),
    ),
}

# MacKinnon (1991): the 1%, 5% and 10% quantiles as polynomials in 1 / n.
LEFT_TAIL_P = (0.01, 0.05, 0.1)
MACKINNON_SURFACES = {
    "level": ((-3.4335, -5.999, -29.25), (-2.8621, -2.738, -8.36), (-2.5671, -1.438, -4.48)),
    "trend": ((-3.9638, -8.353, -47.44), (-3.4126, -4.039, -17.83), (-3.1279, -2.418, -7.58)),
}


def kpss(y: Any, type: str = "level", lags: int | None = None) -> TestResult:
    """The KPSS test, as `tseries::kpss.test`. A small p-value speaks against stationarity."""
    x = _varying(y, type, "KPSS")
    lags = _short_lags(len(x)) if lags is None else checks.whole_number("lags", lags, 0, len(x) - 1)
    statistic = sums().kpss_statistic(x, type == "trend", lags, ROUNDING)
    p_value = float(np.interp(statistic, KPSS_QUANTILES[type], KPSS_P))
    return TestResult("KPSS test", f"{type} stationary", statistic, p_value, lags, None, (0.01, 0.1))


def adf(y: Any, type: str = "trend", lags: int | None = None) -> TestResult:
    """The augmented Dickey-Fuller test, as `tseries::adf.test`. A small p-value speaks against a unit root."""
    x = _varying(y, type, "Dickey-Fuller")
    lags = int((len(x) - 1) ** (1 / 3)) if lags is None else checks.whole_number("lags", lags, 0, MAX_ADF_LAGS)
    if len(x) < (needed := 2 * lags + 4 + (type == "trend")):
        raise InputError(f"With {lags} lags the test needs {needed} values, and y has {len(x)}. Choose fewer lags.")
    return _unit_root_result("Augmented Dickey-Fuller", dickey_fuller_statistic(x, type, lags), len(x) - 1, type, lags)


def pp(y: Any, type: str = "trend", lags: int | None = None) -> TestResult:
    """The Phillips-Perron test, as Z-tau of `urca::ur.pp`. A small p-value speaks against a unit root."""
    x = _varying(y, type, "Phillips-Perron")
    lags = _short_lags(len(x) - 1) if lags is None else checks.whole_number("lags", lags, 0, len(x) - 2)
    return _unit_root_result("Phillips-Perron", phillips_perron_statistic(x, type, lags), len(x) - 1, type, lags)


def ndiffs(y: Any, alpha: float = 0.05, test: str = "kpss", type: str = "level", max_d: int = 2) -> int:
    """The differences that make `y` stationary, as `forecast::ndiffs`. `alpha` is held between 0.01 and 0.1."""
    alpha = min(max(checks.number("alpha", alpha, 0, 1), 0.01), 0.1)
    checks.choice("test", test, ("kpss", "adf", "pp"))
    quantiles, max_d = KPSS_QUANTILES[checks.choice("type", type, TYPES)], checks.whole_number("max_d", max_d)
    critical = float(np.interp(-alpha, -KPSS_P, quantiles)) if alpha > 0.01 else math.inf  # no p-value is below 0.01
    x, _, constant = centred(y, close_gaps=True)
    for d in range(max_d + 1):
        # R tests the last difference too, and takes it back if that test is undefined. KPSS never is.
        if (d == max_d and test == "kpss") or (is_constant(x) if d else constant):
            return d
        if test == "kpss":
            margin = sums().kpss_statistic(x, type == "trend", int(3 * math.sqrt(len(x)) / 13), ROUNDING) - critical
        else:
            margin = _unit_root_p(x, test, type) - alpha
        if math.isnan(margin):
            return max(d - 1, 0)
        if margin <= 0:
            return d
        x = x[1:] - x[:-1]
    return max_d


def dickey_fuller_statistic(x: Array, type: str, lags: int) -> float:
    """The t-ratio of the last level in a regression of the change on it and on earlier changes (Said, Dickey 1984)."""
    return _level_regression(x, type, lags)[0]


def phillips_perron_statistic(x: Array, type: str, lags: int) -> float:
    """Z-tau of Phillips and Perron (1988): the Dickey-Fuller ratio corrected for autocorrelated errors."""
    ratio, residuals = _level_regression(x, type, 0)
    if math.isnan(ratio):
        return ratio
    n, spread = len(residuals), np.linalg.norm(_detrended(x[1:], type))
    if type == "trend":
        spread *= math.sqrt(1 - 1 / n**2)  # their M
    short_run, long_run = residuals @ residuals / n, bartlett_variance(residuals, lags)
    return float(math.sqrt(short_run / long_run) * ratio - n * (long_run - short_run) / (2 * long_run**0.5 * spread))


def bartlett_variance(residuals: Array, lags: int) -> float:
    """The long-run variance (Newey and West 1987) of residuals that add up to zero, in O(n) for any lags."""
    totals, width = residuals.cumsum(), lags + 1
    return 2 * float(totals.dot(totals) - totals[width:].dot(totals[:-width])) / (len(totals) * width)


def _level_regression(x: Array, type: str, lags: int) -> tuple[float, Array]:
    changes = lag_matrix(x[1:] - x[:-1], lags)
    level, rows = x[lags:-1], len(changes)
    trend = [np.arange(rows) / rows - 0.5] if type == "trend" else []
    columns = np.array([np.ones(rows), level - level.sum() / rows, *trend, *changes.T[1:]])
    fit = least_squares(columns.T, changes[:, 0])
    exact = np.abs(fit.residuals).max() < ROUNDING / 100
    return math.nan if exact else float(fit.coef[1] / fit.se[1]), fit.residuals


def _detrended(x: Array, type: str) -> Array:
    level = x - x.mean()
    time = np.arange(len(x)) - (len(x) - 1) / 2
    return level if type == "level" else level - time * (time @ level / (time @ time))


def _unit_root_p(x: Array, test: str, type: str) -> float:
    """The p-value, between 0.01 and 0.1, with the lags and tables of R's `ndiffs`."""
    n = len(x) - 1
    if test == "pp":
        statistic = phillips_perron_statistic(x, type, _short_lags(n))
        quantiles = [a + b / n + c / n**2 for a, b, c in MACKINNON_SURFACES[type]]
    elif n < 2:
        return 0.0
    else:
        statistic = dickey_fuller_statistic(x, type, 1)
        row = FULLER_QUANTILES[type][bisect_right(FULLER_SIZES[:-1], n)]
        quantiles = [row[FULLER_P.index(p)] for p in LEFT_TAIL_P]
    return float(np.interp(statistic, quantiles, LEFT_TAIL_P))


def _unit_root_result(name: str, statistic: float, n: int, type: str, lags: int) -> TestResult:
    row, share = divmod(float(np.interp(n, FULLER_SIZES, range(len(FULLER_SIZES)))), 1)
    rows = np.array(FULLER_QUANTILES[type][int(row) :][:2])
    quantiles = rows[0] + share * (rows[-1] - rows[0])
    p_value = float(np.interp(_defined(name, statistic), quantiles, FULLER_P))
    return TestResult(f"{name} test", "unit root", statistic, p_value, lags, None, (0.01, 0.99))


def _short_lags(n: int) -> int:
    return int(4 * (n / 100) ** 0.25)


def _varying(y: Any, type: str, test: str) -> Array:
    checks.choice("type", type, TYPES)
    x, _, constant = centred(y, close_gaps=True)
    if constant:
        raise InputError(f"y is constant, so the {test} test is undefined. A constant series needs no differences.")
    return x


def _defined(test: str, statistic: float) -> float:
    if math.isnan(statistic):
        raise InputError(f"The {test} regression fits y exactly, so the test is undefined. Pass a longer series.")
    return statistic
