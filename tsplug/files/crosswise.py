"""Tables whose times run across the page, turned so that each row has one time."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa

from tsplug.files.dates import DATE, MONTH_NAME, ordinals
from tsplug.files.numbers import NUMBER
from tsplug.files.table import Table, filled, matches

LEAST_TIMES = 4
MOST_TITLE_ROWS = 20
YEAR = r"(19|20)\d\d"


def header_of_times(table: Table) -> int | None:
    """The row that has a label or two and then only times, above rows that have none."""
    top = table.keep(slice(MOST_TITLE_ROWS))
    if len(top.columns) <= LEAST_TIMES or len(top) < 2:
        return None
    cells = pa.concat_arrays(top.columns)
    present = filled(cells).reshape(-1, len(top)).T
    times = _are_times(cells).reshape(-1, len(top)).T
    for row in np.flatnonzero(times[:-1].sum(axis=1) >= LEAST_TIMES)[:1]:
        names = [column[row].as_py() for column, is_time in zip(top.columns, times[row], strict=True) if is_time]
        years = np.diff([int(name) for name in names if name.isdecimal()])
        rest = slice(times[row].argmax(), None)
        if (
            not times[row, 0]
            and (times[row, rest] == present[row, rest]).mean() > 0.8
            and len(set(names)) == len(names)
            and (len(years) == 0 or set(years) in ({1}, {-1}, {5}, {10}))
            and 2 * times[row + 1].sum() < len(names)
        ):
            return int(row)
    return None


def times_upright(table: Table) -> Table:
    """From a row for each series and a column for each time."""
    times = np.flatnonzero(_are_times(pa.array(table.names, pa.string())))
    return _melted(table, times, table.names[: times[0]], "time")


def months_upright(table: Table) -> Table:
    """From a row for each year and a column for each month, if the table is such."""
    names = pa.array(table.names, pa.string())
    months = np.flatnonzero(matches(names, MONTH_NAME))
    if len(months) != 12 or months[0] == 0 or (ordinals(names.take(months)) != np.arange(1, 13)).any():
        return table
    upright = _melted(table, months, [*table.names[: months[0] - 1], "year"], "month")
    known = np.flatnonzero(matches(upright.columns[-1], NUMBER))  # the first and last years are often part years
    return upright.keep(slice(known[0], known[-1] + 1)) if len(known) else upright


def _are_times(cells: pa.Array) -> np.ndarray:
    return matches(cells, rf"{YEAR}|\d+\.\d\d?\.\d+") | (matches(cells, DATE) & ~matches(cells, NUMBER))


def _melted(table: Table, across: np.ndarray, label_names: list[str], time_name: str) -> Table:
    rows, places = np.divmod(np.arange(len(table) * len(across)), len(across))
    labels = [column.take(rows) for column in table.columns[: len(label_names)]]
    times = pa.array([table.names[at] for at in across]).take(places)
    values = pa.concat_arrays([table.columns[at] for at in across]).take(places * len(table) + rows)
    names = [*label_names, time_name, "value"]
    return replace(table, names=names, columns=[*labels, times, values], rows=table.rows[rows])
