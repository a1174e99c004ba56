"""The fitting criteria (Hyndman, Koehler, Ord and Snyder 2008, section 5.1), at four points at once."""

import math

from tsplug import Array
from tsplug.jit import subroutine
from tsplug_native.ets.form import (
    ADDITIVE,
    FIXED,
    INNOVATION_SIZES,
    LIKELIHOOD,
    MULTI_STEP_SQUARES,
    MULTIPLICATIVE,
    NONE,
    SQUARES,
    Form,
    Problem,
)
from tsplug_native.ets.kernels.recursion import inlined, projected, scaled, update
from tsplug_native.ets.kernels.region import any_inside, parameter_slack
from tsplug_native.lanes import Lanes, lane, load, split, store

PERFECT_FIT = -1e10  # R's floor under minus twice the log likelihood


@subroutine
def evaluate(problem: Problem, y: Array, points: Array, seasons: Array) -> tuple[Lanes, ...]:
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

    if not any_inside(slack):
        return slack, slack, slack, slack

    states, criterion = (level, growth, seasons), problem.criterion
    if form.trend == MULTIPLICATIVE or criterion == MULTI_STEP_SQUARES or criterion == INNOVATION_SIZES:
        steps = problem.steps if criterion == MULTI_STEP_SQUARES else 1
        return _run(form, smoothing, criterion, steps, y, states, slack)
    # With what is known here spelt out, the compiler makes the usual cases a loop that stays in registers.
    usual = Form(form.error, ADDITIVE if form.trend else NONE, form.season, False, form.period)
    return _run(usual, smoothing, SQUARES if criterion == SQUARES else LIKELIHOOD, 1, y, states, slack)


@inlined
def _run(
    form: Form, smoothing: tuple[Lanes, ...], criterion: int, steps: int, y: Array, states: tuple, slack: Lanes
) -> tuple[Lanes, ...]:
    """The slack, the sum of the errors' squares or sizes, and the forecasts' product as mantissa and exponent."""
    level, growth, seasons = states
    total: Lanes = 0.0
    mantissa: Lanes = 1.0
    exponent: Lanes = 0.0
    relative = form.error == MULTIPLICATIVE and criterion != SQUARES and criterion != MULTI_STEP_SQUARES
    coming, now = scaled(form, growth, smoothing[3]), 0
    for t, value in enumerate(y):
        if form.trend == MULTIPLICATIVE:
            slack = min(slack, growth)
        if steps > 1:
            total += _later_squares(form, steps, y, t, level, growth, smoothing[3], seasons)
        season = 0.0 if form.season == NONE else load(seasons, now, 0)
        forecast, ratio, level, growth, coming, season = update(form, smoothing, value, level, coming, season)
        store(seasons, now, 0, season)
        now = now + 1 if now + 1 < form.period else 0
        if relative:
            mantissa, doublings = split(mantissa * forecast)  # one product stands in for a sum of logarithms
            exponent += doublings
        if not math.isnan(value):
            error = ratio - 1.0 if relative else value - forecast
            total += abs(error) if criterion == INNOVATION_SIZES else error * error
    return slack, total, mantissa, exponent


@inlined
def loss(problem: Problem, n: int, run: tuple[Lanes, ...], which: int) -> float:
    """The criterion in one lane of a run over `n` rows; infinite where the point is ruled out."""
    slack, total, mantissa, exponent = run
    if not lane(slack, which) >= 0:
        return math.inf
    value, criterion = lane(total, which), problem.criterion
    if criterion != LIKELIHOOD:
        value /= n * (problem.steps if criterion == MULTI_STEP_SQUARES else 1)
    else:
        value = n * math.log(value)
        if problem.form.error == MULTIPLICATIVE:
            value += 2 * (math.log(lane(mantissa, which)) + math.log(2) * lane(exponent, which))
    return math.inf if math.isnan(value) else max(value, PERFECT_FIT)


@subroutine
def _later_squares(
    form: Form, steps: int, y: Array, t: int, level: Lanes, growth: Lanes, phi: Lanes, seasons: Array
) -> Lanes:
    """The squared errors two and more steps from row t, each weighted for the fewer rows that it is averaged over."""
    total: Lanes = 0.0
    span, damping = phi, phi
    for ahead in range(1, min(steps, len(y) - t)):
        damping *= phi
        span += damping
        season = load(seasons, (t + ahead) % form.period, 0)
        error = y[t + ahead] - projected(form, level, scaled(form, growth, span), season)[1]
        if not math.isnan(y[t + ahead]):
            total += error * error * (len(y) / (len(y) - ahead))
    return total
