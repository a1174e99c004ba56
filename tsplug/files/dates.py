"""Every way to read a column of written times. Each distinct date and clock time is parsed once."""

import re
from contextlib import suppress
from datetime import date, timedelta, timezone
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.files.table import filled, matches, only

# The first letters of each month in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = (
    "(jan|jän|ene|gen)|(feb|fév|fev)|(mar|mär|mrz|maa|mrt)|(apr|avr|abr)|(may|mai|mag|mei)|(jun|juin|giu)|"
    "(jul|juil|lug)|(aug|aoû|ago)|(sep|set)|(oct|okt|ott|out)|(nov)|(dec|dez|déc|dic)"
)
MONTH_NAME = rf"(?:{MONTHS.replace('(', '(?:')})[a-zà-ÿ]{{0,6}}\.?"
QUARTER_NAME = r"q(?:tr)? ?[1-4]"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
YEAR, SHORT, NAMED, BY = r"(?P<year>\d{4})", r"(?P<year>\d{4}|\d\d)", f"(?P<month>{MONTH_NAME})", r"[-/.,_ ]+"
MONTH, DAY = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# Some forms name the part that they take to be first. Of the others, the first that fits is right.
FORMS: tuple[tuple[str, str | None], ...] = (
    (rf"{YEAR}(?:{BY}|年){MONTH}(?:{BY}|月){DAY}日?", None),
    (rf"{DAY}{BY}{MONTH}{BY}{SHORT}", "day"),
    (rf"{MONTH}{BY}{DAY}{BY}{SHORT}", "month"),
    (r"(?P<year>\d\d)[-/.](?P<month>\d\d)[-/.](?P<day>\d\d)", "year"),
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
    first: str | None = None  # "day", "month" or "year", where it matters which


def fiscal_years(cells: pa.Array) -> pd.Index | None:
    """The years in which 2023/24 and FY2023 start, or None if the cells are other times."""
    if not (matches(cells[:1], FISCAL_YEAR).all() and matches(cells, FISCAL_YEAR).all()):
        return None
    year, following = map(_figures, _fields(cells, FISCAL_YEAR).values())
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
    return [Reading(with_clock(days[positions], clocks), first) for days, first in _day_readings(distinct)]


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


def _day_readings(cells: pa.Array) -> list[tuple[NDArray[np.datetime64], str | None]]:
    """A column may mix forms, as a spreadsheet does when it takes only some cells for dates."""
    readings = {order: np.full(len(cells), "NaT", "M8[D]") for order in ("day", "month", "year")}
    for form, first in FORMS:
        if any(not np.isnat(days).any() for days in readings.values()) and first is None:
            break
        parsed = _days(cells, form)
        for order in [first] if first else readings:
            np.copyto(readings[order], parsed, where=np.isnat(readings[order]))
    if all(np.array_equal(readings["day"], days, equal_nan=True) for days in readings.values()):
        return [(readings["day"], None)]
    faults = {order: np.isnat(days).sum() for order, days in readings.items()}
    return [(days, order) for order, days in readings.items() if faults[order] == min(faults.values())]


def _days(cells: pa.Array, form: str) -> NDArray[np.datetime64]:
    fields = _fields(cells, form)
    if fields["year"].null_count == len(cells):
        return np.full(len(cells), "NaT", "M8[D]")
    parts = {name: ordinals(text) if name == "month" else _figures(text) for name, text in fields.items()}
    short = matches(fields["year"], "..")
    parts["year"] = np.where(short, full_years(np.where(short, parts["year"], np.nan)), parts["year"])
    if "day" in parts:
        parts["day"] = np.nan_to_num(parts["day"], nan=1)
    elif "month" in parts and short.sum() > 1:
        steps = np.abs(np.diff((12 * parts["year"] + parts["month"])[short]))
        if 2 * np.count_nonzero(steps == 12) > len(steps):  # Jan 01, Jan 02 are days with no year
            parts["year"][short] = np.nan
    return compose(**parts)


def _fields(cells: pa.Array, form: str) -> dict[str, pa.Array]:
    found = pc.extract_regex(cells, f"(?i)^{form}$")
    return {field.name: pc.struct_field(found, field.name) for field in found.type}


def _figures(text: pa.Array) -> Array:
    return only(text, filled(text)).cast(pa.float64()).to_numpy(zero_copy_only=False)


def ordinals(cells: pa.Array) -> Array:
    """Numbers from labels such as 3, March, M03, Q3 and W03, and NaN for anything else."""
    encoded = cells.fill_null("").dictionary_encode()
    known = [_ordinal(name.casefold()) for name in encoded.dictionary.to_pylist()]
    return np.array(known, float)[encoded.indices.to_numpy()]


def _ordinal(name: str) -> float:
    if found := re.fullmatch(r"(?:m|q|qtr|k?w)? ?([0-9]{1,2})(\.0*)?", name):
        return float(found[1])
    return float(month.lastindex or 0) if (month := re.match(MONTHS, name)) else np.nan


def full_years(years: Array) -> Array:
    """Centuries for two-digit years, such that the years run on unbroken and end as near today as they can."""
    distinct = np.unique(years[~np.isnan(years)])
    last = distinct[np.diff(distinct, append=distinct[0] + 100).argmax()] if len(distinct) else 0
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
    encoded = only(cells, filled(cells)).fill_null("0:00").dictionary_encode()
    fields = _fields(pc.utf8_lower(encoded.dictionary), CLOCK)
    half, utc, sign = (np.array(fields.pop(name).fill_null("").to_pylist()) for name in ("half", "utc", "sign"))
    hour, minute, second, hours, minutes = map(_figures, fields.values())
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
