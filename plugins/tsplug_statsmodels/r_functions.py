"""R's spellings of the autoregressions."""

from dataclasses import replace
from typing import Any

from tsplug import Forecaster, History, InputError, RFunction

CENTRING = "demean, intercept"


class ArFunction(RFunction):
    """`order.max` is the order itself where `aic` is FALSE. Several series make a VAR."""

    def to_model(self, given: dict[str, Any], history: History | None, **parameters: Any) -> Forecaster:
        if self.name == "ar" and given.pop("method", None) != "ols":
            raise InputError("tsplug can reproduce ar only with method = 'ols'.")
        chosen, demean = (self.literal(name, given.pop(name, True)) for name in ("aic", "demean"))
        order, intercept = (self.literal(name, given.pop(name, None)) for name in ("order.max", "intercept"))
        if demean and intercept in (False, 0):
            raise InputError("tsplug cannot reproduce demean = TRUE with intercept = FALSE.")
        if not chosen and order is None:
            raise InputError("With aic = FALSE, give the order as order.max.")
        parameters |= {"max_order" if chosen else "order": order, "include_mean": bool(demean or intercept)}
        several = history is not None and len(history.columns) > 1
        return RFunction.to_model(
            replace(self, model="statsmodels.var") if several else self, given, None, **parameters
        )

    def to_arguments(self, model: Any, history: History) -> dict[str, Any]:
        chosen = model.order is None
        return {"aic": chosen, "order.max": model.max_order if chosen else model.order, "demean": model.include_mean}


FUNCTIONS = (
    ArFunction(
        f"stats::ar.ols(x, aic, order.max, na.action, {CENTRING}, series, ...)",
        "statsmodels.autoreg",
        idle=("na.action", "series"),
    ),
    ArFunction(
        "stats::ar(x, aic, order.max, method = c('yule-walker', 'burg', 'ols', 'mle', 'yw'), na.action, series, ...)",
        "statsmodels.autoreg",
        dots=(f"ar.ols({CENTRING})",),
        idle=("na.action", "series"),
    ),
)
