import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from tsplug import InputError, model
from tsplug.testing import check_forecaster

AIR = tsplug.dataset("AirPassengers")
GAS = tsplug.dataset("UKgas")


def stats(**parameters):
    return model("holt_winters", dialect="stats", **parameters)


def mean(fit, h=3, **options):
    return fit.forecast(h, level=None, **options).mean.to_numpy()


@pytest.mark.parametrize(
    "described",
    [
        stats(),
        stats(seasonal="multiplicative"),
        stats(gamma=False, box_cox=0),
        model("nnetar", conformal=False, repeats=2),
    ],
    ids=lambda each: each.text,
)
def test_conforms(described):
    check_forecaster(described)


@pytest.mark.parametrize(
    ("y", "rate"),
    [
        ([0, 4, 0, 0, 0, 8], 6 / 3),
        ([0, 4, 0, np.nan, 0, 0, 8, 0], 6 / 3),
        ([0, 0, 0, 6, 0], 6 / 4),
        ([0, 0, 0], 0),
    ],
)
def test_croston_by_hand(y, rate):
    assert_allclose(mean(model("croston", alpha=0.5).fit(y)), rate)


def test_croston_forecasts_a_table_as_it_does_each_series():
    demands = np.random.default_rng(0).poisson(0.4, (5, 30)).astype(float)
    demands[1, 7], demands[2] = np.nan, 0
    table = pd.DataFrame({"id": np.arange(5).repeat(30), "t": np.tile(np.arange(30), 5), "y": demands.ravel()})
    many = tsplug.forecast_many("croston", table, h=1, id="id", time="t", value="y", level=None)
    assert_allclose(many.forecasts["mean"], [mean(model("croston").fit(y), 1)[0] for y in demands])


@pytest.mark.parametrize("seasonal", ["additive", "multiplicative"])
def test_the_intervals_of_holt_winters_are_those_of_its_paths(seasonal):
    fit = stats(seasonal=seasonal, alpha=0.4, beta=0.1, gamma=0.3).fit(GAS)
    assert_allclose(fit.simulate(10, paths=20_000).std(axis=1), fit.forecast(10).se, 0.04)


def test_holt_winters_goes_on_where_small_values_stop_r():
    usual, small = stats().fit(AIR), stats().fit(AIR * 1e-7)
    assert_allclose(mean(small) * 1e7, mean(usual), 1e-3)
    assert (usual.notes, len(small.notes)) == ([], 1)


def test_holt_winters_keeps_its_phase_on_later_rows_and_through_gaps():
    line = tsplug.ts(np.arange(60.0) + np.tile([5, -3, 0, -2], 15), frequency=4)
    fit = stats(alpha=0.9, beta=0.5, gamma=0.9, l_start=3, b_start=1).fit(line.iloc[:30].mask(np.arange(30) == 17))
    for first in (0, 3, 13, 41):
        assert_allclose(mean(fit.apply(line.iloc[first:55]), 5), line.iloc[55:])


def test_nnetar_forecasts_from_a_gap_as_from_its_own_forecast():
    fit = model("nnetar", repeats=2).fit(GAS.iloc[:100])
    assert_allclose(mean(fit.apply(GAS.iloc[:102].mask(np.arange(102) >= 100)), 2), mean(fit, 4)[2:])


def test_conformal_intervals_of_nnetar_allow_for_overfitting():
    noise = np.random.default_rng(0).normal(size=120)  # whose 80% interval is 2.56 wide
    fits = (model("nnetar", p=8, size=8, repeats=5, conformal=each).fit(noise) for each in (False, True))
    simulated, conformal = (
        np.ptp(fit.forecast(1, level=80).to_frame()[["lower_80", "upper_80"]].values) for fit in fits
    )
    assert simulated < 1 < 2.4 < conformal


def test_nnetar_on_a_constant_and_beside_a_constant_regressor():
    assert_allclose(
        model("nnetar", conformal=False).fit([1e6] * 20).forecast(3).to_frame()[["mean", "lower_95"]], 1e6, 0
    )
    fit = model("nnetar", repeats=3).fit(AIR, np.zeros(len(AIR)))
    assert fit.sigma2 < AIR.var() / 20


@pytest.mark.parametrize("unit", [2.0**-400, 2.0**400])
def test_nnetar_does_not_depend_on_the_units(unit):
    network = model("nnetar", repeats=2)
    assert_allclose(mean(network.fit(GAS * unit)), mean(network.fit(GAS)) * unit)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: model("croston").fit([1, -2, 0, 3]), "holds -2"),
        (lambda: model("croston", type="tsb"), "type"),
        (lambda: model("holt_winters", gamma=False), "dialect='stats'"),
        (lambda: model("holt_winters", s_start=np.zeros(4)), "dialect='stats'"),
        (lambda: stats(damped=True), "dialect='forecast'"),
        (lambda: stats(alpha=0), "above 0"),
        (lambda: stats(beta=1.5), "between 0 and 1"),
        (lambda: stats(optim_start={"delta": 0.1}), "alpha, beta and gamma"),
        (lambda: stats().fit(np.arange(30.0)), "gamma=False"),
        (lambda: stats().fit(AIR.iloc[:23]), "at least 24"),
        (lambda: stats(s_start=(1, 2)).fit(AIR), "12 seasons"),
        (lambda: stats(seasonal="multiplicative").fit(AIR - 200), "above 0"),
        (lambda: stats().fit(AIR).apply(AIR.iloc[:5]).forecast(1), "12 rows"),
        (lambda: model("nnetar").fit([1.0, 2.0]), "at least 3"),
        (lambda: model("nnetar", p=0, P=0).fit(AIR), "no lag"),
        (lambda: model("nnetar", p=100).fit(AIR), "4,000 weights"),
        (lambda: model("nnetar", p=2).fit([1, 2, np.nan, 3, 5, np.nan, 4]), "gaps leave no row"),
        (lambda: model("nnetar", repeats=1).fit(AIR).apply(AIR.iloc[:5]).forecast(1), "run of 12"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_the_bounds_of_croston_stop_at_zero():
    forecast = model("croston").fit(np.random.default_rng(0).poisson(0.3, 200)).forecast(3)
    assert (forecast.lower[95] == 0).all() and (forecast.upper[95] > 0.5).all()


def test_a_note_of_one_series_is_not_given_to_the_others():
    table = {"ends in a demand": [0, 1, 0, 2, 0, 3], "does not": [0, 1, 0, 2, 3, 0]}
    notes = tsplug.forecast_many("croston", {name: pd.Series(y) for name, y in table.items()}, 2, level=None).notes
    assert "does not" not in set(notes.iloc[:, 0])
