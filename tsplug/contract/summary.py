"""What a plugin reports about a fit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from tsplug.contract.history import Array
from tsplug.errors import PluginError


class Departure(str):
    """A note on where a fit departs from R on purpose. A cross-check excuses its `figures`, and judges the rest.

    It names no figure where R refuses what the model fits.
    """

    FORECASTS = ("mean", "intervals")
    NUMBERS = ("coef", "se", "sigma2", "loglik", "residuals", *FORECASTS)
    FIGURES = ("model", *NUMBERS)

    figures: tuple[str, ...]

    def __new__(cls, text: str, figures: Iterable[str] = ()) -> Self:
        note = super().__new__(cls, text)
        note.figures = (figures,) if isinstance(figures, str) else tuple(figures)
        if unknown := [each for each in note.figures if each not in cls.FIGURES]:
            raise PluginError(f"A Departure names figures among {', '.join(cls.FIGURES)}, and not {unknown[0]!r}.")
        return note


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
    vcov: Array | None = None  # of the coefficients in `se`, in that order
    residual_df: float = np.inf  # finite where the coefficients follow Student's t, as in a regression

    @property
    def labelled_notes(self) -> tuple[str, ...]:
        """The notes, each led by the label, as a wrapper reports those of its members."""
        return tuple(
            Departure(f"{self.label}: {note}", note.figures) if isinstance(note, Departure) else f"{self.label}: {note}"
            for note in self.notes
        )
