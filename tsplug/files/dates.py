"""Every way to read a column of written times. Each distinct date and clock time is parsed once."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta, timezone
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.files.table import matches

# The first letters of each month in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = (
    "jan|jän|ene|gen",
    "feb|fév|fev",
    "mar|mär|mrz|maa|mrt",
    "apr|avr|abr",
    "may|mai|mag|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aoû|ago",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|déc|dic",
)
MONTH_NAME = rf"(?:{'|'.join(MONTHS)})[a-zà-ÿ]{{0,6}}\.?"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
YEAR, SHORT, NAMED, BY = r"(?P<year>\d{4})", r"(?P<year>\d{4}|\d\d)", f"(?P<month>{MONTH_NAME})", r"[-/.,_ ]+"
MONTH, DAY = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# A form that says True or False has the day first or the month first. Of the others, the first that fits is right.
FORMS: tuple[tuple[str, bool | None], ...] = (
    (rf"{YEAR}(?:{BY}|年){MONTH}(?:{BY}|月){DAY}日?", None),
    (rf"{DAY}{BY}{MONTH}{BY}{SHORT}", True),
    (rf"{MONTH}{BY}{DAY}{BY}{SHORT}", False),
    (rf"{YEAR}(?:[-/_ :]|[- ]?m|年){MONTH}月?", None),
    (rf"{MONTH}[-/.]{YEAR}", None),
    (rf"{YEAR}[-/ :]?(?:q|qtr|t) ?(?P<quarter>[1-4])", None),
    (rf"q(?P<quarter>[1-4])[-/ ']*{SHORT}", None),
    (rf"(?P<quarter>[1-4])q[-/ ']*{SHORT}", None),
    (rf"{YEAR}[- ]?[hs](?P<half>[12])", None),
    (rf"{YEAR}[- ]?w(?P<week>\d\d?)", None),
    (rf"{DAY}[-/., ]*{NAMED}[-/., ]*{SHORT}", None),
    (rf"{NAMED}{BY}{DAY}{BY}{SHORT}", None),
    (rf"{NAMED}[-/.,' ]*{SHORT}", None),
    (rf"{YEAR}[-/., ]*{NAMED}(?:{BY}{DAY})?", None),
    (rf"{YEAR}(?P<month>\d\d)(?P<day>\d\d)", None),
    (rf"(?P<year>\d\d)[-/]{MONTH}[-/]{DAY}", None),
    (rf"(?P<year>\d\d)-{NAMED}", None),
    (rf"{MONTH}/(?P<year>\d\d)", None),
    (r"(?P<year>\d\d)-(?P<month>\d\d)", None),
)
CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)? ?"
    r"(?P<utc>z|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?|[a-z]{1,2}[sd]?t)?"
)
DATE = re.sub(r"\?P<\w+>", "?:", rf"(?:{WEEKDAY})?(?:{'|'.join(form for form, _ in FORMS)})(?:[t, ]+{CLOCK})?|{CLOCK}")
FISCAL_YEAR = r"(?:fy ?)?(?P<year>\d{4})(?:[-/](?P<next>\d{4}|\d\d))?"
YEARS_AHEAD = 15  # a two-digit year is in the past, unless that is 85 years or more ago


class Reading(NamedTuple):
    times: pd.Index  # NaT where a cell does not fit
    day_first: bool | None = None


def fiscal_years(cells: pa.Array) -> pd.Index | None:
    """The years in which 2023/24 and FY2023 start, or None if the cells are other times."""
    if (
        not matches(cells[:1], FISCAL_YEAR).all()
        or (found := pc.extract_regex(cells, f"(?i)^{FISCAL_YEAR}$")).null_count
    ):
        return None
    year, following = (_figures(text) for _, text in _fields(found, ["year", "next"]))
    follows = np.isnan(following) | (following % 100 == (year + 1) % 100)
    return pd.Index(year.astype(np.int64)) if follows.all() and np.ptp(year) else None


def coded_times(figures: Array) -> NDArray[np.datetime64] | None:
    """Times from whole numbers such as 202401, 20240131 and 202401311800, or None unless every one is such."""
    digits = len(f"{figures.max(initial=0):.0f}")
    if digits not in (6, 8, 10, 12, 14) or (figures % 1).any():
        return None
    year = figures // 10 ** (digits - 4)
    rest = [figures // 10**power % 100 for power in range(digits - 6, -1, -2)]
    clock = list(zip(rest[2:], (3600, 60, 1), (24, 59, 59), strict=False))
    if not 1500 <= year.min() <= year.max() <= 2200 or any(part.max() > most for part, _, most in clock):
        return None
    days = compose(year, *rest[:2])
    if digits == 6 and rest[0].max() > 12:
        days = compose(year, week=rest[0])
    times = days + elapsed(sum((part * size for part, size, _ in clock), np.zeros(len(figures))))
    return None if np.isnat(times).any() else times


def date_readings(cells: pa.Array) -> list[Reading]:
    """The readings that fit every cell or, if there is none, the one that fits most."""
    with suppress(pa.ArrowInvalid):
        cells[:1].cast(pa.timestamp("us"))  # a cast goes through every cell before it fails
        return [Reading(pd.DatetimeIndex(cells.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)))]
    cells, clocks = _days_and_clocks(cells.fill_null(""))
    encoded = cells.dictionary_encode()
    distinct = pc.replace_substring_regex(encoded.dictionary, f"(?i)^{WEEKDAY}", "")
    positions = encoded.indices.to_numpy()
    return [Reading(with_clock(days[positions], clocks), day_first) for days, day_first in _day_readings(distinct)]


def _days_and_clocks(cells: pa.Array) -> tuple[pa.Array, pa.Array | None]:
    if found := re.search(r"[Tt ][0-9]{2}:[0-9]{2}[ -~]*\Z", cells[0].as_py()):
        # Clock times mostly have one length, and a cut is far quicker than a search.
        cut = found.start() - found.end()
        clocks = pc.utf8_slice_codeunits(cells, cut)
        if matches(clocks.unique(), r"[t ]\d\d:\d\d.*").all():
            return pc.utf8_rtrim(pc.utf8_slice_codeunits(cells, 0, cut), ", "), pc.utf8_ltrim(clocks, "Tt ")
    if not pc.any(pc.match_substring(cells, ":")).as_py():
        return cells, None
    halves = pc.extract_regex(cells, r"^(?P<date>.*?)(?:[Tt, ]+(?P<clock>\d\d?:\d\d.*))?$")
    return pc.struct_field(halves, "date").fill_null(""), pc.struct_field(halves, "clock").fill_null("")


def _day_readings(cells: pa.Array) -> list[tuple[NDArray[np.datetime64], bool | None]]:
    """A column may mix forms, as a spreadsheet does when it takes only some cells for dates."""
    readings = {order: np.full(len(cells), "NaT", "M8[D]") for order in (True, False)}
    for form, day_first in FORMS:
        if any(not np.isnat(days).any() for days in readings.values()) and day_first is None:
            break
        parsed = _days(cells, form)
        for order, days in readings.items():
            if day_first in (None, order):
                np.copyto(days, parsed, where=np.isnat(days))
    if np.array_equal(readings[True], readings[False], equal_nan=True):
        return [(readings[True], None)]
    faults = {order: np.isnat(days).sum() for order, days in readings.items()}
    return [(days, order) for order, days in readings.items() if faults[order] == min(faults.values())]


def _days(cells: pa.Array, form: str) -> NDArray[np.datetime64]:
    found = pc.extract_regex(cells, f"(?i)^{form}$")
    if found.null_count == len(cells):
        return np.full(len(cells), "NaT", "M8[D]")
    names = [field.name for field in found.type]
    parts = {name: ordinals(text) if name == "month" else _figures(text) for name, text in _fields(found, names)}
    short = pc.equal(pc.utf8_length(pc.struct_field(found, "year")), 2).fill_null(False).to_numpy(zero_copy_only=False)
    parts["year"] = np.where(short, full_years(np.where(short, parts["year"], np.nan)), parts["year"])
    if "day" in parts:
        parts["day"] = np.nan_to_num(parts["day"], nan=1)
    elif "month" in parts and short.sum() > 1:
        steps = np.abs(np.diff((12 * parts["year"] + parts["month"])[short]))
        if 2 * np.count_nonzero(steps == 12) > len(steps):  # Jan 01, Jan 02 are days with no year
            parts["year"][short] = np.nan
    return compose(**parts)


def _fields(found: pa.Array, names: list[str]) -> Iterator[tuple[str, pa.Array]]:
    return ((name, pc.struct_field(found, name)) for name in names)


def _figures(text: pa.Array) -> Array:
    return pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64()).to_numpy(zero_copy_only=False)


def ordinals(cells: pa.Array) -> Array:
    """Numbers from labels such as 3, March, M03, Q3 and W03, and NaN for anything else."""
    encoded = cells.fill_null("").dictionary_encode()
    known = [_ordinal(name.casefold()) for name in encoded.dictionary.to_pylist()]
    return np.array(known, float)[encoded.indices.to_numpy()]


def _ordinal(name: str) -> float:
    if found := re.fullmatch(r"(?:m|q|qtr|k?w)? ?([0-9]{1,2})(\.0*)?", name):
        return float(found[1])
    return next((number for number, start in enumerate(MONTHS, 1) if re.match(start, name)), np.nan)


def full_years(years: Array) -> Array:
    """Centuries for two-digit years, such that the years run on unbroken and end as near today as they can."""
    distinct = np.unique(years[~np.isnan(years)])
    if not len(distinct):
        return years
    last = distinct[np.diff(distinct, append=distinct[0] + 100).argmax()]
    limit = date.today().year + YEARS_AHEAD
    return limit - (limit - last) % 100 - (last - years) % 100


def compose(
    year: Array, month: Any = 1, day: Any = 1, quarter: Any = None, half: Any = None, week: Any = None
) -> NDArray[np.datetime64]:
    """Days from their parts, and NaT where there is no such day. Weeks are ISO 8601's, and start on Monday."""
    if quarter is not None or half is not None:
        month = 3 * quarter - 2 if half is None else 6 * half - 5
    valid = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    valid &= (year == np.floor(year)) & (month == np.floor(month)) & (day == np.floor(day))
    months = np.where(valid, 12 * (year - 1970) + month - 1, 0).astype(np.int64).astype("M8[M]")
    days = months.astype("M8[D]") + np.where(valid, day - 1, 0).astype(np.int64).astype("m8[D]")
    valid &= days.astype("M8[M]") == months
    if week is not None:
        valid &= (week >= 1) & (week <= 53)
        first_monday = np.busday_offset(days + np.timedelta64(3, "D"), 0, roll="backward", weekmask="Mon")
        days = first_monday + np.where(valid, week - 1, 0).astype(np.int64).astype("m8[W]")
    return np.where(valid, days, np.datetime64("NaT", "D"))


