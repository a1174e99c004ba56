"""Forecast means and variances (Hyndman, Koehler, Ord and Snyder 2008, chapter 6), in time linear in the horizon."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import kernel, subroutine
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, Form, Smoothing
from tsplug_native.ets.kernels.recursion import projected, scaled


@kernel
def forecast_moments(
    form: Form, smoothing: Smoothing, variances: Array, by_formula: bool, states: tuple, origins: np.ndarray, h: int
) -> tuple[Array, Array]:
    """Means and standard deviations as (origins, h), from the levels, growths and seasons that `smooth` returns.

    `variances` holds sigma2 for each origin. The standard deviations are set only `by_formula`, which needs a form
    with a known variance.
    """
    levels, growths, seasons = states
    means, spreads, work = np.empty((len(origins), h)), np.empty((len(origins), h)), np.empty((form.period, 3))
    for row, origin in enumerate(origins):
        level, growth, mean, spread = levels[origin], growths[origin], means[row], spreads[row]
        sigma2 = variances[row]
        if by_formula and form.season == MULTIPLICATIVE:
            for ahead in range(min(h, form.period)):
                season = seasons[origin + ahead]
                _product_moments(smoothing, sigma2, level * season, growth * season, ahead, form.period, mean, spread)
            continue
        # Where R simulates the intervals, it damps the second step no more than the first.
        span, damping = smoothing.phi, smoothing.phi * (smoothing.phi if by_formula else 1.0)
        for ahead in range(h):
            season = seasons[origin + ahead % form.period]
            mean[ahead] = projected(form, level, scaled(form, growth, span), season)[1]
            span, damping = span + damping, damping * smoothing.phi
        if by_formula:
            _linear_spread(form, smoothing, sigma2, mean, spread, work)
    return means, spreads


@subroutine
def _linear_spread(form: Form, smoothing: Smoothing, sigma2: float, mean: Array, spread: Array, cross: Array) -> None:
    """Classes 1 and 2. Carries the covariances of the level (l) and growth (b), and in `cross` those of each season."""
    alpha, beta, gamma, phi = smoothing
    with_level, with_growth, own = range(3)
    for season in range(form.period):
        cross[season, with_level] = cross[season, with_growth] = cross[season, own] = 0.0
    # Without a trend, R lets a seasonal shock return one step early. Its intervals are kept.
    delay = 0 if form.trend == ADDITIVE else form.period - 1
    ll = lb = bb = 0.0
    for ahead in range(len(mean)):
        ll, lb, bb = ll + 2 * phi * lb + phi * phi * bb, phi * (lb + phi * bb), phi * phi * bb
        for season in range(form.period):
            cross[season, with_growth] *= phi
            cross[season, with_level] += cross[season, with_growth]
        now, struck = ahead % form.period, (ahead + delay) % form.period
        variance = ll + 2 * cross[now, with_level] + cross[now, own]
        shock = sigma2 if form.error == ADDITIVE else sigma2 * (mean[ahead] * mean[ahead] + variance)
        spread[ahead] = math.sqrt(variance + shock)
        ll, lb, bb = ll + alpha * alpha * shock, lb + alpha * beta * shock, bb + beta * beta * shock
        cross[struck, with_level] += gamma * alpha * shock
        cross[struck, with_growth] += gamma * beta * shock
        cross[struck, own] += gamma * gamma * shock


@subroutine
def _product_moments(
    smoothing: Smoothing,
    sigma2: float,
    level: float,
    growth: float,
    first: int,
    period: int,
    mean: Array,
    spread: Array,
) -> None:
    """Class 3, for the steps of one season. `level` and `growth` come multiplied by that season's state.

    With w their sum and e the innovation, a step maps (level, growth) to ((w, phi growth) + (alpha, beta) w e) times
    (1 + gamma e), where gamma counts only in this season. As in R, the damping begins one step late.
    """
    alpha, beta, _, phi = smoothing
    ll = lb = bb = 0.0
    due = first
    for ahead in range(len(mean)):
        w, ww, wb, bb = level + growth, ll + 2 * lb + bb, phi * (lb + bb), phi * phi * bb
        growth *= phi
        gamma = 0.0
        if ahead == due:
            mean[ahead], spread[ahead] = w, math.sqrt(ww + sigma2 * (ww + w * w))
            gamma, due = smoothing.gamma, due + period
        # The step is x + (g w + gamma x) e + gamma g w e^2, for x = (w, growth) and g = (alpha, beta).
        lift = sigma2 * gamma
        rise, second = alpha + gamma, ww + w * w
        second_cross, second_growth = wb + w * growth, bb + growth * growth
        fourth = lift * lift * (3 * ww + 2 * w * w)
        ll = ww + 2 * lift * alpha * ww + sigma2 * rise * rise * second + alpha * alpha * fourth
        lb = wb + lift * (alpha * wb + beta * ww) + sigma2 * rise * (beta * second + gamma * second_cross)
        lb += alpha * beta * fourth
        bb += 2 * lift * beta * wb + beta * beta * fourth
        bb += sigma2 * (beta * beta * second + 2 * beta * gamma * second_cross + gamma * gamma * second_growth)
        level, growth = w + lift * alpha * w, growth + lift * beta * w
