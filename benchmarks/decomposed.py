"""`thetaf`, `stlf` and `bagged_ets` (fit plus forecast), `mstl` and `clean`, beside R, statsforecast and pyforesight.

Ours give intervals, and so do R and statsforecast. pyforesight gives point forecasts only.
"""

import harness  # isort: skip

import sys
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import foresight
import numpy as np
import pandas as pd
from statsforecast import models

import tsplug
import tsplug_r

H = 18
LEVELS = [80, 95]
Job = tuple[np.ndarray, tuple[int, ...]]  # a series and its seasons
Run = Callable[[np.ndarray, tuple[int, ...]], object]


class Method(NamedTuple):
    ours: Run
    in_r: str
    peers: dict[str, Run]


def forecasts(name: str) -> Run:
    model = tsplug.model(name)

    def run(y: np.ndarray, periods: tuple[int, ...]) -> object:
        return model.fit(y, frequency=periods if len(periods) > 1 else periods[0]).forecast(H).mean

    return run


THETAF = Method(
    forecasts("thetaf"),
    f"thetaf(y, {H})",
    {
        "statsforecast": lambda y, periods: models.Theta(periods[0]).forecast(y, H, level=LEVELS),
        "pyforesight": lambda y, periods: foresight.Theta().forecast(y, H, period=periods[0]),
    },
)
STLF = Method(
    forecasts("stlf"),
    f"stlf(y, {H})",
    {
        "statsforecast": lambda y, periods: models.MSTL(list(periods)).forecast(y, H, level=LEVELS),
        "pyforesight": lambda y, periods: foresight.Decomposed(foresight.AutoEts(), list(periods)).forecast(
            y, H, period=periods[0]
        ),
    },
)
BAGGED_ETS = Method(forecasts("bagged_ets"), f"forecast(baggedETS(y), {H})", {})
MSTL = Method(
    lambda y, periods: tsplug.diagnostics.mstl(y, frequency=periods),
    "mstl(y)",
    {"pyforesight": lambda y, periods: foresight.mstl(y, list(periods))},
)
CLEAN = Method(
    lambda y, periods: tsplug.diagnostics.clean(y, frequency=periods),
    "tsclean(y)",
    {"pyforesight": lambda y, periods: foresight.clean(y, periods[0])},
)


def compare(title: str, method: Method, jobs: Sequence[Job], without: Sequence[str] = ()) -> None:
    """Print the time a series."""
    small = (jobs[0][0][:20], (4,))

    def a_series(run: Run) -> float:
        return harness.seconds(lambda: [run(*job) for job in jobs], 5, lambda: run(*small)) / len(jobs)

    peers = {name: a_series(run) for name, run in method.peers.items() if name not in without}
    if "R" not in without:
        loop = f"function(jobs) {{library(forecast); for (y in jobs) suppressWarnings({method.in_r})}}"
        tsplug_r.seconds(loop, jobs=[tsplug_r.Ts(small[0], 1 if method is BAGGED_ETS else 4)])
        series = [tsplug_r.Ts(y, periods[-1], 1, periods) for y, periods in jobs]
        peers["R"] = tsplug_r.seconds(loop, jobs=series) / len(jobs)
    harness.report(title, a_series(method.ours), peers)


def m3(size: int, *frequencies: int) -> list[Job]:
    return [(each.y, (each.frequency,)) for each in harness.m3_sample(size, seed=11) if each.frequency in frequencies]


def hourly(length: int, *periods: int) -> Job:
    """A wandering level with noise, plus a daily, a weekly and a yearly wave."""
    random, time = np.random.default_rng(length), np.arange(length)
    waves = sum(10 * np.sin(2 * np.pi * time / period) for period in (24, 168, 8766))
    return 500 + waves + random.normal(size=length).cumsum() / 3 + random.normal(size=length), periods


def competition() -> None:
    harness.heading("Theta and STL forecasts of M3 series, a series")
    compare("thetaf, 30 monthly", THETAF, m3(60, 12))
    compare("thetaf, 30 yearly and quarterly", THETAF, m3(60, 1, 4))
    compare("stlf, 30 monthly", STLF, m3(60, 12))
    compare("stlf, 18 quarterly", STLF, m3(60, 4))


def tables() -> None:
    harness.heading("Tables of M3 series, on one core")
    for name, frequency in (("yearly and other", 1), ("quarterly", 4), ("monthly", 12)):
        series = [each.y for each in harness.m3() if each.frequency == frequency]
        table = pd.concat(pd.DataFrame({"id": i, "time": range(len(y)), "y": y}) for i, y in enumerate(series))
        columns = {"id": "id", "time": "time", "value": "y"}
        ours = harness.seconds(
            partial(tsplug.forecast_many, "thetaf", table, H, frequency=frequency, n_jobs=1, **columns)
        )
        peer = harness.seconds(partial(list_of, THETAF.peers["pyforesight"], series, (frequency,)))
        harness.report(f"thetaf, {len(series):,} {name} series", ours, {"pyforesight, on arrays": peer})


def list_of(run: Run, series: Sequence[np.ndarray], periods: tuple[int, ...]) -> list[object]:
    return [run(y, periods) for y in series]


def long_series() -> None:
    harness.heading("Hourly series")
    compare("stlf, 6 weeks, two seasons", STLF, [hourly(1008, 24, 168)])
    compare("stlf, two years, two seasons", STLF, [hourly(17_532, 24, 168)], ["statsforecast"])
    for job in hourly(21_915, 24, 168, 8766), hourly(43_830, 24, 168, 8766):
        tracemalloc.start()
        STLF.ours(*job)
        peak, length = tracemalloc.get_traced_memory()[1], len(job[0])
        tracemalloc.stop()
        compare(f"stlf, {length:,} hours, three seasons ({peak / length:.0f} bytes a point)", STLF, [job], STLF.peers)
    compare("thetaf, five years", THETAF, [hourly(43_830, 24)], ["statsforecast"])
    compare("mstl, two years, two seasons", MSTL, [hourly(17_532, 24, 168)])
    compare("clean, two years, one season", CLEAN, [hourly(17_532, 24)])


def bagging() -> None:
    harness.heading("bagged_ets with 100 members, a series")
    for name, frequency in (("yearly", 1), ("quarterly", 4), ("monthly", 12)):
        compare(f"2 {name} M3 series", BAGGED_ETS, m3(60, frequency)[:2])


if __name__ == "__main__":
    foresight.set_max_threads(1)
    for part in sys.argv[1:] or ("competition", "tables", "long_series", "bagging"):
        globals()[part]()
