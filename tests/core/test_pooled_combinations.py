"""Pooled models with calendars, transforms, hierarchies, saving and the command line, all at once."""

import pickle
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest

import tsplug
from core.test_combinations import CALENDARS, NEW_ROWS, H, data
from tsplug import Transformed, model
from tsplug.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:There is no 95% interval")
TREES = {"pooled": True, "n_estimators": 15, "learning_rate": 0.4, "min_child_samples": 5}
LINEAR = model("sklearn.linear", pooled=True, lags="auto", rolling_means=[3])
MODELS = {
    "lightgbm": model("lightgbm", **TREES),
    "poisson": model("lightgbm", objective="poisson", lags=[1, 2], **TREES),
    "linear": Transformed(LINEAR, "log"),
    "differenced": Transformed(model("sklearn.linear", pooled=True, width=2, calendar="auto"), ["log", "difference"]),
    "knn": model("sklearn.knn", pooled=True, lags=[5, 7, 24]),
    "forest": model("sklearn.extra_trees", pooled=True, calendar="auto", n_estimators=5, strategy="vector"),
    "keras": model("keras.linear", pooled=True, lags=[1], calendar="auto", epochs=3, learning_rate=0.05),
    "combination": model("combination", models=[LINEAR, model("lightgbm", **TREES)]),
}
# Each model and each calendar is tried both alone and in a hierarchy.
CASES = [
    (name, kind, "region/shop" if (row + column) % 2 else None)
    for row, name in enumerate(MODELS)
    for column, kind in enumerate(CALENDARS)
    if (row + column) % 5 < 2
]
SHOPS = [("north", "a"), ("north", "b"), ("south", "c")]


@cache
def table(kind):
    """The rows of shops of three sizes and starts, and the regressors ahead."""
    parts = []
    for seed, (region, shop) in enumerate(SHOPS):
        y, xreg = data(kind, seed)
        y = (10**seed * y[3 * seed :]).to_frame()
        parts.append((y if xreg is None else y.join(data(kind)[1])).assign(region=region, shop=shop))
    future = None if xreg is None else data(kind)[1][-H:].rename_axis("time").reset_index()
    return pd.concat(parts).rename_axis("time").reset_index(), future


def trained(name, kind, hierarchy, rows):
    xreg = "offer" if "offer" in rows else None
    return tsplug.fit_many(MODELS[name], rows, id=["region", "shop"], xreg=xreg, h=H, hierarchy=hierarchy, n_jobs=1)


@cache
def fitted(name, kind, hierarchy):
    rows = table(kind)[0]
    old = rows.time < CALENDARS[kind][-H - NEW_ROWS]
    early = trained(name, kind, hierarchy, rows[old])
    return early, early.update(rows[~old])


def answers(fits, future):
    forecast = fits.forecast(H, future=future, level=80, paths=200)
    return [forecast.forecasts, forecast.total(), forecast.simulate(200)]


@pytest.mark.parametrize(("name", "kind", "hierarchy"), CASES)
def test_forecasts_totals_and_paths_agree(name, kind, hierarchy):
    forecasts, totals, paths = answers(fitted(name, kind, hierarchy)[1], table(kind)[1])
    assert len(totals) == (6 if hierarchy else 3) and forecasts.notna().all(axis=None)
    means = forecasts["mean"].to_numpy().reshape(-1, H)
    assert np.allclose(means.sum(axis=1), totals["mean"])
    assert (totals.lower_80 < totals["mean"]).all() and (totals["mean"] < totals.upper_80).all()
    assert np.allclose(means[:3].mean(axis=1), [55, 550, 5500], rtol=0.25)
    values = paths.iloc[:, -200:].to_numpy()
    inside = (values >= forecasts[["lower_80"]].to_numpy()) & (values <= forecasts[["upper_80"]].to_numpy())
    assert inside[::H].mean() == pytest.approx(0.8, abs=0.15)  # later, a poor model's paths part from its errors
    if hierarchy:
        for each in (means, values.reshape(6, -1)):
            assert np.allclose(each[:3].sum(axis=0), each[-1]) and np.allclose(each[:2].sum(axis=0), each[3])


@pytest.mark.parametrize(("name", "kind", "hierarchy"), [case for case in CASES if case[1] != "factor"])
def test_the_peak_stays_on_its_weekday_and_hour(name, kind, hierarchy):
    forecasts = fitted(name, kind, hierarchy)[1].forecast(H, level=None).forecasts
    # A column has no `freq` to list the holidays ahead.
    ahead = pd.bdate_range(CALENDARS[kind][-H], periods=H) if kind == "holidays" else CALENDARS[kind][-H:]
    assert forecasts.time[:H].tolist() == ahead.tolist()
    if kind != "autumn":
        peaks = forecasts.time[forecasts.groupby(["region", "shop"])["mean"].idxmax()].dt
        assert set(peaks.hour if peaks.tz else peaks.day_of_week) == {4}


@pytest.mark.parametrize(("name", "kind", "hierarchy"), [case for case in CASES if not case[2]])
def test_update_is_apply_on_all_the_rows(name, kind, hierarchy):
    (early, updated), (rows, future) = fitted(name, kind, hierarchy), table(kind)
    together, xreg = updated.forecast(H, future=future, level=None), data(kind)[1]
    for key in SHOPS:
        applied = early[key].apply(rows[rows.shop == key[1]].set_index("time").y, xreg)
        assert np.allclose(applied.forecast(H, xreg, level=None).mean, together[key]["mean"], rtol=1e-6)


def test_each_gives_the_same_in_a_new_process(tmp_path):
    for number, case in enumerate(CASES):
        fitted(*case)[1].save(tmp_path / f"{number}.tsplug")
    code = f"""
import pickle, sys, tsplug
sys.path[:] = {sys.path}
from core.test_pooled_combinations import CASES, answers, table
found = [answers(tsplug.load(f"{{k}}.tsplug"), table(kind)[1]) for k, (_, kind, _) in enumerate(CASES)]
pickle.dump(found, open("answers", "wb"))
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", code], cwd=tmp_path, check=True)
    for case, loaded in zip(CASES, pickle.loads((tmp_path / "answers").read_bytes()), strict=True):
        for got, expected in zip(loaded, answers(fitted(*case)[1], table(case[1])[1]), strict=True):
            assert got.equals(expected), case


@pytest.mark.parametrize(("name", "kind", "hierarchy"), CASES)
def test_the_command_line_saves_and_updates_as_python_does(name, kind, hierarchy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows, future = table(kind)
    old = rows.time < CALENDARS[kind][-H - NEW_ROWS]
    rows[old].to_csv("old.csv", index=False)
    rows[~old].to_csv("new.csv", index=False)
    shared = ["-h", str(H), "--level", "80", *["--timezone", "Europe/Berlin"] * bool(rows.time.dt.tz)]
    first = ["--hierarchy", hierarchy] if hierarchy else ["--id", "region", "--id", "shop"]
    if future is not None:
        data(kind)[1].rename_axis("time").to_csv("future.csv")
        shared += ["--future", "future.csv"]
    first += ["-m", MODELS[name].text, "--save", "fits"]
    for line in (["old.csv", *first], ["new.csv", "--load", "fits", "-o", "out.csv"]):
        with pytest.raises(SystemExit, check=lambda ended: ended.code == 0):
            main(["forecast", *line, *shared])
    expected = fitted(name, kind, hierarchy)[1].forecast(H, future=future, level=80).forecasts
    assert np.allclose(pd.read_csv("out.csv").iloc[:, -3:], expected.iloc[:, -3:])
