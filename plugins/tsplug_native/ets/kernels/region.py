"""Where the smoothing parameters may lie. Each function returns a slack, which is negative outside."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import kernel, subroutine
from tsplug_native.ets.form import FIXED, NONE, Problem, Smoothing
from tsplug_native.lanes import QUAD, Lanes, any_less, store
from tsplug_native.stability import schur_cohn

ROOT_RADIUS = 1 + 1e-10  # R's allowance for rounding
ON_EDGE = -1e-300  # a slack of zero is inside


@subroutine
def any_inside(slack: Lanes) -> bool:
    return any_less(ON_EDGE, slack)


@subroutine
def parameter_slack(problem: Problem, smoothing: tuple[Lanes, ...], work: Array) -> Lanes:
    """The usual region, the admissible one (Hyndman, Akram and Archibald 2008, tables 1 and 2), or both."""
    alpha, beta, gamma, phi = smoothing
    slack: Lanes = math.inf
    if problem.usual:
        for which in range(len(smoothing)):
            if problem.places[which] != FIXED:
                value = smoothing[which]
                slack = min(slack, min(value - problem.lower[which], problem.upper[which] - value))
        if problem.places[1] != FIXED:
            slack = min(slack, alpha - beta)
        if problem.places[2] != FIXED:
            slack = min(slack, (1 - alpha) - gamma)
    if not problem.admissible:
        return slack

    reach, m = 1 / phi, problem.form.period
    slack = min(slack, min(phi, 1 + 1e-8 - phi))
    slack = min(slack, min(alpha + gamma - (1 - reach), 1 + reach - alpha - gamma))
    if problem.form.season == NONE:
        return min(slack, min(beta - alpha * (phi - 1), (1 + phi) * (2 - alpha) - beta))
    share = gamma * (1 / m)
    slack = min(slack, min(gamma, beta + (1 - phi) * (share + alpha)))
    slack = min(slack, alpha - (1 - reach) + 0.5 * share * reach * (1 - m + phi + phi * m))
    if problem.form.trend == NONE:
        return slack

    # A root can reach the unit circle only at an angle t with beta (1 + phi) = (2 - alpha - gamma) |1 - phi e^it|^2,
    # and only if t > pi / m. That settles most points without looking at the roots.
    surely_stable = (2 - alpha - gamma) * ((1 - phi) * (1 - phi) + phi * (8 / m**2)) - beta * (1 + phi)
    if any_inside(min(slack, 0 - min(surely_stable, min(alpha, beta)))):
        slack = min(slack, _schur_cohn(alpha, beta, gamma, phi, m, work))
    return slack


@kernel
def is_stable(smoothing: Smoothing, period: int) -> bool:
    alpha, beta, gamma, phi = smoothing
    return any_inside(_schur_cohn(alpha, beta, gamma, phi, period, np.empty((period + 2, QUAD))))


@subroutine
def _schur_cohn(alpha: Lanes, beta: Lanes, gamma: Lanes, phi: Lanes, m: int, polynomial: Array) -> Lanes:
    """The roots of the characteristic polynomial lie in the disc if no reflection coefficient exceeds 1 (Jury 1964)."""
    middle, scale = alpha + beta - alpha * phi, 1.0
    for power in range(m + 2):
        coefficient: Lanes = middle
        if power <= 1:
            coefficient = alpha + beta - phi if power else 1.0
        elif power >= m:
            coefficient = middle + gamma - 1 if power == m else phi * (1 - alpha - gamma)
        store(polynomial, power, 0, coefficient * scale)
        scale *= 1 / ROOT_RADIUS
    return schur_cohn(polynomial, m + 1)
