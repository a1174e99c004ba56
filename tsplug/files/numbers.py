"""Numbers as people write them: decimal commas, grouped thousands, currency signs, and accountants' negatives."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.files.table import Table, evenly, filled, is_text, matches, note, only, spread

MISSING = r"n/?a|n\.a\.|#n/a|#nv|nan|null|none|nil|missing|<na>|[-\x{2013}\x{2014}?:]|--|\.{1,3}"
SIGN = r"[-+\x{2212}\x{2013}]"
CURRENCY = r"(?:US|R|A|C)?\p{Sc}|USD|EUR|GBP|CHF"
GROUPING = r"[\p{Zs}'\x{2019}]"
NUMBER = (
    rf"\(?{SIGN}?(?:{CURRENCY})?\p{{Zs}}?\(?{SIGN}?"
    rf"(?:[.,]?\d+(?:[.,]\d*|{GROUPING}\d{{3}})*(?:e[-+]?\d+)?|inf|infinity)"
    rf"\p{{Zs}}?(?:{CURRENCY}|%)?{SIGN}?\)?"
)
SIBLINGS = 50  # columns to consult about the decimal mark
TRUE, FALSE = "true|yes|t|y", "false|no|f|n"
EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"  # thousands, or three decimals
DECIMAL_MARKS = {",": ".", " ": ".", ";": ","}  # that go with each separator
GLANCE = 16  # cells
USUAL_MISSING = ("", "NA", "N/A", "NaN", "null", "-")
IS_USUAL_MISSING = pc.SetLookupOptions(pa.array(USUAL_MISSING))
DOTTED_MONTH = r"(0?[1-9]|1[0-2])\.(19|20)\d\d"
PLAIN = r"-?[0-9]+([.,][0-9]+)?(e[-+]?[0-9]+)?"
SHOWS_ITS_MARK = re.compile(rf"(?!{EITHER}$)-?[0-9]+([.,])[0-9]+")


def holds_numbers(column: pa.Array) -> bool:
    """Whether most of a column's values are numbers. The rest are then faults, not text."""
    if not is_text(column):
        return _is_numeric(column)
    for cells in (spread(column), column):
        if present := _present(cells).sum():
            return bool(2 * matches(cells, NUMBER).sum() >= present)
    return False


def holds_flags(column: pa.Array) -> bool:
    """Whether every value that a column of text has is a yes or a no."""
    return all((matches(cells, f"{TRUE}|{FALSE}") == _present(cells)).all() for cells in (column[:GLANCE], column))


def _present(cells: pa.Array) -> NDArray[np.bool_]:
    return filled(cells) & ~matches(cells, MISSING)


def plain_columns(table: Table) -> NDArray[np.bool_]:
    """Which columns look like ordinary numbers. Wide files have too many for a closer look at each."""
    glance = table.keep(evenly(len(table), min(len(table), GLANCE)))
    plain = glance.matching(PLAIN) & ~glance.matching(DOTTED_MONTH)
    as_text = plain.any(axis=0) & (plain | glance.matching("|".join(USUAL_MISSING))).all(axis=0)
    return np.where([is_text(each) for each in table.columns], as_text, [_is_numeric(each) for each in table.columns])


def _is_numeric(column: pa.Array) -> bool:
    return not (is_text(column) or pa.types.is_timestamp(column.type))


def columns_of_numbers(table: Table, columns: dict[str, int], decimal: str | None) -> dict[str, Array]:
    """The `numbers` of each. Those of a wide table are first tried all at once."""
    cells = [table.columns[at] for at in columns.values()]
    is_wide = len(cells) > SIBLINGS and all(map(is_text, cells))
    if is_wide and (together := _without_ornament(pa.concat_arrays(cells), decimal)) is not None:
        return dict(zip(columns, together.reshape(len(cells), -1), strict=True))
    return {name: numbers(table, at, decimal) for name, at in columns.items()}


