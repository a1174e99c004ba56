"""Minus twice the log likelihood (De Livera, Hyndman and Snyder 2011, equation 9), and where R admits it."""

import math

from tsplug import Array
from tsplug.jit import inlined, subroutine
from tsplug_native.lanes import Lanes, any_less, lane, load, quad, store, where_less
from tsplug_native.stability import routh_hurwitz, schur_cohn
from tsplug_native.tbats.characteristic import RADIUS
from tsplug_native.tbats.form import DAMPED
from tsplug_native.tbats.kernels.problem import Problem, Work, smoothing_of
from tsplug_native.tbats.kernels.recursion import AR, MA, squared_errors

LEAST_DAMPING = 0.8
PERFECT_FIT = 1e-300  # stands for a sum of squares of zero
SERIES_REACH = 0.04  # eight terms of exp(x) - 1 give every digit up to here


@subroutine
def evaluate(problem: Problem, y: Array, points: Array, work: Work) -> tuple[Lanes, Lanes, Lanes]:
    """For each column of `points`: a slack that is positive if R admits it, the sum of squares, and the power."""
    parameters = work.parameters
    for i in range(len(parameters)):
        store(parameters, i, 0, load(points, i, 0) * problem.scale[i])
    power, slack = quad(1, 1, 1, 1), quad(1, 1, 1, 1)
    alpha, phi, beta, first_gamma = smoothing_of(problem, parameters)
    if problem.trend == DAMPED:
        slack = where_less(min(phi - LEAST_DAMPING, 1 - phi), 0.0, -1.0, slack)
    if problem.box_cox:
        power = load(parameters, 0, 0)
        slack = min(slack, min(power - problem.lower, problem.upper - power))
    if not any_less(0.0, slack):
        return slack, slack, power
    if problem.box_cox:
        _transform(problem, len(y), power, work.inputs)
    squares = squared_errors(problem, y, work)
    slack = min(slack, _forgetting(problem, alpha, phi, beta, first_gamma, work))
    for column, order, sign in ((AR, problem.p, -1.0), (MA, problem.q, 1.0)):
        store(work.polynomial, 0, 0, 1.0)
        for lag in range(order):
            sign *= RADIUS
            store(work.polynomial, lag + 1, 0, sign * load(work.arma, lag, column))
        slack = min(slack, schur_cohn(work.polynomial, order))
    return slack, squares, power


@inlined
def deviance(problem: Problem, rows: int, run: tuple[Lanes, ...], which: int, penalty: float) -> float:
    """In one lane of what `evaluate` gave, or `penalty` where there is none."""
    slack, squares, power = run
    value = problem.refusal
    if lane(slack, which) > 0:
        jacobian = 2 * (lane(power, which) - 1) * problem.log_sum
        value = problem.observed * math.log(lane(squares, which) + PERFECT_FIT) - jacobian
    return value if value < math.inf else penalty


@inlined
def _forgetting(problem: Problem, alpha: Lanes, phi: Lanes, beta: Lanes, first_gamma: int, work: Work) -> Lanes:
    """Positive if the roots of the characteristic polynomial are within the radius."""
    terms, decay = problem.terms, 1 - phi
    linear, constant = decay + alpha + phi * beta, alpha * decay + phi * beta
    for power in range(terms.shape[1]):
        coefficient = terms[0, power] + linear * terms[1, power] + constant * terms[2, power]
        for gamma in range((len(terms) - 3) // 2):
            response = terms[3 + 2 * gamma, power] + decay * terms[4 + 2 * gamma, power]
            coefficient += load(work.parameters, first_gamma + gamma, 0) * response
        store(work.polynomial, power, 0, coefficient)
    degree = terms.shape[1] - 1
    return routh_hurwitz(work.polynomial, degree) if len(problem.waves) else schur_cohn(work.polynomial, degree)


@inlined
def _transform(problem: Problem, rows: int, power: Lanes, inputs: Array) -> None:
    """Box-Cox from the logarithms, by a series and doublings, since `pow` would cost more than all the rest.

    The sum with 1 is rounded as in R, where that noise steers the search when the power is nearly 0.
    """
    reciprocal, shrunk = 1 / power, power / (1 << problem.halvings)
    for row in range(len(inputs)):
        x = shrunk * problem.inputs[row]
        square = x * x
        tail = (1 / 720 + x * (1 / 5040)) + square * (1 / 40320)
        tail = (1 / 2 + x * (1 / 6)) + square * ((1 / 24 + x * (1 / 120)) + square * tail)
        store(inputs, row, 0, x + square * tail)
    for _ in range(problem.halvings):
        for row in range(len(inputs)):
            excess = load(inputs, row, 0)
            store(inputs, row, 0, excess * (excess + 2))
    for row in range(len(inputs)):
        sign = 1.0 if row < rows else problem.signs[row - rows]
        store(inputs, row, 0, (sign * (1 + load(inputs, row, 0)) - 1) * reciprocal)
