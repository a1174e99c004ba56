"""ARIMA with R's digits. The models import their kernels on first use."""

from tsplug_native.arima.models import Arima, AutoArima

__all__ = ["Arima", "AutoArima"]
