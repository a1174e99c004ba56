"""A fit that R saved is the reference of a cross-check, with no R."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tsplug

FILES = Path(__file__).parent / "files"
DEATHS, NILE = tsplug.dataset("USAccDeaths"), tsplug.dataset("Nile")
STEPS = np.arange(1, 101)
WAVES = {"sine": np.sin(STEPS), "cosine": np.cos(STEPS)}
AIRLINE = tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1))
REGRESSION = tsplug.model("arima", order=(1, 0, 1))


@pytest.mark.parametrize(
    ("name", "model", "y", "xreg"),
    [
        ("arima", AIRLINE, DEATHS, None),
        ("arima_css", tsplug.from_r("arima(y, c(2, 1, 1), c(0, 1, 1), method = 'CSS')"), DEATHS, None),
        ("arima_xreg", REGRESSION, NILE, WAVES),
        ("arima_xreg", REGRESSION, NILE, dict(reversed(WAVES.items()))),
        ("arima_xreg", REGRESSION, NILE, {"a": WAVES["sine"], "b": WAVES["cosine"]}),
        ("ets", tsplug.model("ets", components="MAM", damped=True), DEATHS, None),
        ("holt_winters", tsplug.model("holt_winters", dialect="stats"), DEATHS, None),
    ],
)
def test_the_same_model_agrees(name, model, y, xreg):
    check = tsplug.crosscheck(model, y, xreg, against=str(FILES / f"{name}.rds"))
    assert check.verdict == "agree", check.reason
    assert "those that R 4.5." in check.notes[-1]


def test_another_model_differs():
    saved = tsplug.load(FILES / "arima.rds")
    check = tsplug.crosscheck(tsplug.model("arima", order=(1, 1, 0), seasonal=(0, 1, 1)), DEATHS, against=saved)
    assert check.verdict == "differ" and check.theirs.coef == saved.coef.to_dict()


def test_rows_that_r_left_out_are_noted():
    model = tsplug.model("bats", use_box_cox=False, use_trend=False, use_arma_errors=False)
    check = tsplug.crosscheck(model, DEATHS.mask(np.arange(72) == 4), against=FILES / "bats_gaps.rds")
    assert check.verdict == "r-fails" and "last 67 rows" in check.notes[-1]


@pytest.mark.parametrize(("y", "xreg"), [(NILE + 1, WAVES), (NILE.iloc[1:], None), (NILE, {"a": STEPS, "b": STEPS**2})])
def test_other_data_are_refused(y, xreg):
    with pytest.raises(tsplug.InputError, match=r"other data|has the regressors"):
        tsplug.crosscheck(REGRESSION, y, xreg, against=FILES / "arima_xreg.rds")


def test_a_fit_that_is_not_rs_is_refused():
    with pytest.raises(tsplug.InputError, match=r"against=fit\.model"):
        tsplug.crosscheck(AIRLINE, DEATHS, against=AIRLINE.fit(DEATHS))


def test_the_command(tmp_path):
    command = ["crosscheck", "USAccDeaths", "-m", AIRLINE.text, "--against", FILES / "arima.rds"]
    subprocess.run([sys.executable, "-m", "tsplug", *command, "--report", tmp_path / "page.html"], check=True)
    assert "those that R 4.5." in (tmp_path / "page.html").read_text(encoding="utf-8")
