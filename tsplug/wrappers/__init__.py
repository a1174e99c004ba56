"""Models made of other models."""

from tsplug.wrappers.on_residuals import OnResiduals
from tsplug.wrappers.transformed import Transformed

__all__ = ["OnResiduals", "Transformed"]
