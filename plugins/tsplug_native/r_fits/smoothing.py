"""The fits of R's `ets` and `HoltWinters`."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from tsplug import Departure, History, RFit, RObject, Summary
from tsplug.specs.ets import BOUNDS, CRITERIA, SMOOTHING
from tsplug_native.classics.holt_winters import HoltWintersDialects
from tsplug_native.classics.winters import Winters
from tsplug_native.ets import Ets
from tsplug_native.ets.form import LETTERS, NONE, Form, Smoothing
from tsplug_native.ets.state import Smoother
from tsplug_native.r_fits import parts

NO_SEASON = Departure(
    "Unlike R, which has no intervals for a multiplicative season that is left out, this has.", "intervals"
)


def from_ets(saved: RObject) -> RFit:
    *letters, damped = saved["components"].texts
    error, trend, season = map(LETTERS.index, letters)
    form = Form(error, trend, season, damped == "TRUE", 1 if season == NONE else round(saved["m"].number))
    coef, first, call, (label,) = saved["par"].by_name, saved["initstate"].by_name, saved["call"], saved["method"].texts
    seasons = [first[f"s{lag}"] for lag in range(form.period, 0, -1)] if season != NONE else [0.0]
    initial = np.array([first["l"], first.get("b", 0.0), *seasons])
    smoothing = Smoothing(**{name: coef[name] for name in form.parameters})

    options: dict[str, Any] = {name: coef[name] for name in SMOOTHING if call[name] and name in form.parameters}
    options |= {} if label == form.label else {"opt_crit": "mse"}  # as in ses, holt and hw
    options |= parts.literal_choices(call, opt_crit=CRITERIA, bounds=BOUNDS) | parts.box_cox_of(saved)
    model = Ets("".join(letters), form.damped, restrict=False, **options)
    y, notes = parts.rows_used(saved["x"], saved["residuals"])

    def restore(history: History) -> tuple[Smoother, Summary]:
        deviance, sigma2 = -2 * saved["loglik"].number, parts.variance_of(saved["sigma2"].number)
        penalty = saved["aic"].number - deviance
        estimated = round(penalty / 2) - 1 if math.isfinite(penalty) else 0
        state = Smoother(form, smoothing, initial, np.array(history.y), coef, estimated, deviance, sigma2, label, notes)
        levels = saved["states"].matrix[:, 0]
        parts.require_same(state.run(history)[1][: len(levels)], levels, history.y, "states")
        state.allow_for_gaps()
        return state, model.describe(state, history)

    return RFit(_restricted_if_allowed(model), y, restore)


def _restricted_if_allowed(model: Ets) -> Ets:
    try:
        return replace(model, restrict=True)
    except ValueError:
        return model


def from_holt_winters(saved: RObject) -> RFit:
    fitted, call, values = saved["fitted"].columns, saved["call"], saved["x"].numbers
    first, (seasonal,) = len(values) - len(fitted["xhat"]), saved["seasonal"].texts
    seasons = fitted["season"][:first] if "season" in fitted else np.zeros(1)
    initial = np.array([fitted["level"][0], fitted.get("trend", [0.0])[0], *seasons])
    gains = {name: saved[name].number for name in ("alpha", "beta", "gamma")}

    found = {**gains, "l.start": initial[0], "b.start": initial[1], "s.start": tuple(seasons.tolist())}
    options: dict[str, Any] = {name.replace(".", "_"): value for name, value in found.items() if call[name]}
    options |= {gain: False for gain, part in (("beta", "trend"), ("gamma", "season")) if part not in fitted}
    options |= {"start_periods": int(periods)} if (periods := call["start.periods"].number) > 2 else {}
    model = HoltWintersDialects(dialect="stats", seasonal=seasonal, **options)

    def restore(history: History) -> tuple[Winters, Summary]:
        multiplies = seasonal == "multiplicative" and "season" in fitted
        sigma2 = float(np.var(values[first:] - fitted["xhat"], ddof=1)) if len(values) - first > 1 else math.nan
        state = Winters(np.array([*gains.values()]), initial, multiplies, first, history.y, sigma2)
        parts.require_same(state.one_step(history).fitted[first:], fitted["xhat"], values, "fitted values")
        summary = model.describe(state, history)
        lacks_intervals = seasonal == "multiplicative" and not multiplies
        return state, replace(summary, notes=summary.notes + (NO_SEASON,) * lacks_intervals)

    return RFit(model, parts.series(values, saved["x"], saved["x"]), restore)
