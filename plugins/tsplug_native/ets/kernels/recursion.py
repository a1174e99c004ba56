"""The state equations of exponential smoothing (Hyndman, Koehler, Ord and Snyder 2008, tables 2.2 and 2.3)."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import inlined, kernel
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, NONE, Form, Smoothing
from tsplug_native.lanes import Lanes


@inlined
def scaled(form: Form, growth: Lanes, steps: Lanes) -> Lanes:
    """The growth over `steps` steps, which damping makes a fraction."""
    return growth**steps if form.trend == MULTIPLICATIVE else steps * growth


@inlined
def projected(form: Form, level: Lanes, growth: Lanes, season: Lanes) -> tuple[Lanes, Lanes]:
    """The level after `growth`, and that level in `season`."""
    if form.trend != NONE:
        level = level * growth if form.trend == MULTIPLICATIVE else level + growth
    if form.season == NONE:
        return level, level
    return level, level * season if form.season == MULTIPLICATIVE else level + season


@inlined
def update(
    form: Form, smoothing: tuple[Lanes, ...], y: float, level: Lanes, coming: Lanes, season: Lanes
) -> tuple[Lanes, ...]:
    """One step, from the level, the `coming` growth (already damped) and the season. A gap corrects nothing.

    Returns the forecast of `y`, and the new level, growth, coming growth and season.
    """
    alpha, beta, gamma, phi = smoothing
    base, forecast = projected(form, level, coming, season)
    if math.isnan(y):
        return forecast, base, coming, scaled(form, coming, phi), season
    if form.season == MULTIPLICATIVE:
        surprise = y / season - base
        season = season + (gamma * season) * (surprise / base)
    else:
        surprise = (y - season) - base
        season = season + gamma * surprise
    growth = coming + beta * (surprise / level if form.trend == MULTIPLICATIVE else surprise)
    return forecast, base + alpha * surprise, growth, scaled(form, growth, phi) if form.damped else growth, season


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
    coming = scaled(form, initial[1], smoothing.phi)
    for t in range(n):
        after = update(form, smoothing, y[t], levels[t], coming, seasons[t])
        fitted[t], levels[t + 1], growths[t + 1], coming, seasons[t + form.period] = after
    return fitted, levels, growths, seasons


@kernel
def sample_paths(form: Form, smoothing: Smoothing, initial: Array, innovations: Array) -> None:
    """Replace each row of `innovations` by the future that it leads to from the states `initial`."""
    seasons = np.empty(form.period)
    for path in innovations:
        level, coming = initial[0], scaled(form, initial[1], smoothing.phi)
        for t in range(form.period):
            seasons[t] = initial[2 + t]
        for t in range(len(path)):
            now = t % form.period
            forecast = projected(form, level, coming, seasons[now])[1]
            path[t] = forecast + path[t] if form.error == ADDITIVE else forecast * (1 + max(path[t], -1.0))
            _, level, _, coming, seasons[now] = update(form, smoothing, path[t], level, coming, seasons[now])
