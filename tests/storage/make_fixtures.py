"""Saves the fixtures that are missing, with their forecasts. Every later version must open them.

`--replace NAME ...` saves those again, which gives up on the files that users have saved with them.
"""

import argparse
import json
from pathlib import Path

import pandas as pd

import tsplug

FOLDER = Path(__file__).with_name("fixtures")
AIR = tsplug.dataset("AirPassengers")
DATED = AIR.set_axis(pd.date_range("1949-01-31", periods=144, freq="ME", tz="America/New_York"))
PERIODS = AIR.set_axis(pd.period_range("1949-01", periods=144, freq="M"))
BELTS = tsplug.dataset("Seatbelts")
AIRLINE = {"order": (0, 1, 1), "seasonal": (0, 1, 1), "box_cox": 0}
STEPS = ["log", "box_cox", "detrend", "difference", "standardize", "min_max"]

FITS = {
    "arima": lambda: tsplug.model("arima", **AIRLINE).fit(DATED.drop(DATED.index[30])),
    "auto_arima": lambda: tsplug.model("auto_arima").fit(BELTS["drivers"], BELTS[["law"]]),
    "ets": lambda: tsplug.model("ets").fit(PERIODS),
    "combination": lambda: tsplug.model("combination", models=["drift", "snaive", "mean", "window_mean"]).fit(AIR),
    "on_residuals": lambda: tsplug.OnResiduals(tsplug.model("tslm"), tsplug.model("ses")).fit(AIR),
    "transformed": lambda: tsplug.Transformed(tsplug.model("naive"), STEPS).fit(AIR),
    "statsmodels.arima": lambda: tsplug.model("statsmodels.arima", **AIRLINE).fit(AIR),
    "statsmodels.autoreg": lambda: tsplug.model("statsmodels.autoreg").fit(AIR.to_numpy()),
    "statsmodels.var": lambda: tsplug.model("statsmodels.var").fit(BELTS[["front", "rear"]]),
    "r.arima": lambda: tsplug.model("r.arima", **AIRLINE).fit(AIR),
    "r.ets": lambda: tsplug.model("r.ets", components="AAA").fit(AIR),
    "keras.dense": lambda: tsplug.model("keras.dense", width=3, units=4, epochs=2).fit(AIR),
    "sklearn.linear": lambda: tsplug.model("sklearn.linear", width=3).fit(AIR),
    "sklearn.knn": lambda: tsplug.model("sklearn.knn", width=3).fit(AIR),
    "sklearn.extra_trees": lambda: tsplug.model("sklearn.extra_trees", width=3, n_estimators=2).fit(AIR),
}


def answers(fit):
    """What a fixture must go on giving. Regressors stay at their last values."""
    forecast = fit.forecast(3, fit.history.xreg[[-1] * 3] if fit.history.xreg_names else None)
    numbers = forecast.to_frame().to_numpy().ravel().tolist()
    return {"label": fit.label, "times": list(map(str, forecast.index)), "numbers": numbers}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replace", nargs="+", default=[], choices=list(FITS), metavar="NAME")
    replaced = parser.parse_args().replace
    FOLDER.mkdir(exist_ok=True)
    for name, fitted in FITS.items():
        if name in replaced or not (FOLDER / f"{name}.tsplug").exists():
            fit = fitted()
            (FOLDER / f"{name}.json").write_text(json.dumps(answers(fit)) + "\n", encoding="utf-8")
            fit.save(FOLDER / f"{name}.tsplug")
            print(name)
