"""Automatic ARIMA (Hyndman and Khandakar 2008), with the rules and limits of forecast 9.0.2."""

from dataclasses import replace

import numpy as np

from tsplug import Departure, FitError, History
from tsplug.specs import ArimaOrders, ArimaSpec, AutoArimaSpec
from tsplug_native.arima import fitting, search
from tsplug_native.arima.candidates import Candidate, Candidates, constants_of
from tsplug_native.arima.differencing import choose_differences, is_flat
from tsplug_native.arima.models import Arima
from tsplug_native.arima.search import Choice
from tsplug_native.arima.state import ArimaState
from tsplug_native.departures import TRANSFORMED_CONSTANT

LONGEST_EXACT_SEARCH = 150
LONGEST_EXACT_PERIOD = 12
SHORTEST_FOR_FULL_START = 10


def select(spec: AutoArimaSpec, history: History) -> ArimaState:
    ArimaSpec.refuse_reserved_names(history.xreg_names)
    skipped = leading = int(np.isnan(history.y).argmin())
    history = history.rows(skipped, len(history))
    magnitude = float(np.fmax.reduce(np.abs(history.y)))
    period = history.period if spec.seasonal else 1
    d = D = 0
    differences = history.y
    if not is_flat(history.y, 0, magnitude):
        d, D, differences = choose_differences(spec, history.y, history.xreg, period)
    differencing = ArimaOrders(0, d, 0, 0, D, 0, period)

    if is_flat(differences, magnitude=magnitude) and (d or D or history.xreg_names or is_flat(history.y, 0, magnitude)):
        state = _without_noise(spec, history, differencing, float(np.nanmean(differences)))
        state.notes += (TRANSFORMED_CONSTANT,) * (spec.box_cox is not None)
        if not spec.allowmean and "intercept" in state.constants:
            note = "Unlike R, which forecasts a constant series from a model of zero mean, this reports the mean."
            state.notes += (Departure(note, ("model", "coef", "sigma2", "loglik", "residuals")),)
    else:
        approximate = spec.approximation
        if approximate is None:
            approximate = len(history) > LONGEST_EXACT_SEARCH or history.frequency > LONGEST_EXACT_PERIOD
        largest = _largest(spec, history, differencing)
        if approximate and spec.truncate and spec.truncate < len(history):
            skipped += len(history) - spec.truncate
            history = history.rows(len(history) - spec.truncate, len(history))
        state = _searched(spec, history, differencing, largest, approximate)
    state.skipped = skipped
    if skipped > leading:
        _, _, q, _, _, Q, _ = state.orders
        note = "Unlike R, which drops the rows that truncate left out of the fit, this runs the model over all rows."
        state.notes += (Departure(note, ("residuals", *Departure.FORECASTS * bool(q or Q))),)
    if skipped and "drift" in state.constants:
        state.notes += (
            Departure(
                "Unlike R, whose forecast adds a drift for each row that it left out, this continues the line.",
                Departure.FORECASTS,
            ),
        )
    return state


def _largest(spec: AutoArimaSpec, history: History, differencing: ArimaOrders) -> Choice:
    period, third = differencing.period, int(np.count_nonzero(~np.isnan(history.y))) // 3
    P, Q = (min(order, third // period) if period > 1 else 0 for order in (spec.max_P, spec.max_Q))
    # An ordinary lag must stay below the seasonal one.
    p, q = min(spec.max_p, third, period - 1 if P else third), min(spec.max_q, third, period - 1 if Q else third)
    differences = differencing.d + differencing.D
    return Choice(p, q, P, Q, (spec.allowmean and differences == 0) or (spec.allowdrift and differences == 1))


def _searched(
    spec: AutoArimaSpec, history: History, differencing: ArimaOrders, largest: Choice, approximate: bool
) -> ArimaState:
    ArimaSpec.refuse_absurd_orders(differencing._replace(P=largest.P, Q=largest.Q))
    regressors, notes = fitting.usable_regressors(history, differencing, constants_of(differencing, largest.constant))
    left_out = [
        each
        for place, each in enumerate(zip(history.xreg_names, history.xreg.T, strict=True))
        if place not in regressors
    ]
    if not differencing.lost:
        for place, (name, column) in enumerate(left_out):
            if 0 != np.nanmin(column) == np.nanmax(column):
                lost = "whose search loses every model with a mean"
                note = f"Unlike R, {lost}, this fits without the regressor {name!r}: it is constant, so collinear."
                notes[place] = Departure(note, Departure.FIGURES)
    candidates = Candidates(spec, history, differencing, regressors, approximate)
    if spec.stepwise:
        if not search.stepwise(candidates.improves, _start(spec, len(history), largest), largest, spec.nmodels):
            notes.append(f"The search stopped at nmodels={spec.nmodels}, as R's does, before it had settled.")
    else:
        for choice in search.exhaustive(largest, spec.max_order):
            candidates.improves(choice)

    best = _refitted(candidates) if approximate else candidates.best
    if best is None and approximate and not spec.stepwise:
        return _searched(spec, history, differencing, largest, approximate=False)
    if best is None:
        raise FitError("No ARIMA model suits this series. Give more data, or an order of your own to arima.")
    if candidates.scale_misleads_r:
        notes.append(
            Departure(
                "Unlike R, whose choice depends on the units at this scale, this chooses as in ordinary units.",
                Departure.FIGURES,
            )
        )
    constants = constants_of(differencing, best.choice.constant)
    state = fitting.state_of(best.optimum, constants, regressors, "forecast", notes, rows=candidates.rows)
    state.criteria, state.search = best.criteria, candidates.trace
    return state


def _start(spec: AutoArimaSpec, length: int, largest: Choice) -> Choice:
    caps = largest[:4] if length >= SHORTEST_FOR_FULL_START else (min(1, largest.p), min(1, largest.q), 0, 0)
    p, q, P, Q = map(min, (spec.start_p, spec.start_q, spec.start_P, spec.start_Q), caps, strict=True)
    return Choice(p, q, P, Q, largest.constant)


def _refitted(candidates: Candidates) -> Candidate | None:
    """The best by approximation that survives a fit by likelihood. A full search gives only its winner the chance."""
    if candidates.spec.trace:
        print("\n Refitting the best without approximations\n")
    for choice in candidates.ranked():
        candidate = candidates.fit(choice, approximate=False)
        if candidates.admits(candidate):
            return candidate
        if not candidates.spec.stepwise:
            break
    return None


def _without_noise(spec: AutoArimaSpec, history: History, differencing: ArimaOrders, step: float) -> ArimaState:
    """The model of a series whose differences are all `step`."""
    _, d, _, _, D, _, period = differencing
    if history.xreg_names and is_flat(history.y, 0, abs(history.y[0])):
        history, step = history.without_regressors(), float(history.y[0])
    fixed = {}
    constant = not history.xreg_names and d + D <= 1
    # One difference is flat whatever the noise, so its constant counts as estimated.
    if constant and np.count_nonzero(~np.isnan(history.y)) > differencing.lost + 1:
        fixed = {"drift": step / differencing.lost} if d + D else {"intercept": step}
    plain = Arima(
        (0, d, 0),
        (0, D, 0),
        period=period if D else None,
        include_drift=constant and d + D == 1,
        method=spec.method or "CSS-ML",
        fixed=fixed,
        dialect="forecast",
    )
    return fitting.fit(plain, replace(history, offset=0))
