"""The fitting criteria (Hyndman, Koehler, Ord and Snyder 2008, section 5.1), at four points at once."""

import math

from tsplug import Array
from tsplug.jit import borrowing, subroutine
from tsplug_native.ets.form import (
    FIXED,
    INNOVATION_SIZES,
    LIKELIHOOD,
    MULTI_STEP_SQUARES,
    MULTIPLICATIVE,
    NONE,
    PERFECT_FIT,
    SQUARES,
    Form,
    Problem,
)
from tsplug_native.ets.kernels.recursion import projected, scaled, update
from tsplug_native.ets.kernels.region import any_inside, parameter_slack
from tsplug_native.ets.kernels.usual import usual_sums
from tsplug_native.lanes import Lanes, lane, load, split, store


@borrowing
@subroutine
def evaluate(problem: Problem, criterion: int, y: Array, points: Array, seasons: Array) -> tuple[Lanes, ...]:
    """Run the model from each column of `points`, with `seasons` as work space.

    Returns the slack, the sum of the errors' squares or sizes, and the forecasts' product as mantissa and exponent.
    """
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
        return slack, slack, slack, slack

    states = level, growth, seasons
    relative = form.error == MULTIPLICATIVE and criterion not in (SQUARES, MULTI_STEP_SQUARES)
    if form.trend == MULTIPLICATIVE or criterion in (MULTI_STEP_SQUARES, INNOVATION_SIZES):
        return _any_sums(problem, criterion, relative, smoothing, y, states, slack)
    total, mantissa, exponent = usual_sums(form, relative, smoothing, y, states)
    return slack, total, mantissa, exponent


@borrowing
@subroutine
def loss(problem: Problem, criterion: int, n: int, run: tuple[Lanes, ...], which: int, penalty: float) -> float:
    """The criterion in one lane of what `evaluate` gave for `n` rows, or `penalty` if the point is ruled out."""
    slack, total, mantissa, exponent = run
    if not lane(slack, which) >= 0:
        return penalty
    value = lane(total, which)
    if criterion != LIKELIHOOD:
        value /= n * problem.steps
    else:
        value = n * math.log(value)
        if problem.form.error == MULTIPLICATIVE:
            value += 2 * (math.log(lane(mantissa, which)) + math.log(2) * lane(exponent, which))
    return max(value, PERFECT_FIT) if value < math.inf else penalty


@subroutine
def _any_sums(
    problem: Problem,
    criterion: int,
    relative: bool,
    smoothing: tuple[Lanes, ...],
    y: Array,
    states: tuple,
    slack: Lanes,
) -> tuple[Lanes, ...]:
    form, (level, growth, seasons) = problem.form, states
    total: Lanes = 0.0
    mantissa: Lanes = 1.0
    exponent: Lanes = 0.0
    coming, now = scaled(form, growth, smoothing[3]), 0
    for t, value in enumerate(y):
        if form.trend == MULTIPLICATIVE:
            slack = min(slack, growth)
        if criterion == MULTI_STEP_SQUARES:
            total += _later_squares(form, problem.steps, y, t, level, growth, smoothing[3], seasons)
        season = load(seasons, now, 0)
        forecast, level, growth, coming, season = update(form, smoothing, value, level, coming, season)
        store(seasons, now, 0, season)
        now = now + 1 if now + 1 < form.period else 0
        if relative:
            mantissa, doublings = split(mantissa * forecast)
            exponent += doublings
        if not math.isnan(value):
            error = (value - forecast) / forecast if relative else value - forecast
            total += abs(error) if criterion == INNOVATION_SIZES else error * error
    return slack, total, mantissa, exponent


@subroutine
def _later_squares(
    form: Form, steps: int, y: Array, t: int, level: Lanes, growth: Lanes, phi: Lanes, seasons: Array
) -> Lanes:
    """The squared errors two and more steps from row t, each weighted for the fewer rows that it is averaged over."""
    total: Lanes = 0.0
    span, damping = phi, phi  # as in R, the second step is damped no more than the first
    for ahead in range(1, min(steps, len(y) - t)):
        span, damping = span + damping, damping * phi
        season = load(seasons, (t + ahead) % form.period, 0)
        error = y[t + ahead] - projected(form, level, scaled(form, growth, span), season)[1]
        if not math.isnan(y[t + ahead]):
            total += error * error * (len(y) / (len(y) - ahead))
    return total
