"""The errors of `auto` and the main single models on the competitions' test parts, and in backtests on dated files.

M4 and the dated files need the folder that holds them: `accuracy.py FOLDER`. docs/auto.md says what they are.
"""

import harness  # isort: skip

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import tsplug

MODELS = ("auto", "dotm", "ces", "ets", "auto_arima", "snaive")
# The frequency, the lag of MASE, and the sMAPE and MASE of the competition's Naive2.
M4 = {"hourly": (24, 24, 18.383, 2.395), "weekly": (52, 1, 9.161, 2.777)}
# The file, its column, the horizons, the folds and the step between them, and the lags of the seasonal naive models.
DATED = (
    ("airline-passengers.csv", "Passengers", (12,), 12, 5, (12,)),
    ("melbourne-min-temperatures.csv", "Temp", (30, 365), 24, 61, (1, 7, 365)),
    ("bike-sharing-hourly.csv", "cnt", (24, 168), 48, 175, (1, 24, 168)),
    ("beijing-weather-hourly.csv", "TEMP", (24, 168), 48, 175, (1, 24, 168, 8760)),
    ("beijing-weather-hourly.csv", "pm2.5", (24, 168), 48, 175, (1, 24, 168, 8760)),
)


def forecasts(name: str, everything: list[harness.Series]) -> list[np.ndarray]:
    """For each series, the columns of the mean and the 95% bounds."""
    model = tsplug.model(name)
    fits = (model.fit(s.y, frequency=s.frequency).forecast(len(s.test), level=95) for s in everything)
    return [np.column_stack([each.mean, each.lower[95], each.upper[95]]) for each in fits]


def scores(everything: list[harness.Series], found: list[np.ndarray], lag: int | None = None) -> np.ndarray:
    """sMAPE, MASE and coverage, over all the forecast points, as the competitions' papers average them."""
    actual, (mean, lower, upper) = np.concatenate([s.test for s in everything]), np.vstack(found).T
    scales = [np.abs(s.y[lag or s.frequency :] - s.y[: -(lag or s.frequency)]).mean() for s in everything]
    misses, scale = np.abs(actual - mean), np.repeat(scales, [len(s.test) for s in everything])
    covered = (lower <= actual) & (actual <= upper)
    return np.mean([200 * misses / (np.abs(actual) + np.abs(mean)), misses / scale, covered], axis=1)


def competition(title: str, names: tuple[str, ...] = MODELS) -> None:
    everything = harness.competition(title)
    print(f"\n### Accuracy on all {len(everything):,} {title} series\n")
    print("| Model | sMAPE | MASE | Inside the 95% intervals | Time on one core |\n|---|---|---|---|---|")
    for name in names:
        forecasts(name, everything[::100])
        started = time.process_time()
        smape, mase, covered = scores(everything, forecasts(name, everything))
        taken = harness.spell(time.process_time() - started)
        print(f"| `{name}` | {smape:.2f} | {mase:.3f} | {covered:.1%} | {taken} |", flush=True)


def m4(folder: Path) -> None:
    print("\n### `auto` on M4\n\n| Series | OWA | sMAPE | MASE | Inside the 95% intervals |\n|---|---|---|---|---|")
    for kind, (frequency, lag, *naive2) in M4.items():
        train, test = (pd.read_csv(folder / f"m4-{kind}-{part}.csv.gz", index_col=0) for part in ("train", "test"))
        everything = [
            harness.Series(name, train.loc[name].dropna().to_numpy(), frequency, test.loc[name].to_numpy())
            for name in train.index
        ]
        smape, mase, covered = scores(everything, forecasts("auto", everything), lag)
        owa = np.mean(np.divide([smape, mase], naive2))
        print(f"| {kind} | {owa:.3f} | {smape:.2f} | {mase:.3f} | {covered:.1%} |", flush=True)


def dated(folder: Path) -> None:
    print(
        "\n### Backtests on dated files\n\n| Series | h | MAE of `auto` | Best `snaive` | Gain |\n|---|---|---|---|---|"
    )
    for file, column, horizons, folds, step, lags in DATED:
        with warnings.catch_warnings(action="ignore"):
            y = tsplug.read(folder / file, value=column)
        models = {"auto": "auto", **{str(lag): tsplug.model("snaive", period=lag) for lag in lags}}
        for h in horizons:
            errors = tsplug.backtest(models, y, h, folds=folds, step=step, level=None, n_jobs=1).leaderboard()["MAE"]
            ours, lag = errors["auto"], errors.drop("auto").idxmin()
            row = f"{ours:.3g} | {errors[lag]:.3g}, at lag {lag} | {1 - ours / errors[lag]:.0%}"
            print(f"| {file}, {column} | {h} | {row} |", flush=True)


if __name__ == "__main__":
    for each in ("M3", "M1", "Tourism"):
        competition(each)
    for given in sys.argv[1:]:
        m4(Path(given))
        dated(Path(given))
