"""The parameters of model families that several plugins implement, so that each is described and checked once."""

from tsplug.specs import arima, classics, decomposed, ets, tbats
from tsplug.specs.arima import ArimaOrders, ArimaSpec
from tsplug.specs.auto_arima import AutoArimaSpec
from tsplug.specs.autoreg import AutoRegSpec
from tsplug.specs.ets import EtsSpec, HoltSpec, HoltWintersSpec, PresetSpec, SesSpec, SmoothingSpec

__all__ = [
    "ArimaOrders",
    "ArimaSpec",
    "AutoArimaSpec",
    "AutoRegSpec",
    "EtsSpec",
    "HoltSpec",
    "HoltWintersSpec",
    "PresetSpec",
    "SesSpec",
    "SmoothingSpec",
    "arima",
    "classics",
    "decomposed",
    "ets",
    "tbats",
]
