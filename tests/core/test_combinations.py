"""Every model with every kind of data: features that each work alone must work together."""

import pickle
import subprocess
import sys
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sktime.forecasting.trend import PolynomialTrendForecaster

import tsplug
from awkward_series import awkward
from tsplug import Transformed, model

pytestmark = pytest.mark.filterwarnings("ignore:There is no 95% interval")
H, NEW_ROWS, AWKWARD_SERIES = 9, 11, 60
QUICK = {"use_arma_errors": False, "use_damped_trend": False}
MODELS = {name: model(name) for name in ("snaive", "tslm", "ets", "thetaf", "stlf", "croston", "dotm", "ces")} | {
    "arima": model("arima", order=(1, 0, 0), seasonal=(0, 1, 1), box_cox=0, biasadj=True),
    "stlf_arima": model("stlf", method="arima", box_cox=0.5),
    "tbats": model("tbats", use_box_cox=True, use_trend=False, **QUICK),
    "bats": model("bats", use_box_cox=False, use_trend=True, **QUICK),
    "bagged_ets": model("bagged_ets", num=3, components="ANA"),
    "stats": model("holt_winters", dialect="stats", seasonal="multiplicative"),
    "nnetar": model("nnetar", p=1, size=1, repeats=2, decay=0.1, box_cox=0),
    "transformed": Transformed(model("thetaf"), ["log", "standardize"]),
    "differenced": Transformed(model("arima", order=(0, 0, 1)), ["log", "difference"]),
    "on_residuals": tsplug.OnResiduals("tslm", "ses"),
    "combination": model("combination", models=["thetaf", "tslm"]),
    "best": model("best", models=["snaive", "thetaf"]),
    "auto": model("auto"),
    "subset_ar": model("subset_ar", difference=True, box_cox=0),
    "lightgbm": model("lightgbm", n_estimators=10, learning_rate=0.3),
    "sktime": model("sktime.custom", forecaster=PolynomialTrendForecaster()),
    "windows": Transformed(model("sklearn.linear", width=7), "log"),
}
NEW = ["thetaf", "stlf", "croston", "dotm", "ces", "tbats", "bats", "bagged_ets", "stats", "nnetar"]
NEW += ["auto", "subset_ar", "best", "lightgbm"]


def ending(end, freq, rows=130, **options):
    return pd.date_range(end=end, periods=rows, freq=freq, **options)


# Something special lies among the first rows, among the new ones, or just ahead.
WORKDAYS = pd.offsets.CDay(holidays=["2024-09-02", "2024-11-28", "2024-12-10", "2024-12-25"])
CALENDARS = {
    "gaps": ending("2024-12-31", "D"),
    "holidays": ending("2024-12-30", WORKDAYS),
    "spring": ending("2024-03-31 06:00", "h", 240, tz="Europe/Berlin"),
    "autumn": ending("2024-10-27 14:00", "h", 240, tz="Europe/Berlin"),
    "factor": ending("2024-12-31", "D"),
}
NEEDS = {"gaps": "missing", "factor": "regressors"}
CASES = [
    (name, kind)
    for name in MODELS
    for kind in CALENDARS
    if kind not in NEEDS or getattr(MODELS[name].can(), NEEDS[kind])
]


@cache
def data(kind, seed=0):
    """The history, and the regressors of its times and those ahead."""
    times, random = CALENDARS[kind], np.random.default_rng(seed)
    peak = times.hour == 4 if times.tz else times.day_of_week == 4
    y = pd.Series(50 * (1 + 0.5 * peak) * np.exp(random.normal(0, 0.03, len(times))), times, name="y")
    if kind == "gaps":
        y.iloc[[20, 21, 60]] = np.nan
    if kind != "factor":
        return y[:-H], None
    offer = pd.DataFrame({"offer": random.choice(["none", "poster", "radio"], len(times))}, times)
    return (y + 10 * (offer.offer == "radio")).rename("y")[:-H], offer


@cache
def fitted(name, kind):
    y, xreg = data(kind)
    return MODELS[name].fit(y[:-NEW_ROWS], xreg).update(y[-NEW_ROWS:], xreg)


def answers(fit, xreg):
    forecast = fit.forecast(H, xreg, bootstrap=True, floor=49, paths=40)
    return [fit.forecast(H, xreg).to_frame(), forecast.to_frame(), forecast.total(), fit.residuals]


@pytest.mark.parametrize(("name", "kind"), CASES)
def test_update_is_apply_on_all_the_rows(name, kind):
    y, xreg = data(kind)
    applied = MODELS[name].fit(y[:-NEW_ROWS], xreg).apply(y, xreg)
    for got, expected in zip(answers(fitted(name, kind), xreg), answers(applied, xreg), strict=True):
        assert got.index.equals(expected.index) and np.allclose(got, expected, rtol=1e-9, equal_nan=True)


