"""Turns the time columns into one index. Where they have several readings, the one with a regular step is right."""

import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.data.time.grids import wall_clock
from tsplug.data.time.numbers import refuse_coded_dates
from tsplug.data.time.timeline import Timeline, spell
from tsplug.errors import InputError
from tsplug.files import dates
from tsplug.files.dates import MONTH_NAME, Reading
from tsplug.files.layout import FIGURE
from tsplug.files.numbers import holds_numbers, numbers
from tsplug.files.table import Table, folded, is_text, matches, note, spread
from tsplug.files.time_columns import CLOCK_ONLY, SECONDS, Roles, holds_dates

IN_ORDER = "To take the rows in order without times, pass time=False (--no-time)."
MOST_NOTES = 20  # rows
# Under such a name, 2024-03 is the third week or quarter, and not March.
NUMBERED_PARTS = (("week|wk|woche|kw|sema[in]", "W", r"(\d\d?)"), ("quart|qtr|trimestre", "Q", "0?([1-4])"))
SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")
UNIX_EPOCH = np.datetime64("1970-01-01", "us")


def without_untimed_ends(table: Table, roles: Roles) -> Table:
    """Leave out the last few rows if they have no time: they are totals and notes. A mistyped time stays."""
    at = roles["time"] if "time" in roles else list(roles.values())[1]  # a year may be written once for all its months
    cells = table.columns[at]
    if not is_text(cells) or matches(cells[-1:], FIGURE)[0]:
        return table
    if "time" in roles and 2 * matches(spread(cells), FIGURE).sum() <= len(spread(cells)):
        return table
    last = table.keep(slice(-MOST_NOTES, None))
    untimed = ~matches(last.columns[at], rf"(?s).*\d.*|{MONTH_NAME}(\W.*)?")
    untimed |= (last.matching("(?s).+").sum(axis=1) == 1) & ~matches(last.columns[at], FIGURE)
    end = len(table) - int(untimed[::-1].argmin())
    table.keep(slice(end, None)).note_left_out()
    return table.keep(slice(end))


def read_times(table: Table, roles: Roles, dayfirst: bool | None) -> pd.Index:
    main = roles.get("time", roles.get("year", 0))
    readings = _readings(table, main) if "time" in roles else [Reading(_from_parts(table, roles))]
    first = None if dayfirst is None else "day" if dayfirst else "month"
    if not (readings := [each for each in readings if first is None or each.first in (None, first)]):
        raise InputError(
            f"The dates under {table.label(main)!r} do not have the {first} first. "
            "Leave out dayfirst= (--dayfirst, --monthfirst)."
        )
    if (faulty := readings[0].times.isna()).any():
        among = "which is not a time like the others" if len(roles) == 1 else "and its columns give no time"
        raise table.fault(main, faulty.argmax(), f"{among}. Correct the row, or name the time with time= (--time).")
    times = _most_regular(readings, table, main)
    if len(roles) > 1 and isinstance(times, pd.DatetimeIndex) and times.is_normalized:
        times = _at_time_of_day(times, table, roles)
    return times.rename(table.names[main] or "time" if "time" in roles else "time")


def refuse_fiscal_years(table: Table, times: pd.Index, series: NDArray[np.int64]) -> None:
    """Rows that are in order but for a step back of nearly a year, as from December 2020 to January 2020."""
    order = np.argsort(series, kind="stable")
    days = np.diff(times.to_numpy("M8[s]")[order]) / np.timedelta64(1, "D") * (np.diff(series[order]) == 0)
    days *= np.sign(np.sign(days).sum())
    if (back := days < 0).any() and (np.abs(days[back] + 318) < 47).all():
        raise InputError(
            f"Row {table.rows[order[back.argmax() + 1]]} is nearly a year out of order, as if the years were fiscal. "
            f"Write calendar years or, if they are such, sort the rows by time. {IN_ORDER}"
        )


def in_zone(times: pd.Index, timezone: str, series: NDArray[np.int64]) -> pd.Index:
    """Times in a zone. Of an hour that occurs twice in a series, the earlier is in summer time."""
    try:
        zone = ZoneInfo(timezone)
    except ZoneInfoNotFoundError, ValueError, OSError, TypeError:
        raise InputError(f"Unknown time zone {timezone!r}. Give a name such as 'Europe/Berlin'.") from None
    if not isinstance(times, pd.DatetimeIndex):
        raise InputError("The times are not dates, so they have no time zone. Leave out timezone= (--timezone).")
    if times.tz is not None:
        return times.tz_convert(zone)
    repeated = pd.DataFrame({"series": series, "time": times}).duplicated(
        keep="last" if times[0] > times[-1] else "first"
    )
    daily = bool((times == times.normalize()).all())
    zoned = times.tz_localize(zone, ambiguous=~repeated.to_numpy(), nonexistent="shift_forward" if daily else "NaT")
    if zoned.hasnans:
        raise InputError(
            f"The time {spell(times[zoned.isna()][0])} does not exist in {timezone}: the clocks went forward. "
            "Leave out timezone= (--timezone) if the file ignores daylight saving."
        )
    return zoned


