"""What the fits of R have in common."""

from typing import Any

import numpy as np
import pandas as pd

import tsplug
from tsplug import Array, InputError, RObject

AGREEMENT = 1e-6  # of the largest value


def series(values: Array, timed: RObject, seasonal: RObject) -> pd.Series:
    """`values` at the times of the ts `timed`, with the seasons of `seasonal` if that is an msts."""
    start, _, frequency = timed.attribute("tsp").numbers.tolist() or (1, 1, 1)
    y = tsplug.ts(values, start, frequency)
    if len(periods := seasonal.attribute("msts").numbers) > 1:
        y.attrs["periods"] = tuple(sorted(periods.tolist()))
    return y


def rows_used(whole: RObject, residuals: RObject) -> tuple[pd.Series, tuple[str, ...]]:
    """The series from the first row that has a residual, and a note if R left out some before it."""
    values, (start, _, frequency) = whole.numbers, residuals.attribute("tsp").numbers.tolist() or (1, 1, 1)
    first = len(values) - len(residuals.numbers)
    if first and whole.attribute("tsp"):
        first = round((start - whole.attribute("tsp").numbers[0]) * frequency)
    if not 0 <= first <= len(values) - len(residuals.numbers):
        raise ValueError("its residuals do not match its series")
    note = f"R left the first {first:,} rows out of the fit, so the series begins after them."
    return series(values[first:], residuals if residuals.attribute("tsp") else whole, whole), (note,) * (first > 0)


def box_cox_of(saved: RObject) -> dict[str, Any]:
    """The parameters `box_cox` and `biasadj`."""
    power = saved["lambda"]
    return {"box_cox": power.number, "biasadj": power.attribute("biasadj").number == 1} if power else {}


def literal_choices(call: RObject, **choices: tuple[str, ...]) -> dict[str, str]:
    """Those arguments that the call spells out as one of their choices."""
    given = {name: "".join(call[name.replace("_", ".")].texts) for name in choices}
    return {name: text for name, text in given.items() if text in choices[name]}


def require_same(ours: Array, theirs: Array, y: Array, what: str) -> None:
    """Refuse a fit that does not give the figures that R saved with it. `y` sets their scale."""
    known = ~np.isnan(theirs)
    size = np.nanmax(np.abs(y)) + np.abs(theirs[known]).max(initial=0)
    if not (ours.shape == theirs.shape and known.any() and (np.abs(ours - theirs)[known] <= AGREEMENT * size).all()):
        raise InputError(
            f"Its estimates do not give the {what} that R saved with them, so it was damaged, edited, or made with "
            "an option that tsplug lacks. Fit the model again, here or in R."
        )


def variance_of(sigma2: float) -> float:
    if sigma2 < 0:
        raise ValueError("its variance is negative")
    return sigma2