@pytest.mark.parametrize(("name", "kind"), CASES)
def test_paths_totals_quantiles_and_the_floor_describe_one_distribution(name, kind):
    fit, xreg = fitted(name, kind), data(kind)[1]
    free = fit.forecast(H, xreg, 80, paths=600)
    table, paths, total = free.to_frame(), free.paths(), free.total()
    assert table.index.equals(CALENDARS[kind][-H:]) and paths.index.equals(table.index)
    assert np.allclose(free.quantiles([0.1, 0.9]), table[["lower_80", "upper_80"]])
    inside = paths.ge(table.lower_80, axis=0) & paths.le(table.upper_80, axis=0)
    if MODELS[name].can().intervals:  # conformal ones follow the errors' own shape, and the paths are normal
        assert inside.mean(axis=None) == pytest.approx(0.8, abs=0.05)
    assert total["lower_80"] < total["mean"] < total["upper_80"] and total["mean"] == pytest.approx(table["mean"].sum())
    floor = table["mean"].median()
    floored = fit.forecast(H, xreg, 80, paths=600, floor=floor)
    assert floored.to_frame().equals(table.clip(lower=floor)) and floored.paths().equals(paths.clip(lower=floor))
    assert floored.total().min() >= H * floor and floored.total()["upper_80"] >= total["upper_80"]


@pytest.mark.parametrize("kind", ["holidays", "spring"])
@pytest.mark.parametrize("name", sorted(set(MODELS) - {"croston", "differenced", "sktime", "windows"}))
def test_the_peak_stays_on_its_weekday_and_hour(name, kind):
    peak = fitted(name, kind).forecast(H, level=None).mean.idxmax()
    assert (peak.hour if peak.tz else peak.day_of_week) == 4


@pytest.mark.parametrize(("name", "kind"), [case for case in CASES if case[1] != "holidays"])
def test_a_series_in_a_table_is_forecast_as_it_is_alone(name, kind):
    y, xreg = data(kind)
    table = pd.concat(
        pd.DataFrame({"id": seed, "y": data(kind, seed)[0][seed:]}).rename_axis("time").reset_index() for seed in (0, 1)
    )
    regressors = {}
    if xreg is not None:
        table, regressors = table.join(xreg, on="time"), {"future": xreg[-H:].rename_axis("time").reset_index()}
    old = table.time < y.index[-NEW_ROWS]
    fits = tsplug.fit_many(MODELS[name], table[old], xreg=None if xreg is None else "offer", n_jobs=1)
    together = fits.update(table[~old]).forecast(H, **regressors, floor=49, paths=40)
    alone = fitted(name, kind).forecast(H, xreg, floor=49, paths=40)
    assert together[0].index.equals(alone.index) and np.allclose(together[0], alone.to_frame(), equal_nan=True)
    assert np.allclose(together.total().iloc[0, 1:].to_numpy(float), alone.total())


def test_each_gives_the_same_in_a_new_process(tmp_path):
    cases = [case for case in CASES if case[0] != "sktime"]  # which is never saved
    for number, case in enumerate(cases):
        fitted(*case).save(tmp_path / f"{number}.tsplug")
    (tmp_path / "regressors").write_bytes(pickle.dumps([data(kind)[1] for _, kind in cases]))
    code = f"""
import pickle, sys, tsplug
sys.path[:] = {sys.path}
from core.test_combinations import answers
regressors = pickle.load(open("regressors", "rb"))
pickle.dump([answers(tsplug.load(f"{{k}}.tsplug"), x) for k, x in enumerate(regressors)], sys.stdout.buffer)
"""
    printed = subprocess.check_output([sys.executable, "-W", "ignore", "-c", code], cwd=tmp_path)
    for case, loaded in zip(cases, pickle.loads(printed), strict=True):
        for got, expected in zip(loaded, answers(fitted(*case), data(case[1])[1]), strict=True):
            assert got.equals(expected), case


@pytest.mark.parametrize("name", NEW)
def test_awkward_series_give_sound_paths_or_a_clear_error(name):
    random, sound = np.random.default_rng(0), 0
    for _ in range(AWKWARD_SERIES):
        y, frequency = awkward(random), int(random.choice([1, 2, 4, 12]))
        with suppress(tsplug.InputError, tsplug.FitError):
            fit = MODELS[name].fit(np.abs(y) if random.random() < 0.7 else y, frequency=frequency)
            forecast = fit.forecast(5, level=50, paths=20)
            assert np.isfinite(forecast.mean).all() and len(fit.residuals) == len(y) and fit.label in str(fit)
            lower, upper, _ = forecast.intervals
            assert forecast.notes or ((lower < upper).all() and np.isfinite([lower, upper]).all()), y.tolist()
            assert not fit.update(y[-1:]).simulate(3, 20, bootstrap=True).isna().any(axis=None), y.tolist()
            sound += 1
    assert sound >= AWKWARD_SERIES / 10
