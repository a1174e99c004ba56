"""Splits delimited text into cells."""

import csv
import re
from collections import Counter
from itertools import accumulate, islice, takewhile, tee

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from tsplug.errors import InputError
from tsplug.files.layout import FIGURE
from tsplug.files.table import MAX_COLUMNS, SAMPLE_ROWS, Table, folded, matches
from tsplug.files.time_columns import TIME_NAMES

SEPARATORS = "\t;|,"  # the comma is last because numbers hold commas too
LEADING_COMMENTS = re.compile(r"((?:\s*#(?![0-9]|N/A|NV\b)[^\r\n]*(?:\r\n?|\n))*)")
SAMPLE_CHARACTERS = 1 << 22
ENOUGH_CHARACTERS, LEAST_LONG_LINES = 50_000, 4  # a few rows of a wide table show as much as many


def split_text(text: str, separator: str | None) -> Table:
    """Every row of the text, titles and notes too. A row that is short has nulls for the cells that it lacks."""
    text = text.removeprefix("\ufeff").replace("\0", "").replace("\x1a", "")
    _, preamble, text = LEADING_COMMENTS.split(text, maxsplit=1)
    comments = preamble.splitlines()
    if not text or text.isspace():
        raise InputError("The file is empty. Check that it was saved or exported in full.")
    if text.lstrip().startswith(("{", "[{", "[\n", "<")):
        raise InputError("The file holds JSON, XML or HTML. Save it as CSV, Excel or Parquet.")
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
        raise InputError(f"The separator must be one character, such as ';', not {separator!r}.")
    separator = separator or _separator_of(_first_lines(text))
    width = _usual_width(_split(_first_lines(text), separator))
    header = comments[-1].lstrip("# ") if comments else ""
    names = _split([header.strip(" ")], separator)[0]
    is_header = len(names) == width > 1 and (separator != " " or not TIME_NAMES.isdisjoint(map(folded, names)))
    text = "\n" * (len(comments) - is_header) + f"{header}\n" * is_header + text
    if separator == " ":
        text = re.sub(r"[ \t]+", " ", re.sub(r"(?m)^[ \t]+|[ \t]+(?=\r?$)", "", text))
    if any(f'{separator} "' in line for line in _first_lines(text)):
        text = text.replace(f'{separator} "', f'{separator}"')
    columns = _parse(text, separator, width)
    return Table([""] * len(columns), columns, np.arange(1, len(columns[0]) + 1), separator)


def _first_lines(text: str) -> list[str]:
    lines = (found[0] for found in re.finditer(r"[^\r\n]+", text[:SAMPLE_CHARACTERS]))
    sample, ahead = tee(islice((line.strip(" ") for line in lines if not line.isspace()), SAMPLE_ROWS))
    short_enough = list(takewhile(lambda size: size < ENOUGH_CHARACTERS, accumulate(map(len, ahead))))
    return list(islice(sample, LEAST_LONG_LINES + len(short_enough)))


def _split(lines: list[str], separator: str) -> list[list[str]]:
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells in the rows that hold digits, as titles and notes may outnumber a short table."""
    widths = Counter(len(row) for row in rows if any(cell.strip()[-1:].isdigit() for cell in row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _separator_of(lines: list[str]) -> str:
    """The first separator that splits most rows, and into numbers or dates."""
    for separator in SEPARATORS + " ":
        if not any(separator in line for line in lines):
            continue
        if separator == " " and matches(pa.array(lines), FIGURE).mean() > 0.5:
            break  # one column, of values such as 1 234
        rows = _split(lines, separator)
        width = _usual_width(rows)
        cells = pa.array([cell.strip() for row in rows if len(row) == width for cell in row], pa.string())
        if width > 1 and matches(cells, FIGURE).any():
            return separator
    return ","


def _parse(text: str, separator: str, width: int) -> list[pa.Array]:
    if width > MAX_COLUMNS:
        raise InputError(f"The file has {width:,} columns; the limit is {MAX_COLUMNS:,}. Save it as a long table.")
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names, content = [str(column) for column in range(width)], text.encode(errors="replace")
    table = arrow_csv.read_csv(
        pa.BufferReader(content),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=min(len(content) + 1, 2**31 - 1)),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    columns = [column.combine_chunks() for column in table.columns]
    return _with_uneven_rows(columns, uneven, separator, len(content)) if uneven else columns


def _with_uneven_rows(columns: list[pa.Array], uneven: dict[int, str], separator: str, size: int) -> list[pa.Array]:
    """Put the rows of another width back in their places."""
    for position, text in uneven.items():
        if text.count('"') % 2 and re.search(r"[\r\n].", text):
            raise InputError(f"Row {position + 1} opens a quotation mark that is never closed. Close or remove it.")
    rows = [next(csv.reader([text], delimiter=separator), []) for text in uneven.values()]
    even, width = len(columns[0]), max(len(columns), *map(len, rows))
    if width > MAX_COLUMNS or width * (even + len(rows)) > 20 * size + 1_000_000:
        widest = list(uneven)[int(np.argmax([len(row) for row in rows]))]
        raise InputError(f"Row {widest + 1} has {width:,} cells, far more than the others. Correct or remove it.")
    source = np.argsort(np.append(np.delete(np.arange(even + len(rows)), list(uneven)), list(uneven)), kind="stable")
    columns = columns + [pa.nulls(even, pa.string())] * (width - len(columns))
    extras = (pa.array([row[at] if at < len(row) else None for row in rows], pa.string()) for at in range(width))
    return [pa.concat_arrays(pair).take(source) for pair in zip(columns, extras, strict=True)]
