"""Fits one form by the simplex search, from R's start."""

import math
from collections.abc import Callable

import numpy as np

from tsplug import Array
from tsplug.jit import kernel, subroutine
from tsplug_native import simplex
from tsplug_native.ets.form import FIXED, LIKELIHOOD, NONE, Problem
from tsplug_native.ets.kernels.general import general_sums
from tsplug_native.ets.kernels.loss import evaluator, loss
from tsplug_native.ets.kernels.trend import level_and_growth
from tsplug_native.ets.kernels.usual import usual_sums
from tsplug_native.lanes import QUAD, Lanes, lane

MAX_EVALUATIONS = 2000

Found = tuple[Array, float, float]


def _minimiser(sums: Callable[..., tuple[Lanes, ...]]) -> Callable[..., Found]:
    descend = simplex.minimiser(evaluator(sums), loss)

    @subroutine
    def minimise(problem: Problem, y: Array, first_values: Array, seasons: Array) -> Found:
        size, likelihood = problem.size, (problem, LIKELIHOOD)
        point, gaps = np.empty(size), np.empty(len(y), np.bool_)
        work = np.empty((problem.form.period + 2, QUAD)), gaps
        for t in range(len(y)):
            gaps[t] = math.isnan(y[t])
        for which in range(len(problem.places)):
            if problem.places[which] != FIXED:
                point[problem.places[which]] = problem.start[which]
        point[problem.free], growth = level_and_growth(first_values, problem.form.trend)
        if problem.form.trend != NONE:
            point[problem.free + 1] = growth
        for i in range(len(seasons)):
            point[size - len(seasons) + i] = seasons[i]
        run = descend((problem, problem.criterion), y, work, point, MAX_EVALUATIONS, len(y) * problem.steps)
        if problem.criterion != LIKELIHOOD:
            run = descend(likelihood, y, work, point, 0, len(y))
        return point, loss(likelihood, len(y), run, 0, math.inf), lane(run[1], 0)

    return minimise


_usual, _general = _minimiser(usual_sums), _minimiser(general_sums)


@kernel
def minimise(problem: tuple, y: Array, first_values: Array, seasons: Array) -> Found:
    """The best point, with minus twice its log likelihood and its innovations' sum of squares.

    `problem` holds the fields of a `Problem`. The search starts from the `seasons` and a line through the
    `first_values`. The deviance is infinite if that start is ruled out.
    """
    return _usual(Problem(*problem), y, first_values, seasons)


@kernel
def minimise_general(problem: tuple, y: Array, first_values: Array, seasons: Array) -> Found:
    """The same for a problem that is not usual. Few ever need it, so it compiles apart."""
    return _general(Problem(*problem), y, first_values, seasons)
