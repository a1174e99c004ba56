"""The state equations of exponential smoothing (Hyndman, Koehler, Ord and Snyder 2008, tables 2.2 and 2.3)."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import kernel, subroutine
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, NONE, Form, Smoothing
from tsplug_native.ets.kernels.lanes import Lanes


@subroutine
def projected(form: Form, level: Lanes, growth: Lanes, steps: Lanes) -> tuple[Lanes, Lanes]:
    """The level after `steps` steps of growth, and that growth."""
    if form.trend == NONE:
        return level, growth
    if form.trend == ADDITIVE:
        return level + steps * growth, steps * growth
    growth = growth**steps
    return level * growth, growth


@subroutine
def in_season(form: Form, level: Lanes, season: Lanes) -> Lanes:
    if form.season == NONE:
        return level
    return level + season if form.season == ADDITIVE else level * season


@subroutine
def update(
    form: Form, smoothing: tuple[Lanes, ...], y: float, level: Lanes, growth: Lanes, season: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """The forecast of `y`, y's ratio to it, and the level, growth and season after `y`. A gap corrects nothing."""
    alpha, beta, gamma, phi = smoothing
    base, growth = projected(form, level, growth, phi)
    forecast = in_season(form, base, season)
    if math.isnan(y):
        return forecast, y / forecast, base, growth, season
    if form.season == MULTIPLICATIVE:
        adjusted = y / season
        ratio, surprise = adjusted / base, adjusted - base
        season = season + gamma * (ratio - 1.0) * season
    else:
        ratio, surprise = y / forecast, (y - season) - base
        season = season + gamma * surprise
    growth = growth + (beta / level if form.trend == MULTIPLICATIVE else beta) * surprise
    return forecast, ratio, base + alpha * surprise, growth, season


@kernel
def smooth(form: Form, smoothing: Smoothing, initial: Array, y: Array) -> tuple[Array, Array, Array, Array]:
    """One-step forecasts, and the levels, growths and seasons that lead to each and to the next.

    `initial` holds the level, the growth and a cycle of seasons. `seasons[t]` is the one that row t uses.
    """
    n = len(y)
    fitted, levels, growths, seasons = np.empty(n), np.empty(n + 1), np.empty(n + 1), np.empty(n + form.period)
    levels[0], growths[0] = initial[0], initial[1]
    for t in range(form.period):
        seasons[t] = initial[2 + t]
    for t in range(n):
        after = update(form, smoothing, y[t], levels[t], growths[t], seasons[t])
        fitted[t], _, levels[t + 1], growths[t + 1], seasons[t + form.period] = after
    return fitted, levels, growths, seasons


@kernel
def sample_paths(form: Form, smoothing: Smoothing, initial: Array, innovations: Array) -> None:
    """Replace each row of `innovations` by the future that it leads to from the states `initial`."""
    seasons = np.empty(form.period)
    for path in innovations:
        level, growth = initial[0], initial[1]
        for t in range(form.period):
            seasons[t] = initial[2 + t]
        for t in range(len(path)):
            now = t % form.period
            forecast = in_season(form, projected(form, level, growth, smoothing.phi)[0], seasons[now])
            path[t] = forecast + path[t] if form.error == ADDITIVE else forecast * (1 + max(path[t], -1.0))
            _, _, level, growth, seasons[now] = update(form, smoothing, path[t], level, growth, seasons[now])
