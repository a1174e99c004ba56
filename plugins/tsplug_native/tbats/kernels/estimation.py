"""The kernels that estimate one form: the regression for its seed states, and R's search for its parameters."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, kernel, rolled, subroutine
from tsplug_native import bfgs, lanes, simplex
from tsplug_native.lanes import QUAD, Lanes, LanesArray, store
from tsplug_native.tbats.characteristic import RADIUS
from tsplug_native.tbats.kernels.likelihood import PERFECT_FIT, deviance, evaluate
from tsplug_native.tbats.kernels.problem import Problem, work_for
from tsplug_native.tbats.kernels.recursion import squared_errors

_nelder_mead = simplex.minimiser(evaluate, deviance)


@rolled
@kernel
def seed_responses(problem: Problem, y: Array, parameters: Array) -> Array:
    """The innovations of a series of zeros from each unit seed, and last, those of `y` from zero seeds.

    The innovations from any seeds are a weighted sum of these columns.
    """
    rows, work = len(y), work_for(problem, len(y))
    seeds = len(work.inputs) - rows
    responses = np.empty((rows, seeds + 1))
    for i in range(len(parameters)):
        store(work.parameters, i, 0, parameters[i])
    for first in range(0, seeds + 1, QUAD):
        for row in range(rows + seeds):
            for which in range(QUAD):
                column = first + which
                work.inputs[row, which] = y[row] * (column == seeds) if row < rows else column == row - rows
        squared_errors(problem, y, work)
        for row in range(rows):
            for which in range(min(QUAD, seeds + 1 - first)):
                responses[row, first + which] = work.errors[row, which]
    return responses


@kernel
def estimate(problem: Problem, y: Array, parameters: Array) -> tuple[float, Array, Array]:
    """Move the `parameters` to where R stops. Returns the deviance, the seeds and the innovations there."""
    size, work, point = len(parameters), work_for(problem, len(y)), np.empty(len(parameters))
    if size == 1:
        _quasi_newton((problem, y), 0, parameters, problem.scale)
    for i in range(size):
        point[i] = parameters[i] / problem.scale[i]
    if size > 1:
        _nelder_mead(problem, y, work, point, 100 * size * size, len(y) * (1 + len(problem.waves)))
    points, errors = np.empty((size, QUAD)), np.empty(len(y))
    for i in range(size):
        store(points, i, 0, point[i])
        parameters[i] = point[i] * problem.scale[i]
    value = deviance(problem, len(y), evaluate(problem, y, points, work), 0, math.inf)
    for t in range(len(y)):
        errors[t] = math.nan if math.isnan(y[t]) else work.errors[t, 0]
    seeds = np.empty(len(work.inputs) - len(y) + problem.p + problem.q)
    for i in range(len(seeds)):
        seeds[i] = work.inputs[len(y) + i, 0] if len(y) + i < len(work.inputs) else 0.0
    return value, seeds, errors


@borrowing
@subroutine
def _level_deviances(given: tuple[Problem, Array], scoring: int, points: LanesArray) -> Lanes:
    """Of the model with only a level, whose one parameter R finds by BFGS."""
    (problem, y), alpha = given, points[0]
    level, squares = lanes.full(problem.inputs[len(y)]), lanes.full(PERFECT_FIT)
    for value in y:
        if not math.isnan(value):
            error = value - level
            level, squares = level + alpha * error, squares + error * error
    return lanes.where_less(abs(1 - alpha), RADIUS, problem.observed * lanes.log(squares), problem.refusal)


_quasi_newton = bfgs.minimiser(_level_deviances)
