import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from awkward_series import awkward, refusal
from tsplug import InputError

DEATHS = tsplug.dataset("USAccDeaths")
NAMES = ["mean", "window_mean", "naive", "snaive", "drift", "tslm"]


def gappy_walk(seed):
    random = np.random.default_rng(seed)
    y = random.normal(size=50).cumsum() + np.resize(random.normal(size=4), 50)
    y[random.choice(np.arange(12, 50), 6 * (seed % 2), replace=False)] = np.nan
    return tsplug.ts(y, start=2000.25, frequency=4)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("scale", "shift"), [(1e-100, 0), (1e100, 0), (1, 1e7)])
@pytest.mark.parametrize("name", NAMES)
def test_the_forecast_follows_the_units(name, scale, shift, seed):
    plain, moved = (tsplug.model(name).fit(y).forecast(9) for y in (gappy_walk(seed), scale * gappy_walk(seed) + shift))
    assert_allclose((moved.to_frame() - shift) / scale, plain.to_frame(), atol=1e-7)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", [*NAMES, "combination"])
def test_all_origins_at_once_equal_each_alone(name, seed):
    y, origins = gappy_walk(seed), range(4, 51, 3)
    fit = tsplug.model(name, **({"models": NAMES} if name == "combination" else {})).fit(y)
    at_once = fit.trained.predict_origins(fit.history, origins, 6, (95,))
    alone = [fit.apply(y.iloc[:origin]).forecast(6) for origin in origins]
    assert_allclose(at_once.mean[..., 0], [each.mean for each in alone], atol=1e-12)
    assert_allclose(at_once.lower[0, ..., 0], [each.lower[95] for each in alone], atol=1e-12)


@pytest.mark.parametrize("level", [None, 80])
@pytest.mark.parametrize("name", NAMES[:-1])
def test_a_table_with_gaps_gives_what_each_series_does_alone(name, level):
    random = np.random.default_rng(5)
    lengths, shares = random.choice([3, 9, 14], 60), random.choice([0, 0.2, 0.6], 60)
    series = [random.normal(size=length) for length in lengths]
    for y, share in zip(series, shares, strict=True):
        y[1:-1][random.random(len(y) - 2) < share] = np.nan
    table = pd.concat(pd.DataFrame({"id": k, "time": np.arange(len(y)), "y": y}) for k, y in enumerate(series))
    with warnings.catch_warnings(action="ignore"):
        many = tsplug.forecast_many(name, table, 2, id="id", time="time", value="y", frequency=4, level=level)
    together = dict(iter(many.forecasts.groupby("id")))
    for k, y in enumerate(series):
        try:
            alone = tsplug.model(name).fit(y, frequency=4).forecast(2, level=level).to_frame()
        except InputError:
            assert k not in together
        else:
            assert_allclose(together[k][alone.columns], alone, rtol=1e-12)


@pytest.mark.parametrize("name", ["naive", "snaive", "drift"])
def test_a_walk_that_ends_in_a_gap_forecasts_from_its_last_values(name):
    model, y = tsplug.model(name), gappy_walk(0)
    fit = model.fit(y.mask(np.arange(50) >= 44))
    forecast = fit.forecast(6, paths=20_000)
    assert_allclose(forecast.to_frame(), model.fit(y.iloc[:44]).forecast(12).to_frame().iloc[6:])
    assert_allclose(forecast.paths().std(axis=1), forecast.se, rtol=0.02)
    assert "intervals" in fit.notes[0].figures


def test_a_fractional_season_repeats_at_its_whole_lag():
    fit = tsplug.model("snaive").fit(np.arange(1.0, 801), frequency=365.25)
    assert fit.forecast(2).mean.tolist() == [436, 437]
    assert fit.notes[0].startswith("Unlike R, ")


def test_an_outlier_that_has_left_the_window_leaves_no_rounding_error():
    y = np.random.default_rng(0).normal(size=40)
    y[5] = 1e18
    fitted = tsplug.model("window_mean", width=7).fit(y).fitted
    assert_allclose(fitted.iloc[13:], [y[row - 7 : row].mean() for row in range(13, 40)], 1e-12)


def test_awkward_series_give_a_finite_forecast_or_a_clear_error():
    random, seen = np.random.default_rng(0), Counter()
    for _ in range(600):
        y, frequency, name = awkward(random), int(random.choice([1, 2, 4, 12])), str(random.choice(NAMES))
        error = refusal(tsplug.model(name), y, frequency, may_be_too_short_for_intervals=True)
        seen["refused" if error else "forecast"] += 1
    assert seen["forecast"] > 400
    assert seen["refused"] > 10


@pytest.mark.parametrize(
    ("name", "parameters", "y", "words"),
    [
        ("snaive", {}, DEATHS.iloc[:11], "at least 12 values"),
        ("snaive", {}, DEATHS.mask(np.arange(72) % 12 == 3), "a value in every season"),
        ("drift", {}, [1.0], "at least 2 values"),
        ("window_mean", {"width": 0}, DEATHS, "whole number from 1"),
        ("window_mean", {"width": 73}, DEATHS, "at least 73 values"),
        ("tslm", {"season": True}, DEATHS.tolist(), "Pass frequency="),
        ("tslm", {}, DEATHS.iloc[:13], "13 complete rows and needs 14"),
        ("tslm", {}, DEATHS * 1e200, "overflow"),
        ("combination", {"models": "ets"}, DEATHS, "a list of models"),
        ("combination", {"models": ["naive", "drfit"]}, DEATHS, "Did you mean 'drift'"),
        ("combination", {"weights": [1]}, DEATHS, "must hold 2 numbers"),
        ("combination", {"weights": [1, -1]}, DEATHS, "between 0"),
    ],
)
def test_bad_input_is_named(name, parameters, y, words):
    with pytest.raises(InputError, match=words):
        tsplug.model(name, **parameters).fit(y).forecast(3)
