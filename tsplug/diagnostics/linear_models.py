"""Checks of a fitted `tslm`."""

import math
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.diagnostics.correlations import default_test_lag
from tsplug.diagnostics.inputs import ROUNDING, on_calendar
from tsplug.diagnostics.regression import lag_matrix, within_seasons
from tsplug.diagnostics.results import TestResult
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit
from tsplug.linalg import least_squares

LABEL = "Linear regression model"


class LinearModel(NamedTuple):
    """The complete rows of a regression, with the seasons taken out of its columns."""

    y: Array
    seasons: np.ndarray
    columns: Array  # orthonormal
    residuals: Array
    size: int  # the number of coefficients


def cv(fit: Fit) -> pd.Series:
    """The leave-one-out mean squared error, AIC, AICc, BIC and adjusted R squared, as `forecast::CV`."""
    y, seasons, columns, residuals, size = _linear_model(fit, "cv")
    n, parameters = len(y), size + 1  # with the variance
    leverage = 1 / np.bincount(seasons)[seasons] + (columns**2).sum(axis=1)
    predictable = leverage < 1 - 1e-10  # no other row says anything about the rest
    deviance = n * math.log(residuals @ residuals / n)
    aic = deviance + 2 * parameters
    return pd.Series(
        {
            "CV": np.mean((residuals[predictable] / (1 - leverage[predictable])) ** 2),
            "AIC": aic,
            "AICc": aic + 2 * parameters * (parameters + 1) / (n - parameters - 1) if n > parameters + 1 else math.inf,
            "BIC": deviance + math.log(n) * parameters,
            "AdjR2": 1 - residuals @ residuals / (n - size) / y.var(ddof=1),
        }
    )


def breusch_godfrey(fit: Fit, lag: int | None = None) -> TestResult:
    """The test of Breusch (1978) and Godfrey (1978), which `forecast::checkresiduals` gives for a regression."""
    from scipy.special import chdtrc

    _, seasons, columns, residuals, size = _linear_model(fit, "breusch_godfrey")
    n = len(residuals)
    lag = default_test_lag(fit.history, len(fit.coef)) if lag is None else checks.whole_number("lag", lag, 1)
    if size + lag >= n:
        raise InputError(f"The Breusch-Godfrey test with lag {lag} needs more than {size + lag} rows. Lower the lag.")
    earlier = [within_seasons(each, seasons) for each in lag_matrix(np.pad(residuals, (lag, 0)), lag).T[1:]]
    explained = residuals - least_squares(np.column_stack([columns, *earlier]), residuals).residuals
    statistic = float(n * (explained @ explained) / (residuals @ residuals))
    return TestResult("Breusch-Godfrey test", "no autocorrelation", statistic, float(chdtrc(lag, statistic)), lag, lag)


def _linear_model(fit: Fit, job: str) -> LinearModel:
    """The regression that the names of the coefficients describe."""
    if not isinstance(fit, Fit) or fit.label != LABEL:
        given = fit.label if isinstance(fit, Fit) else f"a {type(fit).__name__}"
        raise InputError(f"{job} takes a fit of tslm, not {given}. For other models, use backtest and ljung_box.")
    history = on_calendar(fit.trained._as_seen(fit.history), fit.model.can())[0]
    own = set(fit.coef.index) - set(history.xreg_names)
    period = 1 + sum(bool(re.fullmatch(r"season\d+", name)) for name in own)
    table = np.column_stack([history.y, history.xreg, *[np.arange(len(history))] * ("trend" in own)])
    rows = np.flatnonzero(~np.isnan(table).any(axis=1))
    table, seasons = table[rows], rows % period
    within = np.column_stack([within_seasons(column, seasons) for column in table.T])
    regression = least_squares(within[:, 1:], within[:, 0], 1e-7 * table[:, 1:].std(axis=0) * math.sqrt(len(rows)))
    if np.abs(regression.residuals).max() <= ROUNDING * np.abs(table[:, 0]).max():
        raise InputError(f"The regression fits y exactly, so {job} has no errors to judge. Use fewer terms.")
    columns = within[:, 1 + regression.kept] @ regression.root
    return LinearModel(table[:, 0], seasons, columns, regression.residuals, period + regression.rank)
