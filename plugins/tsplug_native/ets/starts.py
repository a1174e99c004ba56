"""The seasons that the search starts from (Hyndman, Koehler, Ord and Snyder 2008, section 2.6.1), as R sets them."""

import numpy as np

import tsplug
from tsplug import Array
from tsplug_native.ets.form import MULTIPLICATIVE, NONE, Problem

SMALLEST_INDEX = 0.01
FIRST_VALUES = 10


def starts(y: Array, complete: Array, period: int, problems: tuple[Problem, ...]) -> dict[int, tuple[Array, Array]]:
    """For each kind of season: the first values without it, and all its states but the first, the latest first."""
    by_season = {NONE: (y[:FIRST_VALUES], y[:0])}
    for season in {problem.form.season for problem in problems} - {NONE}:
        with np.errstate(all="ignore"):
            by_season[season] = _seasonal(complete, period, season == MULTIPLICATIVE)
    return by_season


def filled(y: Array, frequency: float) -> Array:
    """`y` with its gaps interpolated."""
    return np.array(tsplug.diagnostics.interpolate(y, frequency)) if np.isnan(y).any() else y


def _seasonal(y: Array, period: int, multiplicative: bool) -> tuple[Array, Array]:
    without, first = np.divide if multiplicative else np.subtract, y[: max(FIRST_VALUES, 2 * period)]
    if len(y) >= 3 * period:
        pattern = tsplug.diagnostics.seasonal_figure(y, period, multiplicative)[np.arange(len(first)) % period]
    else:
        pattern = without(first, _line_beside_one_harmonic(y, period)[: len(first)])
    if multiplicative:
        pattern = np.maximum(pattern, SMALLEST_INDEX)
    states = pattern[period - 1 : 0 : -1].copy()
    if multiplicative and states.sum() > period:
        states /= (states + SMALLEST_INDEX).sum()
    return without(first, pattern), states


def _line_beside_one_harmonic(y: Array, period: int) -> Array:
    t = np.arange(1.0, len(y) + 1)
    angle = 2 * np.pi * t / period
    design = np.column_stack([t**0, t, np.cos(angle), np.sin(angle)][: 3 + (period > 2)])
    intercept, slope = tsplug.linalg.least_squares(design, y).coef[:2]
    return intercept + slope * t
