"""The times of a file: their spellings, their columns, their zones and their gaps."""

import io

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError
from tsplug.files import ReadNote


def read(header, times, **options):
    rows = "".join(f"{time},{10.5 + (7 * at) % 11}\n" for at, time in enumerate(times))
    return tsplug.read(io.StringIO(f"{header}\n{rows}"), **options)


def frequency_of(y):
    return tsplug.model("naive").fit(y).frequency


@pytest.mark.parametrize("form", ["{0} Q{1}", "{0}Q{1}", "{0}-Q{1}", "Q{1} {0}", "{1}Q{0}", "{0}.{1}"])
def test_quarters(form):
    times = pd.date_range("1949-04-01", periods=9, freq="QS")
    y = read("quarter,y", [form.format(each.year, each.quarter) for each in times])
    assert y.index.tolist() == times.tolist()
    assert frequency_of(y) == 4


@pytest.mark.parametrize("name", ["year", "Jahr", "when", ""])
def test_plain_years(name):
    assert read(f"{name},y", range(1990, 2000)).index.tolist() == list(range(1990, 2000))


@pytest.mark.parametrize(("frequency", "decimals"), [(4, 2), (12, 2), (12, 3), (52, 3), (52, 2), (12, 12)])
def test_decimal_years_however_rounded(frequency, decimals):
    y = read("time,y", (1970 + np.arange(2, 150) / frequency).round(decimals))
    assert (len(y), frequency_of(y)) == (148, frequency)


def test_iso_weeks_through_a_year_of_53():
    weeks = pd.date_range("2020-11-30", periods=10, freq="7D")
    assert read("week,y", weeks.strftime("%G-W%V")).index.tolist() == weeks.tolist()
    assert read("year,week,y", weeks.strftime("%G,%V")).index.tolist() == weeks.tolist()


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("year,month,day,hour,y", "%Y,%m,%d,%H"),
        ("Hour,Day,Month,Year,y", "%H,%d,%m,%Y"),
        ("dteday,hr,y", "%m/%d/%y,%H"),
        ("Date,Time,y", "%d/%m/%Y,%H:%M:%S"),
        ("Date,Time,y", "%Y-%m-%d,%I:%M %p"),
        ("Date Time,y", "%d.%m.%Y %H:%M:%S"),
        ("stamp,y", "%Y%m%d%H%M"),
    ],
)
def test_hours_in_one_column_or_several(header, form):
    hours = pd.date_range("2011-01-30 05:00", periods=80, freq="h")
    y = read(header, hours.strftime(form))
    assert y.index.tolist() == hours.tolist()
    assert frequency_of(y) == 24


def test_a_year_beside_a_month_name_or_named_by_the_user():
    months = pd.date_range("2020-11-01", periods=15, freq="MS")
    assert read("Year,Month,y", months.strftime("%Y,%B")).index.tolist() == months.tolist()
    assert read("a,b,y", months.strftime("%Y,%m"), time=["a", "b"]).index.tolist() == months.tolist()


def test_unix_seconds_and_spreadsheet_day_numbers():
    days = pd.date_range("2024-01-01", periods=9)
    assert read("timestamp,y", 1704067200 + 86400 * np.arange(9)).index.tolist() == days.tolist()
    with pytest.warns(ReadNote, match="spreadsheet's day numbers"):
        assert read("date,y", 45292 + np.arange(9)).index.tolist() == days.tolist()


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_the_regular_step_settles_day_and_month(form):
    for times in (pd.date_range("2020-01-01", periods=24, freq="MS"), pd.date_range("2020-03-05", periods=12)):
        assert read("date,y", times.strftime(form)).index.tolist() == times.tolist()


def test_dates_that_are_regular_both_ways_need_an_option():
    times = [f"01/{each:02}/2024" for each in range(1, 13)]
    with pytest.raises(InputError, match=r"'01/02/2024'.*2024-02-01 or 2024-01-02.*--dayfirst"):
        read("date,y", times)
    assert read("date,y", times, dayfirst=True).index[-1] == pd.Timestamp("2024-12-01")
    assert read("date,y", times, dayfirst=False).index[-1] == pd.Timestamp("2024-01-12")


