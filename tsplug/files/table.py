"""A file's table before its columns are understood: text as it was written, or values that the format types."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tsplug import checks
from tsplug.errors import InputError, unknown_name, warn

MAX_FILE_BYTES = 2_000_000_000
MAX_COLUMNS = 100_000
SAMPLE_ROWS = 200
STARTS_WITH_A_NUMBER = r"(?s)\W*\d.*"


class ReadNote(UserWarning):
    """What `tsplug.read` did about a file, such as leaving out a row of totals."""


note = partial(warn, category=ReadNote)


@dataclass(frozen=True)
class Table:
    names: list[str]  # "" where the file gives none
    columns: list[pa.Array]
    rows: NDArray[np.int64]  # each row's number in the file
    separator: str | None = None
    index: pd.Index | None = None  # the times, where the format keeps them apart from the columns
    factors: tuple[int, ...] = ()  # the columns that the format marks as categories
    periods: tuple[float, ...] = ()  # the seasons of R's msts

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, index: pd.Index | None = None) -> Table:
        columns = [_typed(column) for _, column in frame.items()]
        factors = tuple(np.flatnonzero(frame.dtypes == "category").tolist())
        return cls([str(name) for name in frame.columns], columns, np.arange(1, len(frame) + 1), None, index, factors)

    def __len__(self) -> int:
        return len(self.rows)

    def keep(self, wanted: slice | NDArray[Any]) -> Table:
        """The rows in a slice, or at the given positions."""
        places = None if isinstance(wanted, slice) else pa.array(wanted)
        columns = [column[wanted] if places is None else column.take(places) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[wanted])

    def note_left_out(self) -> None:
        """Name the rows that have a cell which starts with a number."""
        if len(held := np.flatnonzero(self.matching(STARTS_WITH_A_NUMBER).any(axis=1))):
            first = f"Row {self.rows[held[0]]} ({self.columns[0][held[0]].as_py() or ''!s:.40})"
            others = "was" if len(held) == 1 else f"and {len(held) - 1} more, up to row {self.rows[held[-1]]}, were"
            note(f"{first} {others} left out, as no part of the data.")

    @cached_property
    def _cells(self) -> pa.Array:
        return pa.concat_arrays([each if is_text(each) else each.cast("string") for each in self.columns]).fill_null("")

    def matching(self, pattern: str) -> Any:
        """Which cells are wholly `pattern`, by row and column."""
        return matches(self._cells, pattern).reshape(len(self.columns), len(self)).T

    def label(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def listed(self, columns: list[int]) -> str:
        return quoted([self.label(column) for column in columns])

    def find(self, name: str) -> int:
        """The column called `name`, whatever its letter case and spacing."""
        labels = [self.label(column) for column in range(len(self.names))]
        found = [column for column, label in enumerate(labels) if label == name]
        found = found or [column for column, label in enumerate(labels) if folded(label) == folded(str(name))]
        if not found:
            raise unknown_name("column", name, labels)
        if len(found) > 1:
            raise InputError(f"The file has {len(found)} columns named {name!r}. Give each its own name.")
        return found[0]

    def fault(self, column: int, row: int | np.integer, problem: str) -> InputError:
        """The error for one cell."""
        cell = self.columns[column][int(row)].as_py()
        found = "is empty" if cell in (None, "") else f"has {cell!r:.60}"
        return InputError(f"Row {self.rows[row]} {found} under {self.label(column)!r}, {problem}")


def refuse_long(rows: int) -> None:
    if rows > checks.MAX_ROWS:
        raise InputError(f"The file has {rows:,} rows; the limit is {checks.MAX_ROWS:,}. Split it, or keep the latest.")


def quoted(names: list[str]) -> str:
    return ", ".join(map(repr, names[:30])) + ", ..." * (len(names) > 30)


def folded(name: str) -> str:
    """A name without its letter case, its spaces and its Unicode variants."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_text(column: pa.Array) -> bool:
    return pa.types.is_string(column.type)


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which cells are wholly `pattern`, in any letter case."""
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$", ignore_case=True)
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def filled(cells: pa.Array) -> NDArray[np.bool_]:
    return pc.binary_length(cells).fill_null(0).to_numpy() > 0


def only(cells: pa.Array, wanted: NDArray[np.bool_]) -> pa.Array:
    """Nulls in place of the other cells. Before pyarrow 26, if_else corrupts sliced text."""
    return cells.take(pa.array(np.arange(len(cells)), mask=~wanted))


def spread(column: pa.Array) -> pa.Array:
    """A sample from the whole length of a column."""
    return column if len(column) <= SAMPLE_ROWS else column.take(evenly(len(column), SAMPLE_ROWS))


def evenly(length: int, size: int) -> NDArray[np.int64]:
    return np.arange(size) * (length - 1) // max(size - 1, 1)


def _typed(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    array = pa.chunked_array(pa.array(column, from_pandas=True)).combine_chunks()
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_date(array.type):
        return array.cast(pa.timestamp("us"))
    if pa.types.is_integer(array.type) or pa.types.is_floating(array.type) or pa.types.is_timestamp(array.type):
        return array
    return pa.nulls(len(array), pa.string()) if pa.types.is_nested(array.type) else array.cast(pa.string())
