"""Every pandas offset, with its `freq` left on, and the calendars of shops and markets without one."""

import datetime

import numpy as np
import pandas as pd
import pytest
from dateutil.relativedelta import FR
from pandas import offsets

import tsplug
from tsplug import InputError, model

HOLIDAYS = ["2021-03-31", "2021-04-01", "2021-04-02", "2021-04-05", "2021-05-31", "2023-01-02", "2024-12-31"]
KINDS = sorted({getattr(offsets, name) for name in offsets.__all__} - {offsets.BaseOffset, offsets.Tick}, key=str)
VARIANTS = [
    offsets.BDay(offset=datetime.timedelta(days=1)),
    offsets.BusinessHour(start="09:30", end="16:00"),
    offsets.BusinessHour(start=["08:30", "13:00"], end=["11:30", "17:00"]),
    offsets.BusinessHour(start="22:00", end="06:00"),
    offsets.CustomBusinessHour(weekmask="Sun Mon Tue Wed Thu", holidays=HOLIDAYS),
    offsets.CustomBusinessHour(start="22:00", end="02:00", holidays=HOLIDAYS),
    offsets.CDay(calendar=np.busdaycalendar("1111110", HOLIDAYS)),
    offsets.CDay(2, holidays=HOLIDAYS),
    offsets.CBMonthBegin(holidays=HOLIDAYS),
    offsets.CBMonthEnd(weekmask="Sun Mon Tue Wed Thu"),
    offsets.SemiMonthBegin(day_of_month=20),
    offsets.SemiMonthEnd(day_of_month=10),
    offsets.FY5253(weekday=5, startingMonth=8, variation="last"),
    offsets.FY5253Quarter(weekday=6, startingMonth=12, qtr_with_extra_week=4),
    offsets.DateOffset(months=1),
    offsets.DateOffset(months=1, days=3),
    offsets.DateOffset(months=1, day=1, weekday=FR(2)),
    offsets.YearEnd(month=2),
    offsets.Hour(24),
    offsets.Hour(36),
    offsets.Day(30),
]
OFFSETS = [kind(n) for kind in KINDS for n in (1, 2, 3)] + VARIANTS


def fitted(index):
    return model("naive").fit(pd.Series(np.arange(len(index)) % 5.0, index))


def bare(index):
    return pd.DatetimeIndex(index.tolist())


def ahead(fit, h):
    return fit.forecast(h, level=None).mean.index.tolist()


@pytest.mark.parametrize("offset", OFFSETS, ids=repr)
def test_every_offset_is_continued_as_pandas_continues_it(offset):
    for rows, zone in ((1, None), (3, "Europe/Berlin"), (25, None)):
        times = pd.date_range("2021-03-24 09:00", periods=60, freq=offset, tz=zone, unit="ns")[: rows + 30]
        fit = fitted(times[:rows])
        assert ahead(fit, len(times) - rows) == times[rows:].tolist()
        assert fit.y.index.equals(times[:rows])
        assert not fit.notes or rows < 3


@pytest.mark.parametrize("offset", VARIANTS, ids=repr)
def test_an_offset_is_saved_and_places_newer_rows(offset, tmp_path):
    times = pd.date_range("2021-03-24 09:00", periods=60, freq=offset)[:40]
    fitted(times[:20]).save(tmp_path / "fit.tsplug")
    fit = tsplug.load(tmp_path / "fit.tsplug")
    assert ahead(fit, len(times) - 20) == times[20:].tolist()
    newer = fit.apply(pd.Series([1.0, 2, 3], bare(times[24:27])))
    assert ahead(newer, len(times) - 27) == times[27:].tolist()
    assert newer.history.offset == 24


@pytest.mark.parametrize(
    ("offset", "periods"),
    [("B", (5, 5 * 365.25 / 7)), ("bh", (8, 40, 40 * 365.25 / 7)), (offsets.FY5253Quarter(), (4,)), ("CBME", (12,))],
)
def test_an_offset_gives_its_seasons(offset, periods):
    assert fitted(pd.date_range("2021-03-24 09:00", periods=9, freq=offset)).history.periods == periods


def test_an_index_with_the_newest_first_keeps_its_offset():
    times = pd.date_range("2021-03-24", periods=20, freq=offsets.CDay(holidays=HOLIDAYS))
    assert ahead(fitted(times[:4][::-1]), 16) == times[4:].tolist()


def test_rows_of_another_week_are_not_applied():
    fit = fitted(pd.date_range("2024-01-01", periods=30, freq="B"))
    with pytest.raises(InputError, match="frequency 7, and those of the fit 5"):
        fit.apply(pd.Series(1.0, pd.date_range("2024-03-04", periods=30)))


def opening(hours, weeks=8, zone=None):
    """`hours` has the open times of each weekday, in hours."""
    days = pd.date_range("2024-03-04", periods=7 * weeks)
    times = [day + pd.Timedelta(hours=hour) for day in days for hour in hours[day.day_of_week]]
    return pd.DatetimeIndex(times).tz_localize(zone)


SHOP = np.arange(9, 17, 0.5)
OPENING_HOURS = {
    "office": ([range(9, 17)] * 5 + [()] * 2, 8),
    "every day": ([range(6, 23)] * 7, 17),
    "short Saturday": ([SHOP] * 5 + [SHOP[:8], ()], 16),
    "late Thursday": ([range(9, 17)] * 3 + [range(9, 21)] + [range(9, 17)] * 2 + [()], 12),
    "lunch off the hour": ([(9.5, 10.5, 13, 14)] * 5 + [()] * 2, 4),
    "currencies": ([range(24)] * 4 + [range(17), (), range(17, 24)], 24),
    "every six hours": ([(0, 6, 12, 18)] * 7, 4),
    "doses": ([(8, 13, 20)] * 7, 3),
}


