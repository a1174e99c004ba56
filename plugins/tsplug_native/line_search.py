"""The search of Moré and Thuente (1994) for a step that meets the strong Wolfe conditions."""

import math

from tsplug.jit import subroutine

DECREASE, CURVATURE, NARROW = 1e-3, 0.9, 0.1
SHRINKAGE = 0.66
LEAST_GROWTH, MOST_GROWTH = 1.1, 4.0

Trial = tuple[float, float, float]  # a step, with the value and the slope there
# The best trial, the other end, whether they bracket a minimum, whether the search is in its first stage, and the
# bracket's last two widths.
Search = tuple[Trial, Trial, bool, bool, float, float]


@subroutine
def next_step(origin: Trial, trial: Trial, longest: float, search: Search) -> tuple[bool, float, Search]:
    """Whether `trial` ends the search, the step to take or to try next, and the search after it."""
    best, other, bracketed, early, older_width, width = search
    step, value, slope = trial
    if not math.isfinite(value + slope):
        return False, (best[0] + step) / 2, search
    required = DECREASE * origin[2]
    enough = value <= origin[1] + step * required
    early &= not (enough and slope >= 0)
    if (enough and (abs(slope) <= -CURVATURE * origin[2] or (step == longest and slope <= required))) or (
        bracketed and _exhausted(step, best[0], other[0])
    ):
        return True, step, search

    # Until a step gives enough decrease, the search follows the height above the line of required decrease.
    tilt = required if early and value <= best[1] and not enough else 0.0
    low, end, new = _tilted(best, tilt), _tilted(other, tilt), _tilted(trial, tilt)
    higher, turned = new[1] > low[1], new[2] * math.copysign(1.0, low[2]) < 0
    step = _interpolated(low, end, new, bracketed, higher, turned)
    best, other = (best, trial) if higher else (trial, best if turned else other)
    bracketed |= higher or turned
    if bracketed:
        if abs(other[0] - best[0]) >= SHRINKAGE * older_width:
            step = best[0] + (other[0] - best[0]) / 2
        older_width, width = width, abs(other[0] - best[0])
    step = min(max(step, 0.0), longest)
    if bracketed and _exhausted(step, best[0], other[0]):
        step = best[0]
    return False, step, (best, other, bracketed, early, older_width, width)


@subroutine
def _exhausted(step: float, one: float, other: float) -> bool:
    low, high = min(one, other), max(one, other)
    return not low < step < high or high - low <= NARROW * high


@subroutine
def _tilted(trial: Trial, slope: float) -> Trial:
    return trial[0], trial[1] - trial[0] * slope, trial[2] - slope


@subroutine
def _cubic_share(start: Trial, end: Trial) -> float:
    """Where the cubic through two trials has its minimum, from 0 at `start` to 1 at `end`; NaN if it has none."""
    theta = 3 * (start[1] - end[1]) / (end[0] - start[0]) + start[2] + end[2]
    size = max(abs(theta), abs(start[2]), abs(end[2]))
    square = (theta / size) ** 2 - start[2] / size * (end[2] / size)
    root = math.copysign(size * math.sqrt(square), end[0] - start[0]) if square > 0 else math.nan
    return (root - start[2] + theta) / (root - start[2] + root + end[2])


@subroutine
def _interpolated(best: Trial, other: Trial, new: Trial, bracketed: bool, higher: bool, turned: bool) -> float:
    """The four cases of the paper's section 4."""
    step, span = new[0], new[0] - best[0]
    if higher:
        cubic, quadratic = _cubic_share(best, new), best[2] / ((best[1] - new[1]) / span + best[2]) / 2
        return best[0] + span * (cubic if abs(cubic) < abs(quadratic) else (cubic + quadratic) / 2)
    cubic, secant = -span * _cubic_share(new, best), -span * new[2] / (new[2] - best[2])  # both from the new step
    if turned:
        return step + (cubic if abs(cubic) > abs(secant) else secant)
    farthest = other[0] - step if bracketed else MOST_GROWTH * span
    if abs(new[2]) >= abs(best[2]):
        return step + farthest * (_cubic_share(new, other) if bracketed else 1.0)
    if not cubic * span > 0:
        cubic = farthest
    if bracketed:
        return step + math.copysign(min(abs(cubic), abs(secant), SHRINKAGE * abs(farthest)), span)
    least = LEAST_GROWTH * span if best[0] else 0.0
    return step + max(min(max(cubic, secant), farthest), least)
