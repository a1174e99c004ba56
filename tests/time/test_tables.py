"""The step of each series in a table of many."""

import numpy as np
import pandas as pd
import pytest

import tsplug

DAYS = pd.date_range("2023-01-02", periods=700)


def following(**series):
    """The two times after each series."""
    table = pd.concat(pd.DataFrame({"id": name, "time": times, "y": 0.5}) for name, times in series.items())
    result = tsplug.forecast_many("naive", table, h=2, level=None)
    assert result.failures.empty
    return {name: result[name].index.tolist() for name in series}


def days_after(times):
    return list(pd.date_range(times[-1], periods=3)[1:])


@pytest.mark.parametrize(
    "sold", [[5], [5, 12], [300, 314, 328], [0, 7, 14, 21], [10, 35, 60], [2, 4, 6, 8, 10], [1, 2, 3, 4, 7, 9, 14, 30]]
)
def test_a_sparse_series_takes_the_step_of_its_table(sold):
    assert following(fast=DAYS, slow=DAYS[sold])["slow"] == days_after(DAYS[sold])


def test_the_step_shows_in_a_table_where_every_series_is_sparse():
    random = np.random.default_rng(0)
    series = {f"item{k}": DAYS[np.sort(random.choice(700, 1 + k % 25, replace=False))] for k in range(300)}
    assert following(**series) == {name: days_after(times) for name, times in series.items()}


@pytest.mark.parametrize("absent", [(), (3, 10, 11)])
def test_a_series_with_a_plain_step_keeps_it(absent):
    steps = ["D", "B", "W-MON", "W-THU", "2W", "2D", "MS", "ME", "SMS", "QS", "h", "bh"]
    series = {step: pd.date_range("2023-01-02", periods=62, freq=step) for step in steps}
    found = following(**{step: times[:-2].delete(list(absent)) for step, times in series.items()})
    assert found == {step: times[-2:].tolist() for step, times in series.items()}


@pytest.mark.parametrize(("table", "step", "rows"), [("D", "MS", 3), ("D", "W", 6), ("MS", "QS", 4), ("MS", "YS", 4)])
def test_a_few_rows_show_a_step_of_the_calendar(table, step, rows):
    times = pd.date_range("2023-01-01", periods=rows + 2, freq=step)
    found = following(long=pd.date_range("2023-01-01", periods=200, freq=table), short=times[:-2])
    assert found["short"] == times[-2:].tolist()


def test_a_sparse_series_takes_the_step_that_most_series_have():
    months = pd.date_range("2023-01-01", periods=24, freq="MS")
    found = following(daily=DAYS, north=months, south=months, east=months, new=months[[20]], slow=DAYS[[40, 47]])
    assert (found["new"], found["slow"]) == (months[21:23].tolist(), days_after(DAYS[:48]))


def test_a_wide_table_keeps_the_holidays_of_its_index():
    days = pd.bdate_range("2024-11-01", periods=40, freq="C", holidays=["2024-11-28", "2024-12-25"])
    result = tsplug.forecast_many("naive", pd.DataFrame({"a": 0.5, "b": 1.5}, days[:30]), h=10)
    assert result["b"].index.tolist() == days[30:].tolist()
