import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tsplug
from awkward_series import awkward, refusal
from ctrl_c import assert_stops
from tsplug_native.ets.form import Smoothing

FORMS = [
    tsplug.model("ets", components=error + trend[0] + season, damped=len(trend) == 2, restrict=False, npaths=50)
    for error in "AM"
    for trend in ("N", "A", "Ad", "M", "Md")
    for season in "NAM"
]


def seasonal_walk(seed, length=60):
    random = np.random.default_rng(seed)
    y = 200 + 2 * random.normal(0.3, 1, length).cumsum() + np.resize(random.normal(0, 15, 4), length)
    return tsplug.ts(y + random.normal(0, 3, length), start=2000, frequency=4)


def any_model(random):
    def pick(*options):
        return options[random.integers(len(options))]

    if random.random() < 0.25:
        return tsplug.model("ets")
    if random.random() < 0.3:
        return tsplug.model(pick("ses", "holt", "holt_winters"), initial=pick("optimal", "simple"))
    trend = pick(*"NAMZ")
    fixed = {name: random.uniform(0, 1) for name in Smoothing._fields if random.random() < 0.1}
    return tsplug.model(
        "ets",
        components=pick(*"AMZZ") + trend + pick(*"NAMZZZ"),
        damped=pick(None, False, trend != "N"),
        opt_crit=pick("lik", "lik", "amse", "mse", "sigma", "mae"),
        nmse=pick(1, 3, 30),
        bounds=pick("both", "usual", "admissible"),
        restrict=False,
        npaths=20,
        **fixed,
    )


def test_awkward_series_give_a_finite_forecast_or_a_clear_error():
    random, seen = np.random.default_rng(0), Counter()
    for _ in range(400):
        y, frequency, model = awkward(random), int(random.choice([1, 2, 3, 4, 12, 24])), any_model(random)
        error = refusal(model, y, frequency, may_be_too_short_for_intervals=True)
        if error and model == tsplug.model("ets"):  # it has a form for any series
            assert np.isnan(y).all() or "overflow" in str(error)
        seen["refused" if error else "forecast"] += 1
    assert seen["forecast"] > 200
    assert seen["refused"] > 10


def test_no_kernel_reads_outside_an_array(tmp_path):
    # The checks are compiled in, so these kernels get a cache of their own.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-qs", "-p", "no:cacheprovider", __file__, "-k", "awkward or origins"]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stdout
    assert finished.stderr.count("compiling kernels") == 1


@pytest.mark.parametrize("model", FORMS, ids=lambda model: model.text)
def test_origins_apply_saving_and_nesting(model, tmp_path):
    y = seasonal_walk(1)
    y.iloc[[20, 21]] = np.nan
    fit = model.fit(y)
    table = fit.forecast(9).to_frame()
    assert (table[["lower_95", "lower_80", "upper_80", "upper_95"]].diff(axis=1).iloc[:, 1:] > 0).all(axis=None)

    fit.save(tmp_path / "fit.tsplug")
    for same in (fit.apply(y), tsplug.load(tmp_path / "fit.tsplug")):
        assert_array_equal(same.forecast(9).to_frame(), table)
    assert_allclose(fit.apply(y.iloc[23:]).forecast(9).to_frame(), table, 1e-12)

    origins = [1, 21, 37, 60]
    at_once = fit.trained.predict_origins(fit.history, origins, 9, (95,))
    for row, origin in enumerate(origins):
        alone = fit.apply(y.iloc[:origin]).forecast(9)
        assert_allclose([at_once.mean[row, :, 0], at_once.upper[0, row, :, 0]], [alone.mean, alone.upper[95]], 1e-12)


@pytest.mark.parametrize("model", FORMS, ids=lambda model: model.text)
def test_the_search_and_the_filter_give_one_likelihood(model):
    fit = model.fit(seasonal_walk(2))
    deviance = len(fit.y) * np.log((fit.residuals**2).sum())
    deviance += 2 * np.log(fit.fitted).sum() * (model.components[0] == "M")
    assert fit.loglik == pytest.approx(-deviance / 2, rel=1e-10)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("scale", "shift"), [(1e3, 0), (1e-3, 0), (1e-100, 0), (1e100, 0), (1, 1e4), (-1, 0)])
@pytest.mark.parametrize("initial", ["optimal", "simple"])
def test_the_forecast_follows_the_units(seed, scale, shift, initial):
    """The smoothing parameters are fixed, because R's search for them stops at a point that depends on the units."""
    y, model = seasonal_walk(seed), tsplug.model("holt_winters", alpha=0.4, beta=0.1, gamma=0.2, initial=initial)
    plain, moved = model.fit(y).forecast(8), model.fit(scale * y + shift).forecast(8)
    half_width = plain.upper[95] - plain.mean
    assert ((moved.mean - shift) / scale - plain.mean).abs().div(half_width).max() < 1e-3
    assert_allclose((moved.upper[95] - moved.mean) / abs(scale), half_width, 1e-3)


@pytest.mark.parametrize("scale", [1e-100, 1e-12, 1e40])
def test_beyond_the_sizes_that_r_can_fit_the_answer_is_that_of_ordinary_units(scale):
    air = tsplug.dataset("AirPassengers")
    plain, moved = tsplug.model("ets").fit(air), tsplug.model("ets").fit(scale * air)
    assert moved.label == plain.label
    assert moved.notes[0].startswith("Unlike R, ")
    assert moved.loglik == pytest.approx(plain.loglik - 144 * np.log(scale))
    assert_allclose(moved.forecast(12).to_frame() / scale, plain.forecast(12).to_frame(), 1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_the_stability_test_finds_what_the_roots_say(seed):
    from tsplug_native.ets.kernels.region import is_stable

    random, verdicts = np.random.default_rng(seed), set()
    for _ in range(100):
        m, phi = int(random.integers(2, 25)), random.uniform(0.8, 1)
        alpha, beta, gamma = (random.uniform(0, 1, 3) ** 2).tolist()
        middle = alpha + beta - alpha * phi
        polynomial = [1, alpha + beta - phi, *[middle] * (m - 2), middle + gamma - 1, phi * (1 - alpha - gamma)]
        verdicts.add(stable := np.abs(np.roots(polynomial)).max() < 1)
        assert is_stable(Smoothing(alpha, beta, gamma, phi), m) == stable
    assert verdicts == {True, False}


def test_eight_threads_give_the_fits_of_one():
    def forecast(seed):
        return tsplug.model("ets").fit(seasonal_walk(seed)).forecast(8).to_frame().to_numpy()

    with ThreadPoolExecutor(8) as threads:
        assert_array_equal(list(threads.map(forecast, range(24))), list(map(forecast, range(24))))


def test_ctrl_c_stops_a_search_that_would_take_minutes():
    warm_up = """
y = 1000 + np.random.default_rng(0).normal(size=200_000)
model = tsplug.model("ets", components="MMM", damped=True, opt_crit="amse", nmse=30)
model.fit(y[:50], frequency=2)
"""
    assert_stops(warm_up, "model.fit(y, frequency=24)")
