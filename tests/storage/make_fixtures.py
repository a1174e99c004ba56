"""Saves the fixtures that are missing, with their forecasts. Every later version must open them.

A fixture is never saved again: it stands for the files that users have. Its name is its model's, and after a hyphen
whatever else it is there for.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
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

LYNX, GAS = tsplug.dataset("lynx").iloc[:40], tsplug.dataset("UKgas").iloc[:40]
PAIR, PETROL = BELTS[["front", "rear"]].iloc[:48], BELTS[["PetrolPrice"]].iloc[:48]
GAPPY = GAS.mask(np.isin(np.arange(40), [7, 20, 21]))
SMALL = {"width": 3, "epochs": 1}


def fitted(name, y=GAS, xreg=None, h=None, frequency=None, **parameters):
    return tsplug.model(name.partition("-")[0], **parameters).fit(y, xreg, frequency, h)


def add(name, *data, **parameters):
    FITS[name] = partial(fitted, name, *data, **parameters)


for name in ("mean", "naive", "snaive", "drift", "window_mean", "tslm", "ses", "holt", "holt_winters"):
    add(name)
    add(f"r.{name}")
for name in ("r.auto_arima", "r.stlf", "r.thetaf"):
    add(name)
for name in ("r.ar_ols", "r.arfima"):
    add(name, LYNX)
add("r.croston", [0, 2, 0, 0, 1, 0, 3, 0, 0, 0, 1, 2] * 4)
add("croston", [0, 2, 0, 0, 1, 0, 3, 0, 0, 0, 1, 2] * 4)
add("holt_winters-stats", GAPPY, dialect="stats", seasonal="multiplicative")
add("nnetar", PAIR["front"], PETROL, p=2, repeats=2, box_cox=0)
for name in ("auto", "dotm", "ces", "subset_ar"):
    add(name)
add("auto-long", tsplug.dataset("cmort").iloc[:220])
add("best", models=["snaive", "ets"])
add("lightgbm", AIR, n_estimators=3)
add("r.nnetar", LYNX, p=2, size=2, repeats=2)
add("r.tbats", use_box_cox=False, use_trend=True, use_damped_trend=False, use_arma_errors=False)
add("r.arima-regressors", PAIR["front"], PETROL, order=(1, 0, 0), include_drift=True)
add("r.tslm-regressors", PAIR["front"], PETROL)
add("r.stlf-arima", method="arima", box_cox=0)
add("arima-css", LYNX, order=(2, 0, 1), method="CSS", dialect="stats")
add("arima-drift", GAPPY, order=(1, 1, 0), seasonal=(0, 0, 1), include_drift=True, box_cox="auto", biasadj=True)
add("ets-gaps", GAPPY, components="AAA")
add("ets-simulated", components="MMM", damped=True, allow_multiplicative_trend=True, npaths=200)
add("ets-box_cox", box_cox=0.2, biasadj=True)
add("holt_winters-simple", initial="simple", seasonal="multiplicative")
add("tslm-regressors", PAIR["front"], PETROL, box_cox=0)
add("snaive-frequency", GAS.to_numpy(), frequency=5)
add("combination-weights", models=["ets", "sklearn.linear"], weights=[0.7, 0.3])
add("on_residuals-learner", first="tslm", second="sklearn.linear")
add("statsmodels.arima-regressors", PAIR["front"], PETROL, order=(1, 0, 1))
add("sklearn.linear-direct", PAIR, PETROL, h=3, width=2, strategy="direct", targets="front")
add("sklearn.knn-vector", PAIR, h=3, width=4, strategy="vector", gap=1, step=2, weights="distance")
add("keras.linear", **SMALL)
add("keras.plain_conv", **SMALL, filters=2)
add("keras.conv", **SMALL, filters=2, kernel_size=2, units=2)
add("keras.feedback_conv", **SMALL, h=3, filters=2, kernel_size=2, units=2)
for name in ("rnn", "gru", "lstm"):
    add(f"keras.{name}", **SMALL, units=2)
for name in ("sequence_lstm", "encoder_decoder", "feedback_lstm"):
    add(f"keras.{name}", **SMALL, h=3, units=2)
add("keras.lstm-long", AIR, width=64, epochs=1, units=2)
add("keras.dense-direct", PAIR, PETROL, **SMALL, h=3, units=2, strategy="direct", targets="front")


def network(inputs, outputs):
    import keras

    return keras.Sequential([keras.Input(inputs), keras.layers.Flatten(), keras.layers.Dense(outputs[0] * outputs[1])])


def ridge():
    from sklearn.linear_model import Ridge

    return Ridge(alpha=2)


FITS["keras.custom"] = lambda: fitted("keras.custom", network=network((3, 1), (1, 1)), **SMALL)
FITS["sklearn.custom"] = lambda: fitted("sklearn.custom", regressor=ridge(), width=3)
FITS["sklearn.linear-applied"] = lambda: fitted("sklearn.linear", AIR.iloc[:100], width=3).apply(AIR.iloc[110:])
FITS["tslm-applied"] = lambda: fitted("tslm", DATED.iloc[:100]).apply(DATED.iloc[105:])

kinds = tsplug.transforms
for name, steps in {
    "log": ["log"],
    "box_cox": [kinds.BoxCox(0.3)],
    "detrend": [kinds.Detrend(2)],
    "difference": [kinds.Difference("season"), kinds.Difference()],
    "standardize": ["standardize"],
    "min_max": ["min_max"],
}.items():
    add(f"transformed-{name}", model=tsplug.model("arima", order=(1, 0, 0)), transforms=steps)


def ending(end, freq, **options):
    return pd.date_range(end=end, periods=60, freq=freq, **options)


# The last times lie just before whatever is special about the calendar: a holiday, a change of the clocks.
for name, index in {
    "rows": pd.RangeIndex(5, 125, 2, name="row"),
    "years": pd.Index(np.arange(1960, 2020)),
    "decimal_weeks": pd.Index(2020 + np.arange(60) / (365.25 / 7)),
    "fiscal_quarters": pd.period_range("2010Q3", periods=60, freq="Q-MAR"),
    "period_days": pd.period_range("2020-01-01", periods=60, freq="D"),
    "year_ends": ending("2020-12-31", "YE"),
    "quarter_starts": ending("2020-10-01", "QS"),
    "mid_months": ending("2020-11-15", pd.DateOffset(months=1)),
    "last_workdays": pd.DatetimeIndex(ending("2020-09-30", "BME").values),
    "third_fridays": pd.DatetimeIndex(ending("2020-11-20", "WOM-3FRI").values),
    "half_months": ending("2020-02-01", "SMS"),
    "weeks": ending("2020-12-20", "W"),
    "days": ending("2020-03-28", "D", tz="Europe/Paris"),
    "days_unsorted": ending("2020-03-28", "D", name="day").delete([3, 4, 9])[::-1],
    "workdays": pd.DatetimeIndex(ending("2020-12-24", "B").values),
    "holidays": ending("2020-12-23", pd.offsets.CDay(holidays=["2020-11-26", "2020-12-25"])),
    "hours": ending("2020-10-25 01:00", "h", tz="Europe/Paris"),
    "hours_fixed_zone": ending("2020-01-01T22:00+05:30", "2h"),
    "seconds": ending("2020-01-01 23:59:50", "10s"),
    "durations": pd.timedelta_range("0s", periods=60, freq="3h"),
    "opening_hours": ending("2020-12-24 15:00", pd.offsets.CustomBusinessHour(holidays=["2020-12-21", "2020-12-25"])),
    "fiscal_weeks": pd.DatetimeIndex(ending("2022-08", pd.offsets.FY5253Quarter(weekday=5, startingMonth=1)).values),
    "fiscal_in_doubt": pd.DatetimeIndex(ending("2015-03", pd.offsets.FY5253Quarter(weekday=5)).values[-16:]),
    "second_workdays": ending("2020-12-23", "2B"),
}.items():
    add(f"tslm-{name}", pd.Series(AIR.to_numpy()[: len(index)], index, name="sales"))

HOURS = pd.Series(AIR.to_numpy(), pd.date_range(end="2020-03-29", periods=144, freq="h", tz="Europe/Paris"))
OFFERS = pd.DataFrame({"offer": np.resize(["none", "poster", "none", "radio", "none"], 40)}, GAS.index)
add("tbats", GAPPY, use_box_cox=True, use_trend=True)
add("tbats-seasons", AIR, frequency=(5.5, 12), use_box_cox=False, use_trend=False)
add("bats")
add("stlf", GAPPY)
add("stlf-arima", PAIR["front"], PETROL, method="arima", box_cox=0)
add("stlf-seasons", HOURS, frequency=(6, 24))
add("thetaf")
add("bagged_ets", num=3)
add("arima-factor", GAS, OFFERS, order=(1, 1, 0))
add("snaive-seasons", HOURS, frequency=(24, 48), period=24)

DAYS = pd.date_range("2024-01-01", periods=40)
SHOPS = pd.concat(
    pd.DataFrame({"opened": day.date(), "shop": shop, "day": DAYS, "y": y.to_numpy(), "offer": OFFERS["offer"].array})
    for day, shop, y in [(DAYS[0], "north", GAS), (DAYS[0], "south", LYNX), (DAYS[1], "west", GAS[::-1])]
).iloc[:-3]


def collection(name, table=SHOPS, **options):
    return tsplug.fit_many(name, table, id=["opened", "shop"], time="day", value="y", **options)


FITS["ets-many"] = partial(collection, "ets", SHOPS.drop(7), absent="zero")
FITS["croston-many"] = partial(collection, "croston", pd.concat([SHOPS, SHOPS[-1:]]))  # one series fails
FITS["tslm-many"] = partial(collection, "tslm", SHOPS.assign(y=SHOPS["y"].mask(SHOPS["day"] > DAYS[33])), xreg="offer")
FITS["ses-hierarchy"] = partial(
    collection, "ses", SHOPS.astype({"opened": str}), hierarchy="opened/shop", absent="zero"
)


def answers(fit):
    """What a fixture must go on giving. Regressors stay at their last values."""
    if isinstance(fit, tsplug.ManyFits):
        table = fit.forecast(3).forecasts
        return {
            "labels": table.select_dtypes(exclude="number").map(str).to_numpy().tolist(),
            "numbers": table.select_dtypes("number").to_numpy().ravel().tolist(),
            "failures": len(fit.failures),
        }
    ahead = fit.history.xreg[[-1] * 3] if fit.history.xreg_names else None
    forecast = fit.forecast(3, {"offer": ["radio", "none", "poster"]} if "offerradio" in fit.coef else ahead)
    return {
        "label": fit.label,
        "times": list(map(str, forecast.index)),
        "numbers": forecast.to_frame().to_numpy().ravel().tolist(),
        "history": [str(fit.y.index[0]), str(fit.y.index[-1]), len(fit.y), fit.frequency],
        "coef": fit.coef.to_dict(),
        "fitted": fit.fitted.to_numpy()[-3:].ravel().tolist(),
    }


if __name__ == "__main__":
    for name, make in FITS.items():
        if not (FOLDER / f"{name}.tsplug").exists():
            fit = make()
            (FOLDER / f"{name}.json").write_text(json.dumps(answers(fit)) + "\n", encoding="utf-8")
            fit.save(FOLDER / f"{name}.tsplug")
            print(name, flush=True)
