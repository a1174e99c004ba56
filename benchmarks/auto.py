"""The time of `auto`, `dotm` and `ces`: a fit and its forecast. Ours give intervals, and so does R."""

import harness  # isort: skip

from functools import partial

import numpy as np
import pandas as pd
from statsforecast import models

import tsplug
import tsplug_r

PEERS = {
    "ets": models.AutoETS,
    "auto_arima": models.AutoARIMA,
    "ces": models.AutoCES,
    "dotm": models.DynamicOptimizedTheta,
}


def ours(name: str, sample: list[harness.Series]) -> None:
    model = tsplug.model(name)
    for s in sample:
        model.fit(s.y, frequency=s.frequency).forecast(len(s.test))


def theirs(names: list[str], sample: list[harness.Series]) -> None:
    for s in sample:
        np.median([PEERS[name](season_length=s.frequency).forecast(s.y, len(s.test))["mean"] for name in names], 0)


def competition() -> None:
    harness.heading("On every 25th series of M3")
    sample = harness.m3()[::25]
    for name, members in (("dotm", ["dotm"]), ("ces", ["ces"]), ("auto", list(PEERS))):
        own = harness.seconds(partial(ours, name, sample), warm=partial(ours, name, sample))
        peer = harness.seconds(partial(theirs, members, sample), warm=partial(theirs, members, sample[:1]))
        harness.report(f"`{name}`, {len(sample)} series", own, {f"statsforecast's {' + '.join(members)}": peer})


def hourly(years: int) -> pd.Series:
    hours = np.arange(8760 * years)
    waves = sum(size * np.sin(2 * np.pi * hours / period) for size, period in ((20, 24), (8, 168), (15, 8766)))
    noise = pd.Series(np.random.default_rng(1).normal(0, 15, len(hours))).ewm(alpha=0.2).mean().to_numpy()
    return pd.Series(100 + waves + noise, pd.date_range("2001-01-01", periods=len(hours), freq="h"))


def long_series() -> None:
    harness.heading("`auto` on hourly data, a week ahead")
    model = tsplug.model("auto")
    for years in (2, 20, 100):
        y, peers = hourly(years), {}
        if years == 2:
            for title, series in (("one season", "ts(y, frequency = 24)"), ("two seasons", "msts(y, c(24, 168))")):
                job = f"function(y) stlf({series}, h = 168)"
                peers[f"R's stlf with {title}"] = min(tsplug_r.seconds(job, y=y.to_numpy()) for _ in range(3))
        harness.report(f"{years} years", harness.seconds(lambda y=y: model.fit(y).forecast(168), 5), peers)


if __name__ == "__main__":
    competition()
    long_series()
