"""The LSTM recursion (Gers et al. 2000) and its gradient through time (Werbos 1990), on blocks of samples.

A block has its samples on the last axis, so that each gate is one long row of SIMD lanes. For each block:
`stacked[t]` is (input at t, 1, output at t - 1), `gates[t]` is (input, forget, candidate, output), as in Keras, and
`cells[t]` is the memory at t - 1. `weights` maps the first to the second.
"""

import numpy as np
from numpy.typing import NDArray

from tsplug.jit import kernel, subroutine
from tsplug_keras.kernels.products import COLUMNS, add_product

Floats = NDArray[np.float32]
single = np.float32

ZERO, HALF, ONE = single(0), single(0.5), single(1)
SATURATED = single(4.5)
NEGLIGIBLE = single(1e-24)


@subroutine
def tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction at x / 2, doubled. Unlike libm's, it runs in SIMD lanes."""
    half = HALF * x
    half = SATURATED if half > SATURATED else half
    half = -SATURATED if half < -SATURATED else half
    square = half * half
    odd = half * (single(135135) + square * (single(17325) + square * (single(378) + square)))
    even = single(135135) + square * (single(62370) + square * (single(3150) + square * single(28)))
    return (odd + odd) * even / (odd * odd + even * even)


@subroutine
def sigmoid_in_place(values: Floats) -> None:
    for at in range(len(values)):
        values[at] = HALF + HALF * tanh(HALF * values[at])


@subroutine
def activate_in_place(values: Floats, relu: bool) -> None:
    if relu:
        for at in range(len(values)):
            values[at] = ZERO if values[at] < ZERO else values[at]
    else:
        for at in range(len(values)):
            values[at] = tanh(values[at])


@subroutine
def slope(activated: np.float32, relu: bool) -> np.float32:
    return (ONE if activated > ZERO else ZERO) if relu else ONE - activated * activated


@subroutine
def flushed(value: np.float32) -> np.float32:
    """A vanishing gradient would go subnormal, which many processors compute a hundred times slower."""
    return ZERO if abs(value) < NEGLIGIBLE else value


@kernel
def forward(weights: Floats, stacked: Floats, gates: Floats, cells: Floats, relu: bool) -> None:
    """Fill in the gates, the memory and the outputs, given the inputs and the first state.

    Where no gradient will be asked for, one row of gates and one of cells are enough, and are reused.
    """
    size = cells.shape[2] * cells.shape[3]
    for block in range(len(gates)):
        for time in range(stacked.shape[1] - 1):
            gate = gates[block, time % gates.shape[1]].reshape(4 * size)
            gate.fill(0)
            add_product(gates[block, time % gates.shape[1]], weights, stacked[block, time])
            sigmoid_in_place(gate[: 2 * size])
            activate_in_place(gate[2 * size : 3 * size], relu)
            sigmoid_in_place(gate[3 * size :])
            admit, forget, candidate, emit = gate[:size], gate[size:], gate[2 * size :], gate[3 * size :]
            before = cells[block, time % cells.shape[1]].reshape(size)
            cell = cells[block, (time + 1) % cells.shape[1]].reshape(size)
            output = stacked[block, time + 1].reshape(-1)[-size:]
            for at in range(size):
                cell[at] = output[at] = forget[at] * before[at] + admit[at] * candidate[at]
            activate_in_place(output, relu)
            for at in range(size):
                output[at] *= emit[at]


@kernel
def backward(
    transposed: Floats,
    stacked: Floats,
    gates: Floats,
    cells: Floats,
    relu: bool,
    by_stacked: Floats,
    by_cell: Floats,
    by_weights: Floats,
) -> None:
    """Add to the loss's derivatives, which start as those by each output and by the last memory.

    `by_cell` ends as the derivative by the first memory. The gates are used up.
    """
    size = cells.shape[2] * cells.shape[3]
    shown = np.empty(size, single)
    rows, lanes = stacked.shape[2:]
    by_sample = np.zeros((lanes, rows + -rows % COLUMNS), single)
    for block in range(len(gates)):
        by_padded = np.zeros((gates.shape[2], by_sample.shape[1]), single)
        by_memory = by_cell[block].reshape(size)
        for time in range(gates.shape[1] - 1, -1, -1):
            gate = gates[block, time].reshape(4 * size)
            admit, forget, candidate, emit = gate[:size], gate[size:], gate[2 * size :], gate[3 * size :]
            before, cell = cells[block, time].reshape(size), cells[block, time + 1].reshape(size)
            by_output = by_stacked[block, time + 1].reshape(-1)[-size:]
            for at in range(size):
                shown[at] = cell[at]
            activate_in_place(shown, relu)
            for at in range(size):
                by_shown, opening, value = flushed(by_output[at]) * emit[at], emit[at], shown[at]
                by_memory[at] += by_shown * slope(value, relu)
                emit[at] = by_shown * value * (ONE - opening)
            for at in range(size):
                by_admitted, opening, value = by_memory[at] * admit[at], admit[at], candidate[at]
                admit[at] = by_admitted * value * (ONE - opening)
                candidate[at] = by_admitted * slope(value, relu)
            for at in range(size):
                by_before, opening = flushed(by_memory[at] * forget[at]), forget[at]
                forget[at] = by_before * before[at] * (ONE - opening)
                by_memory[at] = by_before
            add_product(by_stacked[block, time], transposed, gates[block, time])
            given = stacked[block, time]
            for lane in range(lanes):
                for row in range(rows):
                    by_sample[lane, row] = given[row, lane]
            add_product(by_padded, gates[block, time], by_sample)
        for unit in range(len(by_padded)):
            for row in range(rows):
                by_weights[block, unit, row] += by_padded[unit, row]
