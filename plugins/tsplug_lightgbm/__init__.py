"""LightGBM's gradient-boosted trees as a forecaster."""

from tsplug import Forecaster, hookimpl
from tsplug_lightgbm.forecaster import LightGBM

__all__ = ["LightGBM"]


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {"lightgbm": LightGBM}
