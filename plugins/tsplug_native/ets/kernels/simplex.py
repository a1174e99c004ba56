"""Fits one form by the simplex search, from R's start."""

import math
from typing import Any

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, inlined, kernel
from tsplug_native import simplex
from tsplug_native.ets.form import FIXED, LIKELIHOOD, NONE, Problem
from tsplug_native.ets.kernels.loss import evaluate, loss
from tsplug_native.ets.kernels.trend import level_and_growth
from tsplug_native.lanes import QUAD, Lanes, lane, store

MAX_EVALUATIONS = 2000


@borrowing
@inlined
def _evaluate(problem: Problem, y: Array, points: Array, work: Array) -> tuple[Lanes, ...]:
    return evaluate(problem, problem.criterion, y, points, work)


@borrowing
@inlined
def _loss(problem: Problem, rows: int, run: tuple[Lanes, ...], which: int, penalty: float) -> float:
    return loss(problem, problem.criterion, rows, run, which, penalty)


_descend = simplex.minimiser(_evaluate, _loss)


@kernel
def minimise(problem: Problem, y: Array, first_values: Array, seasons: Array) -> tuple[Array, float, float]:
    """The best point, with minus twice its log likelihood and its innovations' sum of squares.

    The search starts from the `seasons` and a line through the `first_values`. The deviance is infinite if that
    start is ruled out.
    """
    size = problem.size
    point, points, work = np.empty(size), np.empty((size, QUAD)), np.empty((problem.form.period + 2, QUAD))
    for which, place in enumerate(problem.places):
        if place != FIXED:
            point[place] = problem.start[which]
    point[problem.free], growth = level_and_growth(first_values, problem.form.trend)
    if problem.form.trend != NONE:
        point[problem.free + 1] = growth
    for i in range(len(seasons)):
        point[size - len(seasons) + i] = seasons[i]
    _descend(problem, y, work, point, MAX_EVALUATIONS, len(y) * problem.steps)
    for i in range(size):
        store(points, i, 0, point[i])
    likelihood: Any = np.int64(LIKELIHOOD)  # a literal would compile `evaluate` a second time
    run = evaluate(problem, likelihood, y, points, work)
    return point, loss(problem, likelihood, len(y), run, 0, math.inf), lane(run[1], 0)
