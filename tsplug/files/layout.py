"""Finds the table among a file's rows: below titles and units, above notes, and without the empty rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tsplug import checks
from tsplug.errors import InputError
from tsplug.files.dates import DATE, MONTH_NAME
from tsplug.files.numbers import MISSING, NUMBER
from tsplug.files.table import SAMPLE_ROWS, Table, filled, folded, matches, note
from tsplug.files.time_columns import TIME_NAMES

FIGURE = f"{NUMBER}|{DATE}"
PADDING = " \t\xa0\u3000\u200b\ufeff"
TOTALS = r"(grand )?(totals?|sum|summe|gesamt|average|mean)\b.*"

Mask = NDArray[np.bool_]


def find_table(cells: Table) -> Table:
    cells = replace(cells, columns=[pc.utf8_trim(column, PADDING) for column in cells.columns])
    checks.whole_number("The number of rows in the file", len(cells))
    table = _without_empty_rows(cells)
    header, first = _header_and_first_row(table)
    body = table.keep(slice(first, _end_of_data(table)))
    if header is not None:
        body = _named(body, [column[header].as_py() for column in table.columns], table.rows[header])
    used = [at for at, column in enumerate(body.columns) if body.names[at] or filled(column).any()]
    body = replace(body, names=[body.names[at] for at in used], columns=[body.columns[at] for at in used])
    if len(used) == 1 and len(skipped := np.flatnonzero(np.diff(body.rows) > 1)):
        raise InputError(
            f"Row {body.rows[skipped[0]] + 1} is empty, and with no times it could be a gap or nothing. "
            "Write NA for a gap, or remove the row."
        )
    return _upright(body)


def _without_empty_rows(cells: Table) -> Table:
    has_content = np.zeros(len(cells), bool)
    for column in cells.columns:
        has_content |= filled(column)
        if has_content.all():
            return cells
    return cells.keep(np.flatnonzero(has_content))


def _kinds(table: Table) -> tuple[Mask, Mask, Mask]:
    """Which cells are figures (numbers or dates), which are words, and which columns are mostly figures."""
    cells, shape = pa.concat_arrays(table.columns or [pa.array([], pa.string())]), (len(table.columns), len(table))
    figures = matches(cells, FIGURE).reshape(shape).T
    words = (filled(cells) & ~matches(cells, MISSING)).reshape(shape).T & ~figures
    rich = figures.sum(axis=1) * 2 >= figures.sum(axis=1).max(initial=0)
    return figures, words, figures[rich].sum(axis=0) > words[rich].sum(axis=0)


def _header_and_first_row(table: Table) -> tuple[int | None, int]:
    top = table.keep(slice(SAMPLE_ROWS))
    figures, words, counted = _kinds(top)
    if not counted.any():
        raise InputError("The file has no rows of numbers. Check that the data were saved, below the header.")
    has_figures = figures[:, counted].any(axis=1)
    is_data = has_figures & ~words[:, counted].any(axis=1)
    runs = np.flatnonzero(is_data[:-1] & is_data[1:])
    start = int(runs[0] if len(runs) else is_data.argmax() if is_data.any() else has_figures.argmax())

    def promise(row: int) -> tuple[int, bool, int, int]:
        cells = [column[row].as_py() or "" for column in top.columns]
        names_a_time = any(folded(cell) in TIME_NAMES for cell in cells)
        return int((words[row] | figures[row]).sum()) + names_a_time, names_a_time, int(words[row].sum()), row

    header = max((row for row in range(start) if not is_data[row]), key=promise, default=None)
    below = 0 if header is None else header + 1
    return header, below + int(has_figures[below:].argmax()) if len(table.columns) > 1 else below


def _end_of_data(table: Table) -> int:
    """Notes are the last rows that have words and no figures; totals are the last rows that say so."""
    bottom = table.keep(slice(-SAMPLE_ROWS, None))
    figures, words, counted = _kinds(bottom)
    is_note = words.any(axis=1) & ~figures.any(axis=1)
    is_total = matches(bottom.columns[0], TOTALS) & (figures[:, counted].sum(axis=1) < max(2, counted.sum()))
    last = len(bottom)
    while last and (is_note[last - 1] or (is_total[last - 1] and is_total.sum() < 3)):
        last -= 1
        if is_total[last] or len(table.columns) == 1:
            note(f"Row {bottom.rows[last]} ({bottom.columns[0][last].as_py():.40}) was left out.")
    return len(table) - len(bottom) + last


def _named(body: Table, header: list[str | None], header_row: int) -> Table:
    count = len(header) - header.count(None)
    surplus = np.zeros(len(body), bool)
    for column in body.columns[count:]:
        surplus |= filled(column)
    if surplus.any():
        # R's write.table leaves the row names out of the header. With commas, a split number looks the same.
        if body.separator == "," or len(header) > count + 1 or not surplus[0]:
            raise InputError(
                f"Row {body.rows[surplus.argmax()]} has more cells than the {count} of the header in row {header_row}. "
                "Name every column and put numbers such as 1,234 in quotes, or pass separator= (--separator)."
            )
        header = ["", *header[:-1]]
    names = [" ".join((name or "").split()) for name in header]
    last = max(range(len(names)), key=lambda at: bool(names[at]), default=0)
    repeats = pc.equal(body.columns[last], header[last] or "\0").fill_null(False).to_numpy(zero_copy_only=False)
    if repeats.any() and not matches(pa.array(names[:1]), FIGURE)[0]:  # files that were joined, each with its header
        repeats &= matches(body.columns[-1], FIGURE) == matches(pa.array(names[-1:]), FIGURE)
        body = body.keep(np.flatnonzero(~repeats))
    return replace(body, names=names)


def _upright(table: Table) -> Table:
    """One row for each time, from a table with a row for each year and a column for each month."""
    months = np.flatnonzero(matches(pa.array(table.names, pa.string()), MONTH_NAME))
    if len(months) != 12 or months[0] == 0:
        return table
    order = np.arange(12 * len(table)).reshape(12, -1).T.ravel()
    labels = [column.take(np.repeat(np.arange(len(table)), 12)) for column in table.columns[: months[0]]]
    values = pa.concat_arrays([table.columns[month] for month in months]).take(order)
    month_names = pa.array([table.names[month] for month in months] * len(table))
    names = [*table.names[: months[0] - 1], "year", "month", "value"]
    known = np.flatnonzero(matches(values, NUMBER))  # the first and last years are often part years
    upright = replace(table, names=names, columns=[*labels, month_names, values], rows=np.repeat(table.rows, 12))
    return upright.keep(slice(known[0], known[-1] + 1)) if len(known) else upright