@pytest.mark.parametrize("absent", [(), (3, 40, 41, 70)])
@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("name", OPENING_HOURS)
def test_opening_hours_are_a_grid(name, zone, absent):
    hours, frequency = OPENING_HOURS[name]
    times = opening(hours, zone=zone)
    past = len(times) * 5 // 8 + 1
    fit = fitted(times[2:past].delete(list(absent)))
    assert ahead(fit, len(times) - past) == times[past:].tolist()
    assert np.flatnonzero(fit.y.isna()).tolist() == list(absent)
    assert fit.frequency == frequency


def test_a_day_with_no_rows_is_a_gap_and_a_stray_row_is_refused():
    times = opening(OPENING_HOURS["short Saturday"][0], weeks=5)
    assert fitted(times[times.normalize() != "2024-03-13"]).y.isna().sum() == 16
    with pytest.raises(InputError, match="10:17:00 is off the step"):
        fitted(times.union(pd.DatetimeIndex(["2024-03-13 10:17"])))


@pytest.mark.parametrize("share", [0.02, 0.2, 0.6])
@pytest.mark.parametrize(("step", "rows"), [("h", 80), ("h", 400), ("5min", 1000), ("5min", 5000)])
def test_gaps_at_random_close_no_hours(step, rows, share):
    times = pd.date_range("2024-03-04", periods=rows + 300, freq=step)
    for seed in range(10):
        kept = np.append(np.random.default_rng(seed).random(rows - 1) > share, True)
        assert ahead(fitted(times[:rows][kept]), 300) == times[rows:].tolist()


def fiscal(weeks, years, **rule):
    """The last days of the periods. The 53rd week goes to the last."""
    ends = pd.date_range("2005-01-01", periods=years + 1, freq=offsets.FY5253(**rule))
    inner = [end + pd.Timedelta(weeks=int(each)) for end in ends[:-1] for each in np.cumsum(weeks[:-1])]
    return bare(ends).union(pd.DatetimeIndex(inner))


@pytest.mark.parametrize("first_days", [False, True])
@pytest.mark.parametrize(
    "rule",
    [{"weekday": 5, "startingMonth": 1}, {"weekday": 6, "startingMonth": 8, "variation": "last"}],
    ids=["nearest", "last"],
)
@pytest.mark.parametrize(
    "weeks", [(4, 4, 5) * 4, (4, 5, 4) * 4, (5, 4, 4) * 4, (4,) * 13, (13,) * 4, (16, 12, 12, 12), (52,)], ids=str
)
def test_fiscal_calendars_keep_their_long_years(weeks, rule, first_days):
    times = fiscal(weeks, 30, **rule) + pd.Timedelta(days=int(first_days))
    past = 11 * len(weeks) + 2
    fit = fitted(times[1:past].delete(4))
    assert ahead(fit, len(times) - past) == times[past:].tolist()
    assert (fit.frequency, np.flatnonzero(fit.y.isna()).tolist()) == (len(weeks), [4])


def test_a_fiscal_calendar_with_no_long_year_says_so():
    times = pd.Timestamp("2021-01-03") + pd.to_timedelta(np.cumsum([4, 5, 4] * 13) * 7, unit="D")
    fit = fitted(times[:-5])
    assert ahead(fit, 5) == times[-5:].tolist()
    assert "53 weeks" in fit.notes[0]


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (np.arange(1999, 999, -1), "out of order"),
        (np.arange(5000, 5050)[::-1], "out of order"),
        (np.flatnonzero(np.arange(70) % 7 < 5), "as a filter leaves"),
        (np.r_[5000:5030, 5060:5090], "as a filter leaves"),
        ([202350, 202351, 202352], "written as numbers"),
        ([202351, 202352, 202400, 202401], "written as numbers"),
        (pd.RangeIndex(202301, 202313, name="month"), "written as numbers"),
        ([202311.0, 202312.0], "written as numbers"),
        ([20231, 20232, 20233, 20234, 20241], "written as numbers"),
        ([2023364, 2023365, 2024001], "written as numbers"),
        ([2023123122, 2023123123], "written as numbers"),
        ([2023.1, 2023.2, 2023.3, 2023.4], "written as numbers"),
        ([2023.1, 2023.2, 2024.1, 2024.2], "written as numbers"),
        ([2023.09, 2023.1, 2023.11, 2023.12, 2024.01], "written as numbers"),
    ],
)
def test_numbers_that_only_look_like_times_are_refused(index, message):
    with pytest.raises(InputError, match=message):
        fitted(pd.Index(index))


@pytest.mark.parametrize(
    ("index", "following"),
    [
        (pd.Index(np.arange(2020, 1989, -1)), 2021),
        (pd.Index([1990, 1991, 1995, 1996, 1999]), 2000),
        (pd.Index(np.delete(np.arange(1, 51), [5, 20, 21])), 51),
        (pd.Index([1, 2, 9, 10, 17], name="day"), 18),
        (pd.RangeIndex(200_101, 200_131), 200_131),
        (pd.Index([160_000, 170_000, 180_000]), 190_000),
        (pd.Index(np.arange(19_000, 19_030)), 19_030),
        (pd.Index(1_700_000_000 + 3600 * np.arange(3)), 1_700_010_800),
        (pd.Index([2023.25, 2023.5]), 2023.75),
        (pd.Index([2021.5, 2022.5, 2023.5]), 2024.5),
    ],
)
def test_years_and_counts_with_a_few_gaps_are_times(index, following):
    assert ahead(fitted(index), 1) == [following]
