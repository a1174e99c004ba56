"""The fits of R's `tbats` and `bats`."""

import numpy as np

from tsplug import Departure, History, InputError, RFit, RObject, Summary
from tsplug_native.r_fits import parts
from tsplug_native.tbats.form import DAMPED, LINEAR, NO_TREND, Form
from tsplug_native.tbats.models import Bats, Tbats
from tsplug_native.tbats.state import TbatsState

LATER_ROWS = Departure(
    "Unlike R, which forecasts from the end of the longest stretch without gaps, this goes on through the later rows.",
    ("residuals", *Departure.FORECASTS),
)


def from_bats(saved: RObject) -> RFit:
    damping, errors = saved["damping.parameter"].number, saved["errors"].numbers
    form = Form(
        bool(saved["lambda"]),
        NO_TREND if not saved["beta"] else DAMPED if damping < 1 else LINEAR,
        tuple(saved["seasonal.periods"].numbers.tolist()),
        tuple(map(int, saved["k.vector"].numbers)),
        len(saved["ar.coefficients"].numbers),
        len(saved["ma.coefficients"].numbers),
    )
    if form.harmonics and 2 in form.periods:
        raise InputError("In R, its season of period 2 vanishes after one step. Fit tbats here, where it alternates.")
    fields = ["lambda", "alpha", *["damping.parameter"] * (form.trend == DAMPED), "beta", "gamma.values"]
    fields += ["gamma.one.values", "gamma.two.values", "ar.coefficients", "ma.coefficients"]
    parameters = np.concatenate([saved[name].numbers for name in fields])
    model = (Tbats if form.harmonics or saved["method"].texts == ("TBATS",) else Bats)(
        seasonal_periods=form.periods or (1,),
        use_box_cox=form.box_cox,
        use_trend=form.trend != NO_TREND,
        use_damped_trend=form.trend == DAMPED,
        use_arma_errors=form.p + form.q > 0,
        biasadj=parts.box_cox_of(saved).get("biasadj", False),
    )
    y, notes = parts.rows_used(saved["y"], saved["errors"])
    notes += (LATER_ROWS,) * (len(y) > len(errors))

    def restore(history: History) -> tuple[TbatsState, Summary]:
        figures = parts.variance_of(saved["variance"].number), saved["AIC"].number
        state = TbatsState(form, parameters, saved["seed.states"].numbers, *figures, history.y, notes=notes)
        if saved["x"].matrix.shape != (len(state.seeds), len(errors)):
            raise ValueError("its states do not match its series")
        state.check()
        summary, residuals = model.describe(state, history), model.one_step(state, history).residuals
        assert residuals is not None
        parts.require_same(residuals[: len(errors)], errors, summary.details["components"]["observed"], "residuals")
        return state, summary

    return RFit(model, y, restore)
