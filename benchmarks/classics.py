"""`croston`, `holt_winters(dialect="stats")` and `nnetar` (fit plus point forecast), beside R and the Python peers."""

import harness  # isort: skip

import sys
import tracemalloc

import foresight
import numpy as np
import pandas as pd
from parity_classics import intermittent
from statsforecast import StatsForecast, models
from statsmodels.tsa.holtwinters import ExponentialSmoothing

import tsplug
from decomposed import H, Method, Run, compare, hourly, m3


def forecasts(name: str, level: object = None, **parameters: object) -> Run:
    model = tsplug.model(name, **parameters)
    return lambda y, periods: model.fit(y, frequency=periods[0]).forecast(H, level=level).mean


def holt_winters(seasonal: str) -> Method:
    letter = seasonal[0].upper()
    peers: dict[str, Run] = {
        "statsforecast": lambda y, periods: models.HoltWinters(periods[0], letter).forecast(y, H),
        "statsmodels": lambda y, periods: (
            ExponentialSmoothing(
                y, "add", False, seasonal, seasonal_periods=periods[0], initialization_method="heuristic"
            )
            .fit()
            .forecast(H)
        ),
    }
    if seasonal == "multiplicative":  # all that pyforesight has
        peers["pyforesight"] = lambda y, periods: foresight.HoltWinters().forecast(y, H, period=periods[0])
    in_r = f"try(predict(HoltWinters(y, seasonal = '{seasonal}'), {H}), TRUE)"
    return Method(forecasts("holt_winters", dialect="stats", seasonal=seasonal), in_r, peers)


CROSTON = Method(
    forecasts("croston"),
    f"croston(y, {H})",
    {
        "statsforecast": lambda y, periods: models.CrostonClassic().forecast(y, H),
        "pyforesight": lambda y, periods: foresight.Croston().forecast(y, H),
    },
)
NNETAR = Method(forecasts("nnetar"), f"forecast(nnetar(y), {H})", {})
NNETAR_INTERVALS = Method(forecasts("nnetar", (80, 95), conformal=False), f"forecast(nnetar(y), {H}, PI = TRUE)", {})


def one_series() -> None:
    random = np.random.default_rng(0)
    harness.heading("Classical methods and nnetar, a series")
    compare("croston, 30 of 100 values", CROSTON, [(intermittent(random, 100), (1,)) for _ in range(30)])
    compare("croston, 100,000 values", CROSTON, [(intermittent(random, 100_000), (1,))])
    for seasonal in ("additive", "multiplicative"):
        compare(f"Holt-Winters, {seasonal}, 30 monthly M3 series", holt_winters(seasonal), m3(60, 12))
    compare("nnetar, 30 monthly M3 series", NNETAR, m3(60, 12))
    compare("nnetar, 30 yearly and quarterly", NNETAR, m3(60, 1, 4))
    compare("nnetar with intervals, one monthly", NNETAR_INTERVALS, m3(60, 12)[:1])


def many_series(count: int = 20_000, length: int = 100) -> None:
    random = np.random.default_rng(0)
    demands = [intermittent(random, length) for _ in range(count)]
    days = np.tile(pd.date_range("2020-01-01", periods=length), count)
    table = pd.DataFrame({"unique_id": np.arange(count).repeat(length), "ds": days, "y": np.concatenate(demands)})
    peers = {
        "statsforecast": lambda: StatsForecast([models.CrostonClassic()], "D").forecast(H, table),
        "pyforesight, on arrays": lambda: [foresight.Croston().forecast(y, H) for y in demands],
    }
    ours = harness.seconds(
        lambda: tsplug.forecast_many("croston", table, h=H, id="unique_id", time="ds", value="y", level=None)
    )
    harness.heading("A table of intermittent series")
    harness.report(f"croston, {count:,} series", ours, {name: harness.seconds(run) for name, run in peers.items()})


def long_series() -> None:
    harness.heading("Hourly series, a daily season")
    network = Method(forecasts("nnetar", p=3, repeats=5), "", {})
    for name, method in (("Holt-Winters", holt_winters("additive")), ("nnetar(p=3, repeats=5)", network)):
        for y, periods in hourly(10_958, 24), hourly(43_830, 24):
            method.ours(y[:60], periods)
            tracemalloc.start()
            method.ours(y, periods)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            title = f"{name}, {len(y):,} hours ({peak / len(y):.0f} bytes a point)"
            compare(title, method, [(y, periods)], [*method.peers, *["R"] * (method is network)])


if __name__ == "__main__":
    foresight.set_max_threads(1)
    for part in sys.argv[1:] or ("one_series", "many_series", "long_series"):
        globals()[part]()
