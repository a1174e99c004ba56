"""Models estimated by statsmodels, and reported in R's terms."""

from tsplug import Forecaster, hookimpl
from tsplug_statsmodels.arima import Arima
from tsplug_statsmodels.autoreg import AutoReg, Var

__all__ = ["Arima", "AutoReg", "Var"]


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {"statsmodels.arima": Arima, "statsmodels.autoreg": AutoReg, "statsmodels.var": Var}
