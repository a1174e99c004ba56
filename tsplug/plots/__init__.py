"""Plots on matplotlib, which loads on first use. A single panel takes and returns Axes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
