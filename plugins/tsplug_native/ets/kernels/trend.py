"""The level and growth that the search starts from (Hyndman, Koehler, Ord and Snyder 2008, section 2.6.1)."""

import math

from tsplug import Array
from tsplug.jit import subroutine
from tsplug_native.ets.form import ADDITIVE, NONE

NEAR_ZERO = 1e-8


@subroutine
def level_and_growth(y: Array, trend: int) -> tuple[float, float]:
    """The mean of `y`, or a line through it, with R's guards. As in R, only the line passes over gaps."""
    count = sum_t = sum_y = 0.0
    for t, value in enumerate(y):
        if trend == NONE or not math.isnan(value):
            count, sum_t, sum_y = count + 1, sum_t + t + 1, sum_y + value
    centre, mean = sum_t / count, sum_y / count
    if trend == NONE:
        return mean, 0.0
    spread = cross = 0.0
    for t, value in enumerate(y):
        if not math.isnan(value):
            spread, cross = spread + (t + 1 - centre) * (t + 1 - centre), cross + (t + 1 - centre) * (value - mean)
    slope = cross / spread
    intercept = mean - slope * centre
    # A first forecast of zero would make a relative error infinite.
    vanishes = abs(intercept + slope) < NEAR_ZERO
    if trend == ADDITIVE:
        return (intercept * (1 + 1e-3), slope * (1 - 1e-3)) if vanishes else (intercept, slope)
    first = 1e-7 if vanishes else intercept + slope
    growth = (intercept + 2 * slope) / first
    if growth >= NEAR_ZERO and first / growth >= NEAR_ZERO:
        return first / growth, min(growth, 1e10)
    return max(y[0], 1e-3), max(y[1] / y[0], 1e-3)
