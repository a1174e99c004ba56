"""Turns the dates and durations that a backtest is given into rows of each series."""

from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.panel import Indices
from tsplug.data.spans import Spans
from tsplug.data.time.timeline import spell
from tsplug.errors import InputError

Date = str | date | np.datetime64 | pd.Period
Duration = str | timedelta | np.timedelta64


def rows_known(spans: Spans, name: str, cutoff: Any) -> Indices:
    """The origin of each series at a cut-off. It lies outside a series that starts later or ends sooner."""
    time = _like(spans.last_time, name, cutoff)
    if not spans.first_time <= time < spans.last_time:
        raise InputError(
            f"{name} must leave rows on both sides, but {spell(cutoff)} does not: "
            f"the data run from {spell(spans.first_time)} to {spell(spans.last_time)}."
        )
    return spans.rows_through(time)


def steps_in(spans: Spans, name: str, given: Any) -> Any:
    """A duration as the number of steps that it spans at the end of the data. Anything else is left as it is."""
    if not isinstance(given, Duration):
        return given
    end = _instant(spans.last_time)
    try:
        duration = pd.Timedelta(given)
        usable = end - duration < end
    except ValueError, TypeError, OverflowError:
        usable = False
    if not usable:
        raise InputError(f'{name} must be a whole number or, for dates, a duration such as "28 days", not {given!r}.')
    steps = _whole_steps(spans, duration)
    if not steps and getattr(end, "tz", None) and duration == duration.floor("D"):
        steps = _whole_steps(spans, pd.DateOffset(days=duration.days))  # across a change of the clocks
    if not steps:
        raise InputError(f"{name}={given!r} is not one whole number of steps for every series. Give a number of steps.")
    return steps


def _whole_steps(spans: Spans, duration: Any) -> int | None:
    last, series = spans.last_time, int(spans.lengths.argmax())
    start = _instant(last) - duration
    before = spans.rows_through(start.to_period(last.freq) if isinstance(last, pd.Period) else start)
    steps, *others = np.unique((spans.rows_through(last) - before)[spans.lengths > 0]).tolist()
    earlier, later = (_instant(spans.time_of(series, before.item(series) - 1 + each)) for each in (0, steps))
    return steps if not others and later - duration == earlier else None


def _instant(time: Any) -> Any:
    return time.start_time if isinstance(time, pd.Period) else time


def _like(example: Any, name: str, given: Any) -> Any:
    """`given` as the same kind of time as `example`. Text is read as `.loc` reads it: "2024-06" is all of June."""
    if not isinstance(example, pd.Timestamp | pd.Period):
        if isinstance(example, pd.Timedelta) and isinstance(given, timedelta | np.timedelta64):
            return pd.Timedelta(given)
        if isinstance(example, pd.Timedelta) or isinstance(given, Date):
            raise InputError(f"{name} cannot be {given!r}: the series has times such as {spell(example)}, not dates.")
        return checks.number(name, given)
    time = _timestamp(name, given)
    if isinstance(example, pd.Period):
        return time.tz_localize(None).to_period(example.freqstr)
    if time.tz is not None and example.tz is None:
        raise InputError(f"{name} has a time zone, and the series has none. Leave the zone out of {given}.")
    return time if time.tz else time.tz_localize(example.tz, ambiguous=False, nonexistent="shift_forward")


def _timestamp(name: str, given: Any) -> pd.Timestamp:
    time: Any = None
    given = given.isoformat() if type(given) is date else given
    if isinstance(given, pd.Period):
        time = given.end_time
    elif isinstance(given, str | date | np.datetime64):
        time = pd.to_datetime(given, format="ISO8601", errors="coerce")
    if pd.isna(time):
        raise InputError(f'{name} takes a date such as "2024-06-30", not {given!r}.')
    return pd.Period(given).end_time if isinstance(given, str) and time.tz is None else time
