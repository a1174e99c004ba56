"""The `lightgbm` model."""

import re
import subprocess
import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError
from tsplug_lightgbm import storage, training

DAYS = pd.date_range("2024-01-01", periods=207)
SIZES = np.tile([0.3, 3, 30], 8)


def model(**options):
    return tsplug.model("lightgbm", **{"n_estimators": 30, "learning_rate": 0.2, "n_jobs": 1} | options)


@pytest.fixture(scope="module")
def sales():
    """Poisson counts that a promotion doubles. With them comes a mask of the last week."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"unique_id": np.arange(len(SIZES)).repeat(len(DAYS)), "ds": np.tile(DAYS, len(SIZES))})
    frame["promotion"] = (random.random(len(frame)) < 0.3) * 1.0
    frame["truth"] = SIZES.repeat(len(DAYS)) * (1 + frame["promotion"])
    return frame.assign(y=random.poisson(frame["truth"])), frame["ds"] > DAYS[-8]


def forecasts(sales, level=None, h=7, **options):
    frame, ahead = sales
    past, future = frame[~ahead].drop(columns="truth"), frame[ahead].drop(columns=["truth", "y"])
    result = tsplug.forecast_many(model(pooled=True, **options), past, h=h, future=future, level=level, n_jobs=1)
    return result.forecasts.merge(frame, on=["unique_id", "ds"])


@pytest.mark.parametrize("objective", ["squared", "poisson", "tweedie"])
def test_it_finds_the_mean_of_counts_of_every_size(sales, objective):
    made = forecasts(sales, objective=objective, num_leaves=7)
    totals = made.groupby([made["unique_id"] % 3, "promotion"])[["mean", "truth"]].sum()
    np.testing.assert_allclose(totals["mean"], totals["truth"], rtol=0.1, atol=4)
    assert (made["mean"] >= 0).all()


def test_a_quantile_suits_the_size_of_each_series(sales):
    from scipy.stats import poisson

    made = forecasts(sales, h=3, objective="quantile", alpha=0.9, num_leaves=7)
    made["exact"] = poisson.ppf(0.9, made["truth"])
    totals = made.groupby(made["unique_id"] % 3)[["mean", "exact"]].mean()
    np.testing.assert_allclose(totals["mean"], totals["exact"], rtol=0.08, atol=0.3)


def test_the_bounds_of_counts_stop_at_zero(sales):
    assert forecasts(sales, level=95, h=1, objective="poisson", n_estimators=5)["lower_95"].min() == 0


def test_the_forecast_is_that_of_lightgbm_itself():
    y = np.random.default_rng(0).normal(size=600).cumsum()
    inputs = np.column_stack([y[2:], y[:-2]]).astype(np.float32)
    own = lightgbm.train({"learning_rate": 0.2, "verbosity": -1}, lightgbm.Dataset(inputs[:-1], y[3:]), 30)
    fit = model(lags=[1, 3], rolling_means=None, scale=False).fit(y)
    np.testing.assert_allclose(fit.fitted[3:], own.predict(inputs[:-1]))


def test_windows_handed_over_in_blocks_teach_as_much(sales, monkeypatch):
    whole = forecasts(sales, objective="poisson", num_leaves=4)
    monkeypatch.setattr(training, "WINDOWS_FOR_BINS", 2_000)
    monkeypatch.setattr(training, "VALUES_IN_A_BLOCK", 10_000)
    np.testing.assert_allclose(forecasts(sales, objective="poisson", num_leaves=4)["mean"], whole["mean"], rtol=0.1)


def test_each_output_has_its_own_trees():
    y = np.tile([1.0, 5, 2, 9], 60)
    fit = model(strategy="vector", width=2, n_estimators=60).fit(y, h=3)
    np.testing.assert_allclose(fit.forecast(level=None).mean, [1, 5, 2], atol=1e-3)


@pytest.mark.parametrize("objective", ["squared", "poisson", "tweedie", "quantile"])
@pytest.mark.parametrize("value", [0.0, 3.0])
def test_a_constant_series_stays_so(objective, value):
    fit = model(objective=objective, subsample=0.5).fit(np.full(12, value), h=2)
    np.testing.assert_allclose(fit.forecast(level=None).mean, value, atol=1e-6)


def test_a_saved_fit_opens_in_a_new_process(tmp_path):
    fit = model(objective="tweedie", pooled=True).fit(tsplug.dataset("AirPassengers"))
    fit.save(path := tmp_path / "fit.tsplug")
    script = "import sys, tsplug; print(tsplug.load(sys.argv[1]).forecast(3, level=None).mean.tolist())"
    printed = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(fit.forecast(3, level=None).mean.tolist())


def test_a_damaged_model_is_refused_or_harmless():
    booster = model(n_estimators=2, num_leaves=4).fit(tsplug.dataset("AirPassengers")).state.learners[0].boosters[0]
    text, inputs = booster.model_to_string(), np.random.default_rng(0).normal(size=(50, booster.num_feature()))
    trees = text[: text.index("end of trees")]
    damaged = [text[:cut] for cut in range(0, len(trees), 40)]
    for found in re.finditer(r"(?<==)\S+", trees):
        damaged += [text[: found.start()] + new + text[found.end() :] for new in ("", "0", "-9", "1", "99999", "nan")]
    refused = 0
    for each in damaged:
        try:
            loaded = storage.loads(each)
        except InputError:
            refused += 1
        else:
            assert np.isfinite(loaded.predict(inputs, num_threads=1)).all()
    assert 0 < refused < len(damaged)
    np.testing.assert_array_equal(storage.loads(text).predict(inputs), booster.predict(inputs))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: model(objective="poisson").fit(np.arange(-20.0, 20)), "no negative values"),
        (lambda: model(alpha=0.9), "objective='quantile'"),
        (lambda: model(objective="tweedie", tweedie_variance_power=2), "tweedie_variance_power"),
        (lambda: model(objective="quantile").fit(np.arange(40.0)), "must know the horizon"),
    ],
)
def test_misuse_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