def numbers(table: Table, at: int, decimal: str | None) -> Array:
    """A column as floats, with NaN for the missing values."""
    cells = table.columns[at]
    if pa.types.is_timestamp(cells.type):
        raise table.fault(at, 0, "which is a date. Name a column of numbers.")
    if not is_text(cells):
        return _floats(cells)
    if (plain := _without_ornament(cells, decimal)) is not None:
        return plain
    present = _present(cells)
    if holds_flags(cells):
        return np.where(present, matches(cells, TRUE), np.nan)
    cells = only(cells, present)
    if (faulty := present & ~matches(cells, NUMBER)).any():
        raise table.fault(at, faulty.argmax(), "which is not a number. Correct it, or leave the cell empty for a gap.")
    if (percent := matches(cells, ".*%.*")).any() and (faulty := present & ~percent).any():
        raise table.fault(at, faulty.argmax(), "among percentages. Write all of them with % or all without.")
    cells = _bare(cells)
    mark = decimal or _mark_shown_by(cells) or _mark_by_convention(table, at, cells)
    group = "," if mark == "." else "."
    if (faulty := present & ~matches(cells, _well_formed(re.escape(mark), re.escape(group)))).any():
        problem = f"which is not a number with the decimal mark {mark!r}. Correct it, or pass decimal= (--decimal)."
        raise table.fault(at, faulty.argmax(), problem)
    return _floats(pc.replace_substring(pc.replace_substring(cells, group, ""), mark, "."))


def _floats(cells: pa.Array) -> Array:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _without_ornament(cells: pa.Array, decimal: str | None) -> Array | None:
    """The quick way, for a column with no grouping or signs of currency, whose decimal mark shows early."""
    shown = (found[1] for cell in cells[:GLANCE] if (found := SHOWS_ITS_MARK.fullmatch(cell.as_py() or "")))
    mark = decimal or next(shown, None)
    if mark != "." and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    if mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    with suppress(pa.ArrowInvalid):
        missing = pc.is_in(cells, options=IS_USUAL_MISSING)
        return _floats(only(cells, ~missing.to_numpy(zero_copy_only=False)) if missing.true_count else cells)
    return None


def _well_formed(mark: str, group: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}"
    return rf"[-+]?(?:(?:(?:{whole})(?:{mark}\d*)?|{mark}\d+)(?:e[-+]?\d+)?|inf|infinity)"


def _bare(cells: pa.Array) -> pa.Array:
    """Only a leading sign, digits, points and commas."""
    if not pc.any(pc.match_substring_regex(cells, r"[^-\d.,]|\d-")).as_py():
        return cells
    cells = pc.replace_substring_regex(cells, rf"(?i){CURRENCY}|{GROUPING}|%", "")
    cells = pc.replace_substring_regex(cells, r"[\x{2212}\x{2013}]", "-")
    return pc.replace_substring_regex(cells, r"^(?:\((.*)\)|(.*)-)$", r"-\1\2")


def _mark_shown_by(cells: pa.Array) -> str | None:
    """The decimal mark that most cells need, of those that have only one reading."""
    point, comma = matches(cells, _well_formed(r"\.", ",")), matches(cells, _well_formed(",", r"\."))
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return None if points == commas == 0 else "." if points >= commas else ","


def _mark_by_convention(table: Table, at: int, cells: pa.Array) -> str:
    """For a column such as 1,234 and 987: what the other columns use, else what the separator implies."""
    unclear = matches(cells, EITHER)
    if not unclear.any():
        return "."
    others = pa.concat_arrays([spread(column) for column in table.columns[:SIBLINGS] if is_text(column)])
    if mark := _mark_shown_by(_bare(only(others, ~matches(others, DOTTED_MONTH)))):
        return mark
    written = "," if "," in cells[int(unclear.argmax())].as_py() else "."
    # Money has no third decimal, 31.01.2024 goes with a decimal comma, and what writes 987 would write 1.2 for 1.200.
    doubts = (
        matches(table.columns[at], f".*(?:{CURRENCY}).*").any(),
        written == "." and matches(others, r"\d\d?\.\d\d?\.\d+").any(),
        unclear.sum() < len(cells) - cells.null_count and matches(cells, r".*(,...|\...0)").any(),
    )
    is_decimal = written == DECIMAL_MARKS.get(table.separator or "") and not any(doubts)
    if is_decimal or written == "," == table.separator:
        if written == ",":
            meaning = "decimals" if is_decimal else "thousands"
            note(f"The comma in numbers like 1,234 was taken to mark {meaning}. If not, pass decimal= (--decimal).")
        return written if is_decimal else "."
    problem = "which has thousands or three decimals. Name the decimal mark with decimal= (--decimal): '.' or ','."
    raise table.fault(at, unclear.argmax(), problem)
