"""tsplug's own models. Their compiled kernels load on first use."""

from collections.abc import Callable, Mapping

from tsplug import Forecaster, RFit, RFunction, RObject, hookimpl
from tsplug_native import classics, decomposed, innovations, tbats
from tsplug_native.arima import Arima, AutoArima
from tsplug_native.auto import Auto
from tsplug_native.best import Best
from tsplug_native.combination import Combination
from tsplug_native.ets import Ets, Holt, Ses
from tsplug_native.means import Mean, WindowMean
from tsplug_native.tslm import Tslm
from tsplug_native.walks import Drift, Naive, SeasonalNaive
from tsplug_native.warm_ups import WARM_UPS


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {
        "auto": Auto,
        "arima": Arima,
        "auto_arima": AutoArima,
        "ets": Ets,
        "ses": Ses,
        "holt": Holt,
        "mean": Mean,
        "naive": Naive,
        "snaive": SeasonalNaive,
        "drift": Drift,
        "window_mean": WindowMean,
        "tslm": Tslm,
        "combination": Combination,
        "best": Best,
        **tbats.MODELS,
        **decomposed.MODELS,
        **classics.MODELS,
        **innovations.MODELS,
    }


@hookimpl
def tsplug_r_functions() -> dict[str, RFunction]:
    from tsplug_native.r_functions import FUNCTIONS

    return {each.name: each for each in FUNCTIONS}


@hookimpl
def tsplug_r_fits() -> Mapping[str, Callable[[RObject], RFit]]:
    from tsplug_native.r_fits import BY_CLASS

    return BY_CLASS


@hookimpl
def tsplug_warm_ups() -> dict[str, Callable[[], None]]:
    return WARM_UPS
