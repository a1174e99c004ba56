"""Finds the columns that hold the time, by their content and their names."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa

from tsplug.errors import InputError
from tsplug.files.dates import CLOCK, DATE, MONTH_NAME
from tsplug.files.numbers import NUMBER
from tsplug.files.table import Table, filled, folded, is_text, matches, spread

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
WHOLE_NAMES = ("date", "time", "datetime", "timestamp", "ds", "period", "t", "datum", "zeit", "fecha", "yearmonth")
TIME_NAMES = {*WHOLE_NAMES, *(name for part in PARTS if part not in ("minute", "second") for name in PARTS[part])}
COUNTER_NAMES = r"|x|no\.?|nr\.?|#|id|row|rownames|index|obs|instant|unnamed:\d+|\.\.\.1"
CLOCK_ONLY = re.sub(r"\?P<\w+>", "?:", CLOCK)

Roles = dict[str, int]  # the column of the whole "time", of the "clock", or of each of the PARTS


def time_columns(table: Table, named: list[int], taken: set[int]) -> Roles:
    """The roles of the `named` columns or, if there are none, of the columns that are not `taken` and hold times."""
    if len(named) == 1:
        return {"time": named[0]}
    free = named or [at for at in range(len(table.columns)) if at not in taken]
    parts = {part: at for at in reversed(free) for part, names in PARTS.items() if folded(table.names[at]) in names}
    clocks = [at for at in free if _mostly(table.columns[at], CLOCK_ONLY)]
    dated = _date_column(table, [at for at in free if at not in clocks])
    if dated is not None:
        roles = {"time": dated}
    elif not (roles := _calendar_parts(table, parts, free)):
        whole = named[0] if named else _numeric_time(table, [at for at in free if at not in clocks], parts)
        if whole is None:
            return {"time": clocks[0]} if clocks else {}
        roles = {"time": whole}
    if clocks:
        roles["clock"] = clocks[0]
    elif named or ("hour" in parts and len(table.columns[min(roles.values())].unique()) < len(table)):
        roles |= _leading(parts, ("hour", "minute", "second"), roles)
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
    unnamed_among_named = not table.names[at] and any(table.names)
    return unnamed_among_named or (figures.min() <= 1 and np.ptp(figures) < 2 * len(table))


def sample_figures(column: pa.Array) -> np.ndarray:
    """The plain numbers in a sample of a column."""
    sample = spread(column)
    if is_text(sample):
        plain = sample.filter(matches(sample, r"-?\d+([.,]\d+)?")).to_pylist()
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
    return 2 * found.sum() > filled(sample).sum()


def holds_dates(column: pa.Array) -> bool:
    return pa.types.is_timestamp(column.type) or _mostly(column, DATE, unless=NUMBER)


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
    for part, labels in (("month", rf"{MONTH_NAME}|m\d\d"), ("quarter", r"q(tr)? ?[1-4]")):
        if labelled := [at for at in free[:10] if _mostly(table.columns[at], labels)]:
            parts.setdefault(part, labelled[0])
    if "day" in parts and not len(sample_figures(table.columns[parts["day"]])):
        del parts["day"]  # the weekday's name
    for wanted in (("month", "day"), ("week",), ("month",), ("quarter",), ("day",)):
        if all(part in parts for part in wanted):
            return {part: parts[part] for part in ("year", *wanted)}
    return {}


def _numeric_time(table: Table, free: list[int], parts: Roles) -> int | None:
    """A column of numbers with a time's name, or a first column that rises through years."""
    numeric = [at for at in free[:50] if len(sample_figures(table.columns[at]))]
    if len(table.columns) == 1:
        return None
    by_name = [at for at in numeric if folded(table.names[at]) in WHOLE_NAMES]
    by_name += [parts[part] for part in PARTS if parts.get(part) in numeric and part not in ("minute", "second")]
    for at in [*by_name, *numeric[:2]]:
        figures = sample_figures(table.columns[at])
        steps = np.diff(np.unique(figures))
        is_even = len(steps) > 0 and np.ptp(steps) <= max(0.02, steps.min() * (len(table) > len(figures)))
        if at in by_name or (is_even and at != numeric[-1] and (1000 <= figures.min() <= figures.max() <= 2200)):
            return at
    return None


def _leading(parts: Roles, order: tuple[str, ...], roles: Roles) -> Roles:
    """The parts in `order` up to the first that is absent: a column "min" beside no hour is a minimum."""
    count = next((at for at, part in enumerate(order) if part not in parts or parts[part] in roles.values()), 3)
    return {part: parts[part] for part in order[:count]}
