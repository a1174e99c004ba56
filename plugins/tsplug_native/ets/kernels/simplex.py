"""The simplex search of Nelder and Mead (1965), with the steps of Nash (1990, algorithm 19) that R takes.

R stops well short of the optimum, so its digits come only from its own sequence of points. The arithmetic on points
keeps R's order. Each iteration tries the reflection and then one of three other points; all four run together.
"""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import kernel, subroutine
from tsplug_native.ets.form import FIXED, Problem
from tsplug_native.ets.kernels.loss import evaluate, loss
from tsplug_native.lanes import QUAD, load, quad, store

MAX_EVALUATIONS = 2000
TOLERANCE = 2.0**-26
REFLECTED, EXPANDED, CONTRACTED_OUTSIDE, CONTRACTED_INSIDE = range(QUAD)


@kernel
def minimise(problem: Problem, y: Array, states: Array) -> tuple[Array, float]:
    """The best point found from the starting `states`, and its loss, which is infinite if the start is ruled out."""
    size, rows = problem.free + len(states), len(y)
    # Row size + 1 holds the centroid, and the columns are padded to whole lanes.
    simplex = np.empty((size + 2, size + -size % QUAD))
    values, points, work = np.empty(size + 1), np.empty((size, QUAD)), np.empty((problem.form.period + 2, QUAD))
    extent = _first_simplex(problem, states, simplex)
    _evaluate_vertices(problem, y, simplex, values, points, work)
    tolerance = TOLERANCE * (abs(values[0]) + TOLERANCE)
    best, evaluations = 0, size + 1
    if values[0] == math.inf:
        return simplex[0], math.inf

    while True:
        worst, lowest, highest = best, values[best], values[best]
        for vertex in range(size + 1):
            if values[vertex] < lowest:
                best, lowest = vertex, values[vertex]
            if values[vertex] > highest:
                worst, highest = vertex, values[vertex]
        if highest <= lowest + tolerance:
            break

        _trial_points(simplex, worst, points)
        run = evaluate(problem, y, points, work)
        reflected = loss(problem, rows, run, REFLECTED)
        second = EXPANDED if reflected < lowest else CONTRACTED_OUTSIDE if reflected < highest else CONTRACTED_INSIDE
        other = loss(problem, rows, run, second)
        evaluations += 2
        if min(reflected, other) < highest:
            chosen, values[worst] = (second, other) if other < reflected else (REFLECTED, reflected)
            for i in range(size):
                simplex[worst, i] = points[i, chosen]
        elif evaluations <= MAX_EVALUATIONS:
            previous, extent = extent, _shrink(simplex, best)
            if not extent < previous:
                break
            _evaluate_vertices(problem, y, simplex, values, points, work)
            evaluations += size
            continue
        if evaluations > MAX_EVALUATIONS:
            break

    return simplex[best], values[best]


@subroutine
def _first_simplex(problem: Problem, states: Array, simplex: Array) -> float:
    """Step along each axis by a tenth of the largest coordinate. Returns the sum of the steps."""
    size, start = len(simplex) - 2, simplex[0]
    for i in range(len(start)):
        start[i] = states[i - problem.free] if problem.free <= i < size else 0.0
    for which, place in enumerate(problem.places):
        if place != FIXED:
            start[place] = problem.start[which]
    step, extent = 0.0, 0.0
    for coordinate in start:
        step = max(step, 0.1 * abs(coordinate))
    step = step if step > 0 else 0.1
    for vertex in range(1, size + 1):
        for i in range(len(start)):
            simplex[vertex, i] = start[i]
        simplex[vertex, vertex - 1] += step
        extent += step
    return extent


@subroutine
def _evaluate_vertices(
    problem: Problem, y: Array, simplex: Array, values: Array, points: Array, work: Array
) -> None:
    for first in range(0, len(values), QUAD):
        for which in range(QUAD):
            for i in range(len(points)):
                points[i, which] = simplex[min(first + which, len(points)), i]
        run = evaluate(problem, y, points, work)
        for which in range(min(QUAD, len(values) - first)):
            values[first + which] = loss(problem, len(y), run, which)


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
