import runpy
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from recordings import ROOT


@pytest.fixture
def run(monkeypatch, tmp_path, capsys):
    def printed_and_plotted(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, "--output", str(tmp_path / "plots"), *map(str, arguments)])
        with matplotlib.rc_context({"savefig.dpi": 20}):
            runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out, {path.stem for path in (tmp_path / "plots").glob("*.png")}

    return printed_and_plotted


def rows(printed, label):
    """The numbers of each printed row that has this label."""
    lines = (line.removeprefix(label) for line in printed.splitlines() if line.startswith(f"{label} "))
    return np.array([line.split() for line in lines], dtype=float)


def test_synthetic_series(run):
    printed, plotted = run("synthetic_series")
    assert plotted == {"generators", "contributions", "training", "forecasts"}
    for regression in ("least squares", "dense regression"):
        recovered, one_day, whole_year = rows(printed, regression)
        assert_allclose(recovered, [500, 0.1, 40], rtol=0.02)
        assert one_day[1] == whole_year[1] == pytest.approx(25, rel=0.1)
    for name in ("dense AR(7)", "two-stage ARMA(7,7)", "statsmodels ARIMA(7,1,7)"):
        one_day, whole_year = rows(printed, name)
        assert 25 < one_day[1] < 45 < whole_year[1]  # no honest forecast beats the noise


@pytest.mark.filterwarnings("ignore:.*no row")
def test_classical_autoregression(run, tmp_path):
    days = 5 * 365
    values = tsplug.synthetic.seasonality(days, 365, 5) + tsplug.synthetic.autoregressive(days, [0.6])
    daily = pd.Series(values.to_numpy(), pd.date_range("2001-01-01", periods=days, name="Date"), name="Temp")
    daily.drop(daily.index[[400, 1500]]).to_csv(tmp_path / "daily.csv")
    printed, plotted = run("classical_autoregression", "--temperatures", tmp_path / "daily.csv")
    kinds = ("lags", "correlogram", "decomposition", "forecasts", "residuals")
    assert plotted == {f"{series}_{kind}" for series in ("passengers", "temperatures") for kind in kinds}
    assert_allclose(rows(printed, "statsmodels AR(14)"), rows(printed, "least squares AR(14)"))

    y = tsplug.dataset("AirPassengers").to_numpy()
    line = np.polynomial.Polynomial.fit(y[:108], y[12:120], 1)
    blocks = np.concatenate([line(y[108:120]), line(line(y[108:120]))])
    assert rows(printed, "polynomial in lag 12")[0, 0] == pytest.approx(
        np.mean((y[120:] - blocks) ** 2) ** 0.5, abs=0.01
    )
