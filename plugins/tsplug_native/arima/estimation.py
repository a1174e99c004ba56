"""The kernel that estimates a model: R's stages from start to optimum."""

import math

from tsplug import Array
from tsplug.jit import borrowing, kernel, rolled, subroutine
from tsplug_native import bfgs, lanes
from tsplug_native.arima import roots
from tsplug_native.arima.curvature import curvature
from tsplug_native.arima.objective import CONDITIONAL, EXACT_STATIONARY, score, sums_at
from tsplug_native.arima.problem import Given, Problem, in_every_lane, problem_of
from tsplug_native.lanes import Lanes, LanesArray

NONSTATIONARY_START = 4  # beside the ways in which the optimiser ends
ROOT_MARGIN = 1.01


@borrowing
@subroutine
def _scores_at(problem: Problem, scoring: int, points: LanesArray) -> Lanes:
    return score(sums_at(problem, scoring, points))


_minimise = bfgs.minimiser(_scores_at)


@rolled
@kernel
def estimate(
    orders: tuple[int, ...], given: Given, scoring: int, css_first: bool, parameters: Array, matrices: Array
) -> tuple[int, float, float, float, float, bool]:
    """Fill the last two rows of `parameters`, whose rows are the start, the scale (0 where fixed), the optimum as the
    optimiser sees it, and the coefficients.

    Returns the status, the score, the sums of squares without and with the diffuse rows, the number of rows that
    count, and whether every root keeps the margin that `auto.arima` asks for.

    If `matrices` has room, this runs `curvature` instead: a kernel of its own would compile the objective again.
    """
    problem, size = problem_of(orders, given), parameters.shape[1]
    status = bfgs.CONVERGED
    if len(matrices):
        curvature(problem, scoring, parameters, lanes.empty(size), matrices)
        return status, math.nan, math.nan, math.nan, math.nan, False
    start, scale, point, coefficients = parameters[0], parameters[1], parameters[2], parameters[3]
    moves = False
    for i in range(size):
        point[i] = start[i]
        moves |= scale[i] != 0
    for stage in range(0 if css_first else 1, 2 if moves else 0):
        status = _minimise(problem, scoring if stage else CONDITIONAL, point, scale)
        if stage == 0:
            if status == bfgs.OUT_OF_ITERATIONS:
                for i in range(size):
                    point[i] = start[i]
            elif status != bfgs.CONVERGED:
                return status, math.nan, math.nan, math.nan, math.nan, False
        for which in range(4):
            first, stop, is_ar = _polynomial(problem, which)
            part, all_free = point[first:stop], True
            for i in range(first, stop):
                all_free &= scale[i] != 0
            if is_ar and stage == 0:
                if not roots.roots_outside(part, 1.0, 1.0):
                    return NONSTATIONARY_START, math.nan, math.nan, math.nan, math.nan, False
                if scoring == EXACT_STATIONARY:
                    partials = roots.partial_autocorrelations(part, 1.0, 1.0)
                    for lag in range(len(part)):
                        part[lag] = math.atanh(partials[lag])
            elif not is_ar and scoring == EXACT_STATIONARY and all_free:
                roots.make_invertible(part)

    points = in_every_lane(point)
    sums, clear = sums_at(problem, scoring, points), True
    for i in range(size):
        coefficients[i] = lanes.lane(points[i], 0)
    for which in range(4):
        first, stop, is_ar = _polynomial(problem, which)
        margin = ROOT_MARGIN if which < 2 else ROOT_MARGIN ** float(problem.period)
        clear &= roots.roots_outside(coefficients[first:stop], 1.0 if is_ar else -1.0, margin)
    squares, all_squares = lanes.lane(sums.squares, 0), lanes.lane(sums.all_squares, 0)
    return status, lanes.lane(score(sums), 0), squares, all_squares, lanes.lane(sums.count, 0), clear


@borrowing
@subroutine
def _polynomial(problem: Problem, which: int) -> tuple[int, int, bool]:
    """Where the AR, MA, seasonal AR or seasonal MA coefficients lie, and whether they are an AR's."""
    p, q, P, Q = problem.p, problem.q, problem.P, problem.Q
    bounds = (0, p, p + q, p + q + P, p + q + P + Q)
    return bounds[which], bounds[which + 1], which % 2 == 0
