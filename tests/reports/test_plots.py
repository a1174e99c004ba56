"""The plots draw the numbers that they are given, on the axes that they are given."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import tsplug
from toys import Average
from tsplug import plots

AIR = tsplug.dataset("AirPassengers")
MODELS = {name: tsplug.model(name) for name in ("naive", "snaive")}
INDEXES = {
    "periods": pd.period_range("2020-01", periods=30, freq="M"),
    "zoned hours": pd.date_range("2024-03-30", periods=30, freq="h", tz="Europe/Berlin"),
    "durations": pd.timedelta_range("0h", periods=30, freq="h"),
    "rows": pd.RangeIndex(30),
}


@pytest.fixture
def ax():
    return Figure().subplots()


def drawn(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def test_a_fan_chart_has_the_history_the_forecast_and_the_bands(ax):
    forecast = MODELS["snaive"].fit(AIR.iloc[:132]).forecast(12, level=(50, 90))
    assert forecast.plot(ax, history=24, actual=AIR.iloc[132:]) is ax
    for label, series in {"history": AIR.iloc[108:132], "forecast": forecast.mean, "actual": AIR.iloc[132:]}.items():
        np.testing.assert_allclose(drawn(ax)[label], series.reset_index())
    for band, level in zip(ax.collections, (50, 90), strict=True):
        assert band.get_label() == f"{level}%"
        assert set(band.get_paths()[0].vertices[:, 1]) == {*forecast.lower[level], *forecast.upper[level]}


def test_fitted_over_actual_makes_its_own_axes():
    fit = MODELS["naive"].fit(AIR)
    ax = fit.plot()
    plt.close(ax.figure)
    np.testing.assert_array_equal(drawn(ax)["actual"][:, 1], AIR)
    np.testing.assert_array_equal(drawn(ax)["fitted"][:, 1], AIR.shift())


@pytest.mark.parametrize("index", INDEXES)
def test_any_index_and_any_name_can_be_drawn(ax, index):
    y = pd.Series(np.arange(30.0) % 4, INDEXES[index], name=r"$\unknown$")
    MODELS["naive"].fit(y).forecast(1).plot(ax).figure.savefig(io.BytesIO())
    assert drawn(ax)["forecast"][0, 0] > drawn(ax)["history"][-1, 0]


def test_one_of_several_targets(ax):
    forecast = Average().fit(pd.DataFrame({"a": [1, 2, 3], "b": [10, 20, 30]})).forecast(2)
    assert drawn(forecast.plot(ax, target="b"))["forecast"][:, 1].tolist() == [20, 20]
    with pytest.raises(tsplug.InputError, match="Unknown target 'c'"):
        forecast.plot(ax, target="c")


def test_one_of_many_series(ax):
    result = tsplug.forecast_many("naive", pd.DataFrame({"a": [1, 2, 3], "b": [10, 30, 20]}), 2)
    lines = drawn(plots.series_fan_chart(result, "b", ax))
    assert (lines["history"][:, 1].tolist(), lines["forecast"][:, 1].tolist()) == ([10, 30, 20], [20, 20])


def test_backtest_plots_show_the_scores_with_one_colour_for_each_model():
    result = tsplug.backtest(MODELS, AIR, 12, 96, step=12)
    horizons, bars, forecasts = Figure().subplots(3)
    assert result.plot("horizon", horizons, score="MAE") is horizons
    np.testing.assert_allclose(drawn(horizons)["snaive"][:, 1], result.scores_by_horizon.loc["snaive", "MAE"])
    assert [bar.get_width() for bar in result.plot("scores", bars).patches] == result.leaderboard()["RMSE"].tolist()
    np.testing.assert_array_equal(drawn(result.plot("forecasts", forecasts))["snaive"][-48:, 1], AIR.iloc[84:132])
    assert bars.get_yticklabels()[0].get_text() == "snaive"
    assert bars.patches[0].get_facecolor() == plt.matplotlib.colors.to_rgba(horizons.lines[1].get_color())
    assert horizons.lines[1].get_color() == forecasts.lines[2].get_color()


def test_the_forecasts_of_a_long_backtest_are_drawn_over_its_last_steps():
    result = tsplug.backtest("naive", np.arange(2000.0), initial=100, level=None)
    ax = result.plot("forecasts")
    assert drawn(ax)["naive"][[0, -1], 1].tolist() == [1399, 1998] and "last 600 steps" in ax.get_title()
