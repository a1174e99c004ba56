"""The fitting criteria (Hyndman, Koehler, Ord and Snyder 2008, section 5.1), at four points at once."""

import math

from tsplug import Array
from tsplug.jit import subroutine
from tsplug_native.ets.form import (
    FIXED,
    INNOVATION_SIZES,
    LIKELIHOOD,
    MULTI_STEP_SQUARES,
    MULTIPLICATIVE,
    NONE,
    SQUARES,
    Problem,
)
from tsplug_native.ets.kernels.lanes import Lanes, any_reaches_zero, lane, load, log, store
from tsplug_native.ets.kernels.recursion import in_season, projected, update
from tsplug_native.ets.kernels.region import parameter_slack

PERFECT_FIT = -1e10  # R's floor under minus twice the log likelihood
RUN = 16  # steps between checks that the product of ratios is far from overflow


@subroutine
def evaluate(problem: Problem, criterion: int, y: Array, points: Array, seasons: Array) -> tuple[Lanes, ...]:
    """Run the model from each column of `points`. `loss` reads the result, and `seasons` is work space."""
    form, (a, b, g, p), start = problem.form, problem.places, problem.start
    smoothing = (
        start.alpha if a == FIXED else load(points, a, 0),
        start.beta if b == FIXED else load(points, b, 0),
        start.gamma if g == FIXED else load(points, g, 0),
        start.phi if p == FIXED else load(points, p, 0),
    )
    slack = parameter_slack(problem, smoothing, seasons)
    level = load(points, problem.free, 0)
    growth = 0.0 if form.trend == NONE else load(points, problem.free + 1, 0)
    total_season: Lanes = 0.0
    for t in range(form.period - 1, 0, -1):
        season = load(points, len(points) - t, 0)
        store(seasons, t, 0, season)
        total_season += season
    store(seasons, 0, 0, (form.period if form.season == MULTIPLICATIVE else 0) - total_season)
    if form.season == MULTIPLICATIVE:
        for t in range(form.period):
            slack = min(slack, load(seasons, t, 0))

    # One product of ratios stands in for a sum of logarithms.
    total: Lanes = 0.0
    product: Lanes = 1.0
    logarithms: Lanes = 0.0
    relative = form.error == MULTIPLICATIVE and criterion != SQUARES and criterion != MULTI_STEP_SQUARES
    now = 0
    for t in range(len(y) if any_reaches_zero(slack) else 0):
        if form.trend == MULTIPLICATIVE:
            slack = min(slack, growth)
        if criterion == MULTI_STEP_SQUARES:
            total += _later_squares(problem, y, t, level, growth, smoothing[3], seasons)
        season = 0.0 if form.season == NONE else load(seasons, now, 0)
        forecast, ratio, level, growth, season = update(form, smoothing, y[t], level, growth, season)
        store(seasons, now, 0, season)
        now = now + 1 if now + 1 < form.period else 0
        if math.isnan(y[t]):
            logarithms -= log(abs(forecast))
            continue
        if relative:
            error = ratio - 1.0
            product *= ratio
            if t % RUN == 0 and any_reaches_zero(abs(product) + 1 / abs(product) - 1e50):
                logarithms, product = logarithms + log(abs(product)), 1.0
        else:
            error = y[t] - forecast
        total += abs(error) if criterion == INNOVATION_SIZES else error * error
    return slack, total, product, logarithms


@subroutine
def loss(problem: Problem, criterion: int, n: int, log_sum: float, run: tuple[Lanes, ...], which: int) -> float:
    """The criterion in one lane of a run over `n` rows, whose logarithms add up to `log_sum`; infinite if ruled out."""
    slack, total, product, logarithms = run
    if not lane(slack, which) >= 0:
        return math.inf
    value = lane(total, which)
    if criterion != LIKELIHOOD:
        value /= n * (problem.steps if criterion == MULTI_STEP_SQUARES else 1)
    else:
        value = n * math.log(value)
        if problem.form.error == MULTIPLICATIVE:
            log_ratios = lane(logarithms, which) + math.log(abs(lane(product, which)))
            value += 2 * (log_sum - log_ratios) if math.isfinite(log_ratios) else math.nan
    return math.inf if math.isnan(value) else max(value, PERFECT_FIT)


@subroutine
def _later_squares(
    problem: Problem, y: Array, t: int, level: Lanes, growth: Lanes, phi: Lanes, seasons: Array
) -> Lanes:
    """The squared errors two and more steps from row t, each weighted for the fewer rows that it is averaged over."""
    total: Lanes = 0.0
    steps, damping = phi, phi
    for ahead in range(1, min(problem.steps, len(y) - t)):
        damping *= phi
        steps += damping
        season = load(seasons, (t + ahead) % problem.form.period, 0)
        error = y[t + ahead] - in_season(problem.form, projected(problem.form, level, growth, steps)[0], season)
        if not math.isnan(y[t + ahead]):
            total += error * error * (len(y) / (len(y) - ahead))
    return total