def clock_times(cells: pa.Array) -> tuple[NDArray[np.timedelta64], Array]:
    """The time since midnight, NaT where a cell is not a clock time; and the offset from UTC in seconds, or NaN."""
    encoded = pc.if_else(pc.equal(cells, ""), "0:00", cells).fill_null("0:00").dictionary_encode()
    found = pc.extract_regex(pc.utf8_lower(encoded.dictionary), f"^{CLOCK}$")
    figures = ["hour", "minute", "second", "hours", "minutes"]
    hour, minute, second, hours, minutes = (_figures(text) for _, text in _fields(found, figures))
    half, utc, sign = (np.array(text.fill_null("").to_pylist()) for _, text in _fields(found, ["half", "utc", "sign"]))
    second = np.nan_to_num(second)
    valid = (hour <= np.where(half == "", 24, 12)) & (minute < 60) & (second < 61)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    offset = np.where(sign == "-", -60, 60) * (60 * hours + np.nan_to_num(minutes))
    offset = np.where((sign == "") & (utc != ""), 0, np.where(hours < 24, offset, np.nan))
    positions = encoded.indices.to_numpy()
    return elapsed(np.where(valid, 3600 * hour + 60 * minute + second, np.nan))[positions], offset[positions]


def elapsed(seconds: Array) -> NDArray[np.timedelta64]:
    """Seconds as durations. NaN, and anything beyond ten thousand years, becomes NaT."""
    valid = np.abs(seconds) < 3e11
    return np.where(valid, np.round(np.where(valid, seconds, 0) * 1e6).astype("m8[us]"), np.timedelta64("NaT", "us"))


def with_clock(days: NDArray[np.datetime64], clocks: pa.Array | None) -> pd.DatetimeIndex:
    """Days at their clock times. Times with offsets from UTC are shown at the offset of the latest."""
    if clocks is None:
        return pd.DatetimeIndex(days.astype("M8[us]"))
    since_midnight, offsets = clock_times(clocks)
    wall = days + since_midnight
    one_local_time_all_year = np.ptp(offsets) > 0 and (since_midnight == since_midnight[0]).all()
    if np.isnan(offsets).all() or one_local_time_all_year:
        return pd.DatetimeIndex(wall)
    instants = wall - elapsed(offsets)
    latest = np.nan_to_num(offsets[instants.view(np.int64).argmax()])
    return pd.DatetimeIndex(instants, tz="UTC").tz_convert(timezone(timedelta(seconds=float(latest))))
