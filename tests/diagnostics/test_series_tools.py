"""Cleaning, MSTL, powers, checks of a regression and calendar regressors, against R and on dated series."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from recordings import assert_r_repeats, recorded
from tsplug import InputError, diagnostics, regressors

R = recorded("series_tools")
# Two days of mourning, three Boxing Days that fell on a Sunday, an outage, and a festival that Easter moved.
MISSED_BY_R = {
    "New York": ["2018-12-05", "2025-01-09"],
    "Toronto": ["2004-12-28", "2008-12-17", "2010-12-28", "2021-12-28"],
    "Zurich": ["2003-04-28", "2006-04-24", "2014-04-28", "2017-04-24", "2022-04-25", "2025-04-28"],
}
each_series = pytest.mark.parametrize("name", R["series"])


def series(name):
    base = name.removesuffix(" spoilt")
    y = tsplug.ts(R["demand"], frequency=(24, 168)) if base == "demand" else tsplug.dataset(base).astype(float)
    if name != base:
        y.iloc[[14, 39]] *= [3, 0.3]
        y.iloc[[0, 6, 7, 8, 29, -6]] = np.nan
    return y


def thinned(values):
    n = len(values)
    return np.asarray(values)[list(dict.fromkeys([0, 1, *range(0, n, 23), n - 2, n - 1]))].T


def assert_same(ours, theirs):
    theirs = np.array(theirs, dtype=float)
    assert_allclose(ours, theirs, 1e-7, 1e-8 * np.nanmax(np.abs(theirs), initial=0))


def dated(index):
    return pd.Series(1.0, index)


@each_series
def test_mstl(name):
    y, r = series(name), R["series"][name]["mstl"]
    assert_same(thinned(diagnostics.mstl(y).to_frame())[1:], r["default"])
    assert_same(thinned(diagnostics.mstl(y, box_cox=0, s_window=9, iterate=3, robust=True).to_frame())[1:], r["logs"])


@each_series
def test_gaps_and_outliers(name):
    y, r = series(name), R["series"][name]
    for key, options in {"default": {}, "linear": {"linear": True}}.items():
        assert_same(diagnostics.interpolate(y, **options)[y.isna()], r["interpolated"][key])
    for key, options in {"default": {}, "once": {"iterate": 1}, "logs": {"box_cox": 0}}.items():
        found = diagnostics.outliers(y, **options)
        assert found.index.equals(y.index[r["outliers"][key]["rows"]])
        assert_same(found, r["outliers"][key]["replacements"])
    assert_same(diagnostics.clean(y).sum(), r["clean"]["sum"])
    assert_same(diagnostics.clean(y, False).sum(), r["clean"]["unfilled"])
    if "demand" not in name:  # under these powers, R forgets all seasons but the longest
        assert_same(diagnostics.interpolate(y, box_cox="auto")[y.isna()], r["interpolated"]["auto"])
        assert_same(diagnostics.clean(y, box_cox=0.5).sum(), r["clean"]["roots"])


@each_series
def test_frequency_averages_and_powers(name):
    y, r = series(name), R["series"][name]
    assert diagnostics.findfrequency(y) == r["frequency"]
    for key, options in {"odd": [5], "even": [4], "uncentred": [4, False]}.items():
        assert_same(thinned(diagnostics.ma(y, *options)), r["ma"][key])
    powers = [diagnostics.box_cox_lambda(y, *options) for options in ([], ["loglik"], ["loglik", 0.1, 0.9])]
    assert_allclose(powers, list(r["lambda"].values()), atol=1e-7)


@pytest.mark.parametrize("name", R["regressions"])
def test_checks_of_a_regression(name):
    belts, r = tsplug.dataset("Seatbelts"), R["regressions"][name]
    drivers = belts["drivers"].mask(np.isin(np.arange(192), [4, 89]))
    parameters, y, xreg = {
        "season": ({}, tsplug.dataset("AirPassengers"), None),
        "logs": ({"box_cox": 0}, tsplug.dataset("UKgas"), None),
        "trend": ({}, tsplug.dataset("Nile"), None),
        "regressors": ({"trend": False}, drivers, belts[["PetrolPrice", "law"]]),
    }[name]
    fit = tsplug.model("tslm", **parameters).fit(y, xreg)
    assert diagnostics.cv(fit).to_dict() == pytest.approx(r["cv"], 1e-9)
    for key, lag in (("default", None), ("two", 2)):
        test = diagnostics.breusch_godfrey(fit, lag)
        assert_allclose([test.statistic, test.p_value, test.df], r[key], 1e-7)


@pytest.mark.parametrize("spelling", ["ts", "periods", "starts", "ends"])
@pytest.mark.parametrize(("name", "unit"), [("monthly", "M"), ("quarterly", "Q")])
def test_days_in_months_and_quarters(name, unit, spelling):
    r, periods = R["days"][name], pd.period_range("2002-01", "2026-12", freq=unit)
    y = {
        "ts": tsplug.ts(np.ones(len(periods)), 2002, len(periods) / 25),
        "periods": dated(periods),
        "starts": dated(periods.to_timestamp()),
        "ends": dated(pd.date_range("2002-01-01", "2026-12-31", freq=f"{unit}E")),
    }[spelling].iloc[:-5]
    whole = {"h": 5, "past": True}
    assert regressors.monthdays(y, **whole)["monthdays"].tolist() == r["monthdays"]
    assert regressors.easter(y, **whole)["easter"].tolist() == r["easter"]
    assert regressors.easter(y, True, **whole)["easter"].tolist() == r["easter_monday"]
    for centre in ("New York", "London", "NERC", "Toronto", "Zurich"):
        closed = periods.get_indexer(pd.PeriodIndex(MISSED_BY_R.get(centre, []), freq="D").asfreq(unit))
        expected = r[centre] - np.bincount(closed, minlength=len(periods))
        assert regressors.bizdays(y, centre, **whole)["bizdays"].tolist() == expected.tolist(), centre


@pytest.mark.live_r
def test_r_repeats_its_answers(tmp_path):
    assert_r_repeats("series_tools", tmp_path)


def test_holidays_of_days_hours_and_weeks():
    days = dated(pd.date_range("2024-01-01", "2024-12-20"))
    assert regressors.holidays(days, "DE", 12)["holidays"].to_numpy().nonzero()[0].tolist() == [4, 5, 11]
    assert regressors.holidays(days, "DE-BY").loc["2024-01-06", "holidays"] == 1
    assert regressors.holidays(days, "DE").loc["2024-01-06", "holidays"] == 0
    assert regressors.easter(days).query("easter == 1").index.strftime("%m-%d").tolist() == ["03-29", "03-30", "03-31"]
    hours = dated(pd.date_range("2024-07-01", "2024-07-09", freq="h", tz="America/New_York"))
    assert regressors.holidays(hours, "US").query("holidays == 1").index.equals(hours.loc["2024-07-04"].index)
    weeks = dated(pd.period_range("2024-12-09", periods=4, freq="W-SUN"))
    assert regressors.bizdays(weeks, "London")["bizdays"].tolist() == [5, 5, 3, 4]


def test_dates_imply_the_seasons_that_the_rows_span():
    y = pd.Series(R["demand"], pd.date_range("2000-06-05", periods=600, freq="h"))
    parts = diagnostics.mstl(y)
    assert list(parts.to_frame()) == ["observed", "trend", "seasonal_24", "seasonal_168", "remainder"]
    assert_allclose(parts.trend + parts.seasonal + parts.remainder, y)
    with pytest.warns(UserWarning, match="168 steps is left out"):
        assert "seasonal" in diagnostics.mstl(y.iloc[:300], frequency=(24, 168)).to_frame()


def test_a_season_seen_three_times_makes_no_outliers_of_noise():
    noise = np.random.default_rng(1).normal(size=1100)
    y = pd.Series(noise + 5 * np.sin(np.arange(1100) / 58.1), pd.date_range("2020-01-01", periods=1100))
    assert diagnostics.outliers(y).empty
    assert len(diagnostics.outliers(y, frequency=(7, 365.25))) > 20


def test_seasons_keep_to_the_local_clock():
    hours = pd.date_range("2024-03-25", "2024-04-05", freq="h", tz="Europe/Berlin")  # 31 March has 23
    y = pd.Series(10.0 + (hours.hour == 12), hours)
    for parts in (diagnostics.stl(y), diagnostics.mstl(y), diagnostics.decompose(y)):
        assert parts.remainder.abs().max() < 1e-9
    spoilt = y.mask(hours == "2024-04-02 12:00+02:00").mask(hours == "2024-04-03 05:00+02:00", 10.5)
    assert_allclose(diagnostics.clean(spoilt), y, atol=0.1)
    assert regressors.fourier(y, 1).groupby(hours.hour).std().max(axis=None) < 1e-9


def test_a_regression_is_checked_on_the_seasons_that_it_used():
    hours = pd.date_range("2024-03-25", "2024-04-05", freq="h", tz="Europe/Berlin")
    y = pd.Series(10.0 * (hours.hour == 12) + np.random.default_rng(1).normal(size=len(hours)), hours)
    assert 0.9 < diagnostics.cv(tsplug.model("tslm").fit(y))["CV"] / tsplug.model("tslm").fit(y).sigma2 < 1.2


def test_a_straight_line_has_no_outliers_and_a_spike_in_it_is_one():
    y = np.arange(200) * 1e6 / 3
    assert diagnostics.outliers(y).empty
    assert_allclose(diagnostics.clean(np.where(np.arange(200) == 77, 0, y)), y)


MONTHS = dated(pd.date_range("2020-01-01", periods=30, freq="MS"))
NILE = tsplug.dataset("Nile")


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: diagnostics.mstl(MONTHS.iloc[:24]), "at least 25 values"),
        (lambda: diagnostics.mstl(series("wineind"), frequency=(3, 4, 12), s_window=(7, 9)), "2 values for 3 seasons"),
        (lambda: diagnostics.outliers(NILE, 3), "iterate must be"),
        (lambda: diagnostics.clean(NILE - 900, box_cox=0), "positive values"),
        (lambda: diagnostics.ma(NILE, 101), "order must be"),
        (lambda: diagnostics.box_cox_lambda(NILE - 900, "loglik"), "positive values"),
        (lambda: diagnostics.box_cox_lambda(NILE, lower=1, upper=0), "upper must be"),
        (lambda: diagnostics.cv(tsplug.model("mean").fit(NILE)), "takes a fit of tslm"),
        (lambda: diagnostics.cv(tsplug.model("tslm").fit(np.arange(9.0))), "fits y exactly"),
        (lambda: diagnostics.breusch_godfrey(NILE), "not a Series"),
        (lambda: diagnostics.breusch_godfrey(tsplug.model("tslm").fit(NILE), 98), "Lower the lag"),
        (lambda: regressors.monthdays(np.ones(30)), "needs dates"),
        (lambda: regressors.easter(tsplug.ts(np.ones(30), 1, 12)), "needs dates"),
        (lambda: regressors.easter(tsplug.ts(np.ones(30), 2020, 7)), "needs dates"),
        (lambda: regressors.holidays(MONTHS, "Londres"), "Did you mean 'London'"),
        (lambda: regressors.holidays(MONTHS, "DE-XX"), "region of DE"),
        (lambda: regressors.holidays(MONTHS, "DE", 1200), "are known from"),
        (lambda: regressors.holidays(dated(pd.date_range("2020", periods=9, freq="W")), "US"), "first or the last"),
    ],
)
def test_bad_input(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


@pytest.mark.parametrize("unit", [1, 1e-4, 1e-100])
def test_findfrequency_finds_a_strong_cycle_in_any_units(unit):
    assert diagnostics.findfrequency(unit * tsplug.dataset("USAccDeaths")) == 12
