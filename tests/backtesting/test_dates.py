"""Folds that are given by dates and durations."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tsplug
from toys import Ar1, long_table
from tsplug import InputError

WALK = np.random.default_rng(0).normal(size=120).cumsum()
SALES = long_table(4)  # from January to April 2015, until December 2019 to June 2020


def walk(freq, start="2024-01-01", **options):
    return pd.Series(WALK, pd.date_range(start, periods=120, freq=freq, **options))


@pytest.mark.parametrize(
    ("y", "dated", "counted"),
    [
        (walk("D"), {"initial": "2024-04-09"}, {"initial": 100}),
        (walk("D"), {"initial": "2024-03"}, {"initial": 91}),
        (walk("D"), {"initial": pd.Period("2024Q1")}, {"initial": 91}),
        (walk("h"), {"initial": date(2024, 1, 4)}, {"initial": 96}),
        (walk("h"), {"initial": pd.Timestamp("2024-01-04")}, {"initial": 73}),
        (walk("h", tz="Asia/Tokyo"), {"initial": "2024-01-04"}, {"initial": 96}),
        (walk("h", tz="Asia/Tokyo"), {"initial": "2024-01-04T00:00Z"}, {"initial": 82}),
        (walk("B"), {"initial": "2024-05-19"}, {"initial": 100}),  # a Sunday
        (walk("ME", "2010"), {"initial": np.datetime64("2018-05-15")}, {"initial": 100}),
        (walk("MS", "2010").to_period(), {"initial": "2018"}, {"initial": 108}),
        (walk("D"), {"cutoffs": ["2024-04-19", "2024-04-09"], "h": 10}, {"folds": 2, "step": 10, "h": 10}),
        (walk("MS", "2010"), {"cutoffs": pd.date_range("2019-10-02", "2019-11-20")}, {"folds": 2}),
        (tsplug.ts(WALK, 2010, 12), {"cutoffs": 2019 + 10 / 12}, {"folds": 1}),
        (WALK, {"cutoffs": [117, 118]}, {"folds": 2}),
        (walk("D"), {"h": "14 days", "step": timedelta(7), "window": "8W"}, {"h": 14, "step": 7, "window": 56}),
        (walk("B"), {"h": "14 days"}, {"h": 10}),
        (walk("D", tz="Europe/Paris"), {"h": "35 days"}, {"h": 35}),
        (walk("h", "2024-03-27", tz="Europe/Paris"), {"h": "24h"}, {"h": 24}),
        (walk("15min"), {"h": "2h"}, {"h": 8}),
        (walk("W").to_period(), {"h": "28 days"}, {"h": 4}),
    ],
)
def test_dates_and_durations_give_the_folds_of_their_rows(y, dated, counted):
    assert_frame_equal(*(tsplug.backtest("drift", y, **each).forecasts for each in (dated, counted)))


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (walk("D"), {"initial": "2023-12-31"}, "rows on both sides.*from 2024-01-01 to 2024-04-29"),
        (walk("D"), {"cutoffs": ["2024-03-01", "2024-04-29"]}, "rows on both sides"),
        (walk("D"), {"initial": "03/02/2024"}, "takes a date such as"),
        (walk("D"), {"initial": "100"}, "takes a date such as"),
        (walk("D"), {"cutoffs": [100]}, "takes a date such as"),
        (walk("D"), {"cutoffs": [pd.NaT]}, "takes a date such as"),
        (walk("D"), {"cutoffs": []}, "is empty"),
        (walk("D"), {"cutoffs": "2024-03", "folds": 2}, "Give one of them"),
        (walk("D"), {"initial": "2024-03-01T00:00Z"}, "has a time zone"),
        (walk("D"), {"h": "36h"}, "not one whole number of steps"),
        (walk("D"), {"h": "3"}, "whole number"),
        (walk("D"), {"h": "-3 days"}, "a duration such as"),
        (walk("D"), {"step": "soon"}, "a duration such as"),
        (walk("MS"), {"h": "45 days"}, "not one whole number of steps"),
        (WALK, {"h": "3 days"}, "for dates"),
        (WALK, {"initial": "2024-03-01"}, "not dates"),
    ],
)
def test_a_date_or_a_duration_that_does_not_fit_is_refused(y, options, message):
    with pytest.raises(InputError, match=message):
        tsplug.backtest("naive", y, **options)


def test_many_series_are_cut_at_the_same_times_and_get_the_folds_that_fit():
    late = SALES.query("unique_id == 's3' and ds >= '2019-10-01'").assign(unique_id="late")
    result = tsplug.backtest_many("naive", pd.concat([SALES, late]), initial="2019-08", step=3, level=None)
    origins = result.forecasts.groupby("unique_id")["origin"].agg(lambda each: " ".join(each.dt.strftime("%b")))
    assert origins[["s0", "s3", "late"]].tolist() == ["Aug Nov", "Aug Nov Feb May", "Nov Feb May"]


def test_series_of_different_steps_are_cut_at_one_time_but_share_no_duration():
    frame = pd.concat({"daily": walk("D"), "weekly": walk("W", "2022-01-16")}, names=["id", "date"])
    origins = tsplug.backtest_many("naive", frame, cutoffs="2024-03-13").forecasts["origin"]
    assert origins.dt.strftime("%F").tolist() == ["2024-03-13", "2024-03-10"]
    with pytest.raises(InputError, match="for every series"):
        tsplug.backtest_many("naive", frame, h="14 days")


def test_a_short_series_gets_the_last_folds():
    result = tsplug.backtest_many("naive", {"long": WALK, "short": WALK[:8]}, h=2, folds=4, step=3, level=None)
    assert result.errors.loc["short"].index.tolist() == [2, 5] and len(result.errors.loc["long"]) == 4
    assert "1 series are too short for 4 folds" in result.notes[0]


@pytest.mark.parametrize("refit", [True, False])
def test_changing_any_series_after_a_cut_off_changes_no_forecast_from_it(refit):
    changed = SALES.assign(y=SALES["y"] + 50 * (SALES["ds"] > "2019-06-01"))
    results = [tsplug.backtest_many(Ar1(), each, 3, "2019-04", refit=refit).forecasts for each in (SALES, changed)]
    before, after = (table[table["origin"] <= "2019-06-01"].drop(columns="actual") for table in results)
    assert len(before) == 36 and before.notna().all(axis=None) and not results[0]["mean"].equals(results[1]["mean"])
    assert_frame_equal(before, after, rtol=1e-12)
