"""The variable-metric method of Nash (1990, Algorithm 21), with the constants of R's `optim`.

R stops short of the optimum, so its digits come only from its steps. Each batch of lanes tries several step lengths
and, in the lanes that a gradient would leave idle, begins the gradient at the full step.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tsplug import Array
from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.lanes import WIDTH, Lanes, LanesArray

DIFFERENCE_STEP = 1e-3
BACKTRACKING = 0.2
SUFFICIENT_DECREASE = 1e-4
TOLERANCE = 2.0**-26
MAX_ITERATIONS = 100

CONVERGED, OUT_OF_ITERATIONS, NO_GRADIENT, NO_START = range(4)


def minimiser(scores_at: Callable[[Any, int, LanesArray], Lanes]) -> Callable[..., int]:
    """The method for one objective, `scores_at(problem, scoring, points)`, which borrows and may overwrite `points`."""

    @subroutine
    def minimise(problem: Any, scoring: int, point: Array, scale: Array) -> int:
        """Move `point` downhill, in units of `scale`, and say how that ended. A scale of 0 holds an element fixed."""
        free, size = np.empty(len(point), np.int64), 0
        for i in range(len(point)):
            free[size] = i
            size += scale[i] != 0
        return search(problem, scoring, point, scale, free[:size], np.empty((size + 5, size)), lanes.empty(len(point)))

    @borrowing
    @subroutine
    def search(
        problem: Any, scoring: int, point: Array, scale: Array, free: NDArray[np.int64], work: Array, points: LanesArray
    ) -> int:
        size = len(free)
        x, direction, gradient, previous, bent, inverse_hessian = work[0], work[1], work[2], work[3], work[4], work[5:]
        for i in range(size):
            x[i], direction[i], gradient[i] = point[free[i]] / scale[free[i]], 0.0, 0.0
        whole_batches = size - size % (WIDTH // 2)  # the coordinates whose differences fill whole batches
        spare = 2 * (size - whole_batches)

        def evaluate(steps: Lanes, first: int) -> Lanes:
            """The scores at `steps` along the direction. Pairs of lanes straddle the coordinates from `first` on."""
            for i in range(len(point)):
                points[i] = point[i]
            for i in range(size):
                moved = x[i] + steps * direction[i]
                nudge = lanes.with_lane(0.0, 2 * (i - first), DIFFERENCE_STEP)
                nudge = lanes.with_lane(nudge, 2 * (i - first) + 1, -DIFFERENCE_STEP)
                points[free[i]] = (moved + nudge) * scale[free[i]]
            return scores_at(problem, scoring, points)

        best, slope = math.inf, 0.0
        iterations = since_reset = 0
        status = CONVERGED
        while True:
            # Backtrack until the decrease is sufficient. The first pass has no direction, and scores the start.
            step, value, moves = 1.0, math.nan, True
            opening = scores = lanes.full(0.0)
            place = WIDTH
            while True:
                if place == WIDTH:
                    place = spare if step == 1 else 0
                    steps, shorter = lanes.full(step), step
                    for later in range(place + 1, WIDTH):
                        shorter *= BACKTRACKING
                        steps = lanes.with_lane(steps, later, shorter)
                    scores = evaluate(steps, whole_batches if step == 1 else size)
                    opening = scores if step == 1 else opening
                moves = iterations == 0
                for i in range(size):
                    moves |= 10 + x[i] != 10 + (x[i] + step * direction[i])
                if not moves:
                    break
                value = lanes.lane(scores, place)
                if math.isfinite(value) and value <= best + slope * step * SUFFICIENT_DECREASE:
                    break
                if iterations == 0:
                    return NO_START
                step *= BACKTRACKING
                place += 1
            for i in range(size):
                direction[i] *= step
                x[i] += direction[i]

            progress = moves and (iterations == 0 or abs(value - best) > TOLERANCE * (abs(best) + TOLERANCE))
            best = value if moves else best
            if progress:
                for i in range(size):
                    if i % (WIDTH // 2) == 0:
                        scores = opening if i == whole_batches and step == 1 else evaluate(lanes.full(0.0), i)
                    place = 2 * i % WIDTH
                    previous[i] = gradient[i]
                    gradient[i] = (lanes.lane(scores, place) - lanes.lane(scores, place + 1)) / (2 * DIFFERENCE_STEP)
                    status = status if math.isfinite(gradient[i]) else NO_GRADIENT
                iterations += 1
                if status == CONVERGED and iterations >= MAX_ITERATIONS:
                    status = OUT_OF_ITERATIONS
                if status != CONVERGED:
                    break
                updated = iterations > 1 and _update(inverse_hessian, direction, gradient, previous, bent)
                since_reset = since_reset + 1 if updated and since_reset < 2 * size else 0
            elif since_reset == 0:
                break
            else:
                since_reset = 0  # one more try, straight down the latest gradient

            slope = _descend(inverse_hessian, gradient, direction, since_reset == 0)
            if not slope < 0 and since_reset > 0:
                since_reset = 0
                slope = _descend(inverse_hessian, gradient, direction, since_reset == 0)
            if not slope < 0:
                break

        for i in range(size):
            point[free[i]] = x[i] * scale[free[i]]
        return status

    return minimise


@borrowing
@subroutine
def _descend(inverse_hessian: Array, gradient: Array, direction: Array, reset: bool) -> float:
    """Set the quasi-Newton direction, and return the slope along it."""
    slope = 0.0
    for i in range(len(gradient)):
        direction[i] = 0.0
        for j in range(len(gradient)):
            if reset:
                inverse_hessian[i, j] = 1.0 if i == j else 0.0
            direction[i] -= inverse_hessian[i, j] * gradient[j]
        slope += direction[i] * gradient[i]
    return slope


@borrowing
@subroutine
def _update(inverse_hessian: Array, step: Array, gradient: Array, previous: Array, bent: Array) -> bool:
    """The update of Broyden, Fletcher, Goldfarb and Shanno, unless the step met no positive curvature."""
    size = len(step)
    curvature = bending = 0.0
    for i in range(size):
        curvature += step[i] * (gradient[i] - previous[i])
        bent[i] = 0.0
        for j in range(size):
            bent[i] += inverse_hessian[i, j] * (gradient[j] - previous[j])
        bending += bent[i] * (gradient[i] - previous[i])
    if not curvature > 0:
        return False
    stretch = 1 + bending / curvature
    for i in range(size):
        for j in range(i + 1):
            inverse_hessian[i, j] += (stretch * step[i] * step[j] - step[j] * bent[i] - bent[j] * step[i]) / curvature
            inverse_hessian[j, i] = inverse_hessian[i, j]
    return True
