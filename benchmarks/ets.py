"""`ets` and its presets, fit plus forecast with intervals, beside R and five Python libraries.

pyforesight gives no intervals, and smooth only the widest.
"""

import harness  # isort: skip

import sys
import tracemalloc
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import foresight
import numpy as np
import pandas as pd
from skforecast.stats import Ets
from smooth import ES
from statsforecast import models
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

import tsplug
import tsplug_r

H = 12
LEVELS = [80, 95]
SLOW_IF_LONG = ("smooth", "pyforesight")
Job = tuple[np.ndarray, int]  # a series and its frequency


class Method(NamedTuple):
    ours: tsplug.Forecaster
    in_r: str
    peers: dict[str, Callable[[np.ndarray, int], object]]


def in_statsforecast(components: str, damped: bool | None = None) -> Callable[[np.ndarray, int], object]:
    return lambda y, period: models.AutoETS(period, components, damped).forecast(y, H, level=LEVELS)


def in_skforecast(components: str, damped: bool | None = None) -> Callable[[np.ndarray, int], object]:
    return lambda y, period: Ets(period, components, damped).fit(y).predict_interval(H)


def in_smooth(components: str) -> Callable[[np.ndarray, int], object]:
    return lambda y, period: ES(components, [period]).fit(y).predict(H, interval="prediction")


def in_pyforesight(model: foresight.Model) -> Callable[[np.ndarray, int], object]:
    return lambda y, period: model.forecast(y, H, period)


def in_statsmodels(trend: str | None, season: str | None) -> Callable[[np.ndarray, int], object]:
    def run(y: np.ndarray, period: int) -> object:
        fit = ETSModel(pd.Series(y), trend=trend, seasonal=season, seasonal_periods=period).fit(disp=False)
        return fit.get_prediction(len(y), len(y) + H - 1).summary_frame()

    return run


def preset(name: str, in_r: str, components: str) -> Method:
    trend, season = ("add" if letter == "A" else None for letter in components[1:])
    peers = {"statsforecast": in_statsforecast(components, False), "skforecast": in_skforecast(components, False)}
    peers |= {"smooth": in_smooth(components), "pyforesight": in_pyforesight(foresight.Ets(components))}
    return Method(tsplug.model(name), f"{in_r}(y, {H})", peers | {"statsmodels": in_statsmodels(trend, season)})


AUTOMATIC = Method(
    tsplug.model("ets"),
    f"forecast(ets(y), {H})",
    {
        "statsforecast": in_statsforecast("ZZZ"),
        "skforecast": in_skforecast("ZZZ"),
        "smooth": in_smooth("ZXZ"),
        "pyforesight": in_pyforesight(foresight.AutoEts()),
    },
)


def forecast(model: tsplug.Forecaster, y: np.ndarray, frequency: int) -> object:
    result = model.fit(y, frequency=frequency).forecast(H)
    return result.mean, result.lower[95], result.upper[95]


def seconds_in_r(call: str, jobs: Sequence[Job]) -> float:
    loop = f"function(jobs) {{library(forecast); for (y in jobs) suppressWarnings({call})}}"
    tsplug_r.seconds(loop, jobs=[tsplug_r.Ts(jobs[0][0][:40], min(jobs[0][1], 4))])
    return tsplug_r.seconds(loop, jobs=[tsplug_r.Ts(*job) for job in jobs])


def compare(title: str, method: Method, jobs: Sequence[Job], without: Collection[str] = ()) -> None:
    """Print the time a series."""

    def a_series(run: Callable[[np.ndarray, int], object], repeats: int) -> float:
        y, period = jobs[-1]
        taken = harness.seconds(lambda: [run(*job) for job in jobs], repeats, lambda: run(y[:40], min(period, 4)))
        return taken / len(jobs)

    peers = {name: a_series(run, 2) for name, run in method.peers.items() if name not in without}
    if "R" not in without:
        peers["R"] = seconds_in_r(method.in_r, jobs) / len(jobs)
    harness.report(title, a_series(lambda y, period: forecast(method.ours, y, period), 5), peers)


def simulated(length: int, period: int = 1, gaps: float = 0) -> Job:
    """A positive random walk with noise, times a season."""
    random = np.random.default_rng(length + period)
    level = 1000 * np.exp(random.normal(size=length).cumsum() / np.sqrt(length) / 3)
    y = level * np.resize(1 + 0.1 * random.normal(size=period), length) * (1 + 0.02 * random.normal(size=length))
    y[random.choice(np.arange(10, length), int(gaps * length), replace=False)] = np.nan
    return y, period


def competition() -> None:
    harness.heading("Exponential smoothing on M3 series, a series")
    jobs = [(each.y, each.frequency) for each in harness.m3_sample(60, seed=11)]
    compare("ets, 60 series", AUTOMATIC, jobs)
    for period, name in ((1, "yearly"), (4, "quarterly"), (12, "monthly")):
        some = [job for job in jobs if job[1] == period]
        compare(f"ets, the {len(some)} {name} ones", AUTOMATIC, some, without=("R", "skforecast"))


def presets() -> None:
    harness.heading("One form of exponential smoothing on 60 M3 series, a series")
    jobs = [(each.y, each.frequency) for each in harness.m3_sample(60, seed=11)]
    compare("ses", preset("ses", "ses", "ANN"), jobs)
    compare("holt", preset("holt", "holt", "AAN"), jobs)
    compare("holt_winters", preset("holt_winters", "hw", "AAA"), [job for job in jobs if job[1] > 1])


def other_shapes() -> None:
    harness.heading("ets on other shapes of data")
    compare("30 points", AUTOMATIC, [simulated(30)] * 10)
    compare("Daily with a weekly season, 3 years", AUTOMATIC, [simulated(1095, 7)])
    compare("Hourly, 30 days", AUTOMATIC, [simulated(720, 24)], without=["skforecast", "pyforesight"])
    compare(
        "Monthly, 20 years, 5% gaps", AUTOMATIC, [simulated(240, 12, 0.05)], without=AUTOMATIC.peers.keys() - {"smooth"}
    )
    compare("Hourly, one year", AUTOMATIC, [simulated(8760, 24)], without=["R", "skforecast", *SLOW_IF_LONG])
    for length, slow in (
        (10_000, ()),
        (100_000, ("R", "skforecast", *SLOW_IF_LONG)),
        (1_000_000, ("R", *AUTOMATIC.peers)),
    ):
        job = simulated(length)
        tracemalloc.start()
        forecast(AUTOMATIC.ours, *job)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        compare(f"{length:,} points ({peak / length:.0f} bytes a point)", AUTOMATIC, [job], slow)


if __name__ == "__main__":
    foresight.set_max_threads(1)
    for part in sys.argv[1:] or ("competition", "presets", "other_shapes"):
        globals()[part]()
