"""Minus twice the log likelihood (De Livera, Hyndman and Snyder 2011, equation 9), and where R admits it."""

import math

from tsplug import Array
from tsplug.jit import borrowing, inlined, subroutine
from tsplug_native.lanes import Lanes, any_less, lane, load, quad, store, where_less
from tsplug_native.stability import nyquist, routh_hurwitz, schur_cohn
from tsplug_native.tbats.characteristic import CIRCLE_POINTS, IN_DISC, ON_CIRCLE, RADIUS
from tsplug_native.tbats.form import DAMPED
from tsplug_native.tbats.kernels.powers import box_cox
from tsplug_native.tbats.kernels.problem import Problem, Work, smoothing_of
from tsplug_native.tbats.kernels.recursion import AR, MA, squared_errors

LEAST_DAMPING = 0.8
PERFECT_FIT = 1e-300  # stands for a sum of squares of zero


@borrowing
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
        box_cox(problem, len(y), where_less(0.0, slack, power, 0.0), work)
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
    if problem.domain == ON_CIRCLE:
        return nyquist(work.polynomial, CIRCLE_POINTS)
    degree = terms.shape[1] - 1
    return schur_cohn(work.polynomial, degree) if problem.domain == IN_DISC else routh_hurwitz(work.polynomial, degree)
