"""The Hessian of the score, by R's differences."""

from tsplug import Array
from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.arima.objective import score, sums_at, to_coefficients
from tsplug_native.arima.problem import Problem
from tsplug_native.lanes import WIDTH, LanesArray

CORNERS = 4


@borrowing
@subroutine
def curvature(problem: Problem, scoring: int, steps: Array, points: LanesArray, matrices: Array) -> None:
    """The rows of `steps` are a point, the `inner` steps of its gradients, and the `outer` steps between those.

    `matrices` starts as zeros, and gets the Hessian above the Jacobian of the coefficients. Both are in units of
    `inner`, which is 0 for a fixed coefficient. `points` is room to work in.
    """
    point, inner, outer = steps[0], steps[1], steps[2]
    size = len(point)
    for i in range(size):
        # Each pair of coordinates takes four lanes, for the corners of its rectangle.
        for first in range(0, size if inner[i] else 0, WIDTH // CORNERS):
            wanted = False
            for j in range(size):
                points[j] = point[j]
            for place in range(min(WIDTH, CORNERS * (size - first))):
                j = first + place // CORNERS
                wanted |= _share(inner, outer, i, j) != 0
                points[i] += lanes.with_lane(0.0, place, -outer[i] if place & 2 else outer[i])
                points[j] += lanes.with_lane(0.0, place, -inner[j] if place & 1 else inner[j])
            if wanted:
                scores = score(sums_at(problem, scoring, points))
                for j in range(first, min(first + WIDTH // CORNERS, size)):
                    place = CORNERS * (j - first)
                    rise = lanes.lane(scores, place) - lanes.lane(scores, place + 1)
                    rise -= lanes.lane(scores, place + 2) - lanes.lane(scores, place + 3)
                    share = _share(inner, outer, i, j)
                    if share:
                        matrices[i, j] += rise * inner[i] / outer[i] * share
                        matrices[j, i] += rise * inner[i] / outer[i] * share

        for j in range(size):
            points[j] = lanes.with_lane(point[j], 1, point[j] + inner[j] * (i == j))
        to_coefficients(problem, scoring, points)
        for j in range(size):
            matrices[size + j, i] = lanes.lane(points[j], 1) - lanes.lane(points[j], 0)


@borrowing
@subroutine
def _share(inner: Array, outer: Array, i: int, j: int) -> float:
    """The weight of a rectangle in the symmetric Hessian. One that is its own mirror image is scored only once."""
    if inner[j] == 0:
        return 0.0
    if i != j and inner[i] == outer[i] and inner[j] == outer[j]:
        return 0.25 * (j < i)
    return 0.125
