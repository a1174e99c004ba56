"""Tests whether two sets of forecasts are equally accurate."""

from typing import Any, NamedTuple

import numpy as np

from tsplug import checks
from tsplug.data.columns import as_columns
from tsplug.errors import InputError, warn


class DieboldMariano(NamedTuple):
    statistic: float  # negative where the first forecasts are the better
    p_value: float
    n: int


def diebold_mariano(
    first: Any,
    second: Any,
    h: int = 1,
    power: float = 2,
    alternative: str = "two-sided",
    varestimator: str = "acf",
) -> DieboldMariano:
    """Diebold and Mariano (1995) on two series of `h`-step errors, with the correction of Harvey et al. (1997).

    This is R's `dm.test`. The alternative "less" is that the first forecasts have the smaller loss.
    """
    from scipy.special import stdtr

    alternative = checks.choice("alternative", alternative, ("two-sided", "two.sided", "less", "greater"))
    bartlett = checks.choice("varestimator", varestimator, ("acf", "bartlett")) == "bartlett"
    losses = [np.abs(as_columns(each, "errors").values) ** checks.number("power", power, 0) for each in (first, second)]
    if losses[0].shape != losses[1].shape or losses[0].shape[1] != 1:
        raise InputError("The test takes two single series of errors, of one length. Pass one horizon of each model.")
    excess = (losses[0] - losses[1])[:, 0]
    excess = excess[~np.isnan(excess)]
    n, h = len(excess), checks.horizon(h)
    if n <= h:
        raise InputError(f"The test needs more than {h:,} pairs of errors, and there are {n:,}. Use more origins.")
    centred = excess - excess.mean()
    variance = centred @ centred
    if variance == 0:
        raise InputError("The two losses differ by a constant, so the test has no variance. Compare other models.")
    weights = 1 - bartlett * np.arange(1, h) / h
    long_run = variance + 2 * sum(weight * (centred[lag:] @ centred[:-lag]) for lag, weight in enumerate(weights, 1))
    if long_run <= 0:
        warn('The variance is negative, so h=1 is used, as in R. Try varestimator="bartlett".')
        long_run, h = variance, 1
    statistic = float(excess.mean() * np.sqrt((n - h) * (n - h + 1) / long_run))
    tails = {"less": stdtr(n - 1, statistic), "greater": stdtr(n - 1, -statistic)}
    return DieboldMariano(statistic, float(tails.get(alternative, 2 * min(tails.values()))), n)
