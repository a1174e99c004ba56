"""The calendar days that each row of a series covers, and the public holidays among them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.data.time.grids import DAY, MONTH
from tsplug.errors import InputError, unknown_name

Days = NDArray[np.datetime64]

CENTRES = {"New York": "XNYS", "London": "GB-ENG", "Toronto": "XTSE", "Zurich": "CH-Stadt Zurich"}  # as in R
FIRST_YEAR, LAST_YEAR = 1583, 9998  # of the Gregorian calendar, and of Python's dates
NEAR_MONTH_END = 25


class DayRanges(NamedTuple):
    """For each row, its first day and the day after its last. A row shorter than a day covers the day that it is in."""

    first: Days
    stop: Days

    @property
    def years(self) -> range:
        return range(self.first[0].item().year, (self.stop[-1] - DAY).item().year + 1)

    def covered(self, days: Days) -> NDArray[np.intp]:
        """How many of the increasing `days` each row covers."""
        return days.searchsorted(self.stop) - days.searchsorted(self.first)


def day_ranges(times: pd.Index, sample: pd.Index) -> DayRanges:
    """The spans of the rows at `times`. `sample` is a few successive times of the same series, which show its step."""
    if isinstance(times, pd.PeriodIndex):
        steps = (sample[1] - sample[0]).n // sample[0].freq.n
        first, last = times.asfreq("D", "S"), pd.PeriodIndex(times + (steps - 1)).asfreq("D", "E")
        spans = DayRanges(first.asi8.astype("M8[D]"), last.asi8.astype("M8[D]") + DAY)
    elif isinstance(times, pd.DatetimeIndex):
        spans = _of_dates(_days(times), _days(sample))
    else:
        spans = _of_decimal_years(times, sample)
    if spans.first[0] < np.datetime64(f"{FIRST_YEAR}") or spans.stop[-1] > np.datetime64(f"{LAST_YEAR + 1}"):
        raise _no_dates()
    return spans


def public_holidays(place: str, years: range) -> Days:
    """The holidays of a country ("DE"), a region ("DE-BY"), a market ("NYSE") or one of R's financial centres."""
    import holidays

    if place == "NERC":
        return _power_market_holidays(years)
    markets, countries = holidays.list_supported_financial(), holidays.list_supported_countries()
    code, _, region = CENTRES.get(str(place), str(place)).partition("-")
    if code not in countries and code not in markets:
        raise unknown_name("place", place, [*CENTRES, "NERC", *countries, *markets])
    if region and region not in (regions := {**markets, **countries}[code]):
        raise unknown_name(f"region of {code}", region, regions)
    make = holidays.country_holidays if code in countries else holidays.financial_holidays
    calendar = make(code, subdiv=region or None, years=years)
    if years[0] < calendar.start_year or years[-1] > calendar.end_year:
        raise InputError(
            f"The holidays of {place} are known from {calendar.start_year} to {calendar.end_year}, "
            f"and the rows run from {years[0]} to {years[-1]}. Use the rows within those years."
        )
    days = set(calendar)
    if place == "Zurich":  # R counts the Mondays of Sechselauten and Knabenschiessen as whole holidays
        half_days = holidays.country_holidays(code, region, years, categories="half_day")
        days |= {day for day in half_days if day.weekday() == 0 and day.month in (4, 9)}
    return np.array(sorted(days), "M8[D]")


def _power_market_holidays(years: range) -> Days:
    """The six of the North American Electric Reliability Corporation, which the `holidays` package lacks."""
    from pandas.tseries import holiday

    fixed = [
        holiday.Holiday("", month=month, day=day, observance=holiday.sunday_to_monday)
        for month, day in ((1, 1), (7, 4), (12, 25))
    ]
    rules = [*fixed, holiday.USMemorialDay, holiday.USLaborDay, holiday.USThanksgivingDay]
    return np.sort(np.concatenate([_days(rule.dates(f"{years[0]}-01-01", f"{years[-1]}-12-31")) for rule in rules]))


def _days(times: Any) -> Days:
    return times.tz_localize(None).to_numpy().astype("M8[D]")


def _of_dates(days: Days, sample: Days) -> DayRanges:
    step = int(np.diff(sample).min().astype(int))
    if step <= 1:
        return DayRanges(days, days + DAY)
    months = np.unique(np.diff(sample.astype("M8[M]")).astype(int))
    day_of_month = (sample - sample.astype("M8[M]")).astype(int) + 1
    if len(months) > 1 or not months[0] or np.ptp(day_of_month) > 6:
        raise InputError(
            f"y has a row every {step} days, and its date may be the first or the last of them. "
            "Say which days a row covers with periods, as in y.to_period('W-SUN') for weeks that end on Sunday."
        )
    labels_end = day_of_month.min() >= NEAR_MONTH_END
    return _of_months(days.astype("M8[M]") - labels_end * (months[0] - 1) * MONTH, months[0])


def _of_decimal_years(times: pd.Index, sample: pd.Index) -> DayRanges:
    if times.dtype.kind not in "iuf" or round(months := 12 * (sample[1] - sample[0]), 2) not in range(1, 13):
        raise _no_dates()
    return _of_months(np.round(12 * (times.to_numpy() - 1970)).astype(int).astype("M8[M]"), round(months))


def _of_months(first: Days, months: int) -> DayRanges:
    return DayRanges(first.astype("M8[D]"), (first + months * MONTH).astype("M8[D]"))


def _no_dates() -> InputError:
    return InputError(
        f"This regressor needs dates from {FIRST_YEAR} to {LAST_YEAR}. Give y a date index, "
        "or make a monthly or quarterly series with its year, as in tsplug.ts(y, (2020, 1), 12)."
    )