def test_an_absent_row_is_a_gap_and_not_a_shift():
    months = pd.date_range("2020-01-01", periods=24, freq="MS")
    with pytest.warns(ReadNote, match="2 times have no row.*2020-04-01"):
        y = read("month,y", months.delete([3, 10]).strftime("%Y-%m"))
    assert y.index.tolist() == months.tolist()
    assert np.flatnonzero(y.isna()).tolist() == [3, 10]


@pytest.mark.parametrize("start", ["2024-03-30", "2024-10-26"])
def test_hours_stay_regular_through_daylight_saving(start):
    hours = pd.date_range(start, periods=72, freq="h", tz="Europe/Berlin")
    by_offset = read("time,y", [each.isoformat() for each in hours])
    by_zone = read("time,y", hours.strftime("%d.%m.%Y %H:%M"), timezone="Europe/Berlin")
    for y in (by_offset, by_zone):
        assert y.index.tolist() == hours.tolist()
        assert y.notna().all()


def test_the_repeated_hour_of_autumn_asks_for_the_zone():
    hours = pd.date_range("2024-10-26", periods=72, freq="h", tz="Europe/Berlin")
    with pytest.raises(InputError, match=r"02:00:00 repeats.*--timezone"):
        read("time,y", hours.strftime("%Y-%m-%d %H:%M"))


def test_local_midnights_stay_days_through_daylight_saving():
    days = pd.date_range("2024-03-20", periods=20, tz="Europe/Berlin")
    assert read("time,y", days).index.tolist() == days.tz_localize(None).tolist()
    in_utc = read("time,y", days.tz_convert("UTC"))
    assert (len(in_utc), frequency_of(in_utc)) == (20, 7)


def test_two_rows_a_century_apart_in_a_series_of_seconds_are_refused():
    with pytest.raises(InputError, match=r"Too many gaps.*widest gap is from 1924-01-01 00:00:02 to 2024-01-01"):
        read("time,y", ["1924-01-01 00:00:00", "1924-01-01 00:00:01", "1924-01-01 00:00:02", "2024-01-01 00:00:00"])


def test_a_file_without_times_is_taken_in_order():
    with pytest.warns(ReadNote, match="--frequency"):
        y = tsplug.read(io.StringIO("sales\n3\n1\nNA\n2\n"))
    np.testing.assert_array_equal(y, [3, 1, np.nan, 2])
    assert read("date,y", ["2024-01-09", "2024-01-02", "2024-01-02"], time=False).tolist() == [10.5, 17.5, 13.5]


def test_times_across_the_page():
    by_year = "Year," + ",".join(pd.date_range("2020", periods=12, freq="MS").strftime("%b"))
    y = tsplug.read(io.StringIO(f"{by_year}\n1949,{','.join(map(str, range(12)))}\n1950,12,13{',' * 10}\n"))
    assert (y.tolist(), y.index[-1]) == (list(range(14)), pd.Timestamp("1950-02-01"))
    table = tsplug.read(io.StringIO("country,2001,2002,2003,2004\nA,1,2,3,4\nB,5,6,7,8\n"), id="country")
    assert table.values.tolist()[3:5] == [["A", 2004, 4.0], ["B", 2001, 5.0]]


ONE_READING = {
    "joined files": ("date,y\n2024-01-01,1\n2024-01-02,2\ndate,y\n2024-01-03,3\n", "2024-01-03"),
    "half years": ("period,y\n2023H1,1\n2023H2,2\n2024H1,3\n", "2024-01-01"),
    "dotted clock": (
        "date;time;y\n" + "".join(f"2024-01-01;{17 + y}.00.00;{y}\n" for y in (1, 2, 3)),
        "2024-01-01 20:00",
    ),
    "hours and minutes": ("date,hour,y\n2024-01-01,1830,1\n2024-01-01,1900,2\n2024-01-01,1930,3\n", "2024-01-01 19:30"),
    "day of the year": ("year,day,y\n2024,59,1\n2024,60,2\n2024,61,3\n", "2024-03-01"),
}


@pytest.mark.parametrize(("text", "last"), ONE_READING.values(), ids=ONE_READING)
def test_rarer_forms_that_have_one_reading(text, last):
    y = tsplug.read(io.StringIO(text))
    assert y.tolist() == [1, 2, 3] and y.index[-1] == pd.Timestamp(last)
