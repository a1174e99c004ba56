"""`tbats` and `bats`, fit plus forecast, beside R, statsforecast and pyforesight."""

import harness  # isort: skip

import sys
import tracemalloc
from collections.abc import Callable, Sequence

import foresight
import numpy as np
from statsforecast.models import AutoTBATS

import tsplug
import tsplug_r

H = 12
Job = tuple[np.ndarray, tuple[float, ...]]  # a series and its seasons
Run = Callable[[np.ndarray, tuple[float, ...]], object]

PEERS: dict[str, Run] = {
    "statsforecast": lambda y, periods: AutoTBATS(list(periods)).forecast(y, H, level=[80, 95]),
    "pyforesight": lambda y, periods: foresight.Tbats([each for each in periods if each > 1]).forecast(y, H),
}


def ours(name: str) -> Run:
    return lambda y, periods: tsplug.model(name).fit(y, frequency=periods).forecast(H).to_frame()


def seconds_in_r(name: str, jobs: Sequence[Job]) -> float:
    loop = f"function(jobs) for (y in jobs) forecast({name}(y, use.parallel = FALSE), {H})"
    tsplug_r.seconds(loop, jobs=[tsplug_r.Ts(jobs[0][0][:16], 4)])
    return tsplug_r.seconds(loop, jobs=[tsplug_r.Ts(y, int(periods[-1]), 1, periods) for y, periods in jobs])


def compare(title: str, name: str, jobs: Sequence[Job], peers: Sequence[str] = ("R", *PEERS)) -> None:
    """Print the time a series."""

    def taken(run: Run, repeats: int) -> float:
        return harness.seconds(lambda: [run(*job) for job in jobs], repeats, lambda: run(jobs[0][0][:24], (4,)))

    others = {peer: seconds_in_r(name, jobs) if peer == "R" else taken(PEERS[peer], 1) for peer in peers}
    harness.report(title, taken(ours(name), 3) / len(jobs), {peer: each / len(jobs) for peer, each in others.items()})


def hourly(length: int) -> np.ndarray:
    """A daily and a weekly shape on a wandering level, with autocorrelated noise."""
    random, hours = np.random.default_rng(length), np.arange(length)
    shape = np.exp(np.sin(2 * np.pi * hours / 24)) + 0.5 * (hours % 168 >= 120)
    noise = np.convolve(random.normal(size=length), [1, 0.6, 0.3], "same")
    return 100 + 10 * shape + noise + 0.1 * random.normal(size=length).cumsum()


def competition() -> None:
    harness.heading("TBATS and BATS on M3 series, a series")
    jobs = [(each.y, (each.frequency,)) for each in harness.m3_sample(20, seed=11)]
    compare("tbats, 20 series", "tbats", jobs)
    compare("bats, 20 series", "bats", jobs, ["R"])


def long_series() -> None:
    harness.heading("Hourly series with daily and weekly seasons")
    compare("tbats, 30 days", "tbats", [(hourly(720), (24, 168))])
    for years in (1, 5):
        job = hourly(8766 * years), (24, 168)
        tracemalloc.start()
        ours("tbats")(*job)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        compare(f"tbats, {len(job[0]):,} hours ({peak / len(job[0]):,.0f} bytes an hour)", "tbats", [job], [])


if __name__ == "__main__":
    foresight.set_max_threads(1)
    for part in sys.argv[1:] or ("competition", "long_series"):
        globals()[part]()
