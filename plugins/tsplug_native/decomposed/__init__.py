"""Models that take the series apart: Theta, STL forecasts and bagged exponential smoothing."""

from tsplug import Forecaster
from tsplug_native.decomposed.bagged import BaggedEts
from tsplug_native.decomposed.stlf import Stlf
from tsplug_native.decomposed.theta import Thetaf

MODELS: dict[str, type[Forecaster]] = {"thetaf": Thetaf, "stlf": Stlf, "bagged_ets": BaggedEts}
