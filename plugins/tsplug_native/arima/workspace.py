"""The arrays of one evaluation, cut from one allocation: on a short series, `malloc` would cost a fifth of the time.

They last until the next `release`, and no longer than the space does. Its first element counts those that are taken.
"""

from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.lanes import LanesArray


@borrowing
@subroutine
def release(space: LanesArray) -> None:
    space[0] = 1.0


@borrowing
@subroutine
def empty(space: LanesArray, length: int) -> LanesArray:
    taken = int(lanes.lane(space[0], 0))
    if taken + length >= len(space):
        raise MemoryError("ARIMA's work space is too small.")
    space[0] = taken + length
    return lanes.part(space, taken, length)


@borrowing
@subroutine
def zeros(space: LanesArray, length: int) -> LanesArray:
    array = empty(space, length)
    for index in range(length):
        array[index] = 0.0
    return array
