"""Forecasts continue the index, and the index gives the frequency. pandas' own calendars are the reference."""

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError

H = 30
WEEKLY = dict.fromkeys([f"W-{day}" for day in ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")], 52)
MONTHLY = dict.fromkeys(["MS", "ME", "BMS", "BME"], 12)
FREQUENCIES = MONTHLY | WEEKLY | {"QS": 4, "QE": 4, "QS-FEB": 4, "QE-NOV": 4, "YS": 1, "YE-JUN": 1, "6MS": 2}
FREQUENCIES |= {"SMS": 24, "SME": 24, "2W": 26, "D": 7, "B": 5, "h": 24, "30min": 48, "10min": 144, "s": 60}


def fitted(index):
    return tsplug.model("naive").fit(pd.Series(np.arange(len(index)) % 5.0, index))


def bare(index):
    """As a file gives it: pandas does not know the step."""
    return pd.DatetimeIndex(index.tolist())


def assert_continues(times, frequency, absent=()):
    fit = fitted(bare(times[:-H].delete(list(absent))))
    assert fit.forecast(H).mean.index.tolist() == times[-H:].tolist()
    assert fit.y.index.tolist() == times[:-H].tolist()
    assert np.flatnonzero(fit.y.isna()).tolist() == list(absent)
    assert fit.frequency == frequency


@pytest.mark.parametrize("absent", [(), (1, 17, 18)])
@pytest.mark.parametrize("step", FREQUENCIES)
def test_each_calendar_continues(step, absent):
    for start in ("2019-11-20", "2024-02-01", "1949-06-30"):
        assert_continues(pd.date_range(start, periods=45 + H, freq=step), FREQUENCIES[step], absent)


@pytest.mark.parametrize("day", [2, 15, 28, 29, 30])
def test_a_day_of_the_month_stays_that_day(day):
    months = pd.date_range("2021-01-01", periods=26 + H, freq="MS")
    assert_continues(months + pd.to_timedelta(np.minimum(day, months.days_in_month) - 1, "D"), 12)


@pytest.mark.parametrize(
    "weekday", ["WOM-1MON", "WOM-2TUE", "WOM-3FRI", "WOM-4THU", pd.offsets.LastWeekOfMonth(weekday=6)]
)
def test_a_weekday_of_the_month_stays_that_weekday(weekday):
    assert_continues(pd.date_range("2021-01-01", periods=26 + H, freq=weekday), 12)


@pytest.mark.parametrize("weekmask", ["Sun Mon Tue Wed Thu", "Mon Tue Wed Thu Fri Sat", "Mon Wed Fri", "Sat Sun"])
def test_other_working_weeks(weekmask):
    assert_continues(pd.bdate_range("2024-01-03", periods=40 + H, freq="C", weekmask=weekmask), len(weekmask.split()))


def test_declared_holidays_are_skipped():
    days = pd.bdate_range("2024-11-01", periods=30 + H, freq="C", holidays=["2024-11-28", "2024-12-25"])
    fit = fitted(days[:-H])
    assert fit.notes == []
    assert fit.forecast(H).mean.index.tolist() == days[-H:].tolist()


@pytest.mark.parametrize(("step", "frequency"), [("h", 24), ("D", 7), ("B", 5), ("W", 52), ("MS", 12)])
@pytest.mark.parametrize("start", ["2024-03-29", "2024-02-10", "2024-10-25", "2024-09-10"])
def test_daylight_saving_moves_nothing(step, frequency, start):
    assert_continues(pd.date_range(start, periods=40 + H, freq=step, tz="Europe/Berlin"), frequency)


@pytest.mark.parametrize(("step", "frequency"), [("M", 12), ("Q", 4), ("Q-MAR", 4), ("Y", 1), ("W", 52), ("D", 7)])
def test_periods_continue_as_periods(step, frequency):
    periods = pd.period_range("2020-05-05", periods=20 + H, freq=step, name="when")
    fit = fitted(periods[:-H])
    pd.testing.assert_index_equal(fit.forecast(H).mean.index, periods[-H:])
    assert fit.frequency == frequency


@pytest.mark.parametrize("frequency", [1, 4, 12, 52, 365.25 / 7])
def test_decimal_years_continue_as_rs_time(frequency):
    y = tsplug.ts(np.arange(70.0), start=(1970, 3), frequency=frequency)
    fit = tsplug.model("naive").fit(y.iloc[:-H])
    np.testing.assert_allclose(fit.forecast(H).mean.index, 1970 + np.arange(42, 72) / frequency, rtol=1e-13)
    assert fit.frequency == pytest.approx(frequency)


def test_numbers_and_plain_arrays_continue():
    assert fitted(pd.Index([1990, 2000, 2010])).forecast(2).mean.index.tolist() == [2020, 2030]
    assert tsplug.model("naive").fit([1, 2, 3]).forecast(2).mean.index.tolist() == [3, 4]


def test_the_argument_overrides_the_frequency_but_not_the_dates():
    y = pd.Series(np.arange(30.0), pd.date_range("2024-01-01", periods=30))
    forecast = tsplug.model("snaive").fit(y, frequency=10).forecast(1)
    assert forecast.mean.to_dict() == {pd.Timestamp("2024-01-31"): 20}


def test_rows_out_of_order_are_sorted_and_the_users_are_left_alone():
    y = pd.Series([3.0, 2, 1], pd.to_datetime(["2024-03-31", "2024-02-29", "2024-01-31"]))
    before, fit = y.copy(), tsplug.model("naive").fit(y)
    assert fit.forecast(1).mean.to_dict() == {pd.Timestamp("2024-04-30"): 3}
    assert fit.notes == ["The rows were put in order of time."]
    pd.testing.assert_series_equal(y, before)


DAYS = pd.date_range("2024-01-01", periods=30, freq="7D")


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (DAYS.append(DAYS[3:4]), "2024-01-22 is a duplicate"),
        (DAYS.insert(2, pd.Timestamp("2024-01-10")), "2024-01-10 is off the step"),
        (DAYS.insert(2, pd.NaT), "no time"),
        (pd.Index([202311, 202312, 202401]), "dates written as numbers"),
        (pd.Index([202310, 202311, 202312]), "dates written as numbers"),
        (pd.Index(["a", "b"]), "not all times"),
        (pd.Index([2, 0, 1]), "out of order"),
        (pd.Index([0, 1, 2, 10**15]), "Too many gaps"),
    ],
)
def test_an_unusable_index_is_refused(index, message):
    with pytest.raises(InputError, match=message):
        fitted(index)
