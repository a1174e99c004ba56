"""Fits that R saved forecast as R does, and behave as our own. r_reference/saved_fits.R made the files."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from recordings import assert_r_repeats, recorded

FILES = Path(__file__).parent / "files"
ANSWERS = recorded("saved_fits")
DEPARTS = {
    "auto_arima_late_start": {"mean", "intervals"},
    "ets_gaps": {"intervals"},
    "holt_winters_multiplicative": {"intervals"},
    "tbats_trend": {"intervals"},
}
DEATHS, NILE = tsplug.dataset("USAccDeaths"), tsplug.dataset("Nile")
WAVES = pd.DataFrame({"sine": np.sin(np.arange(1, 109)), "cosine": np.cos(np.arange(1, 109))})


def load(name):
    return tsplug.load(FILES / f"{name}.rds")


def ahead(fit, first=100):
    return WAVES[first:].to_dict("list") if fit.history.xreg_names else None


@pytest.mark.parametrize("name", ANSWERS)
def test_forecasts_are_rs_but_where_a_note_says_otherwise(name):
    fit = load(name)
    ours, theirs = fit.forecast(8, ahead(fit), level=95).to_frame(), ANSWERS[name]
    pairs = {"mean": (ours["mean"], theirs["mean"]), "intervals": (ours["upper_95"], theirs["upper95"])}
    missed = {figure for figure, pair in pairs.items() if not np.allclose(*pair, rtol=1e-6, atol=0)}
    assert missed == DEPARTS.get(name, set())
    assert missed <= {figure for note in fit.notes for figure in getattr(note, "figures", ())}


@pytest.mark.parametrize("name", ANSWERS)
def test_saves_simulates_updates_and_refits(name, tmp_path):
    fit = load(name)
    forecast = fit.forecast(8, ahead(fit))
    fit.save(tmp_path / "fit.tsplug")
    again = tsplug.load(tmp_path / "fit.tsplug")
    assert again.forecast(8, ahead(fit)).to_frame().equals(forecast.to_frame())
    assert repr(again) == repr(fit) and again.r_version.startswith("4.5.")
    assert np.isfinite(fit.simulate(8, paths=3, xreg=ahead(fit))).all(axis=None)

    xreg = WAVES[100:101].to_dict("list") if fit.history.xreg_names else None
    later = fit.update(forecast.mean.iloc[:1], xreg)
    assert_allclose(later.forecast(7, ahead(fit, 101)).mean, forecast.mean.iloc[1:], rtol=0.01)
    assert len(fit.update(forecast.mean.iloc[:1], xreg, refit=True).y) == len(fit.y) + 1


@pytest.mark.parametrize(
    ("name", "y"),
    [("arima", DEATHS), ("arima_gaps_fixed", NILE.mask(np.isin(range(100), [29, 30, 98]))), ("ets", DEATHS)],
)
def test_the_series_and_its_times_come_back(name, y):
    pd.testing.assert_series_equal(load(name).y, y.astype(float), check_names=False, rtol=1e-8)


def test_a_series_without_its_regressors_is_said_to_be_so():
    fit = load("arima_xreg")
    assert_allclose(fit.y, NILE - WAVES[:100].to_numpy() @ fit.coef[["sine", "cosine"]])
    assert "fit.apply(y, xreg)" in fit.notes[1]
    whole = fit.apply(NILE, WAVES[:100].to_dict("list"))
    assert_allclose(whole.forecast(8, ahead(fit)).mean, ANSWERS["arima_xreg"]["mean"])


def test_the_model_is_the_one_that_r_fitted():
    assert load("arima_gaps_fixed").model == tsplug.model("arima", order=(3, 0, 0), fixed={"ar2": 0})
    assert load("ets_box_cox").model.text == "ets(box_cox=0.3, biasadj=True, components='ANA', damped=False, alpha=0.4)"
    assert load("holt_winters_multiplicative").model == tsplug.model(
        "holt_winters", dialect="stats", alpha=0.5, beta=False, seasonal="multiplicative"
    )
    assert load("tbats").periods == (3, 12)


@pytest.mark.parametrize("name", ["arima", "auto_arima", "ets", "holt_winters", "tbats_trend"])
def test_the_report_is_that_of_our_own_fit(name):
    saved = load(name)
    own = saved.model.fit(saved.y.round(6))
    assert own.label == saved.label
    pd.testing.assert_series_equal(saved.coef, own.coef, rtol=1e-3, atol=1e-5)
    pd.testing.assert_series_equal(saved.se, own.se, rtol=1e-2)
    figures = ("sigma2", "loglik", "aic", "aicc", "bic")
    assert_allclose(*([getattr(fit, each) for each in figures] for fit in (saved, own)), rtol=1e-4)


def test_a_workspace_gives_its_one_fit_or_asks_which():
    assert tsplug.load(FILES / "one_fit.RData").label == "ARIMA(0,1,1)(0,1,1)[12]"
    with pytest.raises(tsplug.InputError, match=r"fits 'fit', 'other'\. Choose one with name="):
        tsplug.load(FILES / "two_fits.RData")
    assert tsplug.load(FILES / "two_fits.RData", name="other").label == "HoltWinters"
    with pytest.raises(tsplug.InputError, match="Did you mean 'other'"):
        tsplug.load(FILES / "two_fits.RData", name="othr")


def test_the_command_forecasts_from_it_in_a_new_process():
    command = [sys.executable, "-m", "tsplug", "forecast", "--load", FILES / "ets.rds", "-h", "8", "--format", "csv"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert_allclose([float(line.split(",")[1]) for line in printed[1:]], ANSWERS["ets"]["mean"])


@pytest.mark.live_r
def test_r_repeats_its_answers(tmp_path):
    assert_r_repeats("saved_fits", tmp_path)
