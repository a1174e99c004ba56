"""The choice of a Box-Cox power, as by `forecast::BoxCox.lambda`."""

from typing import Any

import numpy as np

from tsplug import boxcox, checks
from tsplug.contract.history import Array, History
from tsplug.data.series import Frequency
from tsplug.diagnostics.inputs import centred, one_series
from tsplug.diagnostics.regression import within_seasons
from tsplug.errors import InputError
from tsplug.linalg import least_squares

GRID_STEP = 0.05


def box_cox_lambda(
    y: Any, method: str = "guerrero", lower: float = -1, upper: float = 2, *, frequency: Frequency | None = None
) -> float:
    """The power that evens out the spread (`"guerrero"`), or that best suits a trend and a season (`"loglik"`)."""
    checks.choice("method", method, ("guerrero", "loglik"))
    lower = checks.number("lower", lower, -10, 10)
    upper = checks.number("upper", upper, lower, 10)
    history = one_series(y, frequency)[0]
    if (lowest := np.nanmin(history.y)) <= 0 and (method == "loglik" or upper < 0):
        raise InputError(
            f"This search needs positive values, and y holds {lowest:g}. Use method='guerrero' with upper above 0."
        )
    if method == "guerrero":
        return boxcox.guerrero(history.y, history.frequency, lower, upper)
    if len(history) <= 2 * history.frequency or centred(history.y).constant:
        return 1.0
    powers = np.round(lower + GRID_STEP * np.arange(int((upper - lower) / GRID_STEP + 1e-10) + 1), 10)
    return float(powers[_residual_squares(history, powers).argmin()])


def _residual_squares(history: History, powers: np.ndarray) -> Array:
    """With the series divided by its geometric mean, these order the profile likelihoods (Box and Cox 1964)."""
    rows = np.flatnonzero(~np.isnan(history.y))
    logs, seasons = np.log(history.y[rows]), rows % history.period
    logs -= logs.mean()
    trend = within_seasons(rows, seasons)[:, None]

    def squares(power: float) -> float:
        z = within_seasons(np.expm1(power * logs) / power if power else logs, seasons)
        return float(np.sum(least_squares(trend, z).residuals ** 2))

    return np.array([squares(power) for power in powers])
