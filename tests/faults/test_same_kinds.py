"""More inputs of the kinds in test_faults.py, each with the value that is right."""

import datetime
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

import tsplug
from tsplug import InputError, model

AIR = tsplug.dataset("AirPassengers")
MONTHS = pd.date_range("1949", periods=144, freq="MS")
DAYS = pd.date_range("2024", periods=200)


def noise(times):
    return pd.Series(np.random.default_rng(0).normal(size=len(times)), pd.DatetimeIndex(times, freq=None))


def sessions(days, opens, rows, zone=None):
    times = [day + pd.Timedelta(hours=opens + row / 2) for day in days for row in range(rows)]
    return pd.DatetimeIndex(times).tz_localize(zone)


# Calendars


@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Sydney"])
@pytest.mark.parametrize("shown_in", ["UTC", None])
def test_trading_hours_in_utc_are_not_one_longer_day(zone, shown_in):
    times = sessions(pd.bdate_range("2024-02-05", periods=55), 9.5, 13, zone)
    assert model("naive").fit(noise(times)).frequency == 13
    with pytest.raises(InputError, match=r"move by an hour on 2024-0(3-11|4-0)"):
        model("naive").fit(noise(times.tz_convert(shown_in)))


def test_a_shop_that_opens_an_hour_later_at_weekends_keeps_its_hours():
    days = pd.date_range("2024-03-04", periods=35)
    times = sessions(days[days.day_of_week < 5], 9, 8).union(sessions(days[days.day_of_week > 4], 10, 8))
    assert list(model("naive").fit(noise(times[:-24])).forecast(24).index) == list(times[-24:])


@pytest.mark.parametrize("paydays", [(5, 20), (10, 25)])
def test_any_two_days_of_the_month_are_half_months(paydays):
    times = [month.replace(day=day) for month in MONTHS[:20] for day in paydays]
    fit = model("naive").fit(noise(times[1:-5]))
    assert fit.frequency == 24 and list(fit.forecast(5).index) == times[-5:]


@pytest.mark.parametrize(
    "codes",
    [
        MONTHS[:30].strftime("%y%m"),
        DAYS.strftime("%y%m%d"),
        pd.bdate_range("2024", periods=90).strftime("%y%m%d"),
        [f"1{year}{week:02}" for year in (11, 12) for week in range(1, 53)],
    ],
    ids=["months", "days", "working days", "weeks"],
)
def test_codes_with_short_years_are_not_counts(codes, tmp_path):
    y = pd.Series(np.arange(len(codes)) + 0.5, pd.Index(codes, name="time").astype(int), name="sales")
    y.to_csv(tmp_path / "sales.csv")
    for call in (lambda: model("drift").fit(y), lambda: tsplug.read(tmp_path / "sales.csv")):
        with pytest.raises(InputError, match="written as numbers"):
            call()


def test_years_across_a_century_are_not_codes():
    assert list(model("naive").fit(pd.Series(1.5, np.r_[1930:1950, 1960:2020])).forecast(1).index) == [2020]


@pytest.mark.parametrize("rows", [16, 28, 40])
@pytest.mark.parametrize("variation", ["nearest", "last"])
@pytest.mark.parametrize("long_quarter", [1, 4])
def test_fiscal_labels_are_right_or_said_to_be_in_doubt_and_new_rows_settle_them(rows, variation, long_quarter):
    for year, month in [(2008, 1), (2011, 6), (2013, 1), (2015, 12)]:
        rule = {"weekday": 5, "startingMonth": month, "variation": variation, "qtr_with_extra_week": long_quarter}
        y = noise(pd.date_range(str(year), periods=rows + 24, freq=pd.offsets.FY5253Quarter(**rule)))
        fit = model("snaive").fit(y[:rows])
        assert fit.forecast(24).index.equals(y.index[rows:]) or "53 weeks" in fit.notes[0]
        later, whole = fit.update(y[rows:]), model("snaive").fit(y)
        assert later.y.index.equals(y.index) and later.forecast(8).mean.equals(whole.forecast(8).mean)


# Regressors and new rows


@pytest.mark.parametrize("labels", [np.asarray, lambda y: y.set_axis(range(100, 144))], ids=["array", "row numbers"])
def test_new_rows_with_no_times_are_not_counted_twice(labels):
    y = AIR.set_axis(MONTHS)
    assert model("naive").fit(y[:120]).update(labels(y[100:])).y.equals(y)


@pytest.mark.parametrize("cycle", [[0, 1, 0, 2], [1, 2, 3, 4, 5, 6, 7]])
def test_new_rows_that_repeat_by_chance_or_by_season_are_appended(cycle):
    assert len(model("naive").fit(cycle * 3).update(cycle).y) == 4 * len(cycle)


def test_a_column_of_events_says_what_to_do_about_its_empty_cells():
    events = pd.DataFrame({"event": np.where(DAYS.day == 1, "sale", None)}, DAYS)
    with pytest.raises(InputError, match="fillna"):
        model("tslm").fit(noise(DAYS), events)


# Forecasts and intervals


@pytest.mark.parametrize("row", [132, 140, 143])
def test_a_first_zero_in_the_last_cycle_does_not_wreck_an_automatic_box_cox(row):
    y = AIR.mask(np.arange(144) == row, 0)
    with pytest.raises(InputError, match="to 0 in its last cycle"):
        model("ets", box_cox="auto").fit(y)
    assert 400 < model("ets", box_cox="auto").fit(y.replace(0, np.nan)).forecast(1).mean.iloc[0] < 480


