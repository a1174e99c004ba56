"""The fits of R's `arima`, `Arima` and `auto.arima`."""

import math

import numpy as np
import pandas as pd

from tsplug import Array, Departure, History, InputError, RFit, RObject, Summary, boxcox, checks
from tsplug.specs import ArimaOrders, ArimaSpec
from tsplug.specs.arima import METHODS
from tsplug_native.arima import Arima
from tsplug_native.arima.state import ArimaState
from tsplug_native.r_fits import parts

CLASSES = {"Arima", "ARIMA", "forecast_ARIMA", "fc_model"}
RECOVERED = "R's arima does not keep its series, so this was rebuilt from the residuals and the last state."
FIRST_ROWS_ESTIMATED = "CSS leaves the first rows without residuals, so the earliest values are estimates."
WITHOUT_REGRESSORS = (
    "Nor does it keep its regressors: here they are zero, the series lacks their effects, and a refit holds their "
    "coefficients fixed. The forecasts are R's; for the real history, call fit.apply(y, xreg)."
)
DRIFT_JUMPS = Departure(
    "Unlike R, whose forecast takes the drift's time from the length of the series, this continues the line.",
    Departure.FORECASTS,
)


def from_arima(saved: RObject) -> RFit:
    if foreign := set(saved.classes) - CLASSES:
        raise InputError(f"Its class {min(foreign)!r:.60} is another package's, whose terms tsplug does not know.")
    state, names = _state(saved)
    orders = ArimaOrders(*state.orders)
    regressors = names[len(names) - len(state.regressors) :]
    fixed = {name: value for name, value, free in zip(names, state.coefficients, _mask(saved), strict=True) if not free}
    transformation = {} if saved["constant"] else parts.box_cox_of(saved)

    if saved["x"] and (saved["xreg"] or not regressors):
        y, state.notes = parts.rows_used(saved["x"], saved["residuals"])
        columns = saved["xreg"].matrix[-len(y) :] if saved["xreg"] else np.empty((len(y), 0))
        if "drift" in state.constants:
            state.skipped = 1 - round(columns[0, 0])
            state.notes += (DRIFT_JUMPS,) * bool(round(columns[-1, 0]) != len(saved["x"].numbers))
        xreg = columns[:, columns.shape[1] - len(regressors) :]
    else:
        values, xreg = _recovered(saved, state), np.zeros((len(saved["residuals"].numbers), len(regressors)))
        if transformation:
            values = boxcox.inverse_box_cox(values, transformation["box_cox"])
        y = parts.series(values, saved["residuals"], saved["x"])
        state.notes = (RECOVERED, *[FIRST_ROWS_ESTIMATED] * state.conditional, *[WITHOUT_REGRESSORS] * bool(regressors))
        fixed |= {name: state.coefficients[names.index(name)] for name in regressors}

    model = Arima(
        orders[:3],
        orders[3:6],
        period=orders.period if any(orders[3:6]) else None,
        include_mean="intercept" in state.constants or orders.lost > 0,
        include_drift="drift" in state.constants,
        method="CSS" if state.conditional else _method(saved),
        fixed=fixed or None,
        dialect="stats" if saved.classes == ("Arima",) else "forecast",
        **transformation,
    )

    def restore(history: History) -> tuple[ArimaState, Summary]:
        from tsplug_native.arima.recovery import error_forecasts

        if not saved["constant"]:
            theirs = _forecasts_of_r(saved)
            parts.require_same(error_forecasts(state, history, len(theirs)), theirs, history.y, "last state")
        return state, _summary(saved, state, names)

    return RFit(model, y, restore, pd.DataFrame(xreg, y.index, regressors) if regressors else None)


def _orders(saved: RObject) -> ArimaOrders:
    p, q, P, Q, period, d, D = (checks.whole_number("An order", each) for each in saved["arma"].numbers.tolist())
    orders = ArimaOrders(p, d, q, P, D, Q, max(period, 1))  # R writes 0 for a frequency below 1
    # The cost of the filter is then in proportion to the file.
    size = orders.arma_states + orders.lost
    if saved["model"]["T"].matrix.shape != (size, size):
        raise ValueError("its state does not match its orders")
    return orders


def _mask(saved: RObject) -> Array:
    """Which coefficients were estimated."""
    return np.zeros(1) if saved["constant"] else saved["mask"].numbers


def _method(saved: RObject) -> str:
    return parts.literal_choices(saved["call"], method=METHODS).get("method", "CSS-ML")


def _state(saved: RObject) -> tuple[ArimaState, list[str]]:
    """The state, and the names of its coefficients."""
    orders, coefficients, terms = _orders(saved), saved["coef"].numbers, saved["coef"].names
    if saved["constant"]:  # auto.arima forecasts a constant series by its value, whatever the model
        coefficients, terms = np.nanmax(saved["x"].numbers, keepdims=True), ("intercept",)
    terms = terms[len(orders.arma_names) :]
    constants = tuple(name for name in ("intercept", "drift") if name in terms)
    if terms[: len(constants)] != constants:
        raise InputError("One of its regressors is called intercept or drift. Rename that in R, and fit again.")
    regressors = terms[len(constants) :]
    if "" in regressors or len(set(regressors)) < len(regressors):
        regressors = tuple(f"xreg{place + 1}" for place in range(len(regressors)))

    loglik, aic = saved["loglik"].number, saved["aic"].number
    conditional = saved["n.cond"].number > 0 or math.isnan(aic) or _method(saved) == "CSS"
    criteria = aic, saved["aicc"].number, saved["bic"].number
    if not (conditional or saved["bic"]):
        criteria = ArimaSpec.criteria(loglik, int(_mask(saved).sum()), saved["nobs"].number)
    sigma2 = 0.0 if saved["constant"] else parts.variance_of(saved["sigma2"].number)
    columns = tuple(range(len(regressors)))
    state = ArimaState(
        tuple(orders), constants, columns, coefficients, sigma2, loglik, criteria, conditional, False, 0, (), {}, []
    )
    state.check()
    return state, [*orders.arma_names, *constants, *regressors]


def _forecasts_of_r(saved: RObject) -> Array:
    """Of the regression error, for as many steps as R's last state has elements."""
    transition, reading, state = saved["model"]["T"].matrix, saved["model"]["Z"].numbers, saved["model"]["a"].numbers
    return np.array([reading @ (state := transition @ state) for _ in range(len(state))])


def _recovered(saved: RObject, state: ArimaState) -> Array:
    from tsplug_native.arima.recovery import series_behind

    residuals = saved["residuals"].numbers
    if state.conditional and np.isnan(residuals).any():
        raise InputError("R's arima does not keep its series, and CSS with gaps leaves no way back to it. Use Arima.")
    return series_behind(state, residuals, _forecasts_of_r(saved))


def _summary(saved: RObject, state: ArimaState, names: list[str]) -> Summary:
    orders = ArimaOrders(*state.orders)
    estimated = [name for name, free in zip(names, _mask(saved), strict=True) if free]
    vcov = saved["var.coef"].matrix if estimated else np.empty((0, 0))
    return Summary(
        orders.label(names[len(orders.arma_names) :]),
        dict(zip(names, state.coefficients.tolist(), strict=True)),
        dict(zip(estimated, np.sqrt(vcov.diagonal()).tolist(), strict=True)),
        state.sigma2,
        state.loglik,
        *state.criteria,
        notes=state.notes,
        details={"order": orders[:3], "seasonal": orders[3:6], "nobs": int(saved["nobs"].number)},
        vcov=vcov.reshape(len(estimated), len(estimated)),
    )
