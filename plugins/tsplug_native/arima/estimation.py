"""The kernels that estimate a model: R's stages from start to optimum, and the curvature there."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import inlined, kernel
from tsplug_native import bfgs, lanes
from tsplug_native.arima import arma, roots
from tsplug_native.arima.objective import CONDITIONAL, EXACT_STATIONARY, score, sums_at
from tsplug_native.arima.problem import Problem, problem_of
from tsplug_native.lanes import WIDTH, Lanes, LanesArray

NONSTATIONARY_START = 4  # beside the ways in which the optimiser ends
ROOT_MARGIN = 1.01


@inlined
def _scores_at(problem: Problem, scoring: int, points: LanesArray) -> Lanes:
    return score(sums_at(problem, scoring, points, problem.delta[:0]))  # no errors are wanted


_minimise = bfgs.minimiser(_scores_at)


@kernel
def estimate(
    orders: tuple[int, ...],
    delta: Array,
    kappa: float,
    table: Array,
    differenced: Array,
    scoring: int,
    css_first: bool,
    parameters: Array,
) -> tuple[int, float, float, float, float, bool]:
    """Fill the last two rows of `parameters`, whose rows are the start, the scale (0 where fixed), the optimum as the
    optimiser sees it, and the coefficients.

    Returns the status, the score, the sums of squares without and with the diffuse rows, the number of rows that
    count, and whether every root keeps the margin that `auto.arima` asks for.
    """
    problem = problem_of(orders, delta, kappa, table, differenced)
    start, scale, point, coefficients = parameters[0], parameters[1], parameters[2], parameters[3]
    free, count = np.empty(len(start), np.int64), 0
    for i in range(len(start)):
        point[i] = start[i]
        if scale[i] != 0:
            free[count] = i
            count += 1
    free = free[:count]
    p, q, P, Q = problem.p, problem.q, problem.P, problem.Q
    ar, ma, sar, sma = point[:p], point[p : p + q], point[p + q : p + q + P], point[p + q + P : p + q + P + Q]

    status = bfgs.CONVERGED
    for stage in range(0 if css_first else 1, 2 if count else 0):
        status = _minimise(problem, scoring if stage else CONDITIONAL, point, free, scale)
        if stage == 0:
            if status == bfgs.OUT_OF_ITERATIONS:
                for place in free:
                    point[place] = start[place]
            elif status != bfgs.CONVERGED:
                return status, math.nan, math.nan, math.nan, math.nan, False
            if not (roots.roots_outside(ar, 1.0, 1.0) and roots.roots_outside(sar, 1.0, 1.0)):
                return NONSTATIONARY_START, math.nan, math.nan, math.nan, math.nan, False
            for part in (ar, sar):
                if scoring == EXACT_STATIONARY:
                    for lag, partial in enumerate(roots.partial_autocorrelations(part, 1.0, 1.0)):
                        part[lag] = math.atanh(partial)
        for part, first in ((ma, p), (sma, p + q + P)):
            all_free = True
            for i in range(first, first + len(part)):
                all_free &= scale[i] != 0
            if scoring == EXACT_STATIONARY and all_free:
                roots.make_invertible(part)

    points = lanes.zeros(len(point))
    for i in range(len(point)):
        points[i] = point[i]
    sums = sums_at(problem, scoring, points, np.empty(0))
    for i in range(len(point)):
        coefficients[i] = lanes.lane(points[i], 0)
    seasonal_margin = ROOT_MARGIN ** float(problem.period)
    clear = (
        roots.roots_outside(coefficients[:p], 1.0, ROOT_MARGIN)
        and roots.roots_outside(ma, -1.0, ROOT_MARGIN)
        and roots.roots_outside(coefficients[p + q : p + q + P], 1.0, seasonal_margin)
        and roots.roots_outside(sma, -1.0, seasonal_margin)
    )
    squares, all_squares = lanes.lane(sums.squares, 0), lanes.lane(sums.all_squares, 0)
    return status, lanes.lane(score(sums), 0), squares, all_squares, lanes.lane(sums.count, 0), clear


@kernel
def curvature(
    orders: tuple[int, ...],
    delta: Array,
    kappa: float,
    table: Array,
    differenced: Array,
    scoring: int,
    point: Array,
    inner: Array,
    outer: Array,
) -> tuple[Array, Array]:
    """The Hessian of the score, as differences by `outer` of gradients by `inner`, and the Jacobian of the
    coefficients. Both are in units of `inner`, which is 0 for a fixed coefficient.
    """
    problem = problem_of(orders, delta, kappa, table, differenced)
    size = len(point)
    hessian, jacobian = np.zeros((size, size)), np.zeros((size, size))
    points, no_errors = lanes.zeros(size), np.empty(0)
    # Each pair of coordinates takes four lanes, for the corners of its rectangle.
    pairs, count = np.empty(2 * size * size + 2, np.int64), 0
    for i in range(size):
        for j in range(size):
            if inner[i] != 0 and inner[j] != 0 and (j <= i or inner[i] != outer[i] or inner[j] != outer[j]):
                pairs[2 * count], pairs[2 * count + 1] = i, j
                count += 1
    for first in range(0, count, WIDTH // 4):
        batch = min(WIDTH // 4, count - first)
        for i in range(size):
            points[i] = point[i]
        for place in range(4 * batch):
            i, j = pairs[2 * (first + place // 4)], pairs[2 * (first + place // 4) + 1]
            points[i] += lanes.with_lane(0.0, place, -outer[i] if place & 2 else outer[i])
            points[j] += lanes.with_lane(0.0, place, -inner[j] if place & 1 else inner[j])
        scores = score(sums_at(problem, scoring, points, no_errors))
        for place in range(0, 4 * batch, 4):
            i, j = pairs[2 * (first + place // 4)], pairs[2 * (first + place // 4) + 1]
            rise = lanes.lane(scores, place) - lanes.lane(scores, place + 1)
            rise -= lanes.lane(scores, place + 2) - lanes.lane(scores, place + 3)
            share = rise * inner[i] / outer[i] / (4 if j != i and inner[i] == outer[i] and inner[j] == outer[j] else 8)
            hessian[i, j] += share
            hessian[j, i] += share

    for i in range(size):
        for j in range(size):
            points[j] = lanes.with_lane(point[j], 1, point[j] + inner[j] * (i == j))
        if scoring == EXACT_STATIONARY:
            arma.make_stationary(points, 0, problem.p)
            arma.make_stationary(points, problem.p + problem.q, problem.P)
        for j in range(size):
            jacobian[j, i] = lanes.lane(points[j], 1) - lanes.lane(points[j], 0)
    return hessian, jacobian
