"""Finds the columns that hold the time, by their content and their names."""

import re
from itertools import chain, takewhile

import numpy as np
import pyarrow as pa

from tsplug.errors import InputError
from tsplug.files.dates import CLOCK, DATE, MONTH_NAME, QUARTER_NAME, coded_times, ordinals
from tsplug.files.numbers import DOTTED_MONTH, NUMBER, plain_columns
from tsplug.files.table import SAMPLE_ROWS, Table, filled, folded, is_text, matches, spread

PARTS = {
    "year": ("year", "yr", "yyyy", "jahr", "année", "annee", "año", "ano", "anno"),
    "quarter": ("quarter", "qtr", "quartal", "trimestre"),
    "month": ("month", "mnth", "mon", "mo", "monat", "mois", "mes"),
    "week": ("week", "wk", "woche", "kw", "semaine", "semana"),
    "day": ("day", "dy", "dd", "doy", "tag", "jour", "día", "dia"),
    "hour": ("hour", "hr", "hh", "stunde", "heure", "hora"),
    "minute": ("minute", "min"),
    "second": ("second", "sec"),
}
WHOLE_NAMES = ("date", "time", "datetime", "timestamp", "ds", "period", "t", "ts", "datum", "zeit", "fecha")
TIME_NAMES = {*WHOLE_NAMES, *(name for part in PARTS if part not in ("minute", "second") for name in PARTS[part])}
PART_NAMED = {name: part for part, names in PARTS.items() for name in names}
SECONDS = {"hour": 3600, "minute": 60, "second": 1}
COUNTER_NAMES = r"|x|no\.?|nr\.?|#|id|row|rownames|index|obs|instant|unnamed:\d+|\.\.\.1"
CLOCK_ONLY = re.sub(r"\?P<\w+>", "?:", CLOCK)
DOTTED_CLOCK = r"[0-2]\d\.[0-5]\d\.[0-5]\d"
MOST_CANDIDATES = 50  # columns of numbers that are searched for the time

Roles = dict[str, int]  # the column of the whole "time", of the "clock", or of each of the PARTS


def time_columns(table: Table, named: list[int], taken: set[int]) -> Roles:
    """The roles of the `named` columns or, if there are none, of the columns that are not `taken` and hold times."""
    if len(named) == 1:
        return {"time": named[0]}
    free = named or [at for at in range(len(table.columns)) if at not in taken]
    parts = {part: at for at in reversed(free) if (part := PART_NAMED.get(folded(table.names[at])))}
    if not any(table.names) and len(free) > 2 and free[:2] == [0, 1]:
        years, months = (set(sample_figures(column[:12])) for column in table.columns[:2])
        parts = {"year": 0, "month": 1} if months == {*range(1, 13)} and min(years, default=0) > 1000 else {}
    written = np.array(free, int)[~plain_columns(table)[free]].tolist()
    clocks = [at for at in written if _holds_clocks(table.columns[at])]
    others = [at for at in free if at not in clocks]
    dated = _date_column(table, [at for at in written if at not in clocks])
    if dated is not None:
        roles = {"time": dated}
    elif not (roles := _calendar_parts(table, parts, free) or _parts_in_order(table, named and others)):
        whole = named[0] if named else _numeric_time(table, others, parts)
        if whole is None:
            return {"time": clocks[0]} if clocks else {}
        roles = {"time": whole}
    spare = [at for at in free if at not in roles.values() and (named or folded(table.names[at]) in ("time", "zeit"))]
    unplaced = [part for part in SECONDS if part not in parts]
    parts |= dict(zip(unplaced, (at for at in spare if at not in parts.values()), strict=False))
    if clocks:
        roles["clock"] = clocks[0]
    elif named or ("hour" in parts and len(table.columns[min(roles.values())].unique()) < len(table)):
        present = takewhile(lambda part: part in parts and parts[part] not in roles.values(), SECONDS)
        roles |= {part: parts[part] for part in present}  # a column "min" beside no hour is a minimum
    if unused := [at for at in named if at not in roles.values()]:
        raise InputError(
            f"It is not clear which part of the time {table.listed(unused)} holds. "
            f"Name the columns {', '.join(PARTS)}, or join them into one."
        )
    return roles


def is_row_counter(table: Table, at: int) -> bool:
    """Whether a column is R's row names or the like: first, with no real name, and holding distinct whole numbers."""
    if at or not re.fullmatch(COUNTER_NAMES, folded(table.names[at])):
        return False
    figures = sample_figures(table.columns[at])
    if not len(figures) or (figures % 1).any() or len(np.unique(figures)) < len(figures):
        return False
    if not any(table.names):
        return len(table) > 1 and figures.min() <= 1 and np.ptp(figures) == len(table) - 1
    return not table.names[at] or (figures.min() <= 1 and np.ptp(figures) < 2 * len(table))


