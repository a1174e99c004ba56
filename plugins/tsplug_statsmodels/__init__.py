"""Models estimated by statsmodels, and reported in R's terms."""

from tsplug import Forecaster, RFunction, hookimpl
from tsplug_statsmodels.arima import Arima
from tsplug_statsmodels.autoreg import AutoReg, Var

__all__ = ["Arima", "AutoReg", "Var"]


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {"statsmodels.arima": Arima, "statsmodels.autoreg": AutoReg, "statsmodels.var": Var}


@hookimpl
def tsplug_r_functions() -> dict[str, RFunction]:
    from tsplug_statsmodels.r_functions import FUNCTIONS

    return {each.name: each for each in FUNCTIONS}
