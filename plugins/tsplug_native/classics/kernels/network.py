"""A network of one logistic layer and a linear output (Ripley 1996, chapter 5), trained by least squares.

Its weights are a bias and the inputs' weights for each hidden unit, then those of the output. `signals` has a row of
ones, a row for each input, and room for a row for each hidden unit. Training magnifies a last digit to whole percents,
so every sum runs in the plain order, and the loops are vectorised across sums.
"""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import inlined, kernel, subroutine
from tsplug_native.bfgs import BACKTRACKING, SUFFICIENT_DECREASE
from tsplug_native.interrupts import check_signals

SATURATED = 15.0
EXACT_FIT, TOLERANCE = 1e-4, 1e-8
WORK_BETWEEN_SIGNALS = 50_000_000


@inlined
def _add_multiple(total: Array, factor: float, values: Array) -> None:
    for i in range(len(total)):
        total[i] += values[i] * factor


@inlined
def _fill(values: Array, value: float) -> None:
    for i in range(len(values)):
        values[i] = value


@subroutine
def _forward(weights: Array, size: int, signals: Array, output: Array) -> None:
    fan = len(signals) - size
    _fill(output, weights[size * fan])
    for unit in range(size):
        hidden = signals[fan + unit]
        _fill(hidden, weights[unit * fan])
        for source in range(1, fan):
            _add_multiple(hidden, weights[unit * fan + source], signals[source])
        for t in range(len(hidden)):
            hidden[t] = math.exp(-hidden[t]) if not abs(hidden[t]) > SATURATED else 0.0 if hidden[t] > 0 else math.inf
        for t in range(len(hidden)):
            hidden[t] = 1 / (1 + hidden[t])
        _add_multiple(output, weights[size * fan + 1 + unit], hidden)


@kernel
def outputs(networks: Array, size: int, signals: Array) -> Array:
    """(networks, columns of `signals`)."""
    found = np.empty((len(networks), signals.shape[1]))
    for place in range(len(networks)):
        _forward(networks[place], size, signals, found[place])
    return found


@subroutine
def _loss(weights: Array, size: int, signals: Array, y: Array, decay: float, output: Array) -> float:
    _forward(weights, size, signals, output)
    squares = penalty = 0.0
    for t in range(len(y)):
        squares += (output[t] - y[t]) * (output[t] - y[t])
    for weight in weights:
        penalty += decay * weight * weight
    return squares + penalty


@subroutine
def _backward(weights: Array, signals: Array, y: Array, decay: float, deltas: Array, gradient: Array) -> None:
    """The gradient where `_loss` was last taken, whose output is the last row of `deltas`."""
    size = len(deltas) - 1
    fan, errors = len(signals) - size, deltas[size]
    for t in range(len(y)):
        errors[t] = 2 * (errors[t] - y[t])
    for unit in range(size):
        hidden, delta, weight = signals[fan + unit], deltas[unit], weights[size * fan + 1 + unit]
        for t in range(len(y)):
            delta[t] = errors[t] * weight * (hidden[t] * (1 - hidden[t]))
    for unit in range(size + 1):
        delta, first, last = deltas[unit], unit * fan, fan - 1 if unit < size else size
        shift = 0 if unit < size else fan - 1  # from a weight's place in its unit to its row of `signals`
        for i in range(0, last + 1, 4):  # four sums at once hide the latency of each
            j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
            xi, xj, xk, xm = signals[i + shift if i else 0], signals[j + shift], signals[k + shift], signals[m + shift]
            gi, gj = 2 * decay * weights[first + i], 2 * decay * weights[first + j]
            gk, gm = 2 * decay * weights[first + k], 2 * decay * weights[first + m]
            for t in range(len(y)):
                gi += delta[t] * xi[t]
                gj += delta[t] * xj[t]
                gk += delta[t] * xk[t]
                gm += delta[t] * xm[t]
            gradient[first + i], gradient[first + j], gradient[first + k], gradient[first + m] = gi, gj, gk, gm


@subroutine
def _product(symmetric: Array, vector: Array, sign: float, result: Array) -> float:
    """Set `result` to sign * symmetric @ vector, and return its product with `vector`."""
    _fill(result, 0.0)
    for j in range(len(vector)):
        _add_multiple(result, sign * vector[j], symmetric[j])
    total = 0.0
    for i in range(len(vector)):
        total += result[i] * vector[i]
    return total


@subroutine
def _update(inverse_hessian: Array, step: Array, change: Array, bent: Array, curvature: float) -> None:
    """The update of Broyden, Fletcher, Goldfarb and Shanno. Each element is rounded as its mirror image is."""
    stretch = 1 + _product(inverse_hessian, change, 1.0, bent) / curvature
    for i in range(len(step)):
        row, own_step, own_bent = inverse_hessian[i], step[i], bent[i]
        for j in range(len(step)):
            below = stretch * own_step * step[j] - step[j] * own_bent - own_step * bent[j]
            above = stretch * step[j] * own_step - own_step * bent[j] - step[j] * own_bent
            row[j] += (below if j <= i else above) / curvature


@kernel
def train(weights: Array, size: int, signals: Array, y: Array, decay: float, max_iterations: int) -> None:
    """The variable-metric method of Nash (1990, Algorithm 21), with the exact gradient."""
    count = len(weights)
    work, inverse_hessian, deltas = np.empty((4, count)), np.empty((count, count)), np.empty((size + 1, len(y)))
    gradient, change, direction, start = work[0], work[1], work[2], work[3]
    best = value = _loss(weights, size, signals, y, decay, deltas[size])
    _backward(weights, signals, y, decay, deltas, gradient)
    iterations, since_reset, between_signals = 1, 0, 1 + WORK_BETWEEN_SIGNALS // (count * (count + len(y)))
    while True:
        for i in range(count):
            start[i], change[i] = weights[i], gradient[i]
            if since_reset == 0:
                _fill(inverse_hessian[i], 0.0)
                inverse_hessian[i, i] = 1.0
        slope, step, moves = _product(inverse_hessian, gradient, -1.0, direction), 1.0, False
        while -math.inf < slope < 0:
            moves = False
            for i in range(count):
                weights[i] = start[i] + step * direction[i]
                moves |= 10 + start[i] != 10 + weights[i]
            if moves:
                value = _loss(weights, size, signals, y, decay, deltas[size])
            if not moves or value <= best + slope * step * SUFFICIENT_DECREASE:
                break
            step *= BACKTRACKING
        progress = value > EXACT_FIT and abs(value - best) > TOLERANCE * (abs(best) + TOLERANCE)
        if slope < 0 and (moves or not progress):
            best = value
        if moves and progress:
            _backward(weights, signals, y, decay, deltas, gradient)
            iterations, curvature = iterations + 1, 0.0
            for i in range(count):
                direction[i], change[i] = step * direction[i], gradient[i] - change[i]
                curvature += direction[i] * change[i]
            since_reset = since_reset + 1 if curvature > 0 and since_reset < 2 * count else 0
            if since_reset:
                _update(inverse_hessian, direction, change, start, curvature)
            if iterations % between_signals == 0:
                check_signals()
        elif since_reset == 0:
            return
        else:
            since_reset = 0  # one more try, straight down the latest gradient
        if iterations >= max_iterations:
            return