def sample_figures(column: pa.Array) -> np.ndarray:
    """The plain numbers in a sample of a column."""
    sample = spread(column)
    if is_text(sample):
        plain = sample.filter(pa.array(matches(sample, r"-?\d+([.,]\d+)?"))).to_pylist()
        return np.array([float(cell.replace(",", ".")) for cell in plain])
    return np.array([] if pa.types.is_timestamp(column.type) else sample.drop_null().to_pylist(), float)


def _mostly(column: pa.Array, pattern: str, unless: str | None = None) -> bool:
    if not is_text(column):
        return False
    sample = spread(column)
    found = matches(sample, pattern)
    if unless and found.any():
        # 01.02.2020 could pass for a number, but has a part that is no group of three digits.
        found &= ~matches(sample, unless) | matches(sample, r"\d+\.\d\d?\.\d+")
    return bool(2 * found.sum() > filled(sample).sum())


def holds_dates(column: pa.Array) -> bool:
    if is_text(column) and len(column) and re.fullmatch(DOTTED_MONTH, column[0].as_py() or ""):
        # As 03.2024 is also a number, there must be several months.
        months = {cell[:-5] for cell in column[:50].drop_null().to_pylist()}
        return len(months) > 3 and bool(matches(column, DOTTED_MONTH).all())
    return pa.types.is_timestamp(column.type) or _mostly(column, rf"{DATE}|fy ?\d{{4}}|\d{{4}}[-/]\d{{4}}", NUMBER)


def _holds_clocks(column: pa.Array) -> bool:
    if _mostly(column, DOTTED_CLOCK) and matches(column, DOTTED_CLOCK).all():
        return bool(matches(column, r"00\..*|.*\.00\..*").any())  # which no date has
    return _mostly(column, CLOCK_ONLY)


def _parts_in_order(table: Table, named: list[int]) -> Roles:
    """Columns whose names say nothing, and that the user named as the time: the year, then the smaller parts."""
    if len(named) < 2 or not (years := sample_figures(table.columns[named[0]])).size or years.max() > 2200:
        return {}
    most = np.nanmax(ordinals(table.columns[named[1]].cast(pa.string())), initial=0)
    second = "month" if len(named) > 2 or 4 < most <= 12 else "quarter" if most <= 4 else "week"
    return dict(zip(("year", second, "day"), named, strict=False))


def _date_column(table: Table, free: list[int]) -> int | None:
    dated = [at for at in free if holds_dates(table.columns[at])]
    variety = {at: len(spread(table.columns[at]).unique()) for at in dated}
    dated = [at for at in dated if 2 * variety[at] > max(variety.values())]
    dated = [at for at in dated if folded(table.names[at]) in WHOLE_NAMES] or dated
    if len(dated) > 1:
        raise InputError(f"Each of {table.listed(dated)} could be the time. Choose with time= (--time).")
    return dated[0] if dated else None


def _calendar_parts(table: Table, parts: Roles, free: list[int]) -> Roles:
    if "year" not in parts:
        return {}
    for part, labels in (("month", rf"{MONTH_NAME}|m\d\d"), ("quarter", QUARTER_NAME)):
        if labelled := [at for at in free[:10] if _mostly(table.columns[at], labels)]:
            parts.setdefault(part, labelled[0])
    if "day" in parts and not len(sample_figures(table.columns[parts["day"]])):
        del parts["day"]  # the weekday's name
    for wanted in (("month", "day"), ("week",), ("month",), ("quarter",), ("day",)):
        if all(part in parts for part in wanted):
            return {part: parts[part] for part in ("year", *wanted)}
    return {}


def _numeric_time(table: Table, free: list[int], parts: Roles) -> int | None:
    """A column of numbers with a time's name, or one of the first that holds dates as numbers or rises by years."""
    numeric = [at for at in free[:MOST_CANDIDATES] if len(sample_figures(table.columns[at]))]
    if len(table.columns) == 1:
        return None
    by_name = [at for at in numeric if folded(table.names[at]) in WHOLE_NAMES]
    by_name += [parts[part] for part in PARTS if parts.get(part) in numeric and part not in ("minute", "second")]
    by_content = (at for at in numeric[:3] if _looks_like_times(sample_figures(table.columns[at][:SAMPLE_ROWS])))
    return next(chain(by_name, (at for at in by_content if len(numeric) > 1 or len(free) < len(table.columns))), None)


def _looks_like_times(figures: np.ndarray) -> bool:
    distinct = np.unique(figures)
    if len(distinct) < 4:
        return False
    steps = np.diff(distinct)
    even = 4 * np.count_nonzero(steps <= 1.2 * steps.min()) >= 3 * len(steps)
    changes = np.sign(np.diff(figures))
    in_order = 4 * abs(changes.sum()) >= 2 * np.count_nonzero(changes)
    are_years = 1000 <= distinct[0] <= distinct[-1] <= 2200 and (steps.min() < 1.01 or steps.min() in (5, 10))
    return bool(in_order and ((even and are_years) or (distinct[0] > 1e5 and coded_times(distinct) is not None)))
