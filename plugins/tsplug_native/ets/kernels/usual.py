"""The sums of squares of the usual forms, those with no multiplicative trend, where nearly all the time goes.

These are the equations of `recursion.update`, rearranged so that a step waits as little as it can for the last one.
Each gives the sum of the squared errors and, if they are `relative`, the forecasts' product as mantissa and exponent.
"""

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, inlined
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, NONE, Form, Problem
from tsplug_native.lanes import Lanes, load, quad, split, store

SPAN = 8  # one product stands in for a sum of logarithms, and sheds its powers of two after so many factors


@borrowing
@inlined
def usual_sums(
    problem: Problem, criterion: int, relative: bool, smoothing: tuple[Lanes, ...], y: Array, states: tuple
) -> tuple[Lanes, ...]:
    form = problem.form
    # Spelling out each case gives it a loop of its own, with no choices left in it.
    if form.season == MULTIPLICATIVE:
        return _multiplicative_sums(form, relative, smoothing, y, states)
    if form.season == ADDITIVE and relative:
        return _linear_sums(form, True, True, smoothing, y, states)
    if form.season == ADDITIVE:
        return _linear_sums(form, True, False, smoothing, y, states)
    if relative:
        return _linear_sums(form, False, True, smoothing, y, states)
    return _linear_sums(form, False, False, smoothing, y, states)


@borrowing
@inlined
def _linear_sums(
    form: Form, seasonal: bool, relative: bool, smoothing: tuple[Lanes, ...], y: Array, states: tuple
) -> tuple[Lanes, ...]:
    """The seasonally adjusted values follow an ARIMA(1,1,2) (Hyndman, Koehler, Ord and Snyder 2008, section 11.5)."""
    (alpha, beta, gamma, phi), (adjusted, change, seasons, gaps), zero = smoothing, states, quad(0, 0, 0, 0)
    phi = zero if form.trend == NONE else phi
    first_weight, second_weight = (1 - alpha) + phi * (1 - beta), phi * (1 - alpha)
    error = earlier = total = exponent = zero
    product, now, span = zero + 1, 0, SPAN if relative else len(y)
    for first in range(0, len(y), span):
        for t in range(np.uint64(first), np.uint64(first + span if first + span < len(y) else len(y))):
            season = load(seasons, now, 0) if seasonal else zero
            if gaps[t]:
                change = phi * change - first_weight * error + second_weight * earlier
                adjusted, error, earlier = adjusted + change, zero, error
                forecast = adjusted + season
            else:
                value = y[t]
                before, change, adjusted = change, (value - adjusted) - season, value - season
                error, earlier = first_weight * error + ((change - phi * before) - second_weight * earlier), error
                if seasonal:
                    store(seasons, now, 0, season + gamma * error)
                forecast = value - error
                innovation = error / forecast if relative else error
                total += innovation * innovation
            product = product * forecast if relative else product
            now = now + 1 if now + 1 < form.period else 0
        product, doublings = split(product)
        exponent += doublings
    return total, product, exponent


@borrowing
@inlined
def _multiplicative_sums(
    form: Form, relative: bool, smoothing: tuple[Lanes, ...], y: Array, states: tuple
) -> tuple[Lanes, ...]:
    (alpha, beta, gamma, phi), (level, growth, seasons, gaps) = smoothing, states
    base, rise = level + phi * growth, phi * phi * growth  # the next forecast without its season, and the one after
    to_base, to_rise = alpha + phi * beta, phi * phi * beta
    total = exponent = quad(0, 0, 0, 0)
    product, now = total + 1, 0
    for first in range(0, len(y), SPAN):
        for t in range(np.uint64(first), np.uint64(first + SPAN if first + SPAN < len(y) else len(y))):
            season = load(seasons, now, 0)
            forecast = base * season
            if gaps[t]:
                base, rise = base + rise, phi * rise
            else:
                value, inverse = y[t], 1 / base
                surprise = value / season - base
                innovation = surprise * (inverse if relative else season)
                store(seasons, now, 0, inverse * (gamma * value) + (season - gamma * season))
                total += innovation * innovation
                base, rise = to_base * surprise + (base + rise), to_rise * surprise + phi * rise
            product *= forecast
            now = now + 1 if now + 1 < form.period else 0
        product, doublings = split(product)
        exponent += doublings
    return total, product, exponent
