"""Gives the verdict on the answer that the script got from R."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from tsplug import Array, Departure, Forecast, TsplugError, normal_quantiles
from tsplug.crosschecking import Answer, Comparison, compare, crosscheck_fit, judge
from tsplug_r.porting.recipes import Fitting, Forecasting
from tsplug_r.porting.records import Record
from tsplug_r.porting.translation import levels_of

EXCUSED = ("r-unstable", "r-fails")
OWN_NAMES = {"xmean": "intercept", "constant": "drift"}  # astsa's
UNSEEDED = "R drew random numbers, which cannot be drawn again unless set.seed comes just before the call."
SIMULATED = "The intervals are not compared: R simulated them with random numbers that cannot be drawn again."
MOVED_DRIFT = Departure(
    "Unlike R, whose drift jumps where the new data do not start with the old, this one continues the line.",
    ("residuals", *Departure.FORECASTS),
)


@dataclass(frozen=True)
class Judgement:
    verdict: str
    reason: str
    comparison: Comparison | None = None
    level: float = 95  # of the bounds that were compared
    caveat: str = ""  # what was not compared


def estimates_in_r(record: Record, fitting: Fitting) -> Answer:
    """R's fit. One that was applied to other data has no estimates of its own."""
    residuals = record.get("residuals")
    if residuals is not None:
        residuals = residuals.reshape(len(fitting.y.columns) or 1, -1).T
        dropped = max(len(fitting.y.values) - len(residuals), 0)  # as auto.arima does with leading gaps
        residuals = np.pad(residuals, ((dropped, 0), (0, 0)), constant_values=np.nan)
    if fitting.how in ("apply", "restart"):
        return Answer(residuals=residuals)
    names, own = record.get("coef.names", []), list(fitting.fit.trained.summary.coef)
    renamed = {name: OWN_NAMES.get(name, f"{name}_") for name in names if name not in own}
    renamed = {name: ours for name, ours in renamed.items() if ours in own}
    if fitting.xreg and len(names) == len(own) and fitting.model.name != "tslm":
        # ARIMA's regressors come last, and R names one after the code that gave it.
        renamed = dict(zip(names[-len(fitting.xreg) :], own[-len(fitting.xreg) :], strict=False))
    coef, se = (
        {renamed.get(name, name): value for name, value in zip(record[f"{kind}.names"], record[kind], strict=True)}
        if f"{kind}.names" in record
        else {}
        for kind in ("coef", "se")
    )
    sigma2, loglik = (record.get(kind, [np.nan])[0] for kind in ("sigma2", "loglik"))
    return Answer(record.get("label", [""])[0], coef, se, sigma2, loglik, residuals=residuals)


def judged(
    record: Record, fitting: Fitting, forecasting: Forecasting | None, theirs: Answer, unseeded: tuple[str, ...]
) -> Judgement:
    """A forecast is judged together with its fit, as in a cross-check, at 95% or else at its widest level."""
    fit, levels = fitting.fit, levels_of(record) if forecasting else ()
    summary, level = fit.trained.summary, 95 if 95 in levels else max(levels, default=95)
    residuals = fit.one_step[1] if theirs.residuals.size else None
    ours = Answer(summary.label, summary.coef, summary.se, summary.sigma2, summary.loglik, residuals=residuals)
    if forecasting:
        ours, theirs = _with_ours(ours, forecasting.forecast(), level), _with_theirs(theirs, record, forecasting, level)
    if forecasting and (twin := fit.model.twin()) and (within := twin.can().agrees_within):
        theirs = replace(theirs, within=within)
    comparison = compare(ours, theirs)
    if "coef" in unseeded:
        return Judgement("unchecked", UNSEEDED)
    caveats = dict.fromkeys(unseeded, SIMULATED) | _not_alike_when_applied(fitting, forecasting)
    comparison = comparison.excusing(caveats) if caveats else comparison
    verdict, reason = judge(fit, comparison, *_departures_when_applied(fitting))
    caveat = " ".join(dict.fromkeys(caveats.values()))
    return Judgement(verdict, reason.replace("95[", f"{level:g}["), comparison, level, caveat)


def excused_by_r(judgement: Judgement, fitting: Fitting, forecasting: Forecasting | None) -> Judgement:
    """Fits in R again, to learn whether R repeats its answer or has a known fault here."""
    if judgement.comparison is None or fitting.how != "fit":
        return judgement
    with suppress(TsplugError):
        check = crosscheck_fit(fitting.fit, *((forecasting.h, forecasting.xreg) if forecasting else ()))
        # Unless the twin gives what the script got, the call was mistranslated, and nothing excuses that.
        is_same_call = compare(check.theirs, judgement.comparison.reference).excusing(["intervals"]).agrees
        if check.verdict in EXCUSED and is_same_call:
            return replace(judgement, verdict=check.verdict, reason=check.reason)
    return judgement


def _not_alike_when_applied(fitting: Fitting, forecasting: Forecasting | None) -> dict[str, str]:
    """The figures that R's `model = fit` defines otherwise than `apply`, with the reason."""
    if fitting.how in ("apply", "restart"):
        if fitting.model.name in ("tbats", "bats") and forecasting:
            return {"intervals": "The intervals are not compared: R estimates the variance again, and apply keeps it."}
        if fitting.model.parameters.get("method") == "CSS":
            return {"residuals": "The residuals are not compared: R leaves CSS for its default, and apply does not."}
    return {}


def _departures_when_applied(fitting: Fitting) -> tuple[Departure, ...]:
    source = fitting.source
    is_moved = source and (source.y.start, source.y.frequency) != (fitting.y.start, fitting.y.frequency)
    return (MOVED_DRIFT,) if is_moved and "drift" in fitting.fit.trained.summary.coef else ()


def _with_ours(answer: Answer, forecast: Forecast, level: float) -> Answer:
    if not forecast.levels:
        return replace(answer, mean=forecast.prediction.mean)
    lower, upper = (side[forecast.levels.index(level)] for side in forecast.intervals[:2])
    return replace(answer, mean=forecast.prediction.mean, lower95=lower, upper95=upper)


def _with_theirs(answer: Answer, record: Record, forecasting: Forecasting, level: float) -> Answer:
    def by_step(name: str) -> Array:
        return record[name].reshape(-1, forecasting.h).T

    mean = by_step("mean")
    if "mean.se" in record:
        width = normal_quantiles((level,))[0] * by_step("mean.se")
        return replace(answer, mean=mean, lower95=mean - width, upper95=mean + width)
    if not levels_of(record):
        return replace(answer, mean=mean)
    column = np.abs(record["level"] - level).argmin()
    lower, upper = by_step("lower")[:, column], by_step("upper")[:, column]
    # Past the range of a negative Box-Cox power, R has NA for a bound that is infinite.
    return replace(answer, mean=mean, lower95=lower, upper95=np.where(np.isnan(upper) > np.isnan(lower), np.inf, upper))
