"""`arima` and `auto_arima`, fit plus forecast with intervals, beside R and four Python libraries.

pyforesight gives no intervals, and smooth only the widest.
"""

import harness  # isort: skip

import contextlib
import sys
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import foresight
import numpy as np
import pandas as pd
from scipy.signal import lfilter
from skforecast.stats import Arima
from smooth import MSARIMA, AutoMSARIMA
from statsforecast.models import ARIMA, AutoARIMA

import tsplug
import tsplug_r

H = 12
PEERS = ("R", "statsforecast", "skforecast", "smooth", "pyforesight")


class Job(NamedTuple):
    y: np.ndarray
    frequency: int
    xreg: np.ndarray | None = None  # H rows longer than y

    @property
    def past(self) -> np.ndarray | None:
        return None if self.xreg is None else self.xreg[:-H]

    @property
    def future(self) -> np.ndarray | None:
        return None if self.xreg is None else self.xreg[-H:]


class Orders(NamedTuple):
    order: tuple[int, ...] | None = None  # None: automatic
    seasonal: tuple[int, ...] = (0, 0, 0)
    method: str = "CSS-ML"

    def ours(self) -> tsplug.Forecaster:
        return tsplug.model("arima", **self._asdict()) if self.order else tsplug.model("auto_arima")

    def statsforecast(self, job: Job) -> None:
        if self.order:
            model = ARIMA(self.order, job.frequency, self.seasonal, method=self.method)
        else:
            model = AutoARIMA(season_length=job.frequency)
        model.forecast(job.y, H, job.past, job.future, level=[80, 95])

    def skforecast(self, job: Job) -> None:
        model = Arima(self.order, self.seasonal if self.order else None, job.frequency, method=self.method)
        model.fit(job.y, job.past, suppress_warnings=True).predict_interval(H, job.future, level=[80, 95])

    def smooth(self, job: Job) -> None:
        lags = sorted({1, job.frequency})
        if self.order:
            orders = (list(each[: len(lags)]) for each in zip(self.order, self.seasonal, strict=True))
            model = MSARIMA(orders=dict(zip(("ar", "i", "ma"), orders, strict=True)), lags=lags)
        else:
            model = AutoMSARIMA(lags)
        model.fit(job.y, job.past).predict(H, job.future, "prediction")

    def pyforesight(self, job: Job) -> None:
        columns = None if job.xreg is None else foresight.Regressors(dict(pd.DataFrame(job.xreg).add_prefix("x")))
        kind = partial(foresight.Arima, self.order, self.seasonal) if self.order else foresight.AutoArima
        model = kind(regressors=columns)
        model.forecast(job.y, H, job.frequency)

    def seconds_in_r(self, jobs: Sequence[Job]) -> float:
        if self.order:
            fit = f"arima(y, c{self.order}, c{self.seasonal}, xreg = past, method = '{self.method}')"
            forecast = f"predict({fit}, {H}, newxreg = future)"
        else:
            forecast = f"forecast::forecast(forecast::auto.arima(y, xreg = past), {H}, xreg = future)"
        code = f"function(y, past = NULL, future = NULL) try({forecast}, silent = TRUE)"
        loop = f"function(jobs) for (job in jobs) do.call({code}, job)"
        given = [{"y": tsplug_r.Ts(job.y, job.frequency)} | _matrices(job) for job in jobs]
        tsplug_r.seconds(loop, jobs=[{"y": tsplug_r.Ts(jobs[0].y[:40], min(jobs[0].frequency, 4))}])
        first = tsplug_r.seconds(loop, jobs=given)
        return first if first > 2 else min(first, tsplug_r.seconds(loop, jobs=given))


def _matrices(job: Job) -> dict[str, Any]:
    if job.xreg is None:
        return {}
    names = [f"x{column}" for column in range(job.xreg.shape[1])]
    return {"past": tsplug_r.Matrix(job.past, names), "future": tsplug_r.Matrix(job.future, names)}


def forecast(model: tsplug.Forecaster, job: Job, with_errors: bool = False) -> object:
    fit = model.fit(job.y, job.past, job.frequency)
    result = fit.forecast(H, job.future)
    return result.mean, result.lower[95], result.upper[95], fit.se if with_errors else None


def peer_seconds(run: Callable[[Job], None], jobs: Sequence[Job]) -> float:
    def over(some: Sequence[Job]) -> None:
        for job in some:
            with contextlib.suppress(Exception):  # a refusal costs the peer only the time that it took
                run(job)

    first = jobs[0]
    short = Job(first.y[:60], min(first.frequency, 4), None if first.xreg is None else first.xreg[: 60 + H])
    return harness.seconds(lambda: over(jobs), 2, lambda: over([short, *jobs[1:4]]))


def compare(title: str, orders: Orders, jobs: Sequence[Job], peers: Sequence[str] = PEERS) -> dict[str, float]:
    """Print the time a series, and return the peers' times."""
    if len(y := jobs[0].y) >= 10_000 or np.isnan(y).any():  # pyforesight refuses gaps, and is slow on long series
        peers = [name for name in peers if name != "pyforesight"]
    if len(jobs) == 1:  # smooth takes seconds on one long or wide job
        peers = [name for name in peers if name != "smooth"]
    taken = {
        name: (orders.seconds_in_r(jobs) if name == "R" else peer_seconds(getattr(orders, name), jobs)) / len(jobs)
        for name in peers
    }
    report(title, orders, jobs, taken)
    return taken


