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
    size = interval = np.nan
    row = waited = 0
    negative = False
    for span in range(len(stops)):
        if span == 0 or firsts[span] != firsts[span - 1] or stops[span] < row:
            row, waited, size, interval, negative = firsts[span], 0, np.nan, np.nan, False
        for value in y[row : stops[span]]:
            waited += value == value
            negative |= value < 0
            if value > 0:
                size = size + alpha * (value - size) if size == size else value
                interval = interval + alpha * (waited - interval) if interval == interval else float(waited)
                waited = 0
        row = stops[span]
        found[0, span] = np.nan if negative else 0.0 if size != size and waited else size
        found[1, span] = interval if interval == interval else 1.0
    return found
