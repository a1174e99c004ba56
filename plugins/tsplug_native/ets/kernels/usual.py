"""The sums of squares of the usual forms, those with no multiplicative trend, where nearly all the time goes.

These are the equations of `recursion.update`, rearranged so that a step waits for two operations of the last one.
"""

import math

from tsplug import Array
from tsplug.jit import inlined
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, NONE, Form
from tsplug_native.lanes import Lanes, load, split, store


@inlined
def usual_sums(form: Form, relative: bool, smoothing: tuple[Lanes, ...], y: Array, states: tuple) -> tuple[Lanes, ...]:
    """The sum of the squared errors and, if they are `relative`, the forecasts' product as mantissa and exponent."""
    # Spelling out each case gives it a loop of its own, with no choices left in it.
    if form.season == MULTIPLICATIVE:
        return _sums(MULTIPLICATIVE, form.period, relative, smoothing, y, states)
    if form.season == ADDITIVE:
        return _sums(ADDITIVE, form.period, relative, smoothing, y, states)
    return _sums(NONE, 1, relative, smoothing, y, states)


@inlined
def _sums(
    kind: int, period: int, relative: bool, smoothing: tuple[Lanes, ...], y: Array, states: tuple
) -> tuple[Lanes, ...]:
    (alpha, beta, gamma, phi), (level, growth, seasons) = smoothing, states
    base, rise = level + phi * growth, phi * phi * growth  # the next forecast without its season, and the one after
    to_base, to_rise = alpha + phi * beta, phi * phi * beta
    total: Lanes = 0.0
    product: Lanes = 1.0
    exponent: Lanes = 0.0
    now = 0
    for t, value in enumerate(y):
        season = 0.0 if kind == NONE else load(seasons, now, 0)
        forecast = base if kind == NONE else base + season if kind == ADDITIVE else base * season
        if math.isnan(value):
            base, rise = base + rise, phi * rise
        else:
            if kind == MULTIPLICATIVE:
                surprise = value / season - base
                share = surprise / base
                error = share if relative else share * forecast
                store(seasons, now, 0, season + (gamma * season) * share)
            else:
                surprise = (value - season) - base
                error = surprise / forecast if relative else surprise
                if kind == ADDITIVE:
                    store(seasons, now, 0, season + gamma * surprise)
            total += error * error
            base, rise = to_base * surprise + (base + rise), to_rise * surprise + phi * rise
        now = now + 1 if now + 1 < period else 0
        if relative:
            product *= forecast  # one product stands in for a sum of logarithms
            if t & 3 == 0:
                product, doublings = split(product)
                exponent += doublings
    return total, abs(product), exponent