def report(title: str, orders: Orders, jobs: Sequence[Job], peers: dict[str, float], **options: bool) -> None:
    model = orders.ours()
    taken = harness.seconds(
        lambda: [forecast(model, job, **options) for job in jobs], 5, lambda: forecast(model, jobs[0], **options)
    )
    harness.report(title, taken / len(jobs), peers)


def simulated(length: int, period: int = 1, gaps: float = 0, regressors: int = 0) -> Job:
    """An integrated ARMA(1,1) with a season."""
    random = np.random.default_rng(length + period)
    y = 100 + lfilter([1, -0.3], [1, -1.6, 0.6], random.normal(size=length)) + random.normal(size=length)
    y += 10 * np.resize(random.normal(size=period), length)
    xreg = random.normal(size=(length + H, regressors)) if regressors else None
    if xreg is not None:
        y += xreg[:-H] @ random.normal(size=regressors)
    y[random.choice(np.arange(2 * period, length), int(gaps * length), replace=False)] = np.nan
    return Job(y, period, xreg)


def fixed_orders() -> None:
    harness.heading("Fixed orders on 200 M3 series (the 160 seasonal ones for seasonal orders), a series")
    everything = [Job(each.y, each.frequency) for each in harness.m3_sample(200)]
    for title, orders in {
        "(2,0,1), CSS": Orders((2, 0, 1), method="CSS"),
        "(1,1,1)": Orders((1, 1, 1)),
        "(0,1,1)(0,1,1)": Orders((0, 1, 1), (0, 1, 1)),
        "(2,1,1)(1,0,1)": Orders((2, 1, 1), (1, 0, 1)),
    }.items():
        jobs = [job for job in everything if job.frequency > 1 or not any(orders.seasonal)]
        peers = compare(title, orders, jobs)
        fastest = dict([min(peers.items(), key=lambda peer: peer[1])])
        report(f"{title}, and reading `fit.se`", orders, jobs, fastest, with_errors=True)
        dated = [job._replace(y=_dated(job)) for job in jobs]
        report(f"{title}, from a Series with dates", orders, dated, fastest)


def _dated(job: Job) -> pd.Series:
    step = {1: "YS", 4: "QS", 12: "MS"}[job.frequency]
    return pd.Series(job.y, pd.date_range("1950-01-01", periods=len(job.y), freq=step))


def other_shapes() -> None:
    harness.heading("Fixed orders on other shapes of data")
    plain, airline = Orders((1, 1, 1)), Orders((0, 1, 1), (0, 1, 1))
    compare("(1,1,1), 30 points", plain, [simulated(30)] * 20)
    compare("Airline, weekly, 5 years", airline, [simulated(260, 52)])
    compare("Airline, daily with a weekly season, 10 years", airline, [simulated(3650, 7)])
    compare("Airline, hourly, 90 days", airline, [simulated(2160, 24)])
    compare("Airline, monthly, 5% gaps", airline, [simulated(240, 12, gaps=0.05)])
    compare("Airline, hourly, 30 days, 2% gaps", airline, [simulated(720, 24, gaps=0.02)])
    compare("(1,1,1), 1,000 points, 20 regressors", plain, [simulated(1000, regressors=20)])
    for length in (10_000, 100_000, 1_000_000):
        job = simulated(length)
        tracemalloc.start()
        forecast(plain.ours(), job)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        compare(f"(1,1,1), {length:,} points ({peak / length:.0f} bytes a point)", plain, [job])


def competition() -> None:
    harness.heading("auto_arima on M3, a series")
    compare("60 M3 series", Orders(), [Job(each.y, each.frequency) for each in harness.m3_sample(60)])


def automatic() -> None:
    harness.heading("auto_arima on other shapes of data")
    compare("30 points", Orders(), [simulated(30)] * 5)
    compare("Weekly, 4 years", Orders(), [simulated(208, 52)])
    compare("Daily with a weekly season, 3 years", Orders(), [simulated(1095, 7)])
    compare("Hourly, 14 days", Orders(), [simulated(336, 24)])
    compare("Quarterly, 5% gaps", Orders(), [simulated(120, 4, gaps=0.05)], ("R", "skforecast"))
    compare("300 points, 20 regressors", Orders(), [simulated(300, regressors=20)])
    compare("100,000 points", Orders(), [simulated(100_000)])


def headlines() -> None:
    """Two of the rows above with only their fastest peers, for a quick check."""
    harness.heading("auto_arima against its fastest peers")
    jobs = [Job(each.y, each.frequency) for each in harness.m3_sample(60)]
    compare("60 M3 series", Orders(), jobs, ("smooth", "pyforesight"))
    compare("100,000 points", Orders(), [simulated(100_000)], ("skforecast",))


if __name__ == "__main__":
    foresight.set_max_threads(1)
    for part in sys.argv[1:] or ("fixed_orders", "other_shapes", "competition", "automatic"):
        globals()[part]()
