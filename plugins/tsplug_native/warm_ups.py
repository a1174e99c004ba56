"""Small fits that compile the kernels. Each compiles its own few, so that they can run side by side."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import tsplug

Y = 100 + np.arange(48) + 10 * np.sin(np.arange(48) * np.pi / 2) + np.cos(np.arange(48) ** 2)
WITH_GAP = np.where(np.arange(48) == 30, np.nan, Y)


def forecast(name: str, **parameters: Any) -> None:
    str(tsplug.model(name, **parameters).fit(Y, frequency=4).forecast(2))


def decompose() -> None:
    tsplug.diagnostics.stl(Y, 7, frequency=4, robust=True)
    tsplug.diagnostics.ndiffs(Y)
    tsplug.diagnostics.pacf(Y)


def the_rest() -> None:
    from tsplug_native.arima.recovery import series_behind

    fit = tsplug.model("arima", order=(1, 1, 1)).fit(Y)
    series_behind(fit.state, fit.residuals.to_numpy(), fit.forecast(2).mean.to_numpy())  # as for a fit that R saved
    for model, y in (
        (tsplug.model("croston"), Y),
        (tsplug.model("nnetar", repeats=1, conformal=False), Y),
        (tsplug.model("holt_winters", dialect="stats"), Y),
        (tsplug.model("arima", order=(1, 1, 1)), Y),
        (tsplug.model("ets", components="MMN"), Y),
        (tsplug.model("holt", initial="simple"), Y),
        (tsplug.model("ets", components="ANA", beta=0.01, bounds="admissible"), WITH_GAP),
    ):
        model.fit(y, frequency=4).forecast(2).total()


# The longest come first, but for the rest, which builds on them.
WARM_UPS: dict[str, Callable[[], None]] = {
    "arima": partial(forecast, "arima", order=(1, 1, 1)),
    "tbats": partial(forecast, "tbats", use_arma_errors=False),
    "ets": partial(forecast, "ets"),
    "ces": partial(forecast, "ces"),
    "decompositions": decompose,
    "dotm": partial(forecast, "dotm"),
    "subset_ar": partial(forecast, "subset_ar"),
    "other_models": the_rest,
}
