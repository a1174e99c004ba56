"""The recursions of complex exponential smoothing (Svetunkov, Kourentzes and Ord 2022).

The forecast is the sum of two levels, each with its potential: one from the last row, and one from the last cycle.
`states` has a row for each level and the next for its potential, the non-seasonal pair first.
"""

import math
from typing import Any

import numpy as np

from tsplug import Array
from tsplug.jit import inlined, kernel, subroutine
from tsplug_native import simplex
from tsplug_native.innovations.forms import FULL, PARTIAL, SIMPLE
from tsplug_native.lanes import QUAD, Lanes, lane, load, quad, store

MAX_EVALUATIONS = 1000

Gains = tuple[Lanes, Lanes, Lanes, Lanes]  # of the potential on the level and on itself, then of the error on both
Problem = tuple[int, Array]  # the form, and the first guess of the states


@inlined
def _complex_gains(real: Lanes, imaginary: Lanes) -> Gains:
    return imaginary - 1, 1 - real, real - imaginary, real + imaginary


@inlined
def _gains(form: int, points: Array) -> tuple[Gains, Gains]:
    zero = quad(0, 0, 0, 0)
    first, still = _complex_gains(load(points, 0, 0), load(points, 1, 0)), (zero, zero, zero, zero)
    if form == FULL:
        return first, _complex_gains(load(points, 2, 0), load(points, 3, 0))
    if form == PARTIAL:
        return first, (zero, zero, load(points, 2, 0), zero)
    return (still, first) if form == SIMPLE else (first, still)


@inlined
def _updated(gains: Gains, level: Lanes, potential: Lanes, error: Lanes) -> tuple[Lanes, Lanes]:
    return level + gains[0] * potential + gains[2] * error, level + gains[1] * potential + gains[3] * error


@subroutine
def _sweep(gains: tuple[Gains, Gains], y: Array, direction: int, states: Array) -> Lanes:
    """Carry the `states`, a column for each lane, forwards or backwards through `y`. Returns the squared errors."""
    period, zero = len(states) // 2 - 1, quad(0, 0, 0, 0)
    level, potential, squares = load(states, 0, 0), load(states, 1, 0), zero
    row = 0 if direction > 0 else len(y) - 1
    season = row % period
    for _ in range(len(y)):
        seasonal = load(states, 2 * season + 2, 0)
        error = zero if math.isnan(y[row]) else y[row] - seasonal - level
        squares += error * error
        level, potential = _updated(gains[0], level, potential, error)
        seasonal, seasonal_potential = _updated(gains[1], seasonal, load(states, 2 * season + 3, 0), error)
        store(states, 2 * season + 2, 0, seasonal)
        store(states, 2 * season + 3, 0, seasonal_potential)
        row, season = row + direction, season + direction
        season = 0 if season == period else period - 1 if season < 0 else season
    store(states, 0, 0, level)
    store(states, 1, 0, potential)
    return squares


@subroutine
def _backcast(gains: tuple[Gains, Gains], y: Array, guess: Array, states: Array) -> None:
    for i in range(len(guess)):
        store(states, i, 0, guess[i])
    for direction in range(1, -2, -2):
        _sweep(gains, y, direction, states)


@inlined
def _is_stable(gains: Gains, which: int) -> bool:
    """Whether old errors fade: Jury's conditions on the discount matrix."""
    kept, across = 1 - lane(gains[2], which), 1 - lane(gains[3], which)
    trace, determinant = kept + lane(gains[1], which), kept * lane(gains[1], which) - lane(gains[0], which) * across
    return determinant <= 1 and abs(trace) <= 1 + determinant


@subroutine
def _evaluate(problem: Problem, y: Array, points: Array, work: Array) -> tuple[Lanes, tuple[Gains, Gains]]:
    gains = _gains(problem[0], points)
    _backcast(gains, y, problem[1], work)
    return _sweep(gains, y, 1, work), gains


@subroutine
def _loss(problem: Problem, rows: int, run: Any, which: int, penalty: float) -> Any:
    squares, gains = lane(run[0], which), run[1]
    return squares if squares < math.inf and _is_stable(gains[0], which) and _is_stable(gains[1], which) else penalty


_descend = simplex.minimiser(_evaluate, _loss)


@kernel
def minimise(form: int, y: Array, point: Array, states: Array, gains: Array) -> float:
    """Move `point` to the least squares, which are returned. Fills in its `gains`, and backcasts the `states`."""
    work = np.empty((len(states), QUAD))
    squares, found = _descend((form, states), y, work, point, MAX_EVALUATIONS, 3 * len(y))
    _backcast(found, y, states, work)
    for i in range(len(states)):
        states[i] = work[i, 0]
    for i in range(8):
        gains[i] = lane(found[i // 4][i % 4], 0)
    return lane(squares, 0)


@inlined
def _advance(gains: Array, states: Array, at: int, error: float) -> None:
    states[0], states[1] = _updated(gains, states[0], states[1], error)  # type: ignore[arg-type]
    seasonal = (gains[4], gains[5], gains[6], gains[7])
    states[at], states[at + 1] = _updated(seasonal, states[at], states[at + 1], error)


@kernel
def run(
    gains: Array, states: Array, y: Array, origins: np.ndarray, innovations: Array, fitted: Array, paths: Array
) -> None:
    """Fill `fitted`, and `paths` (origins, paths, h) with what the `innovations` lead to. The origins increase."""
    period, place, ahead = len(states) // 2 - 1, 0, np.empty(len(states))
    for row in range(len(y) + 1):
        while place < len(origins) and origins[place] == row:
            for path in range(len(innovations)):
                for i in range(len(states)):
                    ahead[i] = states[i]
                for step in range(innovations.shape[1]):
                    at = 2 * ((row + step) % period) + 2
                    paths[place, path, step] = ahead[0] + ahead[at] + innovations[path, step]
                    _advance(gains, ahead, at, innovations[path, step])
            place += 1
        if row < len(y):
            at = 2 * (row % period) + 2
            fitted[row] = states[0] + states[at]
            _advance(gains, states, at, 0.0 if math.isnan(y[row]) else y[row] - fitted[row])
