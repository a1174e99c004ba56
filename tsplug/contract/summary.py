"""What a plugin reports about a fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np


class Departure(str):
    """A note on where a fit departs from R on purpose."""


@dataclass(frozen=True)
class Summary:
    """What a fit reports about its training, in R's terms."""

    label: str
    coef: Mapping[str, float] = field(default_factory=dict)
    se: Mapping[str, float] = field(default_factory=dict)  # of the coefficients that were estimated
    sigma2: float = np.nan
    loglik: float = np.nan
    aic: float = np.nan
    aicc: float = np.nan
    bic: float = np.nan
    notes: tuple[str, ...] = ()
    text: str | None = None  # replaces the coefficient table when the fit is printed
    details: Mapping[str, Any] = field(default_factory=dict)  # plain data; each key becomes an attribute of the fit
