"""The Box-Cox transformation at four powers, from logarithms: `pow` would cost many times all the rest."""

from tsplug.jit import borrowing, inlined, subroutine
from tsplug_native.lanes import Lanes, any_less, store
from tsplug_native.tbats.kernels.halves import halves, side_by_side
from tsplug_native.tbats.kernels.problem import Problem, Work

SERIES_REACH = 0.25  # up to here, twelve terms of exp(x) - 1 give every digit


@borrowing
@subroutine
def box_cox(problem: Problem, rows: int, power: Lanes, work: Work) -> None:
    """Fill `work.inputs`. A power is rounded beside 1 as in R, where that noise steers a search that nears 0."""
    inputs, logs, reciprocal = work.inputs, work.logs, 1 / power
    of_mean = _expm1(power * (problem.log_sum / problem.observed))
    halvings = _halvings(power * problem.spread)
    shrunk, of_mean = side_by_side(power, power) / (1 << halvings), side_by_side(of_mean, of_mean)
    for pair in range(len(logs)):
        excess = of_mean + (1 + of_mean) * _doubled(shrunk * logs[pair], halvings)
        left, right = halves(((1 + excess) - 1) * side_by_side(reciprocal, reciprocal))
        store(inputs, 2 * pair, 0, left)
        store(inputs, 2 * pair + 1, 0, right)
    for row in range(rows, len(inputs)):
        raised = problem.signs[row - rows] * (1 + _expm1(power * problem.inputs[row]))
        store(inputs, row, 0, (raised - 1) * reciprocal)


@inlined
def _expm1(x: Lanes) -> Lanes:
    halvings = _halvings(x)
    return _doubled(x * (1 / (1 << halvings)), halvings)


@inlined
def _halvings(x: Lanes) -> int:
    count, reach = 0, SERIES_REACH
    while any_less(reach, abs(x)):
        count, reach = count + 1, 2 * reach
    return count


@inlined
def _doubled(x: Lanes, times: int) -> Lanes:
    """exp(2^times x) - 1, by Taylor's series in Estrin's order, and by squaring."""
    second = x * x
    fourth = second * second
    low = (1 / 2 + x * (1 / 6)) + second * (1 / 24 + x * (1 / 120))
    middle = (1 / 720 + x * (1 / 5040)) + second * (1 / 40320 + x * (1 / 362880))
    high = (1 / 3628800 + x * (1 / 39916800)) + second * (1 / 479001600)
    excess = x + second * (low + fourth * (middle + fourth * high))
    for _ in range(times):
        excess *= excess + 2
    return excess
