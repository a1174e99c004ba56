"""Finds the table among a file's rows: below titles and units, above notes, and without the empty rows."""

from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsplug.errors import InputError
from tsplug.files.crosswise import header_of_times, seasons_upright, times_upright
from tsplug.files.dates import DATE
from tsplug.files.numbers import MISSING, NUMBER
from tsplug.files.table import SAMPLE_ROWS, STARTS_WITH_A_NUMBER, Table, filled, folded, matches, note
from tsplug.files.time_columns import TIME_NAMES

FIGURE = f"{NUMBER}|{DATE}"
MARKED_FIGURE = rf"(?:{FIGURE})(?: ?[*†(\[].*)?"  # as in 2024* or 12.5 (provisional)
PADDING = " \t\xa0\u3000\u200b\ufeff"
TOTALS = r"(grand )?(totals?|sum|summe|gesamt|average|mean)\b.*"
EDGE = 100  # the columns at each side of a wide table that show its layout


def find_table(cells: Table) -> Table:
    table = replace(cells, columns=[pc.utf8_trim(column, PADDING) for column in cells.columns])
    if not filled(table.columns[0]).all():
        table = table.keep(np.flatnonzero(reduce(np.logical_or, map(filled, table.columns))))
    across = header_of_times(replace(table, columns=table.columns[:EDGE]))
    edges = replace(table, columns=table.columns[:EDGE] + table.columns[EDGE:][-EDGE:])
    header, first = _header_and_first_row(edges) if across is None else (across, across + 1)
    unwanted = ((places := np.arange(len(table))) < first) | (places >= _end_of_data(edges))
    if pc.starts_with(table.columns[0], "#").true_count:
        unwanted |= matches(table.columns[0], r"(?s)#+( .*)?")
    if len(left_out := np.flatnonzero(unwanted & (places != header))):
        table.keep(left_out).note_left_out()
    body = table.keep(np.flatnonzero(~unwanted) if unwanted[first:].any() else slice(first, None))
    if header is not None:
        if first > header + 1 and not table.keep(slice(header + 1, first)).matching(STARTS_WITH_A_NUMBER).any():
            note(f"Row {table.rows[header + 1]}, below the header, holds no data and was left out.")
        body = _named(body, [column[header].as_py() for column in table.columns], table.rows[header])
    used = [at for at, column in enumerate(body.columns) if body.names[at] or filled(column).any()]
    body = replace(body, names=[body.names[at] for at in used], columns=[body.columns[at] for at in used])
    if len(used) == 1 and len(skipped := np.flatnonzero(np.diff(table.rows[first:][: len(body)]) > 1)):
        raise InputError(
            f"Row {table.rows[first + skipped[0]] + 1} is empty, and with no times it could be a gap or nothing. "
            "Write NA for a gap, or remove the row."
        )
    return seasons_upright(body) if across is None else times_upright(body)


def _kinds(table: Table) -> tuple[Any, Any, Any]:
    """Which cells are figures (numbers or dates), which are words, and which columns are mostly figures."""
    figures = table.matching(MARKED_FIGURE)
    words = ~table.matching(f"|{MISSING}") & ~figures
    rich = figures.sum(axis=1) * 2 >= figures.sum(axis=1).max(initial=0)
    return figures, words, figures[rich].sum(axis=0) > words[rich].sum(axis=0)


def _header_and_first_row(table: Table) -> tuple[int | None, int]:
    top = table.keep(slice(SAMPLE_ROWS))
    figures, words, counted = _kinds(top)
    if not counted.any():
        raise InputError("The file has no rows of numbers. Check that the data were saved, below the header.")
    has_figures = figures[:, counted].any(axis=1)
    is_data = has_figures & ~words[:, counted].any(axis=1)
    for row in np.flatnonzero(top.matching("|".join(TIME_NAMES)).any(axis=1) & ~has_figures)[:1]:
        is_data[:row] &= is_data[:row].sum() >= is_data[row:].sum()  # a few figures above a header are metadata
    runs = np.flatnonzero(is_data[:-1] & is_data[1:])
    start = int(runs[0] if len(runs) else is_data.argmax() if is_data.any() else has_figures.argmax())
    in_use = (figures | words)[start:].any(axis=0)

    def promise(row: int) -> tuple[int, bool, int, int]:
        cells = np.array([column[row].as_py() or "" for column in top.columns], object)
        names_a_time = any(folded(cell) in TIME_NAMES for cell in cells)
        return len(set(cells[(words[row] | figures[row]) & in_use])) + names_a_time, names_a_time, words[row].sum(), row

    header = max(map(int, np.flatnonzero(~(is_data | figures[:, 0] & counted[0])[:start])), key=promise, default=None)
    if header is None and len(top) > 2 and not figures[0, 0] and matches(top.columns[0][1:], DATE).all():
        header = 0  # series that are named by numbers, beside a time column with no name
    below = 0 if header is None else header + 1
    is_metadata = counted[0] & words[:, 0] & matches(top.columns[0], r"\D*")  # as in "Release date,18-02-2026"
    may_be_data = top.matching(STARTS_WITH_A_NUMBER)[:, counted].any(axis=1) | has_figures
    return header, below + int((may_be_data & ~is_metadata)[below:].argmax()) if len(table.columns) > 1 else below


def _end_of_data(table: Table) -> int:
    """Notes are the last rows that have words and no figures; totals are the last rows that say so."""
    bottom = table.keep(slice(-SAMPLE_ROWS, None))
    figures, words, counted = _kinds(bottom)
    numbered = bottom.matching(r".*\d.*")[:, counted].sum(axis=1)
    is_note = words.any(axis=1) & ~figures.any(axis=1) & (numbered < 2)
    is_note &= (len(table.columns) > 1) | ~matches(bottom.columns[0], STARTS_WITH_A_NUMBER)
    # A sentence that its commas split, as in "Source: census, 2021, table 4".
    is_note |= counted[0] & matches(bottom.columns[0], r"\D{4,}") & (words.sum(axis=1) > 1) & words[:, 0]
    is_total = matches(bottom.columns[0], TOTALS) & (figures[:, counted].sum(axis=1) < max(2, counted.sum()))
    return len(table) - int((is_note | (is_total & (is_total.sum() < 3)))[::-1].argmin())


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
                "Name every column and put numbers such as 1,234 in quotes, or pass separator=';' (--separator)."
            )
        header = ["", *header[:-1]]
    names = [" ".join((name or "").split()) for name in header]
    last = max(range(len(names)), key=lambda at: bool(names[at]), default=0)
    repeats = pc.equal(body.columns[last], header[last] or "\0").fill_null(False).to_numpy(zero_copy_only=False)
    if repeats.any() and not matches(pa.array(names[:1]), FIGURE)[0]:  # files that were joined, each with its header
        repeats &= matches(body.columns[-1], FIGURE) == matches(pa.array(names[-1:]), FIGURE)
        body = body.keep(np.flatnonzero(~repeats))
    return replace(body, names=names)
