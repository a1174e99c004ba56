"""L-BFGS-B as first published (Byrd, Lu, Nocedal and Zhu 1995), in the unit box, with the settings of R's `optim`.

SciPy has the revision of 2011, which takes other steps. There are so few parameters that the Hessian is kept whole.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tsplug import Array
from tsplug.jit import subroutine
from tsplug_native import lanes
from tsplug_native.bfgs import DIFFERENCE_STEP
from tsplug_native.lanes import Lanes, LanesArray
from tsplug_native.line_search import next_step

MEMORY = 5
EPSILON = 2.0**-52
TOLERANCE = 1e7 * EPSILON
MAX_ITERATIONS = 100
MAX_TRIALS = 20


def minimiser(scores_at: Callable[[Any, LanesArray], Lanes]) -> Callable[..., float]:
    """The method for one objective of at most three parameters, a subroutine `scores_at(problem, parameters)`."""

    @subroutine
    def value_and_gradient(objective: tuple[Any, Array, np.ndarray], point: Array, gradient: Array) -> float:
        """The central differences stay within the box, and all their points are scored in one pass."""
        problem, fixed, free = objective
        parameters = lanes.zeros(len(fixed))
        for i in range(len(fixed)):
            parameters[i] = fixed[i]
        for i in range(len(free)):
            x = _in_box(point[i])
            above, below = _in_box(x + DIFFERENCE_STEP), _in_box(x - DIFFERENCE_STEP)
            parameters[free[i]] = lanes.with_lane(lanes.with_lane(lanes.full(x), 2 * i + 1, above), 2 * i + 2, below)
            gradient[i] = above - below
        scores = scores_at(problem, parameters)
        for i in range(len(free)):
            gradient[i] = (lanes.lane(scores, 2 * i + 1) - lanes.lane(scores, 2 * i + 2)) / gradient[i]
        return lanes.lane(scores, 0)

    @subroutine
    def minimise(problem: Any, parameters: Array, free: np.ndarray) -> float:
        """Move the `parameters` at the places `free` downhill, and return the value there."""
        size, objective, point = len(free), (problem, parameters, free), np.empty(len(free))
        for i in range(size):
            point[i] = parameters[free[i]]
        work, hessian = np.zeros((5, size)), np.zeros((size, size))
        gradient, target, direction, start, start_gradient = work[0], work[1], work[2], work[3], work[4]
        steps, changes = np.zeros((MAX_ITERATIONS + 1, size)), np.zeros((MAX_ITERATIONS + 1, size))
        value = value_and_gradient(objective, point, gradient)
        iterations = pairs = 0
        while iterations <= MAX_ITERATIONS and math.isfinite(value) and _can_descend(point, gradient):
            _approximate(hessian, steps, changes, pairs)
            _cauchy_point(hessian, point, gradient, target, direction)
            if pairs:
                _minimise_on_face(hessian, point, gradient, target, direction)
            longest = 1e10 if iterations else 1.0
            for i in range(size):
                start[i], start_gradient[i], direction[i] = point[i], gradient[i], target[i] - point[i]
                longest = min(longest, max(_room(point[i], direction[i]), 1.0))

            origin = (0.0, value, _dot(gradient, direction))
            search, step, slope, done = (origin, origin, False, True, 2 * longest, longest), 1.0, 0.0, False
            for _ in range(MAX_TRIALS if origin[2] < 0 else 0):
                for i in range(size):
                    point[i] = target[i] if step == 1 else start[i] + step * direction[i]
                value = value_and_gradient(objective, point, gradient)
                slope = _dot(gradient, direction)
                done, step, search = next_step(origin, (step, value, slope), longest, search)
                if done:
                    break
            if not done:
                value = origin[1]
                for i in range(size):
                    point[i], gradient[i] = start[i], start_gradient[i]
                if not pairs:
                    break
                pairs = 0
                continue

            iterations += 1
            if origin[1] - value <= TOLERANCE * max(abs(origin[1]), abs(value), 1.0):
                break
            if slope - origin[2] > -EPSILON * origin[2]:
                for i in range(size):
                    steps[pairs, i], changes[pairs, i] = step * direction[i], gradient[i] - start_gradient[i]
                pairs += 1
        for i in range(size):
            parameters[free[i]] = _in_box(point[i])
        return value

    return minimise


@subroutine
def _in_box(x: float) -> float:
    return min(max(x, 0.0), 1.0)


@subroutine
def _dot(one: Array, other: Array) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@subroutine
def _room(x: float, direction: float) -> float:
    """The multiple of `direction` that takes `x` to its bound."""
    return math.inf if direction == 0 else ((1.0 if direction > 0 else 0.0) - x) / direction


@subroutine
def _can_descend(point: Array, gradient: Array) -> bool:
    can = False
    for i in range(len(point)):
        can |= gradient[i] != 0 and _room(point[i], -gradient[i]) > 0
    return can


@subroutine
def _approximate(hessian: Array, steps: Array, changes: Array, pairs: int) -> None:
    """The BFGS updates of a scaled identity by the latest steps, and by the changes that they made to the gradient."""
    size = len(hessian)
    scale = _dot(changes[pairs - 1], changes[pairs - 1]) / _dot(changes[pairs - 1], steps[pairs - 1]) if pairs else 1.0
    for i in range(size):
        for j in range(size):
            hessian[i, j] = scale * (i == j)
    bent = np.empty(size)
    for pair in range(max(pairs - MEMORY, 0), pairs):
        step, change = steps[pair], changes[pair]
        for i in range(size):
            bent[i] = _dot(hessian[i], step)
        bending, curvature = _dot(bent, step), _dot(change, step)
        for i in range(size):
            for j in range(size):
                hessian[i, j] += change[i] * change[j] / curvature - bent[i] * bent[j] / bending


@subroutine
def _model_slope(hessian: Array, point: Array, gradient: Array, target: Array, i: int) -> float:
    slope = gradient[i]
    for j in range(len(point)):
        slope += hessian[i, j] * (target[j] - point[j])
    return slope


@subroutine
def _advance(target: Array, direction: Array, length: float) -> bool:
    """Move `length` along `direction`, or up to the first bound, which then stops that coordinate. Whether it did."""
    stopped = -1
    for i in range(len(target)):
        room = _room(target[i], direction[i])
        if room < length:
            length, stopped = room, i
    for i in range(len(target)):
        target[i] += length * direction[i]
    if stopped >= 0:
        target[stopped] = 1.0 if direction[stopped] > 0 else 0.0
        direction[stopped] = 0.0
    return stopped >= 0


@subroutine
def _cauchy_point(hessian: Array, point: Array, gradient: Array, target: Array, direction: Array) -> None:
    """The first minimum of the quadratic model along the steepest descent, which bends at each bound."""
    for i in range(len(point)):
        target[i] = point[i]
        direction[i] = -gradient[i] if _room(point[i], -gradient[i]) > 0 else 0.0
    while True:
        slope = curvature = 0.0
        for i in range(len(point)):
            slope += direction[i] * _model_slope(hessian, point, gradient, target, i)
            curvature += direction[i] * _dot(hessian[i], direction)
        if not (slope < 0 < curvature and _advance(target, direction, -slope / curvature)):
            return


@subroutine
def _minimise_on_face(hessian: Array, point: Array, gradient: Array, target: Array, direction: Array) -> None:
    """Newton's step in the coordinates that no bound stopped, cut short at the box. It uses up `hessian`."""
    size = len(point)
    for i in range(size):
        free = direction[i] != 0 or 0 < target[i] < 1
        direction[i] = -_model_slope(hessian, point, gradient, target, i) if free else math.nan
    for i in range(size):
        if math.isnan(direction[i]):
            direction[i] = 0.0
            for j in range(size):
                hessian[i, j] = hessian[j, i] = 1.0 * (i == j)
    for pivot in range(size):  # Gauss-Jordan elimination
        for i in range(size):
            if i != pivot:
                factor = hessian[i, pivot] / hessian[pivot, pivot]
                direction[i] -= factor * direction[pivot]
                for j in range(size):
                    hessian[i, j] -= factor * hessian[pivot, j]
    for i in range(size):
        direction[i] /= hessian[i, i]
    _advance(target, direction, 1.0)
