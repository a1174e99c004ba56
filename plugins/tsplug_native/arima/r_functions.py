"""R's spellings of ARIMA."""

import math
from dataclasses import replace
from typing import Any

from tsplug import Forecaster, History, InputError, RFunction, checks
from tsplug.specs import ArimaOrders, ArimaSpec

METHOD = "method = c('CSS-ML', 'ML', 'CSS')"
OPTIMISER = (
    "init, {}n.cond, SSinit = c('Gardner1980', 'Rossignol2011'), optim.method = 'BFGS', optim.control = list(), "
    "kappa = 1e6"
)
SARIMA_ORDERS = "p, d, q, P, D, Q, S"
SARIMA_TOLERANCE = "tol = 1.4901161193847656e-08"


class ArimaFunction(RFunction):
    """R gives the period inside `seasonal`, and `fixed` by position."""

    def to_model(self, given: dict[str, Any], history: History | None, **parameters: Any) -> Forecaster:
        seasonal, fixed = (self.literal(name, given.pop(name, None)) for name in ("seasonal", "fixed"))
        if isinstance(seasonal, dict):
            if "order" not in seasonal or set(seasonal) - {"order", "period"}:
                raise InputError(f"seasonal must be list(order = , period = ), not one of {', '.join(seasonal):.60}.")
            period, seasonal = (self.literal(name, seasonal.get(name)) for name in ("period", "order"))
            if period == period and period not in (None, 0, history and history.frequency) and seasonal != (0, 0, 0):
                parameters["period"] = period
        elif self.implied.get("dialect") == "forecast" and history is not None and history.frequency <= 1:
            seasonal = None  # as Arima does
        model: Any = super().to_model(given | {"seasonal": seasonal}, history, **parameters)
        if fixed is None:
            return model
        return replace(model, fixed=_by_name(fixed, model, history, given.get("xreg") is not None) or None)

    def to_arguments(self, model: Any, history: History) -> dict[str, Any]:
        seasonal = {"order": model.seasonal, "period": model.period} if model.period else model.seasonal
        differenced, names = model.order[1] + model.seasonal[1] > 0, model.coefficient_names(history)
        spelt = {
            "order": model.order,
            "seasonal": seasonal if any(model.seasonal) else None,
            "include_mean": None if differenced or "intercept" in model.constants else False,
            "include_drift": "drift" in model.constants or None,
            "method": None if model.method == "CSS-ML" else model.method,
            "fixed": [model.fixed.get(name, math.nan) for name in names] if model.fixed else None,
            "transform_pars": None if model.transform_pars else False,
            "box_cox": model.box_cox,
            "biasadj": model.biasadj or None,
        }
        return self.by_r_names(spelt)


class SarimaFunction(ArimaFunction):
    """astsa's wrappers of `arima`, which add a drift to a series that is differenced once."""

    def to_model(self, given: dict[str, Any], history: History | None, **parameters: Any) -> Forecaster:
        p, d, q, P, D, Q, period = (self.literal(name, given.pop(name, 0)) for name in SARIMA_ORDERS.split(", "))
        constant = not self.literal("no.constant", given.pop("no.constant", False))
        if given.get("xreg") is None:
            parameters |= {"include_drift": constant and (d == 1) != (D == 1), "include_mean": constant}
        given.pop("...", None)  # for the plot
        given |= {"order": (p, d, q), "seasonal": {"order": (P, D, Q), "period": period}}
        return super().to_model(given, history, transform_pars=given.get("fixed") is None, **parameters)


def _by_name(fixed: Any, model: ArimaSpec, history: History | None, has_regressors: bool) -> dict[str, float]:
    values = fixed if isinstance(fixed, tuple) else (fixed,)
    names = [*ArimaOrders(*model.order, *model.seasonal, 1).arma_names, *model.constants]
    if history is not None:
        names += history.xreg_names
    elif has_regressors and len(values) > len(names):
        if any(value == value for value in values[len(names) :]):
            raise InputError("fixed holds a regressor's coefficient, whose name the call does not give. Use a dict.")
        values = values[: len(names)]
    if len(values) != len(names):
        raise InputError(f"fixed has {len(values)} values. Give one, or NA, for each of: {', '.join(names)}.")
    return {name: checks.number("fixed", value) for name, value in zip(names, values, strict=True) if value == value}


FUNCTIONS = (
    ArimaFunction(
        "stats::arima(x, order, seasonal, xreg, include.mean, transform.pars, fixed, "
        f"{OPTIMISER.format(METHOD + ', ')})",
        "arima",
    ),
    ArimaFunction(
        "forecast::Arima(y, order, seasonal, xreg, include.mean, include.drift, include.constant, lambda, biasadj, "
        f"{METHOD}, model, x, ...)",
        "arima",
        dots=(f"arima(transform.pars, fixed, {OPTIMISER.format('')})",),
        implied={"dialect": "forecast"},
    ),
    RFunction(
        "forecast::auto.arima(y, d, D, max.p, max.q, max.P, max.Q, max.order, max.d, max.D, start.p, start.q, start.P, "
        "start.Q, stationary, seasonal, ic = c('aicc', 'aic', 'bic'), stepwise, nmodels, trace, approximation, "
        f"{METHOD}, truncate, xreg, test = c('kpss', 'adf', 'pp'), test.args, "
        "seasonal.test = c('seas', 'ocsb', 'hegy', 'ch'), seasonal.test.args, allowdrift, allowmean, lambda, biasadj, "
        "parallel, num.cores, x, ...)",
        "auto_arima",
        dots=(f"arima(transform.pars = TRUE, {OPTIMISER.format('')})",),
        idle=("trace", "parallel", "num.cores"),
    ),
    SarimaFunction(
        f"astsa::sarima(xdata, {SARIMA_ORDERS}, details, xreg, Model, fixed, {SARIMA_TOLERANCE}, no.constant, col, "
        "fitdf, ...)",
        "arima",
        idle=("details", "Model", "col"),
    ),
    SarimaFunction(
        f"astsa::sarima.for(xdata, n.ahead, {SARIMA_ORDERS}, {SARIMA_TOLERANCE}, no.constant, plot, plot.all, ylab, "
        "xreg, newxreg, fixed, pcol, pch, ...)",
        "arima",
        idle=("plot", "plot.all", "ylab", "pcol", "pch"),
    ),
)
