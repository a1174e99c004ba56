"""The simplex search of Nelder and Mead (1965), with the steps of Nash (1990, algorithm 19) that R takes.

R stops well short of the optimum, so its digits come only from its own sequence of points. The arithmetic on points
keeps R's order. Each iteration tries the reflection and then one of three other points; all four run together.
"""

import math
from typing import Any

import numpy as np

from tsplug import Array
from tsplug.jit import kernel, subroutine
from tsplug_native.ets.form import FIXED, LIKELIHOOD, NONE, Problem
from tsplug_native.ets.kernels.loss import evaluate, loss
from tsplug_native.ets.kernels.trend import level_and_growth
from tsplug_native.interrupts import check_signals
from tsplug_native.lanes import QUAD, lane, load, quad, store

MAX_EVALUATIONS = 2000
TOLERANCE = 2.0**-26
PENALTY = 1e35  # R's loss for a point that is ruled out; a wild point's own loss can be worse
FORECASTS_BETWEEN_SIGNALS = 5_000_000  # from 10 ms, to 0.5 s with a damped multiplicative trend
REFLECTED, EXPANDED, CONTRACTED_OUTSIDE, CONTRACTED_INSIDE = range(QUAD)


@kernel
def minimise(problem: Problem, y: Array, first_values: Array, seasons: Array) -> tuple[Array, float, float]:
    """The best point, with minus twice its log likelihood and its innovations' sum of squares.

    The search starts from the `seasons` and a line through the `first_values`. The deviance is infinite if that
    start is ruled out.
    """
    size = problem.size
    # Row size + 1 holds the centroid, and the columns are padded to whole lanes.
    simplex = np.empty((size + 2, size + -size % QUAD))
    points, work = np.empty((size, QUAD)), np.empty((problem.form.period + 2, QUAD))
    extent = _first_simplex(problem, first_values, seasons, simplex)
    best = _descend(problem, y, simplex, extent, points, work)
    for i in range(size):
        store(points, i, 0, simplex[best, i])
    likelihood: Any = np.int64(LIKELIHOOD)  # a literal would compile `evaluate` a second time
    run = evaluate(problem, likelihood, y, points, work)
    return simplex[best, :size], loss(problem, likelihood, len(y), run, 0, math.inf), lane(run[1], 0)


@subroutine
def _descend(problem: Problem, y: Array, simplex: Array, extent: float, points: Array, work: Array) -> int:
    """Move the simplex downhill until R would stop, and return its best vertex."""
    size, rows, criterion, values = problem.size, len(y), problem.criterion, np.empty(problem.size + 1)
    _evaluate_vertices(problem, y, simplex, values, points, work, math.inf)
    if values[0] == math.inf:
        return 0
    penalty = PENALTY if values[0] < PENALTY else math.inf
    for vertex in range(size + 1):
        values[vertex] = penalty if values[vertex] == math.inf else values[vertex]
    tolerance = TOLERANCE * (abs(values[0]) + TOLERANCE)
    best, evaluations, forecasts = _lowest(values, np.int64(0)), size + 1, 0

    while True:
        forecasts += rows * problem.steps
        if forecasts > FORECASTS_BETWEEN_SIGNALS:
            check_signals()
            forecasts = 0
        worst = _highest(values)
        lowest, highest = values[best], values[worst]
        if highest <= lowest + tolerance:
            return best

        _trial_points(simplex, worst, points)
        run = evaluate(problem, criterion, y, points, work)
        reflected = loss(problem, criterion, rows, run, REFLECTED, penalty)
        second = EXPANDED if reflected < lowest else CONTRACTED_OUTSIDE if reflected < highest else CONTRACTED_INSIDE
        other = loss(problem, criterion, rows, run, second, penalty)
        evaluations += 2
        if evaluations > MAX_EVALUATIONS:
            return best  # R does not look at its last step

        if min(reflected, other) < highest:
            chosen, values[worst] = (second, other) if other < reflected else (REFLECTED, reflected)
            for i in range(size):
                simplex[worst, i] = points[i, chosen]
            best = worst if values[worst] < lowest else best
        else:
            previous, extent = extent, _shrink(simplex, best)
            if not extent < previous:
                return best
            _evaluate_vertices(problem, y, simplex, values, points, work, penalty)
            best, evaluations = _lowest(values, best), evaluations + size


@subroutine
def _lowest(values: Array, best: Any) -> int:
    """The first of the lowest, unless `best` is one of them."""
    for vertex in range(len(values)):
        best = vertex if values[vertex] < values[best] else best
    return best


@subroutine
def _highest(values: Array) -> int:
    worst, highest = 0, values[0]
    for vertex in range(1, len(values)):
        worst = vertex if values[vertex] > highest else worst
        highest = max(highest, values[vertex])
    return worst


@subroutine
def _first_simplex(problem: Problem, first_values: Array, seasons: Array, simplex: Array) -> float:
    """Step along each axis by a tenth of the largest coordinate. Returns what R takes for its extent."""
    size, start = problem.size, simplex[0]
    for i in range(len(start)):
        start[i] = seasons[i - size] if size - len(seasons) <= i < size else 0.0
    for which, place in enumerate(problem.places):
        if place != FIXED:
            start[place] = problem.start[which]
    start[problem.free], growth = level_and_growth(first_values, problem.form.trend)
    if problem.form.trend != NONE:
        start[problem.free + 1] = growth
    step = 0.0
    for coordinate in start:
        step = max(step, 0.1 * abs(coordinate))
    step = step if step > 0 else 0.1
    for vertex in range(1, size + 1):
        for i in range(len(start)):
            simplex[vertex, i] = start[i]
        simplex[vertex, vertex - 1] += step
    return 10 * step * size


@subroutine
def _evaluate_vertices(
    problem: Problem, y: Array, simplex: Array, values: Array, points: Array, work: Array, penalty: float
) -> None:
    for first in range(0, len(values), QUAD):
        if len(y) * problem.steps > FORECASTS_BETWEEN_SIGNALS:
            check_signals()
        for which in range(QUAD):
            for i in range(len(points)):
                points[i, which] = simplex[min(first + which, len(points)), i]
        run = evaluate(problem, problem.criterion, y, points, work)
        for which in range(min(QUAD, len(values) - first)):
            values[first + which] = loss(problem, problem.criterion, len(y), run, which, penalty)


@subroutine
def _trial_points(simplex: Array, worst: int, points: Array) -> None:
    """The four points on the line from the worst vertex through the centroid of the others."""
    size = len(points)
    for i in range(0, size, QUAD):
        total = 0.0 - load(simplex, worst, i)
        for vertex in range(size + 1):
            total += load(simplex, vertex, i)
        store(simplex, size + 1, i, total / size)
    for i in range(size):
        centroid = simplex[size + 1, i]
        reflected_or_worst = quad(2, 2, 2, 0) * centroid - quad(1, 1, 1, -1) * simplex[worst, i]
        store(points, i, 0, quad(1, 2, 0.5, 0.5) * reflected_or_worst + quad(0, -1, 0.5, 0.5) * centroid)


@subroutine
def _shrink(simplex: Array, best: int) -> float:
    """Move every vertex half way to the best. Returns the sum of their distances from it."""
    size, extent = len(simplex) - 2, 0.0
    for vertex in range(size + 1):
        for i in range(size):
            simplex[vertex, i] = 0.5 * (simplex[vertex, i] - simplex[best, i]) + simplex[best, i]
            extent += abs(simplex[vertex, i] - simplex[best, i])
    return extent
