"""R's two objectives, for eight points at a time."""

from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.arima import abridgement, arma, kalman, workspace
from tsplug_native.arima.problem import DIFFUSE_VARIANCE, Problem
from tsplug_native.arima.sums import Sums, conditional_sums, exact_sums
from tsplug_native.interrupts import check_signals
from tsplug_native.lanes import Lanes, LanesArray

# How a point is scored: by conditional squares, by likelihood, or by likelihood with its AR parts made stationary.
CONDITIONAL, EXACT, EXACT_STATIONARY = range(3)
LONG_JOB = 200_000  # rows times lags, from which a fit lasts long enough for Ctrl-C to matter


@borrowing
@subroutine
def to_coefficients(problem: Problem, scoring: int, points: LanesArray) -> None:
    """Replace the optimiser's `points` by the coefficients that they stand for."""
    if scoring == EXACT_STATIONARY:
        arma.make_stationary(points, 0, problem.p)
        arma.make_stationary(points, problem.p + problem.q, problem.P)


@borrowing
@subroutine
def sums_at(problem: Problem, scoring: int, points: LanesArray) -> Sums:
    """This leaves the coefficients in `points`."""
    to_coefficients(problem, scoring, points)
    skipped, no_errors = abridgement.omitted_rows(problem), problem.delta[:0]
    while True:
        if len(problem.table) * problem.lags > LONG_JOB:
            check_signals()
        workspace.release(problem.space)
        phi, theta = arma.polynomials(problem, points)
        if scoring == CONDITIONAL:
            sums = conditional_sums(problem, points, phi, theta, skipped, no_errors)
        else:
            gamma = arma.covariances_for(problem, phi, theta)
            # Only the filter can leave out the rows that a nearly nonstationary AR makes look diffuse.
            if not problem.complete or lanes.any_less(DIFFUSE_VARIANCE, gamma[0]):
                started = kalman.start_filter(problem, phi, theta, gamma)
                return kalman.advance(problem, points, started, 0, len(problem.table), no_errors)
            sums = exact_sums(problem, points, phi, gamma, skipped)
        if not (skipped and lanes.any_nan(sums.squares)):
            return sums
        skipped = 0


@borrowing
@subroutine
def score(sums: Sums) -> Lanes:
    """Minus the log-likelihood for each observation, less a constant, with the variance concentrated out."""
    return 0.5 * (lanes.log(sums.squares / sums.count) + sums.logs / sums.count)
