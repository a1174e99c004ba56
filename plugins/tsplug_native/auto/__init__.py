"""The default model: a few rules that prepare a series and combine the native models that suit it."""

from tsplug_native.auto.model import Auto

__all__ = ["Auto"]
