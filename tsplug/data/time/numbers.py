"""Refuses numbers in an index that only look like times: row labels left by a sort or a filter, and coded dates."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.errors import InputError

FIRST_YEAR, LAST_YEAR = 1500, 2200
FEW_GAPS, FEW_GAPS_SHARE = 2, 0.1
AS_QUARTERS = "pandas.PeriodIndex.from_fields(year=..., quarter=..., freq='Q')"
AS_MONTHS_OR_WEEKS = (
    'pandas.to_datetime(y.index, format="%Y%m") for months, '
    'or pandas.to_datetime(y.index.astype(str) + "1", format="%G%V%u") for ISO weeks'
)


def refuse_sorted_labels(index: pd.Index) -> None:
    """For whole numbers that are out of order. Only years are safe to put back."""
    if not (_are_years(index) and (index.name is not None or index.min() > 1750)):
        raise InputError(
            "The index holds whole numbers that are out of order, so the order in time is unclear. "
            "Use y.sort_index() if they are times, or y.reset_index(drop=True) if the rows are already in order."
        )


def refuse_filtered_labels(index: pd.Index, length: int) -> None:
    """For whole numbers that span `length` steps. Row labels have no name, and a filter leaves out many."""
    absent = length - len(index)
    if index.name is None and absent > max(FEW_GAPS, length * (0.5 if _are_years(index) else FEW_GAPS_SHARE)):
        raise InputError(
            f"The index holds whole numbers from {index.min()} to {index.max()} with {absent:,} left out, as a filter "
            'leaves row labels. Use y.reset_index(drop=True) if the rows follow each other, or y.rename_axis("time") '
            "if the numbers are times and the others are gaps."
        )


def refuse_coded_dates(numbers: NDArray[Any]) -> None:
    """As numbers, 202352 and 202401 would have 48 gaps between them, and 202353 would follow."""
    whole = numbers.dtype.kind != "f" or (numbers == numbers.round()).all()
    if remedy := (_whole_code(numbers) or _short_code(numbers)) if whole else _decimal_code(numbers):
        raise InputError(
            f"The index holds dates written as numbers, such as {numbers[0]}. Convert them with {remedy}. "
            "Or pass y.to_numpy() with frequency=."
        )


def _are_years(index: pd.Index) -> bool:
    return bool(index.min() >= FIRST_YEAR and index.max() <= 2100)


def _whole_code(numbers: NDArray[Any]) -> str | None:
    digits = len(str(abs(int(numbers[0])))) - 4
    if not 0 < digits <= 10:
        return None
    years, parts = np.divmod(numbers.astype(np.int64), 10**digits)
    turns = years.min() < years.max()  # which a plain count seldom does while it looks like a code
    if years.min() < (FIRST_YEAR if turns and digits in (1, 2, 4) else 1900) or years.max() > LAST_YEAR:
        return None
    if digits < 4:
        # Some calendars count weeks from 0.
        least, most = int(digits != 2 or not turns), (4, 53, 366)[digits - 1]
        remedies = (AS_QUARTERS, AS_MONTHS_OR_WEEKS, 'pandas.to_datetime(y.index, format="%Y%j")')
        coded = parts.min() >= least and parts.max() <= most and not (turns and parts.max() == 0)
        return remedies[digits - 1] if coded else None
    written = "%Y%m%d%H%M%S"[: digits + 2]
    months, days = np.divmod(parts // 10 ** (digits - 4), 100)
    dated = digits % 2 == 0 and ((months >= 1) & (months <= 12) & (days <= 31)).all()
    return f'pandas.to_datetime(y.index, format="{written}")' if dated else None


def _short_code(numbers: NDArray[Any]) -> str | None:
    """2312, 2352 and 231231: whatever comes before them, the last two digits count in ones and start again early."""
    if len(numbers) < 6 or (last := numbers % 100).max() > 53:
        return None
    order = numbers.argsort()
    strides, last = np.diff(numbers[order]), last[order]
    turns = np.diff(numbers[order] // 100) > 0
    if turns.any() and (strides == 1).mean() > 0.7 and last[1:][turns].max() <= 4 and last[:-1][turns].min() >= 12:
        return 'pandas.to_datetime and their format, such as "%y%m" or "%y%m%d"'
    return None


def _decimal_code(numbers: NDArray[np.float64]) -> str | None:
    """2023.1 to 2023.4 and 2023.01 to 2023.53 count seasons in ones, and never reach the end of the year."""
    if not (numbers.min() >= FIRST_YEAR and numbers.max() <= LAST_YEAR and len(numbers) > 1):
        return None
    for scale, most in ((10, 9), (100, 53)):
        scaled = np.sort(numbers) * scale
        whole = scaled.round()
        if np.abs(scaled - whole).max() < 0.02 and (np.diff(whole) == 1).mean() >= 1 / 3:
            parts = whole % scale
            if parts.min() >= 1 and parts.max() <= most:
                return "pandas.PeriodIndex.from_fields or pandas.to_datetime, from the year and the season"
    return None
