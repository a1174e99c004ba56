"""The simplex search of Nelder and Mead (1965), with the steps of Nash (1990, algorithm 19) that R takes.

R stops well short of the optimum, so its digits come only from its own sequence of points. The arithmetic on points
keeps R's order. Each iteration tries the reflection and then one of three other points; all four run together.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, subroutine
from tsplug_native.interrupts import check_signals
from tsplug_native.lanes import QUAD, load, quad, store

TOLERANCE = 2.0**-26
PENALTY = 1e35  # R's loss for a point that is ruled out; a wild point's own loss can be worse
FORECASTS_BETWEEN_SIGNALS = 5_000_000  # from 10 ms, to 0.5 s with a damped multiplicative trend
REFLECTED, EXPANDED, CONTRACTED_OUTSIDE, CONTRACTED_INSIDE = range(QUAD)


def minimiser(evaluate: Callable[..., Any], loss: Callable[..., float]) -> Callable[..., None]:
    """The search for one objective, given as two subroutines.

    `evaluate(problem, y, points, work)` runs the model from each column of the (size, QUAD) `points`.
    `loss(problem, rows, run, which, penalty)` scores one lane of that run, with `penalty` for a point ruled out.
    """

    @subroutine
    def minimise(problem: Any, y: Array, work: Array, point: Array, max_evaluations: int, forecasts: int) -> None:
        """Move `point` downhill until R would stop, unless it is ruled out. Each run makes so many `forecasts`."""
        size, rows = len(point), len(y)
        points, values = np.empty((size, QUAD)), np.empty(size + 1)
        simplex, extent = _first_simplex(point)
        evaluate_vertices(problem, y, simplex, values, points, work, math.inf, forecasts)
        if values[0] == math.inf:
            return
        penalty = PENALTY if values[0] < PENALTY else math.inf
        for vertex in range(size + 1):
            values[vertex] = penalty if values[vertex] == math.inf else values[vertex]
        tolerance = TOLERANCE * (abs(values[0]) + TOLERANCE)
        best, evaluations, since_signals = _lowest(values, np.int64(0)), size + 1, 0

        while True:
            since_signals += forecasts
            if since_signals > FORECASTS_BETWEEN_SIGNALS:
                check_signals()
                since_signals = 0
            worst = _highest(values)
            lowest, highest = values[best], values[worst]
            if highest <= lowest + tolerance:
                break

            _trial_points(simplex, worst, points)
            run = evaluate(problem, y, points, work)
            reflected = loss(problem, rows, run, REFLECTED, penalty)
            contracted = CONTRACTED_OUTSIDE if reflected < highest else CONTRACTED_INSIDE
            second = EXPANDED if reflected < lowest else contracted
            other = loss(problem, rows, run, second, penalty)
            evaluations += 2
            if evaluations > max_evaluations:
                break  # R does not look at its last step

            if min(reflected, other) < highest:
                chosen, values[worst] = (second, other) if other < reflected else (REFLECTED, reflected)
                for i in range(size):
                    simplex[worst, i] = points[i, chosen]
                best = worst if values[worst] < lowest else best
            else:
                previous, extent = extent, _shrink(simplex, best)
                if not extent < previous:
                    break
                evaluate_vertices(problem, y, simplex, values, points, work, penalty, forecasts)
                best, evaluations = _lowest(values, best), evaluations + size
        for i in range(size):
            point[i] = simplex[best, i]

    @subroutine
    def evaluate_vertices(
        problem: Any,
        y: Array,
        simplex: Array,
        values: Array,
        points: Array,
        work: Array,
        penalty: float,
        forecasts: int,
    ) -> None:
        for first in range(0, len(values), QUAD):
            if forecasts > FORECASTS_BETWEEN_SIGNALS:
                check_signals()
            for which in range(QUAD):
                for i in range(len(points)):
                    points[i, which] = simplex[min(first + which, len(points)), i]
            run = evaluate(problem, y, points, work)
            for which in range(min(QUAD, len(values) - first)):
                values[first + which] = loss(problem, len(y), run, which, penalty)

    return minimise


@subroutine
def _first_simplex(start: Array) -> tuple[Array, float]:
    """Step along each axis by a tenth of the largest coordinate. Also returns what R takes for the extent."""
    size, step = len(start), 0.0
    for coordinate in start:
        step = max(step, 0.1 * abs(coordinate))
    step = step if step > 0 else 0.1
    # Row size + 1 holds the centroid, and the columns are padded to whole lanes.
    simplex = np.empty((size + 2, size + -size % QUAD))
    for vertex in range(size + 1):
        for i in range(simplex.shape[1]):
            simplex[vertex, i] = start[i] if i < size else 0.0
        if vertex:
            simplex[vertex, vertex - 1] += step
    return simplex, 10 * step * size


@borrowing
@subroutine
def _lowest(values: Array, best: Any) -> int:
    """The first of the lowest, unless `best` is one of them."""
    for vertex in range(len(values)):
        best = vertex if values[vertex] < values[best] else best
    return best


@borrowing
@subroutine
def _highest(values: Array) -> int:
    worst, highest = 0, values[0]
    for vertex in range(1, len(values)):
        worst = vertex if values[vertex] > highest else worst
        highest = max(highest, values[vertex])
    return worst


@borrowing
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


@borrowing
@subroutine
def _shrink(simplex: Array, best: int) -> float:
    """Move every vertex half way to the best. Returns the sum of their distances from it."""
    size, extent = len(simplex) - 2, 0.0
    for vertex in range(size + 1):
        for i in range(size):
            simplex[vertex, i] = 0.5 * (simplex[vertex, i] - simplex[best, i]) + simplex[best, i]
            extent += abs(simplex[vertex, i] - simplex[best, i])
    return extent
