"""Many series: `forecast_many` and `backtest_many` beside statsforecast, on one core and on two."""

import harness  # isort: skip
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from statsforecast import StatsForecast, models

import tsplug

PEER_SAMPLE = 48


def monthly_m3() -> pd.DataFrame:
    series = [each for each in harness.m3() if each.frequency == 12]
    months = pd.date_range("1980-01-01", periods=200, freq="MS")
    return pd.concat(pd.DataFrame({"unique_id": s.name, "ds": months[: len(s.y)], "y": s.y}) for s in series)


def short_series(count: int) -> pd.DataFrame:
    """Random walks of 20 to 40 days, which start on different days."""
    random = np.random.default_rng(count)
    lengths = random.integers(20, 41, count)
    days = np.arange(lengths.sum()) + (random.integers(0, 365, count) - lengths.cumsum() + lengths).repeat(lengths)
    names = np.array([f"item {number:07}" for number in range(count)], object).repeat(lengths)
    dates = (np.datetime64("2024-01-01") + days).astype("M8[ns]")
    return pd.DataFrame({"unique_id": names, "ds": dates, "y": random.normal(size=len(days)).cumsum()})


def peer_on_a_sample(model: object, frame: pd.DataFrame, size: int) -> float:
    """statsforecast's time on two cores: half its time on one, which flatters it, scaled from a random sample."""
    ids = frame["unique_id"].unique()
    sample = frame[frame["unique_id"].isin(np.random.default_rng(0).choice(ids, size, replace=False))]
    run = partial(StatsForecast([model], "MS").forecast, h=18, level=[80, 95])
    return harness.seconds(lambda: run(df=sample), 1, lambda: run(df=frame.iloc[:50])) * len(ids) / size / 2


def automatic_models() -> None:
    frame = monthly_m3()
    harness.heading("The 1,428 monthly M3 series, 18 steps with intervals")
    for name, peer in (("auto_arima", models.AutoARIMA(season_length=12)), ("ets", models.AutoETS(season_length=12))):
        run = partial(tsplug.forecast_many, tsplug.model(name), h=18, progress=False)
        run(frame.iloc[:2000], n_jobs=2)
        one, two = (harness.seconds(partial(run, frame, n_jobs=cores)) for cores in (1, 2))
        harness.report(f"{name}, two cores", two, {"statsforecast": peer_on_a_sample(peer, frame, PEER_SAMPLE)})
        harness.report(f"{name}, two cores against one", two, {"tsplug on one": one})


def cheap_models() -> None:
    harness.heading("Short daily series, 7 steps, one core")
    peaks, run = {}, partial(tsplug.forecast_many, tsplug.model("naive"), h=7, n_jobs=1, progress=False)
    peer = StatsForecast([models.Naive()], "D")
    for count in (100, 10_000, 100_000, 1_000_000):
        frame = short_series(count)
        for level in (None, [80, 95]):
            peers = {}
            if count <= (10_000 if level else 100_000):
                peers["statsforecast"] = harness.seconds(partial(peer.forecast, df=frame, h=7, level=level))
            job = f"naive, {count:,} series{', intervals' * bool(level)}"
            harness.report(job, harness.seconds(partial(run, frame, level=level)), peers)
        tracemalloc.start()
        run(frame)
        peaks[count] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()

    frame = short_series(20_000)
    ours = partial(tsplug.backtest_many, "naive", frame, 3, folds=4, level=None, n_jobs=1, progress=False)
    theirs = harness.seconds(partial(peer.cross_validation, df=frame, h=3, n_windows=4))
    harness.report(
        "backtest, 20,000 series of 4 folds", harness.seconds(lambda: ours().forecasts), {"statsforecast": theirs}
    )
    print("\nPeak memory, bytes a series:", ", ".join(f"{peak // n:,} at {n:,}" for n, peak in peaks.items()))


def saved_fits(count: int = 100_000) -> None:
    """With no season, ETS is at its quickest, so this is the hardest case."""
    harness.heading(f"{count:,} ETS fits of short series with no season, one core")
    frame, kept = short_series(count), []
    fit = partial(tsplug.fit_many, "ets", frequency=1, n_jobs=1, progress=False)
    fitting = {"fitting them": harness.seconds(lambda: kept.append(fit(frame)), 1, lambda: fit(frame.iloc[:1000]))}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "fits.tsplug"
        saving = harness.seconds(lambda: kept[0].save(path), 1, lambda: None)
        opening = harness.seconds(lambda: tsplug.load(path)["item 0000007"])
        reading = harness.seconds(lambda: tsplug.load(path).contents(None), 1, lambda: None)
        harness.report("save, load and use one", saving + opening, fitting)
        harness.report("save, load and read every one", saving + reading, fitting)
        harness.report("load and use one", opening, {})
        print(f"\nThe file takes {path.stat().st_size // count:,} bytes a series.")


if __name__ == "__main__":
    automatic_models()
    cheap_models()
    saved_fits()
