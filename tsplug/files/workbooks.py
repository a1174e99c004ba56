"""Excel and OpenDocument workbooks. Cells become text, so that they take the same path as a CSV file's."""

import io
from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from tsplug.errors import InputError, unknown_name
from tsplug.files.layout import FIGURE, find_table
from tsplug.files.table import Table, folded, matches, note

MIN_FIGURES = 4  # a sheet with fewer numbers and dates is a cover or notes


def sheet_table(content: bytes, sheet: str | None) -> Table:
    """The table on the sheet called `sheet`, or else on the first visible sheet that has one."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if sheet is not None:
        named = [name for name in book.sheet_names if folded(name) == folded(str(sheet))]
        if not named:
            raise unknown_name("sheet", sheet, book.sheet_names)
        return find_table(_cells(book, named[0]))
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == shown]
    for name in names:
        cells = _cells(book, name)
        if len(names) == 1 or sum(matches(column, FIGURE).sum() for column in cells.columns) >= MIN_FIGURES:
            if len(names) > 1:
                note(f"The sheet {name!r} was read. To read another, name it with sheet= (--sheet).")
            return find_table(cells)
    raise InputError(f"None of the sheets {', '.join(map(repr, names))} holds a table of numbers.")


def _cells(book: CalamineWorkbook, name: str) -> Table:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(preserve_errors=True)
    columns = [pa.array([_spelt(cell) for cell in column], pa.string()) for column in zip(*rows, strict=True)]
    first_row = sheet.start[0] + 1 if sheet.start else 1
    return Table([""] * len(columns), columns, first_row + np.arange(len(rows)))


def _spelt(cell: Any) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 could be read as thousands
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.value if isinstance(cell, CellError) else str(cell)
