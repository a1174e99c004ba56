"""The robustness weights of STL's outer loop."""

from tsplug.contract.history import Array
from tsplug.jit import kernel, subroutine

SHORT_RUN = 10


@kernel
def bisquare_weights(y: Array, seasonal: Array, trend: Array, weights: Array) -> None:
    """Tukey's weights, which reach zero at six times the median size of the remainder."""
    for t in range(len(y)):
        weights[t] = abs(y[t] - (trend[t] + seasonal[t]))
    limit = 6 * selected_median(weights)
    for t in range(len(y)):
        size = abs(y[t] - (trend[t] + seasonal[t]))
        taper = 1.0 if size <= 0.001 * limit else 1 - (size / limit) * (size / limit) if size <= 0.999 * limit else 0.0
        weights[t] = taper * taper


@subroutine
def selected_median(x: Array) -> float:
    """The median by Hoare's selection, which reorders `x`.

    When a cut falls between the two middle places, only the shorter side is followed, so the other place keeps a
    nearby value. R's `stl` has this slip, and an exact median would move the fit off R's in the third digit.
    """
    below, above = (len(x) - 1) // 2, len(x) // 2
    low, high = 0, len(x) - 1
    while high - low > (SHORT_RUN if low else 0):
        left_end, right_start = partition(x, low, high)
        left_is_shorter = left_end - low <= high - right_start
        if below <= left_end if left_is_shorter else above < right_start:
            high = left_end
        else:
            low = right_start
    for end in range(low + 1, high + 1):
        for place in range(end, low, -1):
            order(x, place - 1, place)
    return (x[below] + x[above]) / 2


@subroutine
def partition(x: Array, low: int, high: int) -> tuple[int, int]:
    """Split around the median of the first, middle and last values (Singleton 1969)."""
    middle = (low + high) // 2
    order(x, low, middle)
    order(x, middle, high)
    order(x, low, middle)
    pivot = x[middle]
    while True:
        low, high = low + 1, high - 1
        while x[high] > pivot:
            high -= 1
        while x[low] < pivot:
            low += 1
        if low > high:
            return high, low
        x[low], x[high] = x[high], x[low]


@subroutine
def order(x: Array, first: int, second: int) -> None:
    if x[first] > x[second]:
        x[first], x[second] = x[second], x[first]
