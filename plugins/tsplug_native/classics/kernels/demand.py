"""The smoothing of demands and of the intervals between them (Croston 1972)."""

import numpy as np
from numpy.typing import NDArray

from tsplug import Array
from tsplug.jit import kernel


@kernel
def smoothed_demand(y: Array, firsts: NDArray[np.intp], stops: NDArray[np.intp], alpha: float) -> Array:
    """The size and the interval after each `y[first:stop]`; NaN where it has no value, or a negative one.

    A gap is no time at all. A span that extends the one before it goes on from there.
    """
    found = np.empty((2, len(stops)))
    row, size, interval, waited, gain, lowest = 0, 0.0, 0.0, 0.0, 1.0, 0.0
    for span in range(len(stops)):
        if span == 0 or firsts[span] != firsts[span - 1] or stops[span] < row:
            row, size, interval, waited, gain, lowest = firsts[span], 0.0, 0.0, 0.0, 1.0, 0.0
        for value in y[row : stops[span]]:  # with no branch, since demands come at random
            demand, known = np.float64(value > 0), value if value == value else 0.0
            waited += value == value
            size += demand * gain * (known - size)
            interval += demand * gain * (waited - interval)
            waited *= 1 - demand
            gain, lowest = min(gain, alpha + (1 - demand)), min(lowest, known)
        row = stops[span]
        found[0, span], found[1, span] = size if lowest == 0 and interval + waited else np.nan, interval or 1.0
    return found
