"""R's two objectives, for eight points at a time."""

from tsplug import Array
from tsplug.jit import subroutine
from tsplug_native import lanes
from tsplug_native.arima import arma, kalman, recursions
from tsplug_native.arima.problem import DIFFUSE_VARIANCE, Problem
from tsplug_native.arima.recursions import Sums
from tsplug_native.interrupts import check_signals
from tsplug_native.lanes import Lanes, LanesArray

# How a point is scored: by conditional squares, by likelihood, or by likelihood with its AR parts made stationary.
CONDITIONAL, EXACT, EXACT_STATIONARY = range(3)
LONG_JOB = 200_000  # rows times lags, from which a fit lasts long enough for Ctrl-C to matter


@subroutine
def sums_at(problem: Problem, scoring: int, points: LanesArray, errors: Array) -> Sums:
    """Under EXACT_STATIONARY this replaces `points` by the coefficients that they stand for."""
    if len(problem.table) * (len(problem.delta) + problem.ar_lags[-1] + problem.ma_lags[-1]) > LONG_JOB:
        check_signals()
    if scoring == EXACT_STATIONARY:
        arma.make_stationary(points, 0, problem.p)
        arma.make_stationary(points, problem.p + problem.q, problem.P)
    phi, theta = arma.polynomials(problem, points)
    if scoring == CONDITIONAL:
        return recursions.conditional_sums(problem, points, phi, theta, errors)
    ar_lags, ma_lags = problem.ar_lags, problem.ma_lags
    width = max(ar_lags[-1], ma_lags[-1])
    gamma = arma.autocovariances(phi, theta, ar_lags, ma_lags, max(width + 1, len(problem.delta)))
    column = arma.state_covariances(phi, gamma, ar_lags, width)
    # Only the filter can leave out the rows that a nearly nonstationary AR makes look diffuse.
    if problem.complete and len(errors) == 0 and not lanes.any_less(DIFFUSE_VARIANCE, gamma[0]):
        return recursions.exact_sums(problem, points, phi, gamma, column)
    started = kalman.start_filter(problem, phi, theta, column)
    return kalman.advance(problem, points, started, 0, len(problem.table), errors)


@subroutine
def score(sums: Sums) -> Lanes:
    """Minus the log-likelihood for each observation, less a constant, with the variance concentrated out."""
    return 0.5 * (lanes.log(sums.squares / sums.count) + sums.logs / sums.count)
