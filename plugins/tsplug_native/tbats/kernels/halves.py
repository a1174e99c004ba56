"""Wide lanes as two halves, each with a number for the same four points."""

from tsplug.jit import inlined
from tsplug_native.lanes import QUAD, Lanes, full, lane, quad, with_lane


@inlined
def side_by_side(left: Lanes, right: Lanes) -> Lanes:
    both = full(0.0)
    for which in range(QUAD):
        both = with_lane(with_lane(both, which, lane(left, which)), QUAD + which, lane(right, which))
    return both


@inlined
def halves(both: Lanes) -> tuple[Lanes, Lanes]:
    left = quad(lane(both, 0), lane(both, 1), lane(both, 2), lane(both, 3))
    return left, quad(lane(both, 4), lane(both, 5), lane(both, 6), lane(both, 7))


@inlined
def halves_added(both: Lanes) -> Lanes:
    left, right = halves(both)
    return left + right
