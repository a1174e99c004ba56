"""A learned ARIMA in R's terms, with its standard errors."""

import math

import numpy as np

from tsplug import Array, Departure, History, Summary
from tsplug.specs import ArimaOrders
from tsplug_native.arima.fitting import coefficient_names, design_of
from tsplug_native.arima.optimum import covariance
from tsplug_native.arima.sample import Sample
from tsplug_native.arima.state import ArimaState


def describe(state: ArimaState, history: History) -> Summary:
    orders, where, notes = ArimaOrders(*state.orders), state.optimum, list(state.notes)
    names = coefficient_names(orders, state.constants, state.regressors, history)
    history = history.rows(state.skipped, len(history))
    design = design_of(history, tuple(state.constants), state.regressors, state.skipped)
    sample = Sample.of(history.y, design, orders, where["rotated"])
    estimated = [k for k in range(len(names)) if k not in where["fixed"]]
    vcov = _covariance(orders, sample, where["scoring"], where["parameters"], notes)
    errors = [math.sqrt(variance) if variance >= 0 else math.nan for variance in vcov.diagonal().tolist()]
    return Summary(
        orders.label(names[len(orders.arma_names) :]),
        dict(zip(names, state.coefficients.tolist(), strict=True)),
        {names[k]: errors[k] for k in estimated},
        state.sigma2,
        state.loglik,
        *state.criteria,
        notes=tuple(notes),
        details={"order": orders[:3], "seasonal": orders[3:6], "nobs": sample.observations}
        | ({"trace": state.search} if state.search else {}),
        vcov=vcov[estimated][:, estimated] if where["fixed"] else vcov,
    )


def _covariance(orders: ArimaOrders, sample: Sample, scoring: int, parameters: Array, notes: list[str]) -> Array:
    scale, point = parameters[1], parameters[2]
    if not scale.any():
        return np.full((len(point), len(point)), np.nan)
    with np.errstate(all="ignore"):
        found, r_inverts = covariance(orders, sample, scoring, point, scale, steps_of_r=not sample.tiny)
        if not r_inverts:
            notes.append(Departure("Unlike R, which stops because it cannot invert the Hessian, this keeps the fit."))
        elif sample.tiny and scale[len(orders.arma_names) :].any():
            notes.append(
                Departure(
                    "Unlike R, whose step is too long for such small values, this scales the Hessian's steps.", "se"
                )
            )
        unsound = ~(found.diagonal() >= 0) | (not r_inverts)
        if unsound.any():
            # R's step can be thousands of standard errors for a large regressor, and then gives no variance at all.
            scaled = covariance(orders, sample, scoring, point, scale, steps_of_r=False)[0]
            found = np.where(unsound | unsound[:, None], scaled, found)
        return found
