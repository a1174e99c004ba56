"""The inner loop of STL (Cleveland, Cleveland, McRae and Terpenning 1990).

A smoother is the triple (window, degree, jump). All arrays are one-dimensional and contiguous, and loops stand in
for array expressions, which would triple the time to compile.
"""

import numpy as np

from tsplug.contract.history import Array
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
    weighted: bool,
    seasonal: Array,
    trend: Array,
    work: Array,
) -> None:
    """Update `seasonal` and `trend` in place. `work` has five rows of n + 2 periods.

    Unless `weighted`, the weights are taken to be 1, and are not read.
    """
    n = len(y)
    cycles, first, second, third, taper = work[0], work[1], work[2], work[3], work[4]
    for _ in range(passes):
        for season in range(period):
            count = (n - 1 - season) // period + 1
            for cycle in range(count):
                t = season + cycle * period
                first[cycle], second[cycle] = y[t] - trend[t], weights[t] if weighted else 1.0
            loess(first, second, weighted, count, of_season, taper, third)
            for cycle in range(count):
                cycles[season + (cycle + 1) * period] = third[cycle]
            # Each season is carried one cycle past both ends, which the moving averages then use up.
            for at, nearest in ((-1, 0), (count, count - 1)):
                left, width = tricube(count, of_season[0], at, at, taper)
                fit = local_fit(first, second, weighted, count, of_season[1], taper, left, width, at, third[nearest])
                cycles[season + (at + 1) * period] = fit
        moving_average(cycles, n + period + 1, period, first)
        moving_average(first, n + 2, period, second)
        for t in range(n):
            first[t] = (second[t] + second[t + 1] + second[t + 2]) / 3
        loess(first, weights, False, n, of_low_pass, taper, second)
        for t in range(n):
            seasonal[t] = cycles[period + t] - second[t]
            first[t] = y[t] - seasonal[t]
        loess(first, weights, weighted, n, of_trend, taper, trend)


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
def loess(y: Array, weights: Array, weighted: bool, n: int, smoother: Smoother, taper: Array, out: Array) -> None:
    """Local fits at every `jump`-th point and at the last, joined by straight lines."""
    window, degree, jump = smoother
    previous, half, symmetric_total = 0, window // 2, 0.0
    for centre in range(0, n - 1 + jump, jump):
        at = centre if centre < n else n - 1
        inside = half <= centre < n - half
        # Away from the ends, every window has the same taper.
        if inside and symmetric_total > 0:
            left, width = at - half, window
        else:
            left, width = tricube(n, window, at, at if centre < n else previous, taper)
            for place in range(width if inside else 0):
                symmetric_total += taper[place]
        if inside and not weighted:
            out[at] = dot(taper, y, left, width) / symmetric_total
        else:
            out[at] = local_fit(y, weights, weighted, n, degree, taper, left, width, at, y[at])
        if at > previous + 1:
            start = out[previous]
            slope = (out[at] - start) / (at - previous)
            for step in range(1, at - previous):
                out[np.uint64(previous + step)] = start + slope * step
        previous = at


@subroutine
def tricube(n: int, window: int, at: int, centre: int, taper: Array) -> tuple[int, int]:
    """The first and the number of the points nearest to `centre`, with their weights for a fit at `at` in `taper`."""
    width = window if window < n else n
    left = centre - window // 2
    left = 0 if left < 0 else n - width if left > n - width else left
    right = left + width - 1
    per_step = 1 / ((at - left if at - left > right - at else right - at) + (window - width) // 2)
    for place in range(width):
        share = np.abs(float(left + place - at)) * per_step
        root = 1.0 if share <= 0.001 else 1 - share * share * share if share <= 0.999 else 0.0
        taper[place] = root * root * root
    return left, width


@subroutine
def dot(taper: Array, y: Array, left: int, width: int) -> float:
    """For an odd `width`, in two sums that do not wait for each other."""
    even, odd = taper[0] * y[np.uint64(left)], 0.0
    for place in range(1, width, 2):
        odd += taper[np.uint64(place)] * y[np.uint64(left + place)]
        even += taper[np.uint64(place + 1)] * y[np.uint64(left + place + 1)]
    return even + odd


@subroutine
def local_fit(
    y: Array,
    weights: Array,
    weighted: bool,
    n: int,
    degree: int,
    taper: Array,
    left: int,
    width: int,
    at: int,
    otherwise: float,
) -> float:
    """The weighted constant or line at `at`, through `width` points from `left`."""
    total = offset = spread = level = moment = 0.0
    distance = float(left - at)
    for place in range(width):
        t = np.uint64(left + place)
        weight = taper[place] * weights[t] if weighted else taper[place]
        value = weight * y[t]
        total += weight
        level += value
        if degree:
            offset += weight * distance
            moment += value * distance
            spread += weight * distance * distance
            distance += 1
    if total <= 0:
        return otherwise
    level /= total
    if degree == 0:
        return level
    offset /= total
    variance = spread / total - offset * offset
    # As in R, a window that is narrow beside the whole series fits no slope.
    if variance <= 1e-6 * (n - 1) * (n - 1):
        return level
    return level - offset * (moment / total - offset * level) / variance
