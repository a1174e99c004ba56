"""`auto` on made-up series, whose truth is known."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug.testing import check_forecaster

AUTO = tsplug.model("auto")
DAYS = np.arange(1500)
WEEK = np.array([0.0, 2, 2, 4, 8, 12, -10])[DAYS % 7]
YEAR = 15 * np.sin(2 * np.pi * DAYS / 365.25)
HOURS = np.arange(24 * 60)
HOURLY = 100 + 20 * np.sin(2 * np.pi * HOURS / 24) - 15 * (HOURS // 24 % 7 > 4)


def noise(rows, sd=3, seed=0):
    return np.random.default_rng(seed).normal(0, sd, rows)


def dated(values, freq="D"):
    return pd.Series(values, pd.date_range("2015-01-01", periods=len(values), freq=freq))


def miss(y, truth, h, xreg=None):
    """The fit to all but `h` rows, and the mean distance of its forecast from the truth."""
    fit = AUTO.fit(y.iloc[:-h], xreg)
    return fit, np.abs(fit.forecast(h, xreg).mean.to_numpy() - truth[-h:]).mean()


@pytest.mark.parametrize(
    ("truth", "freq", "h", "seasons"),
    [
        (100 + YEAR, "D", 365, [365.25]),
        (100 + YEAR + WEEK + DAYS / 100, "D", 180, [7, 365.25]),
        (100 + WEEK, "D", 60, [7]),
        (100 + 0 * DAYS, "D", 60, []),
        (100 + 8 * np.sin(2 * np.pi * DAYS / 11), "D", 30, [11]),
        (HOURLY, "h", 168, [24, 168]),
        (HOURLY, None, 168, [24, 168]),
        (100 + YEAR, None, 180, [365.25]),
    ],
)
def test_finds_the_seasons_and_forecasts_them(truth, freq, h, seasons):
    y = truth + noise(len(truth))
    fit, distance = miss(dated(y, freq) if freq else pd.Series(y), truth, h)
    assert fit.seasons == seasons
    assert distance < 2


def test_finds_few_seasons_in_random_walks():
    found = [AUTO.fit(noise(120, seed=seed).cumsum()).seasons for seed in range(20)]
    assert not any(found)


def test_a_season_seen_less_than_twice_is_repeated():
    truth = np.resize([5.0, 9, 2, 7, 1, 8, 3, 9, 4, 6, 2, 12], 26)
    assert miss(dated(truth + noise(26, 0.1), "MS"), truth, 6)[1] < 0.3


def test_passes_over_outliers_and_gaps():
    truth, random = 100 + YEAR + WEEK, np.random.default_rng(1)
    y = truth + noise(len(truth))
    y[random.random(len(y)) < 0.1] = y[1200:1260] = np.nan
    y[[300, 900, 1450, 1471]] = 900
    fit, distance = miss(dated(y), truth, 28)
    assert (fit.outliers, fit.seasons) == (4, [7, 365.25])
    assert distance < 2


def test_an_outage_is_not_repeated():
    y = HOURLY + noise(len(HOURLY))
    y[-260:-236] = 0
    assert miss(dated(y, "h"), HOURLY, 168)[1] < 2


@pytest.mark.parametrize("rows", [60, 600])
def test_one_last_spike_is_an_outlier_and_several_are_a_new_level(rows):
    y = 50 + noise(rows, 1)
    assert AUTO.fit(np.append(y, 150)).forecast(3).mean.between(48, 52).all()
    assert AUTO.fit(np.append(y, 100 + y[:5])).forecast(3).mean.between(130, 170).all()


@pytest.mark.parametrize("rows", [120, 1500])
def test_regressors_keep_their_effects_beside_a_shift_and_an_outlier(rows):
    random = np.random.default_rng(2)
    xreg = pd.DataFrame({"promotion": DAYS % 17 == 3, "price": random.normal(10, 2, 1500), "same": 1}, dtype=float)
    truth = (200 + WEEK + 40 * xreg["promotion"] - 5 * xreg["price"] + 30 * (rows / 2 < DAYS)).to_numpy()[:rows]
    y = dated(truth + noise(rows, 2))
    y.iloc[30] = 2000
    fit, distance = miss(y, truth, 14, xreg[:rows].set_axis(y.index))
    np.testing.assert_allclose(fit.coef, [40, -5], rtol=0.1)
    assert distance < 3
    assert "Regressors that add nothing: same" in str(fit)


def test_a_date_that_differs_every_year_does_so_again():
    y = dated(100 + WEEK + noise(1500))
    y[(y.index.month == 12) & (y.index.day == 25)] -= 60
    fit = AUTO.fit(y[:"2018-12-10"])
    forecast = fit.forecast(21).mean
    assert 50 < forecast["2018-12-18"] - forecast["2018-12-25"] < 70
    assert "25 Dec" in str(fit)


def test_closed_days_stay_closed():
    y = dated((100 + WEEK + noise(1500)) * (DAYS % 7 != 3))
    table = AUTO.fit(y).forecast(14).to_frame()
    sundays = table.index.day_of_week == 6
    assert (table[sundays] == 0).all(axis=None)
    assert (table[~sundays] > 50).all(axis=None)


def test_intermittent_demand_is_zero_or_a_size_that_was_seen():
    random = np.random.default_rng(3)
    y = dated(random.choice([0.0, 2, 6], 600, p=[0.8, 0.1, 0.1]))
    fit = AUTO.fit(y)
    rate = fit.forecast(20).mean.iloc[0]
    assert "intermittent" in str(fit)
    assert 0.5 < rate < 1.1
    for bootstrap in (False, True):
        paths = fit.simulate(20, paths=2000, bootstrap=bootstrap).to_numpy()
        assert set(paths.ravel()) == {0, 2, 6}
        assert paths.mean() == pytest.approx(rate, rel=0.1)
    assert AUTO.fit(np.append(y, np.zeros(150))).forecast(1).mean.item() < rate / 5


@pytest.mark.parametrize("rows", [30, 400])
def test_a_history_that_is_never_negative_has_no_negative_future(rows):
    y = np.linspace(100, 1, rows) + np.abs(noise(rows))
    fit = AUTO.fit(y)
    assert fit.forecast(rows).to_frame().min(axis=None) == fit.simulate(rows, paths=50).min(axis=None) == 0
    assert AUTO.fit(y - 10).forecast(rows).mean.iloc[-1] < -10


@pytest.mark.parametrize("shape", [4, 1e9], ids=["negative binomial", "Poisson"])
def test_small_counts_on_a_steadier_scale_are_forecast_at_their_mean(shape):
    rate, ratios = 4 * np.exp(WEEK[:428] / 12), []
    for random in map(np.random.default_rng, range(8)):
        fit = AUTO.fit(dated(random.poisson(rate * random.gamma(shape, 1 / shape, 428))[:400]))
        if "Scale" in str(fit):
            total = fit.forecast(28, level=80).total() / rate[400:].sum()
            assert total["lower_80"] < total["mean"] < total["upper_80"] < 2
            ratios.append([total["mean"], fit.fitted.mean() / fit.y.mean()])
    assert len(ratios) >= 5 and np.mean(ratios, axis=0) == pytest.approx([1, 1], abs=0.04)


def test_a_fit_on_logs_follows_later_values_below_zero():
    y = np.exp(DAYS / 400 + noise(1500, 0.1))
    fit = AUTO.fit(y)
    assert "Scale: logs" in str(fit)
    assert fit.apply(np.append(y, -5 + noise(600, 0.01))).forecast(1).mean.item() == pytest.approx(-5, abs=1)


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([5], [5, 5]),
        ([np.nan, 5, np.nan], [5, 5]),
        ([0] * 30, [0, 0]),
        ([3] * 400, [3, 3]),
        (range(10), [10, 11]),
        (range(400), [400, 401]),
        ([1, 5, 3, 9] * 10, [1, 5]),
    ],
)
def test_plain_series_get_the_plain_answer(y, expected):
    np.testing.assert_allclose(AUTO.fit(np.array(y, float)).forecast(2).mean, expected, rtol=1e-5)


@pytest.mark.parametrize("seed", [*range(40), 341])
def test_any_series_gets_a_forecast(seed):
    random = np.random.default_rng(seed)
    rows, freq = random.choice([2, 3, 5, 9, 20, 50, 110, 210, 800]), random.choice(["YS", "MS", "W", "D", "B", "h"])
    rows = min(rows, 200) if freq == "YS" else rows
    shapes = [random.normal(size=rows).cumsum(), np.resize(random.random(random.choice([4, 7, 24, 52])), rows) * 9]
    y = np.dot(random.integers(2, size=2), shapes) + random.standard_t(2, rows) * random.choice([0, 0.1, 3])
    y = [y, np.abs(y), np.maximum(y.round(), 0)][seed % 3] * 10.0 ** random.choice([-200, 0, 0, 9, 200])
    y[1:][random.random(rows - 1) < random.choice([0, 0, 0.1, 0.8])] = np.nan
    xreg = dated(random.normal(size=rows + 5), freq).to_frame("x") if seed % 4 == 0 else None
    fit = AUTO.fit(dated(y, freq), xreg)
    forecast = fit.forecast(5, xreg)
    assert np.isfinite(forecast.mean).all()
    assert not ((forecast.lower[80] > forecast.mean) | (forecast.upper[80] < forecast.mean)).any()
    assert fit.notes or np.isfinite(forecast.total()).all()
    assert np.isfinite(fit.apply(dated(y[:2], freq), xreg).forecast(3, xreg).mean).all()


@pytest.mark.parametrize("y", [tsplug.dataset("AirPassengers"), dated(HOURLY + noise(len(HOURLY)), "h")])
def test_paths_agree_with_the_intervals(y):
    fit = AUTO.fit(y)
    forecast, found = fit.forecast(24), np.quantile(fit.simulate(24, paths=4000), [0.1, 0.9], axis=1)
    width = (forecast.upper[80] - forecast.lower[80]).min()
    np.testing.assert_allclose(found, [forecast.lower[80], forecast.upper[80]], atol=0.2 * width)


def test_a_long_series_conforms():
    check_forecaster(AUTO, dated(100 + YEAR + WEEK + noise(1500))[:900])


def test_a_saved_fit_forecasts_alike_in_a_new_process(tmp_path):
    y = dated(np.exp(DAYS / 500 + (YEAR + WEEK + noise(1500)) / 40))
    y[(y.index.month == 3) & (y.index.day == 1)] /= 4
    fit = AUTO.fit(y)
    fit.save(tmp_path / "fit.tsplug")
    code = "import sys, tsplug; print(*tsplug.load(sys.argv[1]).forecast(30).upper[95])"
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "fit.tsplug"], text=True)
    np.testing.assert_allclose(np.array(printed.split(), float), fit.forecast(30).upper[95])


def test_printing_names_the_members_and_their_weights():
    fit = AUTO.fit(dated(HOURLY + noise(len(HOURLY)), "h"))
    assert sum(fit.weights) == pytest.approx(1)
    assert "Seasons: 24 and 168 steps" in str(fit)
    for weight, label in zip(fit.weights, fit.members, strict=True):
        assert f"{weight:.2f}  {label}" in str(fit)


def test_years_of_days_with_no_week_are_not_given_one():
    days = pd.date_range("2020-01-01", periods=1100)
    year = 5 * np.sin(2 * np.pi * np.arange(1100) / 365.25)
    noises = np.random.default_rng(3).normal(size=(30, 1100))
    assert [7 in tsplug.model("auto").fit(pd.Series(20 + year + each, days)).seasons for each in noises] == [False] * 30
