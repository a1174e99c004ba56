"""The simplex search of Nelder and Mead (1965), with the steps of Nash (1990, algorithm 19) that R takes.

R stops well short of the optimum, so its digits come only from its own sequence of points. The arithmetic on points
keeps R's order. Each iteration tries the reflection and then one of three other points; all four run together.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, inlined, subroutine
from tsplug_native.interrupts import check_signals
from tsplug_native.lanes import QUAD, Lanes, load, store

TOLERANCE = 2.0**-26
PENALTY = 1e35  # R's loss for a point that is ruled out; a wild point's own loss can be worse
FORECASTS_BETWEEN_SIGNALS = 5_000_000  # from 10 ms, to 0.5 s with a damped multiplicative trend
REFLECTED, EXPANDED, CONTRACTED_OUTSIDE, CONTRACTED_INSIDE = range(QUAD)
TRIALS = np.array([[1, 1, 1, 0], [1, 2, 0.5, 0.5]])  # of those four; whether each reflects, and its share


def minimiser(evaluate: Callable[..., Any], loss: Callable[..., float]) -> Callable[..., Any]:
    """The search for one objective, given as two subroutines. `evaluate` is called in one place, and may be inlined.

    `evaluate(problem, y, points, work)` runs the model from each column of the (size, QUAD) `points`.
    `loss(problem, rows, run, which, penalty)` scores one lane of that run, with `penalty` for a point ruled out.
    """

    @subroutine
    def minimise(problem: Any, y: Array, work: Any, point: Array, max_evaluations: int, forecasts: int) -> Any:
        """Move `point` downhill until R would stop, unless it is ruled out. Each run makes so many `forecasts`.

        Returns a run whose first lane is that from the last `point`.
        """
        size, rows = len(point), len(y)
        points, values = np.empty((size, QUAD)), np.empty(size + 1)
        # Row size + 1 holds the centroid, and the columns are padded to whole lanes.
        simplex = np.empty((size + 2, size + -size % QUAD))
        extent = _first_simplex(point, simplex)
        best = worst = scored = evaluations = since_signals = 0
        penalty, tolerance, stopped = math.inf, 0.0, max_evaluations == 0

        while True:
            since_signals += forecasts
            if since_signals > FORECASTS_BETWEEN_SIGNALS:
                check_signals()
                since_signals = 0
            if stopped or scored <= size:
                _vertices(simplex, best if stopped else scored, points)
            else:
                _trial_points(simplex, worst, points)
            run = evaluate(problem, y, points, work)
            if stopped:
                for i in range(size):
                    point[i] = simplex[best, i]
                return run

            if scored <= size:
                if evaluations == 0:
                    first = loss(problem, rows, run, best, math.inf)
                    if first == math.inf:
                        return run
                    penalty = PENALTY if first < PENALTY else math.inf
                    tolerance, evaluations = TOLERANCE * (abs(first) + TOLERANCE), size + 1
                for which in range(QUAD):
                    if scored <= size:
                        values[scored] = loss(problem, rows, run, which, penalty)
                        scored += 1
                if scored <= size:
                    continue
                for vertex in range(size + 1):
                    best = vertex if values[vertex] < values[best] else best
            else:
                lowest, highest = values[best], values[worst]
                reflected = loss(problem, rows, run, REFLECTED, penalty)
                contracted = CONTRACTED_OUTSIDE if reflected < highest else CONTRACTED_INSIDE
                second = EXPANDED if reflected < lowest else contracted
                other = loss(problem, rows, run, second, penalty)
                evaluations += 2
                if evaluations > max_evaluations:
                    stopped = True  # R does not look at its last step
                    continue
                if not (reflected < highest or other < highest):
                    previous, extent = extent, _shrink(simplex, best)
                    stopped, scored, evaluations = not extent < previous, 0, evaluations + size
                    continue
                values[worst] = other if other < reflected else reflected
                _replace(simplex, worst, second if other < reflected else REFLECTED)
                best = worst if values[worst] < lowest else best
            worst = _highest(values)
            stopped = values[worst] <= values[best] + tolerance

    return minimise


@borrowing
@subroutine
def _first_simplex(start: Array, simplex: Array) -> float:
    """Step along each axis by a tenth of the largest coordinate. Returns what R takes for the extent."""
    size, step = len(start), 0.0
    for i in range(size):
        step = 0.1 * abs(start[i]) if 0.1 * abs(start[i]) > step else step
    step = step if step > 0 else 0.1
    for vertex in range(size + 1):
        for i in range(simplex.shape[1]):
            simplex[vertex, i] = start[i] if i < size else 0.0
        if vertex:
            simplex[vertex, vertex - 1] += step
    return 10 * step * size


@borrowing
@inlined
def _vertices(simplex: Array, first: int, points: Array) -> None:
    """Four vertices from `first` on, the last one standing in for those that there are not."""
    for which in range(QUAD):
        vertex = first + which if first + which < len(points) else len(points)
        for i in range(len(points)):
            points[i, which] = simplex[vertex, i]


@borrowing
@inlined
def _highest(values: Array) -> int:
    worst, highest = 0, values[0]
    for vertex in range(1, len(values)):
        worst = vertex if values[vertex] > highest else worst
        highest = values[vertex] if values[vertex] > highest else highest
    return worst


@inlined
def _on_line(centroid: Lanes, worst: Lanes, reflects: Lanes, share: Lanes) -> Lanes:
    """A `share` of the way from the centroid to the worst vertex, or to its reflection if it `reflects`."""
    return share * (2 * reflects * centroid + (1 - 2 * reflects) * worst) + (1 - share) * centroid


@borrowing
@inlined
def _trial_points(simplex: Array, worst: int, points: Array) -> None:
    """The four points on the line from the worst vertex through the centroid of the others."""
    size = len(points)
    for i in range(0, size, QUAD):
        total = 0.0 - load(simplex, worst, i)
        for vertex in range(size + 1):
            total += load(simplex, vertex, i)
        store(simplex, size + 1, i, total / size)
    reflects, share = load(TRIALS, 0, 0), load(TRIALS, 1, 0)
    for i in range(size):
        store(points, i, 0, _on_line(simplex[size + 1, i], simplex[worst, i], reflects, share))


@borrowing
@inlined
def _replace(simplex: Array, worst: int, trial: int) -> None:
    """Works the point out again along the row, which is quicker than copying it from its lane."""
    size = len(simplex) - 2
    for i in range(0, size, QUAD):
        moved = _on_line(load(simplex, size + 1, i), load(simplex, worst, i), TRIALS[0, trial], TRIALS[1, trial])
        store(simplex, worst, i, moved)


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
