"""Models that run in R, and the way to wrap more of them."""

from typing import Any

from tsplug import Forecaster, RFunction, hookimpl
from tsplug_r import classics, decomposed, tbats
from tsplug_r.arima import RArima, RAutoArima
from tsplug_r.baselines import RDrift, RMean, RNaive, RSeasonalNaive, RWindowMean
from tsplug_r.forecaster import BoxCoxInR, RForecaster
from tsplug_r.others import RArfima
from tsplug_r.regression import RArOls, RTslm
from tsplug_r.session import RError, RWarning, call, run_script, seconds, versions
from tsplug_r.smoothing import REts, RHolt, RSes
from tsplug_r.source import Code, r_call
from tsplug_r.values import Matrix, Ts

__all__ = [
    "BoxCoxInR",
    "Code",
    "Matrix",
    "RError",
    "RForecaster",
    "RWarning",
    "Ts",
    "call",
    "r_call",
    "run_script",
    "seconds",
    "versions",
]


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {
        "r.arima": RArima,
        "r.auto_arima": RAutoArima,
        "r.ets": REts,
        "r.ses": RSes,
        "r.holt": RHolt,
        "r.mean": RMean,
        "r.window_mean": RWindowMean,
        "r.naive": RNaive,
        "r.snaive": RSeasonalNaive,
        "r.drift": RDrift,
        "r.tslm": RTslm,
        "r.ar_ols": RArOls,
        "r.arfima": RArfima,
        **tbats.MODELS,
        **decomposed.MODELS,
        **classics.MODELS,
    }


@hookimpl
def tsplug_commands() -> dict[str, Any]:
    from tsplug_r.commands import app, port

    return {"r": app, "port": port}


@hookimpl
def tsplug_r_functions() -> dict[str, RFunction]:
    from tsplug_r.r_functions import FUNCTIONS

    return {each.name: each for each in FUNCTIONS}
