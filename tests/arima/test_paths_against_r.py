"""With R's seed, ETS and ARIMA give R's sample paths and bootstrapped intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from recorded_cases import each_case
from recordings import assert_r_repeats
from tsplug.spelling.model_text import parse_model

SEED = 7
GAS = tsplug.dataset("UKgas")


@each_case("simulation")
def test_the_paths_and_the_bootstrapped_intervals_are_rs(case):
    fit, ahead = parse_model(case["model"]).fit(case["y"], case["xreg"]), case["newxreg"]
    (h, paths), atol = np.shape(case["normal"]), 1e-5 * case["y"].std()
    assert_allclose(fit.simulate(h, paths, seed=SEED, bootstrap=True, xreg=ahead), case["bootstrap"], 1e-5)
    forecast = fit.forecast(h, ahead, level=95, bootstrap=True, paths=case["npaths"], seed=SEED)
    # R's ets interpolates between two neighbouring paths on the Box-Cox scale, and tsplug on that of the series.
    rtol = 1e-4 if case["model"].startswith("ets(box_cox") else 1e-5
    assert_allclose(pd.concat([forecast.lower[95], forecast.upper[95]], axis=1), case["bounds"], rtol, atol)
    if any("sigma2" in getattr(note, "figures", ()) for note in fit.notes):  # R's variance of ETS among gaps is wrong
        fit.trained.state = replace(fit.state, sigma2=case["sigma2"])
    assert_allclose(fit.simulate(h, paths, seed=SEED, xreg=ahead), case["normal"], 1e-5)


@pytest.mark.parametrize(
    "text",
    [
        "arima(order=(1, 0, 0), seasonal=(0, 1, 1))",
        "arima(order=(0, 0, 2))",
        "arima(order=(0, 0, 0), seasonal=(0, 1, 0))",
        "ets(components='AAA', damped=False, alpha=0.5)",
    ],
)
@pytest.mark.parametrize("gaps", [[-3], [-3, -2, -1]])
def test_paths_follow_the_forecast_after_gaps_where_r_has_none(text, gaps):
    y = np.log(GAS)
    y.iloc[gaps] = np.nan
    fit = parse_model(text).fit(y)
    forecast, paths = fit.forecast(6, level=95), fit.simulate(6, 20_000, seed=1)
    sd = (forecast.upper[95] - forecast.mean) / 1.959964
    assert_allclose((paths.mean(axis=1) - forecast.mean) / sd, 0, atol=0.05)
    assert_allclose(paths.std(axis=1), sd, 0.06)


def test_the_paths_of_ets_on_more_data_have_its_new_variance():
    fit = tsplug.model("ets", components="ANA").fit(GAS.iloc[:40]).update(GAS.iloc[40:])
    forecast = fit.forecast(1, level=95)
    assert_allclose(fit.simulate(1, 20_000, seed=1).std(axis=1), (forecast.upper[95] - forecast.mean) / 1.96, 0.02)


def test_the_bootstrap_of_a_classical_multiplicative_season_draws_errors_of_the_right_size():
    fit = tsplug.model("holt_winters", seasonal="multiplicative", initial="simple").fit(GAS)
    normal, resampled = (fit.simulate(1, 20_000, seed=1, bootstrap=each).std(axis=1) for each in (False, True))
    assert_allclose(resampled, normal, 0.05)


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("simulation", tmp_path)
