"""Paths, quantiles, totals, the bootstrap and the floor, for every kind of model."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import tsplug
from toys import Ar1, Average
from tsplug import InputError, model

AIR = tsplug.dataset("AirPassengers")
AIRLINE = {"order": (0, 1, 1), "seasonal": (0, 1, 1)}
PATHS = 20_000


def ar1(rows, phi=0.7, seed=0):
    values = 50 + lfilter([1], [1, -phi], np.random.default_rng(seed).normal(size=rows + 50))[50:]
    return pd.Series(values, pd.date_range("2020-01-01", periods=rows), name="units")


@dataclass(frozen=True)
class Walk(tsplug.Forecaster):
    abilities = tsplug.Abilities(intervals=True)

    def learn(self, history):
        return None

    def predict(self, state, history, future):
        return tsplug.Prediction(np.full(future.h, history.y[-1]), 5 * np.sqrt(np.arange(1, future.h + 1)))


@dataclass(frozen=True)
class Reflected(Walk):
    """A walk that never forecasts below zero, and so is not linear."""

    def predict(self, state, history, future):
        return tsplug.Prediction(np.full(future.h, abs(history.y[-1])), 1.0)


WITH_FORMULAS = {
    "arima": model("arima", **AIRLINE),
    "arima_on_logs": model("arima", **AIRLINE, box_cox=0),
    "ets": model("ets", components="AAA"),
    "naive": model("naive"),
    "snaive": model("snaive"),
    "drift": model("drift"),
    "mean": model("mean"),
    "window_mean": model("window_mean", width=60),
    "tslm": model("tslm"),
    "plugin": Walk(),
    "scaled": tsplug.Transformed(model("arima", **AIRLINE), ["log", "standardize"]),
    "differenced": tsplug.Transformed(model("arima", order=(1, 0, 0)), ["min_max", "difference", "detrend"]),
    "on_residuals": tsplug.OnResiduals("snaive", model("arima", order=(1, 0, 0))),
    "combination": model("combination", models=[model("arima", **AIRLINE), model("ets", components="AAA")]),
}


@pytest.mark.parametrize("name", WITH_FORMULAS)
def test_the_quantiles_of_paths_are_the_formulas(name):
    fit, probabilities = WITH_FORMULAS[name].fit(AIR), [0.025, 0.1, 0.5, 0.9, 0.975]
    exact = fit.forecast(15).quantiles(probabilities).to_numpy()
    simulated = fit.simulate(15, PATHS).quantile(probabilities, axis=1).to_numpy().T
    sd = (exact[:, -1:] - exact[:, :1]) / 3.92
    # A 2.5% point of 20,000 has a standard error of 0.019 sd.
    assert np.abs((simulated - exact) / sd).max() < 0.09


@pytest.mark.parametrize("each", [model("ets"), model("snaive", box_cox=0, biasadj=True), Ar1(), Ar1(box_cox=0)])
@pytest.mark.parametrize("options", [{}, {"bootstrap": True}, {"floor": 420}], ids=str)
def test_quantiles_are_the_bounds_of_the_intervals(each, options):
    forecast = each.fit(AIR).forecast(6, **options)
    quantiles = forecast.quantiles([0.975, 0.1, 0.5])
    assert list(quantiles.columns) == [0.975, 0.1, 0.5] and np.array_equal(quantiles.index, forecast.index)
    assert np.allclose(quantiles[0.975], forecast.upper[95]) and np.allclose(quantiles[0.1], forecast.lower[80])
    assert (quantiles[0.1] <= quantiles[0.5]).all() and (quantiles[0.5] < quantiles[0.975]).all()


def test_the_median_of_a_symmetric_forecast_is_its_mean():
    for each in (model("naive"), Ar1()):
        forecast = each.fit(AIR).forecast(3)
        assert np.allclose(forecast.quantiles(0.5)[0.5], forecast.mean)


def test_a_total_has_the_variance_of_correlated_steps():
    total = Walk().fit(AIR).forecast(10).total()
    assert list(total.index) == ["mean", "lower_80", "upper_80", "lower_95", "upper_95"] and total["mean"] == 4320
    assert total["upper_95"] - 4320 == pytest.approx(1.96 * 5 * np.sqrt((np.arange(1, 11) ** 2).sum()), rel=0.05)
    assert Walk().fit(AIR).forecast(10, level=None).total().to_dict() == {"mean": 4320}


def test_a_total_counts_the_error_of_an_estimated_mean():
    y = ar1(30, phi=0)
    total = model("mean").fit(y).forecast(30).total()
    assert total["upper_95"] - total["mean"] == pytest.approx(1.96 * y.std() * np.sqrt(30 + 30), rel=0.05)


@pytest.mark.parametrize(
    "each",
    [
        Ar1(),
        model("sklearn.linear", width=2),
        model("sklearn.linear", width=2, strategy="direct"),
        tsplug.Transformed(model("sklearn.linear", width=2), "log"),
        model("combination", models=[Ar1(), model("arima", order=(1, 0, 0))]),
    ],
    ids=["plugin", "recursive", "direct", "transformed", "combination"],
)
@pytest.mark.parametrize("bootstrap", [False, True])
def test_a_model_with_no_intervals_has_the_totals_of_the_process(each, bootstrap):
    total = each.fit(ar1(3000), h=8).forecast(8, bootstrap=bootstrap).total()
    sd = np.sqrt((np.cumsum(0.7 ** np.arange(8)) ** 2).sum())
    assert (total["upper_80"] - total["lower_80"]) / 2 == pytest.approx(1.2816 * sd, rel=0.15)


def test_paths_follow_the_held_out_errors_where_feedback_would_miss_a_bias():
    """Trees cannot follow a trend, so all their errors lie on one side."""
    y = ar1(400, phi=0) + 0.2 * np.arange(400)
    total = model("sklearn.extra_trees", n_estimators=5, width=3).fit(y).forecast(10).total()
    assert total["upper_95"] > 10 * (50 + 0.2 * 404.5)


def test_a_model_that_is_not_linear_is_fed_back_path_by_path():
    paths = Reflected().fit([0.3, 0.1, 0.2]).simulate(20, 500)
    assert paths.min().min() > -5 and paths.iloc[-1].mean() > 3


def test_the_bootstrap_draws_the_residuals_themselves():
    y = np.cumsum(np.tile([9.0, -1, -1, -1, -1, -1, -1, -1, -1, -1], 20)[1:-1].tolist() + [-1, 9, -1])  # noqa: RUF005
    fit = model("naive").fit(y)
    steps = fit.simulate(1, 500, bootstrap=True).iloc[0] - y[-1]
    assert np.allclose(sorted(set(steps.round(6))), np.array([-1, 9]) - np.diff(y).mean())
    forecast = fit.forecast(1, bootstrap=True)
    assert forecast.upper[95].iloc[0] - y[-1] > 8 and forecast.lower[95].iloc[0] - y[-1] > -1.1 and forecast.se is None


def test_a_seed_repeats_the_paths_and_more_paths_extend_them():
    fit = model("ets").fit(AIR)
    first = fit.simulate(4, 10, seed=3)
    assert first.shape == (4, 10) and np.array_equal(first.index, fit.forecast(4).index)
    assert first.equals(fit.simulate(4, 20, seed=3).iloc[:, :10])
    assert not first.equals(fit.simulate(4, 10, seed=4))
    assert not fit.simulate(4, 10, seed=None).equals(fit.simulate(4, 10, seed=None))


@pytest.mark.parametrize("each", [model("drift"), Ar1()], ids=["own", "conformal"])
def test_nothing_lies_below_the_floor(each):
    fit = each.fit(np.linspace(20, 0.5, 200) + ar1(200).to_numpy() - 50)
    free, floored = fit.forecast(20), fit.forecast(20, floor=0)
    assert free.to_frame().min().min() < 0 and floored.to_frame().equals(free.to_frame().clip(lower=0))
    assert floored.quantiles(0.1).min().min() == 0 and fit.simulate(20, floor=0).min().min() == 0
    assert floored.total().min() >= 0 > free.total().min()


@dataclass(frozen=True)
class LastKnown(tsplug.Forecaster):
    abilities = tsplug.Abilities(missing=True)

    def learn(self, history):
        return None

    def predict(self, state, history, future):
        return np.full(future.h, history.y[~np.isnan(history.y)][-1])


def test_conformal_intervals_count_the_steps_of_a_last_gap():
    y = np.random.default_rng(0).normal(size=900).cumsum()
    gapped = np.append(y, np.full(15, np.nan))
    fit = LastKnown().fit(y)
    later, expected = fit.apply(gapped).forecast(2, paths=2000), fit.forecast(17).to_frame().iloc[15:]
    np.testing.assert_allclose(later.to_frame(), expected)
    assert later.paths().iloc[0].std() == pytest.approx(16**0.5, rel=0.25)
    folds = tsplug.backtest(LastKnown(), np.append(gapped, y[-1]), initial=900, refit=False).forecasts
    widths = (folds["upper_80"] - folds["lower_80"]).to_numpy()
    assert widths[-1] / widths[0] == pytest.approx(16**0.5, rel=0.25)


def test_paths_use_the_regressors_ahead():
    x = pd.DataFrame({"price": np.random.default_rng(0).normal(size=210)}, ar1(210).index)
    y = ar1(200) + 10 * x["price"].iloc[:200]
    for each in (model("tslm"), model("arima", order=(1, 0, 0)), model("sklearn.linear", width=1), Average()):
        fit = each.fit(y, x)
        forecast = fit.forecast(xreg=x)
        error = fit.simulate(xreg=x, paths=4000).mean(axis=1) - forecast.mean
        assert (error.abs() < (forecast.upper[95] - forecast.mean) / 20).all()


@pytest.mark.parametrize("each", [model("statsmodels.var"), model("sklearn.linear", width=1)], ids=lambda m: m.name)
def test_several_targets_keep_their_correlation(each):
    y = pd.DataFrame({"a": ar1(900), "b": 10 * (ar1(900) + 0.5 * ar1(900, seed=1))})
    forecast = each.fit(y).forecast(3)
    first = forecast.paths().iloc[:2].to_numpy()
    assert np.corrcoef(first)[0, 1] == pytest.approx(1 / np.sqrt(1.25), abs=0.04)
    assert first.std(axis=1) == pytest.approx([1, 11.2], rel=0.12)
    assert list(forecast.total().columns) == ["a", "b"] and forecast.quantiles(0.9).index.names == ["time", "target"]


def test_an_input_that_is_not_forecast_still_gives_paths():
    y = pd.DataFrame({"a": ar1(600), "b": ar1(600, seed=1)})
    paths = model("sklearn.linear", width=1, targets="a", strategy="vector").fit(y, h=3).simulate()
    assert paths.std(axis=1).tolist() == pytest.approx([1, 1.22, 1.32], rel=0.15)


def test_a_saved_fit_gives_the_same_paths_in_a_new_process(tmp_path):
    fits = [model("sklearn.linear").fit(AIR), WITH_FORMULAS["scaled"].fit(AIR)]
    for number, fit in enumerate(fits):
        fit.save(tmp_path / str(number))
    code = "import tsplug\nfor name in '01': print(tsplug.load(name).simulate(3, 5, bootstrap=True).sum().sum())"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert list(map(float, printed.split())) == [fit.simulate(3, 5, bootstrap=True).sum().sum() for fit in fits]


@pytest.mark.parametrize("first", ["sklearn.extra_trees", "sklearn.knn"])
def test_a_model_on_the_residuals_of_a_flexible_learner_has_honest_intervals(first):
    forecast = tsplug.OnResiduals(first, "ses").fit(ar1(500)).forecast(1)
    assert 1.2 < (forecast.upper[80] - forecast.mean).iloc[0] < 1.9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.simulate(3, 0), "paths must be"),
        (lambda fit: fit.simulate(10**5, 10**5), "20,000,000 values at most"),
        (lambda fit: fit.simulate(3, seed=-1), "seed must be"),
        (lambda fit: fit.forecast(3, bootstrap="no"), "True or False"),
        (lambda fit: fit.forecast(3, floor=np.nan), "floor must be"),
        (lambda fit: fit.forecast(3).quantiles([50, 95]), "above 0 and below 1"),
        (lambda fit: fit.forecast(3).quantiles([]), "above 0 and below 1"),
        (lambda fit: model("naive").fit([1]).simulate(3), "too short"),
        (lambda fit: Ar1().fit([1, 3, 2, 5]).simulate(3), "too little data"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(model("naive").fit(AIR))


def test_the_stream_of_random_numbers_is_rs():
    """set.seed(1); runif(2); rnorm(2); sample.int(100, 3, TRUE); sample.int(70000, 2, TRUE)"""
    stream = tsplug.RRandom(1)
    assert [*stream.runif(2), *stream.rnorm(2)] == pytest.approx([0.2655087, 0.3721239, 0.1836433, -0.8356286], 1e-6)
    assert [*stream.sample(100, 3) + 1, *stream.sample(70000, 2) + 1] == [87, 43, 14, 45025, 50453]
