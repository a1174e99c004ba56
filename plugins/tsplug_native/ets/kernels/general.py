"""The sums of the errors of any form under any criterion. `usual` is faster for those that it serves."""

import math

from tsplug import Array
from tsplug.jit import subroutine
from tsplug_native.ets.form import INNOVATION_SIZES, MULTI_STEP_SQUARES, MULTIPLICATIVE, Form, Problem
from tsplug_native.ets.kernels.recursion import projected, scaled, update
from tsplug_native.lanes import Lanes, load, split, store, where_less


@subroutine
def general_sums(
    problem: Problem, criterion: int, relative: bool, smoothing: tuple[Lanes, ...], y: Array, states: tuple
) -> tuple[Lanes, ...]:
    """As `usual_sums`. The sum is infinite where a multiplicative growth turns negative."""
    form, (level, growth, seasons, _) = problem.form, states
    total: Lanes = 0.0
    mantissa: Lanes = 1.0
    exponent: Lanes = 0.0
    coming, now = scaled(form, growth, smoothing[3]), 0
    for t, value in enumerate(y):
        if form.trend == MULTIPLICATIVE:
            total = where_less(growth, 0.0, math.inf, total)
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
    return total, mantissa, exponent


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
