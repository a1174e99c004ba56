"""The commands other than `forecast`."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tsplug
from tsplug import diagnostics

AIR = tsplug.dataset("AirPassengers")


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tsplug", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "scipy", "numba", "matplotlib", "pyarrow"}


@pytest.mark.parametrize("command", ["", "forecast", "backtest", "crosscheck", "diagnose", "models", "plugins"])
def test_each_help_has_examples(run, command):
    assert f"tsplug {command}" in run(f"{command} --help").out.partition("Examples:")[2]


def test_backtest_ranks_the_models(run):
    line = "backtest air.csv -m naive -m snaive -h 3 --initial 120 --step 2 --format csv"
    expected = tsplug.backtest({name: tsplug.model(name) for name in ("naive", "snaive")}, AIR, 3, 120, step=2)
    table = run(line).table.set_index("model")
    assert table.index.tolist() == expected.leaderboard().index.tolist()
    np.testing.assert_allclose(table, expected.leaderboard())
    assert run(f"{line} --table horizons").table["horizon"].tolist() == [1, 2, 3] * 2
    assert run(f"{line} --table forecasts").table.loc[0, ["origin", "time"]].tolist() == ["1958-12-01", "1959-01-01"]


def test_the_ranking_score_is_shown_and_ranks_the_report(run):
    result = run("backtest air.csv -m naive -m snaive --folds 3 --by sMAPE --report scores.html")
    assert "sMAPE" in result.out
    assert 'alt="sMAPE over all horizons"' in Path("scores.html").read_text()


def test_backtest_takes_dates_and_scores_the_distribution(run):
    line = "backtest air.csv -m snaive -h 3 --cutoff 1958-12 --cutoff 1959-12"
    table = run(f"{line} --table forecasts --format csv").table
    assert table["time"].tolist() == [f"{year}-0{month}-01" for year in (1959, 1960) for month in (1, 2, 3)]
    assert {"CRPS", "pinball"} < set(run(f"{line} --by CRPS").out.split())


def test_backtest_of_many_series_and_with_regressors(run):
    table = run("backtest shops.csv --id shop -m naive --folds 1 --table series --format csv").table
    assert table[["shop", "MAE"]].values.tolist() == [["'=1+1", 364 - 347], ["north", 178 - 172]]
    assert run("backtest sales.csv --xreg price -m 'tslm(season=False)' --folds 3 --format csv").table["MAE"][0] < 1e-9


@pytest.mark.live_r
def test_crosscheck_against_r_leaves_its_evidence(run):
    model = "arima(order=(3,0,0), method='CSS')"
    result = run(f'crosscheck cmort --model "{model}" --report check.html --r-code check.R --format json')
    evidence, page = json.loads(result.out), Path("check.html").read_text()
    assert (result.code, evidence["verdict"]) == (0, "agree")
    assert evidence["table"][0]["figure"] == "ar1"
    assert evidence["data_sha256"] in page
    assert "<dt>R</dt>" in page
    assert "order = c(3, 0, 0)" in page
    assert "order = c(3, 0, 0)" in Path("check.R").read_text()


@pytest.mark.parametrize("data", ["Nile", "shops.csv --id shop", "sales.csv --xreg price"])
def test_crosscheck_exits_1_only_where_the_models_differ(run, data):
    if "sales" in data:
        Path("sales.csv").write_text(Path("sales.csv").read_text().replace(",100,", ",103,"))
    line = f"crosscheck {data} -m 'arima(order=(1,0,0))' --against"
    assert run(f"{line} 'arima(order=[1,0,0])'").code == 0
    differing = run(f"{line} 'arima(order=(0,0,1))'")
    assert differing.code == 1
    assert "differ" in differing.out


def test_diagnose_gives_the_librarys_figures(run):
    table = run("diagnose air.csv -m snaive --format csv --plot air.png").table.set_index("check")
    assert table.loc[["rows", "frequency", "ndiffs", "nsdiffs"], "value"].tolist() == [144, 12, 1, 1]
    assert table.loc["KPSS", "value"] == pytest.approx(diagnostics.kpss(AIR).statistic)
    assert table.loc["Ljung-Box of residuals", "meaning"] == "autocorrelated"
    assert Path("air.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("values", [[5], [5, 6], [5, 6, 4], [3] * 30])
def test_diagnose_does_what_a_poor_series_allows(run, values):
    Path("poor.csv").write_text("\n".join(map(str, ["y", *values])))
    result = run("diagnose poor.csv --frequency 4")
    assert result.code == 0, result.err
    assert "not done" in result.out


def test_the_listings(run):
    assert run("models --format csv").table["name"].tolist() == tsplug.models().index.tolist()
    assert run("models arima --format csv").table.set_index("parameter").loc["method", "default"] == "'CSS-ML'"
    assert "auto_arima" in run("models").out
    assert "auto_arima" in run("plugins").out
    assert "native" in [row["name"] for row in json.loads(run("plugins --format json").out)]
    assert "cmort" in run("datasets").out
    assert run("--version").out == f"tsplug {tsplug.__version__}\n"


MISTAKES = {
    "forecast": "DATA is missing",
    "forecast absent.csv": "Cannot read absent.csv",
    "forecast airpasengers": "Did you mean 'AirPassengers'",
    "forecast .": "Cannot read",
    "forecast air.csv -m arma": "Did you mean 'arima'",
    "forecast air.csv -m 'arima(order=(1000000,0,0))'": "order",
    "forecast air.csv -h 0": "horizon",
    "forecast air.csv -h 1000000000": "1,000,000",
    "forecast air.csv -h soon": "--horizon",
    "forecast air.csv -h '7 days'": "Count the data's steps",
    "forecast air.csv --level 120": "level",
    "forecast air.csv --level high": "--level",
    "forecast air.csv --frequency nan": "frequency",
    "forecast air.csv --value passenger": "Did you mean 'Passengers'",
    "forecast air.csv -o air.csv": "would overwrite an input",
    "forecast air.csv -o a.csv --report a.csv": "would overwrite the file of --output",
    "forecast air.csv -o nowhere/a.csv": "no folder nowhere",
    "forecast air.csv -o a.doc": "End the name in .csv",
    "forecast air.csv --plot a.bmp": "End the name in .png",
    "forecast air.csv --future air.csv": "--xreg",
    "forecast air.csv --load sales.csv": "sales.csv",
    "forecast --load absent.tsplug": "absent.tsplug",
    "forecast air.csv --frequency 12,year": "--frequency",
    "forecast air.csv --absent zero": "--absent is for many series",
    "forecast air.csv --quantiles 95": "probabilit",
    "forecast air.csv --total --paths 5": "Choose one",
    "forecast air.csv -m naive --paths 0": "paths",
    "forecast air.csv --refit": "need --load",
    "forecast sales.csv": "'units', 'price'. Choose one with --value",
    "forecast sales.csv --xreg price": "--future",
    "forecast sales.csv --xreg price,units": "Every column",
    "forecast sales.csv --xreg price --future air.csv": "In --future air.csv: Unknown column 'price'",
    "forecast sales.csv --xreg price --future sales.csv": "no row for 1952-01-01",
    "forecast shops.csv": "--id",
    "forecast shops.csv --id shop --wide": "Choose one",
    "forecast shops.csv --id shop --plot a.png": "--plot is for one series",
    "forecast shops.csv --id shop --jobs 0": "n_jobs",
    "backtest air.csv -m naive --initial 500": "initial",
    "backtest air.csv -m naive --refit sometimes": "--refit",
    "backtest air.csv -m naive --window wide": "window",
    "backtest air.csv -m naive --by RSME": "Did you mean 'RMSE'",
    "backtest air.csv -m naive --table series": "--id",
    "backtest sales.csv --xreg price -m naive": "regressors",
    "crosscheck air.csv -m naive --against naive --r-code a.R": "--r-code needs a model that runs in R",
    "diagnose sales.csv": "--value",
    "models arma": "Did you mean 'arima'",
}


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_exits_2_and_names_its_cause(run, line):
    result = run(line)
    assert (result.code, result.out) == (2, "")
    assert MISTAKES[line] in result.err
    assert "Traceback" not in result.err
