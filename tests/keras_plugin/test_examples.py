"""The example scripts run from end to end, on little data and for one epoch."""

import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives what a script printed, and the number of plots that it saved."""

    def script(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments), "--epochs", "1", "--output", str(tmp_path)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        plt.close("all")
        return capsys.readouterr().out, len(list(tmp_path.glob("*.png")))

    return script


@pytest.fixture
def weather(tmp_path):
    hours = pd.date_range("2009", periods=600, freq="h", name="time")
    values = np.sin(np.arange(600) * np.pi / 12)[:, None] + np.random.default_rng(0).normal(0, 0.2, (600, 2))
    pd.DataFrame(values, hours, ["T", "p"]).to_csv(tmp_path / "weather.csv")
    return tmp_path / "weather.csv"


def test_mortality(run):
    printed, plots = run("mortality.py")
    assert "89 test windows: 29.888" in printed and "14.602504" in printed and "NaN" not in printed and plots == 2


def test_many_steps(run, weather):
    printed, plots = run("many_steps.py", weather, "T", "p")
    assert len(printed.splitlines()) == 3 + 25 and "NaN" not in printed and plots == 5


def test_long_weather(run, weather):
    printed, plots = run("long_weather.py", weather, "--columns", "T", "p", "--rows-an-hour", 1, "--steps", 1)
    assert "mean of the window" in printed and "NaN" not in printed and plots == 4
