"""Seasons keep to the weekday across holidays, and to the local clock across daylight saving."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from pandas.tseries.holiday import USFederalHolidayCalendar

import tsplug
from tsplug import model

WORKDAY = pd.offsets.CDay(calendar=USFederalHolidayCalendar())


def short_saturdays():
    times = pd.date_range("2024-03-04", "2024-04-21", freq="h")
    return times[(times.hour >= 9) & (times.hour < np.array([17] * 5 + [13, 0])[times.day_of_week])]


def berlin(start, end):
    return pd.date_range(start, end, freq="h", tz="Europe/Berlin")


# The times, the rows to forecast, and the times at which the series peaks.
CASES = {
    "holidays": (pd.date_range("2023-01-03", "2024-01-05", freq=WORKDAY), 12, lambda times: times.day_of_week == 4),
    "just after one": (
        pd.date_range("2023-01-03", "2023-12-08", freq=WORKDAY),
        9,
        lambda times: times.day_of_week == 4,
    ),
    "spring behind": (berlin("2024-03-20", "2024-04-02"), 30, lambda times: times.hour == 8),
    "spring ahead": (berlin("2024-03-18", "2024-04-01"), 30, lambda times: times.hour == 8),
    "autumn behind": (berlin("2024-10-16", "2024-10-29"), 30, lambda times: times.hour == 8),
    "autumn ahead": (berlin("2024-10-14", "2024-10-28"), 30, lambda times: times.hour == 8),
    "between the two o'clocks": (berlin("2024-10-14", "2024-10-28"), 23, lambda times: times.hour == 8),
    "short Saturdays": (short_saturdays(), 20, lambda times: times.hour == 11),
}
MODELS = {
    "snaive": model("snaive"),
    "tslm": model("tslm"),
    "ets": model("ets", components="ANA"),
    "arima": model("arima", order=(0, 0, 0), seasonal=(0, 1, 0)),
    "recursive": model("sklearn.linear", width=24),
    "direct": model("sklearn.linear", width=24, strategy="direct"),
    "differenced": tsplug.Transformed("mean", tsplug.transforms.Difference("season")),
    "combination": model("combination", models=["snaive", "tslm"]),
}


def case(name):
    """The series, its mean, and the rows to forecast."""
    times, h, peaks = CASES[name]
    mean = pd.Series(100 + 50.0 * peaks(times), times)
    return mean + np.random.default_rng(0).normal(size=len(times)), mean, h


def assert_near(forecast, mean):
    assert forecast.index.tolist() == mean.index.tolist()
    assert np.abs(forecast.to_numpy() - mean.to_numpy()).max() < 8


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("times", CASES)
def test_every_model_keeps_its_season(times, name, tmp_path):
    y, mean, h = case(times)
    fit = MODELS[name].fit(y.iloc[:-h], h=h)
    forecast = fit.forecast(level=None).mean
    assert_near(forecast, mean.iloc[-h:])
    assert_near(fit.fitted.iloc[-100:], mean.iloc[-h - 100 : -h])
    assert np.allclose(fit.residuals.iloc[-100:], (fit.y - fit.fitted).iloc[-100:])

    MODELS[name].fit(y.iloc[: -h - 45], h=h).save(tmp_path / "fit.tsplug")
    early = tsplug.load(tmp_path / "fit.tsplug")
    assert_near(early.apply(y.iloc[37:-h]).forecast(level=None).mean, mean.iloc[-h:])
    assert_near(early.update(y.iloc[-h - 45 : -h]).forecast(level=None).mean, mean.iloc[-h:])

    table = pd.DataFrame({"whole": y, "late": y.where(np.arange(len(y)) > 12)}).iloc[:-h]
    many = tsplug.forecast_many(MODELS[name], table, h=h, level=None, n_jobs=1)
    assert np.allclose(many["whole"]["mean"], forecast)
    assert_near(many["late"]["mean"], mean.iloc[-h:])


@pytest.mark.parametrize("name", ["snaive", "tslm", "ets", "recursive"])
@pytest.mark.parametrize("times", ["holidays", "spring behind", "autumn behind", "short Saturdays"])
def test_a_backtest_forecasts_each_origin_as_apply_does(times, name):
    y, _, _ = case(times)
    first = len(y) - 56
    fit = MODELS[name].fit(y.iloc[:first])
    found = tsplug.backtest(MODELS[name], y, h=6, initial=first, refit=False, level=None, n_jobs=1).forecasts
    for origin in range(first, first + 14):
        alone = fit.apply(y.iloc[:origin]).forecast(6, level=None).mean
        assert np.allclose(found.loc[found["origin"] == y.index[origin - 1], "mean"], alone)
    assert (found["mean"] - found["actual"]).abs().max() < 8


@pytest.mark.parametrize("times", ["holidays", "autumn ahead", "spring ahead"])
def test_regressors_paths_and_details_keep_to_their_rows(times):
    y, mean, h = case(times)
    xreg = pd.DataFrame({"x": np.random.default_rng(1).normal(size=len(y)).cumsum() / 20}, y.index)
    y, mean = y + 30 * xreg["x"], mean + 30 * xreg["x"]
    fit = model("tslm").fit(y.iloc[:-h], xreg=xreg)
    assert_near(fit.forecast(h, xreg=xreg).mean, mean.iloc[-h:])
    assert_near(fit.simulate(h, paths=200, xreg=xreg).mean(axis=1), mean.iloc[-h:])
    assert np.allclose(pd.DataFrame(fit.contributions, fit.y.index).sum(axis=1), fit.fitted)
    found = tsplug.backtest("tslm", y, h=4, xreg=xreg, initial=len(y) - h, refit=False).forecasts
    assert (found["mean"] - found["actual"]).abs().max() < 8


@pytest.mark.parametrize("name", ["snaive", "naive"])
def test_zoned_series_of_the_same_and_of_other_spans_are_forecast_as_each_alone(name):
    hours = pd.date_range("2021-10-27", periods=130, freq="h", tz="Europe/Berlin", name="time")
    random, spans = np.random.default_rng(3), [(0, 130), (5, 90), (0, 130), (5, 110), (5, 90), (0, 130)]
    series = [pd.Series(random.normal(size=stop - first), hours[first:stop], name="y") for first, stop in spans]
    table = pd.concat(dict(enumerate(series)), names=["id"]).reset_index()
    many = tsplug.forecast_many(name, table, 30, id="id", time="time", value="y").forecasts
    alone = pd.concat(tsplug.model(name).fit(y).forecast(30).to_frame() for y in series)
    np.testing.assert_allclose(many[alone.columns], alone, rtol=1e-12)


def test_paths_spread_over_a_holiday_as_the_intervals_do():
    y = case("holidays")[0].cumsum()
    forecast = model("ets", components="ANN", alpha=0.9).fit(y[:"2023-12-22"]).forecast(6)
    assert np.allclose(forecast.paths().std(axis=1), (forecast.upper[95] - forecast.mean) / 1.96, rtol=0.04)


@pytest.mark.parametrize(
    ("chosen", "frequency"), [(model("drift"), None), (model("snaive"), 21), (model("snaive", period=21), None)]
)
def test_trading_days_follow_each_other_where_no_season_is_of_the_calendar(chosen, frequency):
    y = case("holidays")[0][:"2023-12-22"]
    dated, plain = (chosen.fit(each, frequency=frequency).forecast(9).to_frame() for each in (y, y.to_numpy()))
    assert np.array_equal(dated, plain)


@pytest.mark.parametrize("name", ["snaive", "tslm"])
def test_a_weekly_season_of_opening_hours(name):
    y, mean, h = case("short Saturdays")
    saturdays = 30 * (y.index.day_of_week == 5)
    forecast = model(name, period=48).fit((y + saturdays).iloc[:-h]).forecast(h)
    assert_near(forecast.mean, (mean + saturdays).iloc[-h:])


@dataclass(frozen=True)
class PooledProfile(tsplug.Forecaster):
    """The mean of each season over all series, for no more steps than it was told of."""

    abilities = tsplug.Abilities(pooled=True, needs_horizon=True)

    def learn(self, history):
        return self.learn_many([history])

    def learn_many(self, histories):
        seasons = np.concatenate([(each.first_season + np.arange(len(each))) % each.period for each in histories])
        totals = np.bincount(seasons, np.concatenate([each.y for each in histories]))
        return totals / np.bincount(seasons), histories[0].horizon

    def predict(self, state, history, future):
        profile, horizon = state
        return profile[(history.first_season + len(history) + np.arange(horizon)[: future.h]) % len(profile)]


@pytest.mark.parametrize("times", ["holidays", "spring ahead", "autumn behind", "short Saturdays"])
def test_a_pooled_model_sees_every_series_on_the_regular_grid(times):
    y, mean, h = case(times)
    table = pd.DataFrame({"whole": y, "late": y.where(np.arange(len(y)) > 32)}).iloc[:-h]
    assert_near(tsplug.forecast_many(PooledProfile(), table, h=h, level=None, n_jobs=1)["late"]["mean"], mean.iloc[-h:])
