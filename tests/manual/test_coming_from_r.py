import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from recordings import ROOT, assert_r_repeats, recorded

R = recorded("vocabulary")
GAS = tsplug.dataset("UKgas")
TABLES = (ROOT / "docs" / "coming-from-r.md").read_text(encoding="utf-8").partition("## What catches")[0]
ROWS = [line.split(" | ") for line in TABLES.splitlines() if line.startswith("| ")]


def spelled(column):
    return [code for row in ROWS for code in re.findall("`([^`]+)`", row[column])]


def test_the_tables_name_every_export_of_forecast():
    named = {code.partition("(")[0] for code in spelled(0)}
    assert [name for name in [*R["exports"], "sarima", "sarima.for"] if name not in named] == []


def test_every_spelling_runs(tmp_path):
    y, new = GAS.iloc[:72], GAS.iloc[72:84]
    wave = pd.DataFrame({"wave": np.sin(np.arange(len(GAS)))}, GAS.index)
    fit = tsplug.model("arima", order=(0, 1, 1)).fit(y, wave)
    names = {name: getattr(tsplug, name) for name in ("model", "diagnostics", "plots", "regressors")}
    names |= {"tsplug": tsplug, "y": y, "new": new, "x": y.to_numpy(), "X": wave.iloc[:72], "Z": wave.iloc[72:84]}
    names |= {"fit": fit, "fc": fit.forecast(12, xreg=wave), "old": tsplug.model("ets", components="ANN").fit(y)}
    names |= {"parts": tsplug.diagnostics.stl(y), "e1": np.diff(y), "e2": np.diff(y) / 2, "ax": plt.axes()}
    names["path"], models = tmp_path / "fit.tsplug", tsplug.models().index
    for code in spelled(1):
        if code not in models:
            eval(code, names)
    plt.close("all")


@pytest.mark.parametrize("case", R["sarima_for"], ids=lambda case: f"{case['order']}{case['seasonal']}")
def test_the_recipe_gives_astsas_forecasts(case):
    model, y = tsplug.model("arima", order=case["order"], seasonal=case["seasonal"]), np.log(GAS)
    forecast = model.fit(y).forecast(6)
    if case["order"][1] + case["seasonal"][1] == 1:
        assert np.abs(forecast.mean - case["mean"]).max() > 1e-3
        constant = np.arange(1, len(y) + 7)
        forecast = model.fit(y, xreg=constant[:-6]).forecast(6, xreg=constant[-6:])
    assert_allclose([forecast.mean, forecast.se], [case["mean"], case["se"]], 1e-5)


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("vocabulary", tmp_path)
