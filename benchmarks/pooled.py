"""Pooled `lightgbm` beside mlforecast, with the same features and trees: accuracy, time and memory.

python benchmarks/pooled.py [accuracy] [speed] [memory] [--m4-hourly Hourly-train.csv Hourly-test.csv]
"""

import harness  # isort: skip
import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy as np
import pandas as pd

import tsplug

FEW_TREES = 1


class Task(NamedTuple):
    past: pd.DataFrame
    ahead: pd.DataFrame
    step: str
    lags: list[int]
    means: list[int]
    calendar: dict[str, str]  # our name, and pandas's

    @property
    def h(self) -> int:
        return len(self.ahead) // self.ahead["unique_id"].nunique()

    @property
    def future(self) -> pd.DataFrame | None:
        return self.ahead.drop(columns="y") if "promotion" in self.ahead else None


def retail(series: int, days: int, seed: int, h: int = 28) -> Task:
    """Overdispersed daily sales with a weekly and a yearly season, a drifting level, and promotions."""
    random, dates = np.random.default_rng(seed), pd.date_range("2022-01-03", periods=days + h)
    week = np.array([0.85, 0.8, 0.85, 0.95, 1.15, 1.45, 0.95])[dates.dayofweek]
    year = 1 + 0.2 * np.sin(2 * np.pi * dates.dayofyear.to_numpy() / 365)
    promotion = (random.random((series, len(dates) // 7 + 1)) < 0.12).repeat(7, axis=1)[:, : len(dates)]
    sales = np.empty(promotion.shape)
    for row, on in zip(sales, promotion, strict=True):
        level = np.exp(random.normal(2, 1) + random.normal(0, 0.008, len(dates)).cumsum())
        mean = level * week ** random.uniform(0.6, 1.4) * year * random.uniform(1.5, 2.1) ** on
        row[:] = random.poisson(mean * random.gamma(30, 1 / 30, len(dates)))

    def table(part: slice) -> pd.DataFrame:
        keys = {"unique_id": np.arange(series).repeat(len(dates[part])), "ds": np.tile(dates[part], series)}
        return pd.DataFrame(
            keys | {"y": sales[:, part].ravel(), "promotion": promotion[:, part].ravel() * 1.0}, copy=False
        )

    calendar = {"weekday": "dayofweek", "day_of_year": "dayofyear"}
    return Task(table(slice(days)), table(slice(days, None)), "D", [*range(1, 8), 14, 21, 28], [7, 28], calendar)


def m4_hourly(train: Path, test: Path) -> Task:
    """The series have no dates, so all are made to start at one midnight."""
    past, ahead = (pd.read_csv(each, index_col=0) for each in (train, test))
    tables = []
    for number, name in enumerate(past.index):
        y = np.append(past.loc[name].dropna(), ahead.loc[name])
        tables.append(
            pd.DataFrame({"unique_id": number, "ds": pd.date_range("2017-01-02", periods=len(y), freq="h"), "y": y})
        )
    parts = (pd.concat(each.iloc[rows] for each in tables) for rows in (slice(-48), slice(-48, None)))
    return Task(*parts, "h", [*range(1, 25), 48, 72, 96, 168], [24, 96], {"hour": "hour", "weekday": "dayofweek"})


def ours(task: Task, trees: int, objective: str = "squared") -> np.ndarray:
    features = {"lags": task.lags, "rolling_means": task.means, "calendar": list(task.calendar)}
    model = tsplug.model("lightgbm", pooled=True, n_estimators=trees, objective=objective, n_jobs=1, **features)
    result = tsplug.forecast_many(model, task.past, h=task.h, future=task.future, level=None, progress=False)
    return result.forecasts["mean"].to_numpy()


def peer(task: Task, trees: int, objective: str = "squared", scaled: bool = False) -> np.ndarray:
    from mlforecast import MLForecast
    from mlforecast.lag_transforms import RollingMean
    from mlforecast.target_transforms import LocalStandardScaler

    options: dict[str, Any] = {"objective": objective.replace("squared", "l2"), "verbosity": -1, "force_row_wise": True}
    model = MLForecast(
        {"mean": lightgbm.LGBMRegressor(n_estimators=trees, learning_rate=0.05, n_jobs=1, **options)},
        task.step,
        lags=task.lags,
        lag_transforms={1: [RollingMean(width, min_samples=1) for width in task.means]},
        date_features=list(task.calendar.values()),
        target_transforms=[LocalStandardScaler()] if scaled else None,
    )
    return model.fit(task.past, static_features=[]).predict(task.h, X_df=task.future)["mean"].to_numpy()


def errors(task: Task, forecast: np.ndarray) -> str:
    actual, season = task.ahead["y"].to_numpy(), 24 if task.step == "h" else 7
    unit = task.past.groupby("unique_id")["y"].agg(lambda y: y.diff(season).abs().mean()).to_numpy().repeat(task.h)
    miss = np.abs(actual - forecast)
    smape = 200 * np.mean(miss / np.maximum(np.abs(actual) + np.abs(forecast), 1e-12))
    return f"{np.sqrt(np.mean(miss**2)):.4g} | {np.mean(miss / unit):.3f} | {smape:.2f}"


def accuracy(tasks: dict[str, Task]) -> None:
    print(
        "\n### Accuracy, 200 trees\n\n| Data | Objective | Library | RMSE | MASE | sMAPE |\n|---|---|---|---|---|---|"
    )
    for name, task in tasks.items():
        for objective in ("squared", "poisson") if task.future is not None else ("squared",):
            made = {"tsplug": ours(task, 200, objective), "mlforecast": peer(task, 200, objective)}
            if objective == "squared":
                made["mlforecast, standardised"] = peer(task, 200, scaled=True)
            for library, forecast in made.items():
                print(f"| {name} | {objective} | {library} | {errors(task, forecast)} |", flush=True)


def outside_training(job: Callable[[], object]) -> float:
    """CPU seconds, less those in `lightgbm.train`. Our gathering of windows, which that calls back, counts."""
    from tsplug_lightgbm.training import Windows

    inside, train, gather = [0.0], lightgbm.train, Windows.__getitem__

    def timed(function: Callable[..., Any], sign: int) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            started, result = time.process_time(), function(*arguments, **named)
            inside[0] += sign * (time.process_time() - started)
            return result

        return call

    def gathered(windows: Windows, picks: Any) -> Any:
        called_back = isinstance(picks, slice) and picks.stop is not None
        return (timed(gather, -1) if called_back else gather)(windows, picks)

    lightgbm.train = lightgbm.sklearn.train = timed(train, 1)
    Windows.__getitem__ = gathered
    started = time.process_time()
    job()
    lightgbm.train, lightgbm.sklearn.train, Windows.__getitem__ = train, train, gather
    return time.process_time() - started - inside[0]


def speed(tasks: dict[str, Task]) -> None:
    harness.heading(f"Fit and forecast with {FEW_TREES} tree, outside LightGBM's training")
    for name, task in (tasks | {"Retail, 10,000 series of 200 days": retail(10_000, 200, 2)}).items():
        own, unscaled, scaled = (
            min(outside_training(lambda: run(task, FEW_TREES, **options)) for _ in range(2))  # noqa: B023
            for run, options in ((ours, {}), (peer, {}), (peer, {"scaled": True}))
        )
        harness.report(name, own, {"mlforecast": unscaled, "mlforecast, standardised": scaled})


def memory(tasks: dict[str, Task]) -> None:
    print("\n### Peak memory of a process, 10,000 series of 1,000 days\n\n| Library | MB |\n|---|---|", flush=True)
    for library in ("table", "tsplug", "mlforecast"):
        subprocess.run([sys.executable, __file__, "--peak-of", library], check=True)


def peak(library: str) -> None:
    task = retail(10_000, 1_000, 3)
    if library != "table":
        (ours if library == "tsplug" else peer)(task, FEW_TREES)
    # Linux only. The peak that getrusage gives is inherited from the parent process.
    kilobytes = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    print(f"| {library} | {kilobytes / 1024:,.0f} |")


if __name__ == "__main__":
    studies = {each.__name__: each for each in (accuracy, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=", ".join(studies))
    parser.add_argument("--m4-hourly", nargs=2, type=Path, help="the M4 competition's hourly training and test files")
    parser.add_argument("--peak-of", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.peak_of:
        sys.exit(peak(given.peak_of))
    chosen = {"Retail, 300 series of 730 days": retail(300, 730, 1)}
    chosen |= {"M4 hourly": m4_hourly(*given.m4_hourly)} if given.m4_hourly else {}
    for study in given.studies or studies:
        studies[study](chosen)
