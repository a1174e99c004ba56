"""Writes a table of results: rounded for a reader, or in full for another program."""

import io
import json
import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tsplug.errors import InputError

DIGITS = 6
MAX_SHEET_ROWS, MAX_SHEET_COLUMNS = 1_048_575, 16_384
MOST_WIDE_CELLS = 5_000_000
# What a spreadsheet would run. A plain negative number is safe.
FORMULA = r"^(?=\s*[-=+@\uff0b\uff0d\uff1d\uff20]|[\t\r])(?![-+]?[0-9]+\.?[0-9]*\Z)"
TIME_COLUMNS = ("time", "origin")
FORECASTS = r"^(mean|actual|(lower|upper)_[0-9.]+)$"  # columns in one unit, which are rounded alike


def rounded(table: pd.DataFrame, digits: int = DIGITS) -> pd.DataFrame:
    """Every cell as text. The numbers of a column have the same decimals, unless their sizes differ widely."""
    forecasts = table.select_dtypes(float).filter(regex=FORECASTS)
    return _by_column(table, lambda column: _rounded(column, forecasts if column.name in forecasts else column, digits))


def as_text(table: pd.DataFrame, separator: str = ",") -> bytes:
    """CSV in UTF-8. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = _by_column(table, lambda column: _with_times_spelt(_defused(column)))
    header = list(_defused(pd.Series(table.columns, dtype=object)))
    return table.to_csv(sep=separator, index=False, header=header, lineterminator="\n").encode()


def as_json(table: pd.DataFrame, envelope: dict[str, Any] | None = None) -> bytes:
    """A list with an object for each row, under "table" if there is an `envelope`. NaN and infinity are null."""
    table = _by_column(table, _with_times_spelt)
    known = table.notna() & ~table.isin([np.inf, -np.inf])
    rows = table.astype(object).where(known, None).to_dict("records")
    content = rows if envelope is None else {**envelope, "table": rows}
    return f"{json.dumps(content, ensure_ascii=False, allow_nan=False, default=str)}\n".encode()


def as_workbook(table: pd.DataFrame, more_sheets: dict[str, pd.DataFrame] | None = None) -> bytes:
    if len(table) > MAX_SHEET_ROWS or table.shape[1] > MAX_SHEET_COLUMNS:
        size = f"{len(table):,} rows" if len(table) > MAX_SHEET_ROWS else f"{table.shape[1]:,} columns"
        raise InputError(f"The table has {size}, more than a sheet holds. Write .csv or .parquet.")
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="xlsxwriter") as writer:
        for name, own in ({"tsplug": table} | (more_sheets or {})).items():
            own = _by_column(own, lambda column: column if _suits_a_sheet(column) else _with_times_spelt(column))
            sheet = writer.book.add_worksheet(name)
            # Left to itself, the library makes formulas and links of some texts.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0)
            own.to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 0))
            sheet.set_column(0, len(own.columns) - 1, 19)
    return content.getvalue()


def wide_sheet(table: pd.DataFrame) -> pd.DataFrame | None:
    """The point forecasts of many series, with a row a series and a column a time; None if they would not fit."""
    keys = [name for name in table.columns[: list(table).index("mean")] if name != "time"]
    series, times = table[keys].drop_duplicates(), table["time"].nunique()
    if times + len(keys) > MAX_SHEET_COLUMNS or times * len(series) > MOST_WIDE_CELLS:
        return None
    wide = table.pivot(index=keys, columns="time", values="mean").sort_index(axis=1)
    wide = wide.set_axis(_with_times_spelt(pd.Series(wide.columns)).astype(str), axis=1)
    return series.merge(wide.reset_index(), how="left", on=keys)


def as_parquet(table: pd.DataFrame) -> bytes:
    table = _by_column(table, lambda column: column.astype("string") if column.dtype == object else column)
    return table.to_parquet(index=False)


WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    "csv": as_text,
    "tsv": partial(as_text, separator="\t"),
    "json": as_json,
    "xlsx": as_workbook,
    "parquet": as_parquet,
}


def _by_column(table: pd.DataFrame, change: Callable[[pd.Series], Any]) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    changed = pd.DataFrame({at: change(column) for at, (_, column) in enumerate(table.items())}, table.index)
    return changed.set_axis([str(name) for name in table.columns], axis=1)


def _suits_a_sheet(column: pd.Series) -> bool:
    """A sheet has no time zones, and no dates before 1900."""
    if column.dtype.kind != "M":
        return column.dtype.kind in "fiub"
    return column.dt.tz is None and not (column.dt.year <= 1900).any()


def _with_times_spelt(column: pd.Series) -> pd.Series:
    """Times in ISO 8601, without the clock if all are at midnight. Each distinct time is spelt once."""
    if column.dtype.kind not in "Mm" and not isinstance(column.dtype, pd.PeriodDtype):
        return column
    codes, times = pd.factorize(column)
    if isinstance(times, pd.DatetimeIndex) and times.tz is not None and times.is_normalized:
        times = times.tz_localize(None)
    return _cells(times.astype(str).tolist(), codes)


def _defused(column: pd.Series) -> pd.Series:
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.PeriodDtype):
        return column
    codes, cells = pd.factorize(column.map(_joined) if column.dtype == object else column)
    safe = [re.sub(FORMULA, "'", cell) if isinstance(cell, str) else cell for cell in cells]
    return _cells(safe, codes)


def _cells(distinct: list[Any], codes: Any) -> pd.Series:
    """The reverse of `pd.factorize`, whose code -1 is an empty cell."""
    return pd.Series(np.array([*distinct, None], object)[codes], dtype="object")


def _joined(cell: Any) -> Any:
    return ", ".join(map(str, cell)) if isinstance(cell, list) else cell


def _rounded(column: pd.Series, peers: pd.Series | pd.DataFrame, digits: int) -> list[str]:
    if column.dtype.kind != "f":
        return [_cell(_joined(each)) for each in _with_times_spelt(column).tolist()]
    values = peers.to_numpy(float)
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    form = f".{digits}g"
    if len(sizes) and np.median(sizes) >= 1e-4 and sizes.max() < min(1e15, 1e3 * np.median(sizes)):
        decimals = max(0, digits - 1 - math.floor(math.log10(np.median(sizes))))
        decimals = 3 if column.name in TIME_COLUMNS else decimals
        form = f".{decimals if (sizes % 1).any() else 0}f"
    return ["" if math.isnan(each) else format(each, form) for each in column.to_numpy(float).tolist()]


def _cell(value: Any) -> str:
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.{DIGITS}g}" if isinstance(value, float) else str(value)
