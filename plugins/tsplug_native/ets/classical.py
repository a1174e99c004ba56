"""The methods of Holt (1957) and Winters (1960), started from the first values and tuned by least squares.

R uses them for `initial="simple"`, and for series too short for a likelihood.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from tsplug import Array, Departure, History
from tsplug_native.departures import TOO_SHORT_FOR_A_VARIANCE
from tsplug_native.ets.candidates import not_positive, starting_smoothing
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, NONE, Form, Smoothing
from tsplug_native.ets.starts import filled
from tsplug_native.ets.state import Smoother
from tsplug_native.sampling import fraction_notes

GRADIENT_STEP = 1e-3
STALLED = 0.01  # the share of the loss that the gradient still promises to remove
ESTIMABLE = ("alpha", "beta", "gamma")


def classical_smoother(history: History, trend: int, season: int, given: tuple[float | None, ...]) -> Smoother:
    """`given` holds alpha, beta, gamma and phi. Those left None are estimated, but for phi, which is then 1."""
    y, period = np.array(history.y), 1 if season == NONE else round(history.frequency)
    if MULTIPLICATIVE in (trend, season) and (y <= 0).any():
        raise not_positive()
    phi = 1.0 if given[3] is None or trend == NONE else given[3]
    form = Form(MULTIPLICATIVE if MULTIPLICATIVE in (trend, season) else ADDITIVE, trend, season, phi < 1, period)
    start = starting_smoothing((*given[:3], phi), form, Smoothing(0, 0, 0, 0), Smoothing(1, 1, 1, 1))
    free = [name for name, value in zip(ESTIMABLE, given, strict=False) if value is None and name in form.parameters]
    with np.errstate(all="ignore"):
        smoother = Smoother(form, start, _first_states(form, filled(y, history.frequency)), y, {})
    observed = ~np.isnan(y)

    def fitted_at(point: Array) -> Array:
        smoother.smoothing = start._replace(**dict(zip(free, point.tolist(), strict=True)))
        return smoother.smooth(y, smoother.initial)[0]

    def squared_error(point: Array) -> float:
        errors = (y - fitted_at(point))[observed]
        return float(errors.dot(errors))

    point = np.array([getattr(start, name) for name in free])
    with np.errstate(all="ignore"):
        fitted = fitted_at(_minimise_in_unit_box(squared_error, point) if free else point)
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


def _minimise_in_unit_box(function: Callable[[Array], float], start: Array) -> Array:
    """L-BFGS-B (Byrd, Lu, Nocedal and Zhu 1995) with the settings and the central differences of R's `optim`."""
    from scipy.optimize import fmin_l_bfgs_b

    def gradient(point: Array) -> Array:
        steps = GRADIENT_STEP * np.eye(len(point))
        above, below = np.minimum(point + steps, 1), np.maximum(point - steps, 0)
        return (
            np.array([function(a) - function(b) for a, b in zip(above, below, strict=True)])
            / (above - below).diagonal()
        )

    descend = partial(fmin_l_bfgs_b, function, fprime=gradient, bounds=[(0, 1)] * len(start), m=5, pgtol=0, maxiter=100)
    point, value, report = descend(start)
    # SciPy's later version of the method can stall on a slope, where R's goes on.
    if (np.abs(report["grad"]) * np.where(report["grad"] < 0, 1 - point, point)).max() > STALLED * value:
        return descend(point)[0]
    return point
