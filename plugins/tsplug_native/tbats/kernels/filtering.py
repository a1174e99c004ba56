"""Runs a fitted model over a series, and forecasts from rows of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug import Array
from tsplug.jit import borrowing, kernel, subroutine


class System(NamedTuple):
    """y = w' x + e, and then x = F x + g e. F is sparse, and is given by its entries."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    entries: Array
    gain: Array  # g
    readouts: Array  # w', and then any other combinations of the states that are wanted


@kernel
def run(system: System, state: Array, y: Array, origins: NDArray[np.intp], h: int) -> tuple[Array, Array]:
    """Move `state` past `y`. Returns the readouts before each row and after the last, and forecasts from `origins`."""
    readings, forecasts = np.empty((len(y) + 1, len(system.readouts))), np.empty((len(origins), h))
    ahead, spare, done = np.empty(len(state)), np.empty(len(state)), 0
    for t in range(len(y) + 1):
        for which in range(len(system.readouts)):
            readings[t, which] = _read(system.readouts, which, state)
        while done < len(origins) and origins[done] == t:
            for i in range(len(state)):
                ahead[i] = state[i]
            for step in range(h):
                forecasts[done, step] = _read(system.readouts, 0, ahead)
                _advance(system, ahead, 0.0, spare)
            done += 1
        if t < len(y):
            _advance(system, state, y[t] - readings[t, 0] if y[t] == y[t] else 0.0, spare)
    return readings, forecasts


@borrowing
@subroutine
def _read(readouts: Array, which: int, state: Array) -> float:
    total = 0.0
    for i in range(len(state)):
        total += readouts[which, i] * state[i]
    return total


@borrowing
@subroutine
def _advance(system: System, state: Array, error: float, before: Array) -> None:
    for i in range(len(state)):
        before[i], state[i] = state[i], system.gain[i] * error
    for entry in range(len(system.entries)):
        state[system.rows[entry]] += system.entries[entry] * before[system.columns[entry]]
