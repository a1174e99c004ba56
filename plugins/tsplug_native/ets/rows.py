"""Simple exponential smoothing of many plain series of one length, with the result that `ses` gives for each."""

import numpy as np

from tsplug import Array
from tsplug_native.ets.candidates import candidates
from tsplug_native.ets.models import SPARE_VALUES, Ets
from tsplug_native.ets.selection import LARGEST_IN_R, SMALLEST_IN_R
from tsplug_native.ets.starts import FIRST_VALUES

PARAMETERS = 2
SES = Ets("ANN", False, opt_crit="mse")


def suits_ses(stack: Array) -> np.ndarray:
    """Which rows have enough values, of an ordinary size, and no gap."""
    sizes = np.abs(stack / stack.shape[1]).sum(axis=1)
    return (sizes > SMALLEST_IN_R) & (sizes < LARGEST_IN_R) & (stack.shape[1] > PARAMETERS + SPARE_VALUES)


def ses_of_rows(stack: Array) -> tuple[Array, Array, Array]:
    """The last level, alpha and sigma2 of each row. The level is NaN where the row does not suit."""
    from tsplug_native.ets.kernels.simplex import minimise

    (problem,), stack, n = candidates(SES, 1, "N", False), np.array(stack, order="C"), stack.shape[1]
    fields, no_seasons = tuple(problem), np.empty(0)
    points, _, squares = zip(*[minimise(fields, y, y[:FIRST_VALUES], no_seasons) for y in stack], strict=True)
    alpha, first = np.transpose(points)
    kept = (1 - alpha[:, None]) ** np.arange(n, -1, -1)
    level = kept[:, 0] * first + alpha * np.vecdot(kept[:, 1:], stack)
    return np.where(suits_ses(stack), level, np.nan), alpha, np.array(squares) / (n - PARAMETERS)