@pytest.mark.parametrize("name", ["mean", "ses"])
def test_a_floor_does_not_inflate_the_total_of_a_slow_seller(name):
    total = model(name).fit(np.random.default_rng(0).poisson(0.3, 900)).forecast(56, floor=0).total()
    exact = poisson.ppf([0.1, 0.9], total["mean"])
    assert total[["lower_80", "upper_80"]].tolist() == pytest.approx(exact, abs=2.5)


def test_an_infinite_bound_is_not_silent():
    forecast = model("naive", box_cox=-1).fit(AIR).forecast(60, level=95)
    for call in (forecast.to_frame, forecast.total, lambda: forecast.upper[95], lambda: forecast.quantiles(0.975)):
        with pytest.warns(UserWarning, match="95% interval has no upper limit"):
            assert np.isinf(call().to_numpy()).any()


def test_intervals_that_are_empty_or_unknown_are_noted():
    assert "no width" in str(model("window_mean", width=3).fit([4, 9, 2, 5, 5, 5]).forecast(2))
    assert "no interval" in str(model("drift").fit([3, 4]).forecast(2))
    assert model("drift").fit([30, 21, 9, 1]).forecast(9, floor=0).notes == []
    with pytest.raises(InputError, match="too short"):
        model("drift").fit([3, 4]).simulate(2)


def test_a_bootstrap_of_held_out_errors_keeps_their_size():
    fit = model("sklearn.knn", width=3).fit(noise(DAYS) + np.arange(200) / 10)
    normal, resampled = (fit.simulate(1, bootstrap=each).iloc[0].std() for each in (False, True))
    assert resampled == pytest.approx(normal, rel=0.15)


# Absent rows and ids


def sales(rate=0.3):
    random = np.random.default_rng(0)
    table = pd.concat(pd.DataFrame({"id": k, "date": DAYS, "y": random.poisson(rate, 200)}) for k in range(5))
    return table[table.y > 0].reset_index(drop=True)


@pytest.mark.parametrize(
    "change",
    [lambda y: y * 9.99, lambda y: y.mask(y.index == 3, 0), lambda y: y.astype(float).mask(y.index % 25 == 0, 0.125)],
    ids=["revenue", "one return", "a few weighed"],
)
def test_other_extracts_of_sales_are_asked_about(change):
    table = sales()
    with pytest.raises(InputError, match='absent="zero"'):
        tsplug.forecast_many("mean", table.assign(y=change(table.y)), h=1)


def test_measurements_with_many_gaps_are_not_asked_about():
    table = sales()
    assert len(tsplug.forecast_many("mean", table.assign(y=20 + noise(table.date).to_numpy()), h=1)) == 5


def test_one_series_of_sales_with_no_rows_for_zeros_is_asked_about():
    y = sales().query("id == 0").set_index("date").y
    with pytest.raises(InputError, match="fill_value=0"):
        model("croston").fit(y)
    assert model("mean").fit(y.asfreq("D", fill_value=0)).forecast(1).mean.iloc[0] < 0.5
    assert model("mean").fit(y.asfreq("D")).forecast(1).mean.iloc[0] > 1


def test_a_table_in_which_nothing_sells_two_days_running_is_still_daily():
    table = pd.DataFrame({"id": [*"aaabbbcc"], "date": DAYS[[0, 3, 43, 4, 30, 59, 9, 44]], "y": 1})
    assert set(tsplug.forecast_many("mean", table, h=1, absent="zero").forecasts.date) == {DAYS[60]}


@pytest.mark.parametrize(
    "ids",
    [DAYS[:2].date, [datetime.time(8), datetime.time(9, 30)], [UUID(int=1), UUID(int=2)],
     [Decimal("1.50"), Decimal(2)], pd.interval_range(0, 2)],
    ids=["dates", "times", "uuids", "decimals", "intervals"],
)  # fmt: skip
def test_ids_as_databases_give_them_are_saved(ids, tmp_path):
    table = pd.DataFrame({"id": pd.Series(ids).repeat(9).array, "date": [*DAYS[:9]] * 2, "y": np.arange(18.0)})
    (fits := tsplug.fit_many("drift", table)).save(tmp_path / "fits")
    loaded = tsplug.load(tmp_path / "fits")
    assert loaded.forecast(2).forecasts.equals(fits.forecast(2).forecasts) and loaded[ids[1]].y.iloc[0] == 9


def test_gaps_do_not_narrow_the_intervals_of_stlf():
    random = np.random.default_rng(1)
    y = 100 + 5 * np.resize([1, -1, 0, 0], 2000) + random.normal(size=2000)
    y[20:][random.random(1980) < 0.4] = np.nan
    forecast = tsplug.model("stlf", s_window=501).fit(y, frequency=4).forecast(1)
    assert (forecast.upper[95] - forecast.mean).iloc[0] == pytest.approx(1.96, abs=0.12)


@pytest.mark.live_r
def test_a_constant_regressor_misleads_the_search_of_r():
    check = tsplug.crosscheck("auto_arima", tsplug.dataset("lh"), h=3, xreg=np.ones(48), newxreg=np.ones(3))
    assert check.verdict == "r-fails"
