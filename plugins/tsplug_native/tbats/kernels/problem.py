"""What the kernels are told of a form and a series, and the space that they work in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug import Array
from tsplug.jit import inlined, subroutine
from tsplug_native import lanes
from tsplug_native.lanes import QUAD, Lanes, LanesArray, load
from tsplug_native.tbats.form import DAMPED
from tsplug_native.tbats.kernels.halves import side_by_side

WAVE_PARTS = 5
LEAST_PAIRS = 3  # of harmonics, some of which may stay zero


class Problem(NamedTuple):
    box_cox: bool
    trend: int
    p: int
    q: int
    observed: int
    lower: float  # of the Box-Cox power
    upper: float
    log_sum: float  # of the series
    spread: float  # the farthest that a logarithm of the series lies from their mean
    refusal: float  # the loss outside the admissible region
    waves: Array  # a row a harmonic: its cosine and sine, and the places of its two states and its two gammas
    lags: NDArray[np.int64]  # the periods of BATS
    domain: int  # how the characteristic polynomial is written
    terms: Array  # and its parts
    scale: Array  # of the parameters
    inputs: Array  # the series and then the seeds; with Box-Cox, the logarithms of their sizes
    signs: Array  # of the seeds before Box-Cox


class Work(NamedTuple):
    """Each row holds a number for each of four points."""

    parameters: Array
    inputs: Array  # the series and then the seeds, transformed
    logs: LanesArray  # of the series, less their mean, two rows side by side
    errors: Array
    waves: LanesArray  # two harmonics side by side
    seasons: Array  # the values of each season of BATS through time, side by side
    arma: Array  # the forecasts of the next errors, and their AR and MA weights
    polynomial: Array


@subroutine
def work_for(problem: Problem, rows: int) -> Work:
    longest = problem.lags[-1] if len(problem.lags) else 0
    order = max(problem.p, problem.q)
    inputs = np.empty((len(problem.inputs), QUAD))
    for row in range(len(inputs)):
        lanes.store(inputs, row, 0, problem.inputs[row])
    logs, mean = lanes.zeros((rows + 1) // 2 if problem.box_cox else 0), problem.log_sum / problem.observed
    for pair in range(len(logs)):
        logs[pair] = side_by_side(load(inputs, 2 * pair, 0), load(inputs, 2 * pair + 1, 0)) - mean
    return Work(
        np.empty((len(problem.scale), QUAD)),
        inputs,
        logs,
        np.empty((rows, QUAD)),
        lanes.zeros(WAVE_PARTS * max(LEAST_PAIRS, (len(problem.waves) + 1) // 2)),
        np.empty((rows + longest, QUAD * len(problem.lags))),
        np.empty((order + 1, 3 * QUAD)),
        np.empty((max(problem.terms.shape[1], order + 1), QUAD)),
    )


@inlined
def smoothing_of(problem: Problem, parameters: Array) -> tuple[Lanes, Lanes, Lanes, int]:
    """alpha, phi and beta, the last two 0 without a trend; and the place of the first gamma."""
    first = 1 if problem.box_cox else 0
    alpha = load(parameters, first, 0)
    phi: Lanes = load(parameters, first + 1, 0) if problem.trend == DAMPED else 1.0 * problem.trend
    beta: Lanes = load(parameters, first + problem.trend, 0) if problem.trend else 0.0
    return alpha, phi, beta, first + problem.trend + 1
