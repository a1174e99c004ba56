"""A new plugin from `tsplug plugins new`, and the example, installed with pip and then used."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tsplug
from recordings import ROOT
from tsplug.cli import main


def tsplug_command(*arguments):
    with pytest.raises(SystemExit) as ended:
        main([str(each) for each in arguments])
    return ended.value.code


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Both packages' sources, and under site/ what pip made of them, without the network."""
    folder = tmp_path_factory.mktemp("distributions")
    shutil.copytree(ROOT / "examples" / "tsplug-structural", folder / "tsplug-structural")
    assert tsplug_command("plugins", "new", "My-Walk", "--folder", folder) == 0
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", "site"]
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "install", *options]
    subprocess.run([*pip, "./tsplug-structural", "./tsplug-my-walk"], cwd=folder, check=True)
    return folder


@pytest.fixture
def installed(folder, monkeypatch, fresh_registry):
    monkeypatch.syspath_prepend(folder / "site")


@pytest.mark.parametrize("package", ["tsplug-my-walk", "tsplug-structural"])
def test_a_packages_own_tests_pass(folder, package):
    variables = os.environ | {"PYTHONPATH": str(folder / "site"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q"]
    finished = subprocess.run(command, cwd=folder / package, env=variables, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stdout


@pytest.mark.usefixtures("installed")
class TestInstalled:
    def test_both_are_listed(self):
        listed = tsplug.plugins().loc[["structural", "my_walk"], ["distribution", "version", "models"]]
        assert listed.to_numpy().tolist() == [
            ["tsplug-structural", "0.1.0", ["structural"]],
            ["tsplug-my-walk", "0.1.0", ["my_walk"]],
        ]

    def test_the_new_plugin_forecasts_with_intervals(self):
        forecast = tsplug.model("my_walk", damping=0).fit(tsplug.dataset("Nile")).forecast(2)
        assert forecast.mean.to_dict() == {1971: 740, 1972: 740}
        assert (forecast.lower[95] < 740).all()

    def test_the_example_forecasts_from_the_command_line(self, tmp_path):
        assert tsplug_command("forecast", "UKgas", "-m", "structural", "--horizon", 3, "-o", tmp_path / "f.csv") == 0
        expected = tsplug.model("structural").fit(tsplug.dataset("UKgas")).forecast(3).mean
        assert pd.read_csv(tmp_path / "f.csv")["mean"].tolist() == pytest.approx(expected.tolist())

    def test_the_example_finds_the_published_variances(self):
        # The Nile's local level model, in Durbin and Koopman (2012, section 2.10.3).
        fit = tsplug.model("structural", slope=False).fit(tsplug.dataset("Nile"))
        assert fit.coef.tolist() == pytest.approx([15099, 1469.1], 1e-3)

    def test_the_example_is_backtested(self):
        y, structural = tsplug.dataset("UKgas"), tsplug.model("structural")
        errors = tsplug.backtest(structural, y, h=2, initial=105).errors
        np.testing.assert_allclose(
            errors.iloc[0], y.iloc[105:107] - structural.fit(y.iloc[:105]).forecast(2).mean.to_numpy()
        )

    def test_the_example_is_saved_and_loaded(self, tmp_path):
        fit = tsplug.model("structural").fit(tsplug.dataset("UKgas"))
        fit.save(tmp_path / "structural.tsplug")
        assert tsplug.load(tmp_path / "structural.tsplug").forecast(8).to_frame().equals(fit.forecast(8).to_frame())


@pytest.mark.parametrize("name", ["", "../up", "2fast", "class", "a b", "é", "x" * 51, "arima", "native"])
def test_a_bad_or_taken_name_writes_nothing(tmp_path, name):
    with pytest.raises(tsplug.InputError, match=r"cannot name a plugin|already a model or a plugin"):
        tsplug.scaffold.new_plugin(name, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_an_existing_package_is_not_overwritten(tmp_path):
    module = tsplug.scaffold.new_plugin("mine", tmp_path) / "tsplug_mine.py"
    module.write_text("my work")
    with pytest.raises(tsplug.InputError, match="cannot be created"):
        tsplug.scaffold.new_plugin("mine", tmp_path)
    assert module.read_text() == "my work"
