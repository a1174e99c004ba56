"""The fitting criteria (Hyndman, Koehler, Ord and Snyder 2008, section 5.1), at four points at once."""

import math
from collections.abc import Callable

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, inlined
from tsplug_native.ets.form import (
    FIXED,
    LIKELIHOOD,
    MULTI_STEP_SQUARES,
    MULTIPLICATIVE,
    NONE,
    PERFECT_FIT,
    SQUARES,
    Problem,
)
from tsplug_native.ets.kernels.region import ON_EDGE, any_inside, parameter_slack
from tsplug_native.lanes import Lanes, lane, load, quad, split, store, where_less

LOG_2, ROOT_2 = math.log(2), math.sqrt(2)

Objective = tuple[Problem, int]  # with the criterion
Work = tuple[Array, np.ndarray]  # room for the seasons, and where the gaps are, which is quicker to look up than NaN


def evaluator(sums: Callable[..., tuple[Lanes, ...]]) -> Callable[..., tuple[Lanes, Lanes]]:
    """The criterion from `usual_sums` or `general_sums`."""

    @borrowing
    @inlined
    def evaluate(objective: Objective, y: Array, points: Array, work: Work) -> tuple[Lanes, Lanes]:
        """Run the model from each column of `points`.

        Returns the criterion, which is not finite for a point ruled out, and the sum of the errors' squares or sizes.
        """
        (problem, criterion), (seasons, gaps) = objective, work
        form, (a, b, g, p), start = problem.form, problem.places, problem.start
        smoothing = (
            start[0] if a == FIXED else load(points, a, 0),
            start[1] if b == FIXED else load(points, b, 0),
            start[2] if g == FIXED else load(points, g, 0),
            start[3] if p == FIXED else load(points, p, 0),
        )
        slack = parameter_slack(problem, smoothing, seasons)
        level = load(points, problem.free, 0)
        growth = 0.0 if form.trend == NONE else load(points, problem.free + 1, 0)
        total_season: Lanes = 0.0
        smallest_season: Lanes = math.inf
        for t in range(form.period - 1, 0, -1):
            season = load(points, len(points) - t, 0)
            store(seasons, t, 0, season)
            total_season, smallest_season = total_season + season, min(smallest_season, season)
        season = (form.period if form.season == MULTIPLICATIVE else 0) - total_season
        store(seasons, 0, 0, season)
        if form.season == MULTIPLICATIVE:
            slack = min(slack, min(smallest_season, season))
        if not any_inside(slack):
            return quad(math.inf, math.inf, math.inf, math.inf), slack

        relative = form.error == MULTIPLICATIVE and criterion not in (SQUARES, MULTI_STEP_SQUARES)
        total, product, exponent = sums(problem, criterion, relative, smoothing, y, (level, growth, seasons, gaps))
        if criterion == LIKELIHOOD:
            value = len(y) * _log(total)
            if relative:
                value += 2 * (_log(product) + LOG_2 * exponent)
            value = where_less(value, PERFECT_FIT, PERFECT_FIT, value)
        else:
            value = total / (len(y) * problem.steps)
        return where_less(ON_EDGE, slack, value, math.inf), total

    return evaluate


@inlined
def loss(objective: Objective, rows: int, run: tuple[Lanes, ...], which: int, penalty: float) -> float:
    value = lane(run[0], which)
    return value if value < math.inf else penalty


@inlined
def _log(values: Lanes) -> Lanes:
    """By the series of the inverse hyperbolic tangent, to the last digit or so. The C library takes one lane a call."""
    mantissa, exponent = split(values)
    z = (mantissa - ROOT_2) / (mantissa + ROOT_2)
    z2 = z * z
    z4 = z2 * z2
    even = 2 + z4 * (2 / 5 + z4 * (2 / 9 + z4 * (2 / 13 + z4 * (2 / 17))))
    odd = 2 / 3 + z4 * (2 / 7 + z4 * (2 / 11 + z4 * (2 / 15 + z4 * (2 / 19))))
    logs = LOG_2 * (exponent + 0.5) + z * (even + z2 * odd)
    return where_less(values, math.inf, where_less(0.0, values, logs, -math.inf), values)
