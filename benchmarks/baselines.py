"""The baselines and `tslm` on one series, fit plus forecast with intervals, beside R, statsforecast and statsmodels.

statsforecast's models take and return arrays, so ours are timed to their arrays too, and then to a table.
"""

import harness  # isort: skip

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from statsforecast import StatsForecast, models
from statsmodels.api import OLS

import tsplug
import tsplug_r

H, PERIOD = 12, 12
LEVELS = [80, 95]
BASELINES = {
    "mean": (models.HistoricAverage(), "meanf(y, 12)"),
    "naive": (models.Naive(), "naive(y, 12)"),
    "snaive": (models.SeasonalNaive(PERIOD), "snaive(y, 12)"),
    "drift": (models.RandomWalkWithDrift(), "rwf(y, 12, drift = TRUE)"),
}


def walk(length: int, period: int = PERIOD) -> np.ndarray:
    random = np.random.default_rng(length)
    return random.normal(size=length).cumsum() + np.resize(random.normal(size=period), length)


def a_call(job: Callable[[], object], calls: int) -> float:
    return harness.seconds(lambda: [job() for _ in range(calls)], 3, job) / calls


def a_call_in_r(call: str, calls: int, **data: object) -> float:
    loop = f"function(calls, {', '.join(data)}) {{library(forecast); for (i in seq_len(calls)) {call}}}"
    return min(tsplug_r.seconds(loop, calls=calls, **data) for _ in range(2)) / calls


def to_arrays(model: tsplug.Forecaster, y: np.ndarray) -> object:
    return model.fit(y, frequency=PERIOD).forecast(H).intervals


def to_table(model: tsplug.Forecaster, y: pd.Series) -> object:
    return model.fit(y).forecast(H).to_frame()


def baselines() -> None:
    harness.heading("Baselines, one series")
    y = walk(120)
    dated = pd.Series(y, pd.date_range("2000-01-01", periods=len(y), freq="MS"))
    frame = pd.DataFrame({"unique_id": 0, "ds": dated.index, "y": y})
    for name, (peer, in_r) in BASELINES.items():
        model = tsplug.model(name)
        peers = {
            "statsforecast": a_call(partial(StatsForecast([peer], "MS").forecast, df=frame, h=H, level=LEVELS), 20),
            "R": a_call_in_r(in_r, 100, y=tsplug_r.Ts(y, PERIOD)),
        }
        harness.report(f"{name}, 120 dated points to a table", a_call(partial(to_table, model, dated), 200), peers)
        for length, calls in ((120, 500), (1_000_000, 3)):
            plain = walk(length)
            peers = {"statsforecast": a_call(partial(peer.forecast, plain, H, level=LEVELS), calls)}
            harness.report(
                f"{name}, {length:,} points to arrays", a_call(partial(to_arrays, model, plain), calls), peers
            )


def regression(length: int, period: int, regressors: int, calls: int) -> None:
    y, x = walk(length, period), np.random.default_rng(0).normal(size=(length + H, regressors))
    past, future = (x[:-H], x[-H:]) if regressors else (None, None)

    def in_statsmodels() -> object:
        time = np.arange(length + H)
        design = np.column_stack([time, np.eye(period)[time % period], x])
        return OLS(y, design[:-H]).fit(method="qr").get_prediction(design[-H:]).summary_frame()

    names = [f"x{column}" for column in range(regressors)]
    formula = " + ".join(["y ~ trend", *["season"] * (period > 1), *names])
    call, data = f"forecast(tslm({formula}), h = {H})", {"y": tsplug_r.Ts(y, period)}
    if regressors:
        call = f"forecast(tslm({formula}, data.frame(past)), data.frame(future))"
        data |= {"past": tsplug_r.Matrix(x[:-H], names), "future": tsplug_r.Matrix(x[-H:], names)}
    peers = {"statsmodels": a_call(in_statsmodels, calls), "R": a_call_in_r(call, calls, **data)}
    model = tsplug.model("tslm")
    ours = a_call(lambda: model.fit(y, past, period).forecast(H, future).to_frame(), calls)
    harness.report(f"{length:,} points, period {period}, {regressors} regressors", ours, peers)


def regressions() -> None:
    harness.heading("tslm, to a table")
    regression(30, 1, 0, 50)
    regression(120, 12, 0, 50)
    regression(1_000, 7, 20, 10)
    regression(8_760, 168, 0, 1)
    regression(100_000, 24, 20, 1)
    regression(1_000_000, 1, 0, 1)


if __name__ == "__main__":
    baselines()
    regressions()
