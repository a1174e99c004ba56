"""Exponential smoothing, with the digits of R's forecast package."""

from tsplug_native.ets.models import Ets, Holt, HoltWinters, Ses

__all__ = ["Ets", "Holt", "HoltWinters", "Ses"]
