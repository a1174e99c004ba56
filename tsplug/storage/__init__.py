"""Saved fits: one file of JSON and arrays, which can be loaded without running anything that it holds."""

from tsplug.storage.fits import load, save

__all__ = ["load", "save"]
