"""What a plugin forecasts."""

from __future__ import annotations

from typing import NamedTuple

from tsplug.contract.history import Array


class Prediction(NamedTuple):
    """Point forecasts with, if the model has them, a normal `sd` or explicit bounds.

    `mean` and `sd` are (h, targets), and the bounds (levels, h, targets). A plugin may leave out the last axis for
    one target. Forecasts from several origins have an axis for them just before h.
    """

    mean: Array
    sd: Array | None = None
    lower: Array | None = None
    upper: Array | None = None


class OneStep(NamedTuple):
    """In-sample one-step forecasts, (time, targets), NaN where there is none."""

    fitted: Array
    residuals: Array | None = None  # only where they are not `y - fitted`
