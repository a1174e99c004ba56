"""The methods of Holt (1957) and Winters (1960), started from the first values and tuned by least squares.

R uses them for `initial="simple"`, and for series too short for a likelihood.
"""

import numpy as np

from tsplug import Array, Departure, History
from tsplug_native.departures import TOO_SHORT_FOR_A_VARIANCE
from tsplug_native.ets.candidates import not_positive, starting_smoothing
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, NONE, Form, Smoothing
from tsplug_native.ets.starts import filled
from tsplug_native.ets.state import Smoother
from tsplug_native.sampling import fraction_notes

ESTIMABLE = ("alpha", "beta", "gamma")


def classical_smoother(history: History, trend: int, season: int, given: tuple[float | None, ...]) -> Smoother:
    """`given` holds alpha, beta, gamma and phi. Those left None are estimated, but for phi, which is then 1."""
    y, period = np.array(history.y), 1 if season == NONE else round(history.frequency)
    if MULTIPLICATIVE in (trend, season) and (y <= 0).any():
        raise not_positive()
    phi = 1.0 if given[3] is None or trend == NONE else given[3]
    form = Form(MULTIPLICATIVE if MULTIPLICATIVE in (trend, season) else ADDITIVE, trend, season, phi < 1, period)
    start = starting_smoothing((*given[:3], phi), form, Smoothing(0, 0, 0, 0), Smoothing(1, 1, 1, 1))
    free = [place for place, name in enumerate(ESTIMABLE) if given[place] is None and name in form.parameters]
    observed = ~np.isnan(y)
    with np.errstate(all="ignore"):
        initial, gains = _first_states(form, filled(y, history.frequency)), np.array(start[:3], float)
        if free:
            from tsplug_native.ets.kernels.classical import tune

            tune(form, float(phi), initial, y, gains, np.array(free, np.intp))
        smoother = Smoother(form, Smoothing._make([*gains, phi]), initial, y, {})
        fitted = smoother.smooth(y, initial)[0]
        smoother.sigma2 = float(np.mean(smoother.innovations(y, fitted)[observed] ** 2))
    if np.count_nonzero(observed) == 1:
        smoother.sigma2, smoother.notes = np.nan, (TOO_SHORT_FOR_A_VARIANCE,)
    if season == MULTIPLICATIVE and not observed.all():
        smoother.notes += (Departure("Unlike R, the multiplicative season was fitted in spite of the gaps."),)
    level, growth, *seasons = smoother.initial.tolist()
    smoother.coef = {name: getattr(smoother.smoothing, name) for name in form.parameters} | {"l": level}
    if trend != NONE:
        smoother.coef["b"] = growth
    if season != NONE:
        if trend == MULTIPLICATIVE:
            smoother.notes += (
                Departure("Unlike R, which takes a difference for it, the first growth is a ratio.", Departure.NUMBERS),
            )
        smoother.notes += fraction_notes(history.frequency, period)
        smoother.coef |= {f"s{lag}": value for lag, value in enumerate(reversed(seasons), 1)}
    return smoother


def _first_states(form: Form, y: Array) -> Array:
    m = form.period
    level = y[:m].mean()
    seasons = y[:m] / level if form.season == MULTIPLICATIVE else y[:m] - level
    # R needs two whole cycles; with less, the seasons that did recur give the growth.
    later = y[m : 2 * m]
    if form.trend == NONE:
        growth = 0.0
    elif form.trend == ADDITIVE:
        growth = (later.mean() - y[: len(later)].mean()) / m
    else:
        growth = (later.mean() / y[: len(later)].mean()) ** (1 / m)
    return np.array([level, growth, *seasons])