def _readings(table: Table, at: int) -> list[Reading]:
    cells = table.columns[at]
    if pa.types.is_timestamp(cells.type):
        return [Reading(pd.DatetimeIndex(cells.to_pandas()))]
    if is_text(cells) and matches(spread(cells), CLOCK_ONLY).mean() > 0.5:
        return [Reading(pd.TimedeltaIndex(dates.clock_times(cells)[0]))]
    for name, letter, number in NUMBERED_PARTS:
        form = rf"((?:19|20)\d\d)[-/_ ]?{number}|{number}[-/. ](\d{{4}})"
        if re.search(name, table.names[at].lower()) and matches(text := cells.cast(pa.string()), form).all():
            return dates.date_readings(pc.replace_substring_regex(text, f"^(?:{form})$", rf"\1\4{letter}\2\3"))
    if holds_numbers(cells) and not holds_dates(cells):
        return _number_readings(_time_figures(table, at), folded(table.names[at]))
    return dates.date_readings(cells) if (years := dates.fiscal_years(cells)) is None else [Reading(years)]


def _time_figures(table: Table, at: int) -> Array:
    """Times have no thousands, so a comma in one is its decimal mark."""
    has_comma = is_text(table.columns[at]) and pc.any(pc.match_substring(table.columns[at], ",")).as_py()
    figures = numbers(table, at, "," if has_comma else ".")
    return np.where(np.isinf(figures), np.nan, figures)


def _number_readings(figures: Array, name: str) -> list[Reading]:
    """Years and counts as they are, unless their size or their digits show them to be dates."""
    if np.isnan(figures).any():
        return [Reading(pd.Index(figures))]
    low, high, whole = figures.min(), figures.max(), not (figures % 1).any()
    plain = pd.Index(figures.astype(np.int64) if whole and max(high, -low) < 2**53 else figures)
    year, fraction = np.floor(figures), np.round(figures % 1, 6)
    coded = []
    if (compact := dates.coded_times(figures)) is not None:
        coded = [compact]
    elif not whole and 1000 <= low <= high <= 2200 and np.ptp(year) > 0:
        month, quarter = np.round(100 * fraction, 4), np.round(10 * fraction, 4)
        coded = [dates.compose(year, month), dates.compose(year, quarter=quarter)]
    elif 10_000 <= low <= high <= 80_000 and name != "t":
        refuse_coded_dates(plain.to_numpy())
        note("The times were read as a spreadsheet's day numbers, counted from 1900.")
        coded = [SPREADSHEET_EPOCH + dates.elapsed(np.round(86_400 * figures))]
    if 1e8 <= low <= high <= 4e12:
        coded += [UNIX_EPOCH + dates.elapsed(figures / (1000 if high > 1e11 else 1))]
    valid = [days for days in coded if not np.isnat(days).any()]
    return [Reading(pd.DatetimeIndex(valid[0].astype("M8[us]")) if valid else plain)]


def _from_parts(table: Table, roles: Roles) -> pd.Index:
    parts = {part: _part(table, part, roles[part]) for part in roles if part not in (*SECONDS, "clock")}
    if np.nanmax(parts["year"], initial=0) < 100:
        parts["year"] = dates.full_years(parts["year"])
    parts["year"] = np.asarray(pd.Series(parts["year"]).ffill(), float)  # merged cells hold it once
    if "day" in parts and "month" not in parts:
        day_of_year = np.where((parts["day"] >= 1) & (parts["day"] <= 366), parts["day"], np.nan)
        return pd.DatetimeIndex(dates.compose(parts["year"]) + dates.elapsed(86_400 * (day_of_year - 1)))
    return dates.with_clock(dates.compose(**parts), None)


def _part(table: Table, part: str, at: int) -> Array:
    is_label = part in ("quarter", "month", "week") and is_text(table.columns[at])
    return dates.ordinals(table.columns[at]) if is_label else _time_figures(table, at)


def _at_time_of_day(days: pd.DatetimeIndex, table: Table, roles: Roles) -> pd.Index:
    if "clock" in roles:
        clocks = pc.replace_substring_regex(table.columns[roles["clock"]], r"^(\d\d)\.(\d\d)\.", r"\1:\2:")
        at, times = roles["clock"], dates.with_clock(wall_clock(days), clocks)
    elif "hour" in roles:
        parts = {part: _part(table, part, roles[part]) for part in SECONDS if part in roles}
        if len(parts) == 1 and np.nanmax(hours := parts["hour"], initial=0) >= 100:  # 1830 is half past six
            parts = {"hour": hours // 100, "minute": np.where(hours % 100 < 60, hours % 100, np.nan)}
        seconds = sum(values * SECONDS[part] for part, values in parts.items())
        at, times = roles["hour"], days + dates.elapsed(np.where(np.abs(seconds - 45_000) <= 45_000, seconds, np.nan))
    else:
        return days
    if times.hasnans:
        raise table.fault(at, times.isna().argmax(), "which is no time of day. Correct it, or pass time= (--time).")
    return times


def _most_regular(readings: list[Reading], table: Table, at: int) -> pd.Index:
    if len(readings) == 1:
        return readings[0].times
    gaps = [_steps_spanned(each.times) - each.times.nunique() for each in readings]
    best, *others = np.argsort(gaps, kind="stable")
    rivals = [other for other in others if not readings[other].times.equals(readings[best].times)]
    # A reading wins only if it is regular where the others are not, or has far fewer gaps.
    if not rivals or gaps[rivals[0]] > 2 * gaps[best]:
        return readings[best].times
    one, other = readings[best], readings[rivals[0]]
    row = int(np.argmax(one.times != other.times))
    remedy = "Pass dayfirst=True (--dayfirst) or dayfirst=False (--monthfirst)"
    remedy += "; if the year is first, write it in four digits." if "year" in (one.first, other.first) else "."
    raise table.fault(at, row, f"which is {spell(one.times[row])} or {spell(other.times[row])}. {remedy}")


def _steps_spanned(times: pd.Index) -> float:
    try:
        return Timeline.of(times.unique().sort_values()).length
    except InputError:
        return np.inf
