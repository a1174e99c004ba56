"""The inner loop of STL (Cleveland, Cleveland, McRae and Terpenning 1990).

A smoother is the triple (window, degree, jump). All arrays are one-dimensional and contiguous, and loops stand in
for array expressions, which would triple the time to compile.
"""

import numpy as np

from tsplug.arrays import Array
from tsplug.jit import kernel, subroutine

Smoother = tuple[int, int, int]


@kernel
def stl_passes(
    y: Array,
    weights: Array,
    period: int,
    of_season: Smoother,
    of_trend: Smoother,
    of_low_pass: Smoother,
    passes: int,
    seasonal: Array,
    trend: Array,
    work: Array,
) -> None:
    """Update `seasonal` and `trend` in place. `work` has five rows of n + 2 periods, the last of them all ones."""
    n = len(y)
    cycles, first, second, third, ones = work[0], work[1], work[2], work[3], work[4]
    for _ in range(passes):
        for season in range(period):
            count = (n - 1 - season) // period + 1
            for cycle in range(count):
                t = season + cycle * period
                first[cycle], second[cycle] = y[t] - trend[t], weights[t]
            loess(first, second, count, of_season, third)
            for cycle in range(count):
                cycles[season + (cycle + 1) * period] = third[cycle]
            # Each season is carried one cycle past both ends, which the moving averages then use up.
            before, after = np.int64(-1), count
            cycles[season] = local_fit(first, second, count, of_season, before, before, third[0])
            cycles[season + (count + 1) * period] = local_fit(
                first, second, count, of_season, after, after, third[count - 1]
            )
        moving_average(cycles, n + period + 1, period, first)
        moving_average(first, n + 2, period, second)
        for t in range(n):
            first[t] = (second[t] + second[t + 1] + second[t + 2]) / 3
        loess(first, ones, n, of_low_pass, second)
        for t in range(n):
            seasonal[t] = cycles[period + t] - second[t]
            first[t] = y[t] - seasonal[t]
        loess(first, weights, n, of_trend, trend)


@subroutine
def moving_average(y: Array, count: int, width: int, out: Array) -> None:
    total = 0.0
    for t in range(width - 1):
        total += y[t]
    for t in range(count):
        total += y[t + width - 1]
        out[t] = total / width
        total -= y[t]


@subroutine
def loess(y: Array, weights: Array, n: int, smoother: Smoother, out: Array) -> None:
    """Local fits at every `jump`-th point and at the last, joined by straight lines."""
    jump, previous = smoother[2], 0
    for centre in range(0, n - 1 + jump, jump):
        at = centre if centre < n else n - 1
        out[at] = local_fit(y, weights, n, smoother, at, at if centre < n else previous, y[at])
        if at > previous + 1:
            slope = (out[at] - out[previous]) / (at - previous)
            for t in range(previous + 1, at):
                out[t] = out[previous] + slope * (t - previous)
        previous = at


@subroutine
def local_fit(y: Array, weights: Array, n: int, smoother: Smoother, at: int, centre: int, otherwise: float) -> float:
    """The tricube-weighted constant or line at `at`, from the points nearest to `centre`."""
    window, degree, _ = smoother
    width = window if window < n else n
    left = centre - window // 2
    left = 0 if left < 0 else n - width if left > n - width else left
    right = left + width - 1
    reach = (at - left if at - left > right - at else right - at) + (window - width) // 2
    per_step = 1 / reach
    total = offset = spread = level = moment = 0.0
    for t in range(left, right + 1):
        distance = float(t - at)
        share = np.abs(distance) * per_step
        taper = 1.0 if share <= 0.001 else 1 - share * share * share if share <= 0.999 else 0.0
        weight = taper * taper * taper * weights[np.uint64(t)]
        value = weight * y[np.uint64(t)]
        total += weight
        level += value
        offset += weight * distance
        moment += value * distance
        spread += weight * distance * distance
    if total <= 0:
        return otherwise
    offset, level = offset / total, level / total
    variance = spread / total - offset * offset
    # As in R, a window that is narrow beside the whole series fits no slope.
    if degree == 0 or variance <= 1e-6 * (n - 1) * (n - 1):
        return level
    return level - offset * (moment / total - offset * level) / variance
