"""Backtests, conformal intervals and saved fits on one core, beside R, statsforecast and skforecast."""

import harness  # isort: skip

import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from skforecast.model_selection import TimeSeriesFold, backtesting_forecaster
from skforecast.recursive import ForecasterRecursive
from skforecast.utils import load_forecaster, save_forecaster
from sklearn.linear_model import LinearRegression
from statsforecast import StatsForecast, models

import tsplug
import tsplug_r

H = 3
AIR = np.log(tsplug.dataset("AirPassengers").to_numpy())


def ours(model: tsplug.Forecaster, y: Any, initial: int, **options: Any) -> pd.DataFrame:
    return tsplug.backtest(model, y, H, initial, n_jobs=1, progress=False, **options).errors


def cross_validation(model: Any, y: np.ndarray, origins: int, **options: Any) -> pd.DataFrame:
    frame = pd.DataFrame({"unique_id": 0, "ds": np.arange(len(y)), "y": y})
    peer = StatsForecast([model], 1, fallback_model=models.Naive())  # or one failed fold would end the run
    return peer.cross_validation(df=frame, h=H, n_windows=origins, **options)


def with_refits(
    title: str, trio: tuple[tsplug.Forecaster, str, Any], series: Sequence[np.ndarray], frequency: int, origins: int
) -> None:
    model, in_r, peer = trio
    # tsCV's first fold trains on one row more than its `initial`.
    one = f"forecast::tsCV(y, function(y, h) forecast::forecast({in_r}, h), {H}, initial = length(y) - origins - 1)"
    r_seconds = partial(tsplug_r.seconds, f"function(series, origins) for (y in series) {one}")
    given = [tsplug_r.Ts(y, frequency) for y in series]
    r_seconds(series=given[:1], origins=2)
    peers = {
        "R": r_seconds(series=given, origins=origins),
        "statsforecast": harness.seconds(
            lambda: [cross_validation(peer, y, origins) for y in series],
            2,
            lambda: cross_validation(peer, series[0], 1),
        ),
    }
    taken = harness.seconds(lambda: [ours(model, y, len(y) - origins, frequency=frequency) for y in series], 5)
    harness.report(title, taken, peers)


def arima(order: tuple[int, ...], seasonal: tuple[int, ...] = (0, 0, 0), period: int = 12) -> tuple[Any, str, Any]:
    model = tsplug.model("arima", order=order, seasonal=seasonal, dialect="forecast")
    return model, f"forecast::Arima(y, c{order}, c{seasonal})", models.ARIMA(order, period, seasonal, method="CSS-ML")


def refits() -> None:
    harness.heading(f"Backtests of {H} steps, refitted at every origin")
    airline = arima((0, 1, 1), (0, 1, 1))
    monthly = [each.y for each in harness.m3_sample(40) if each.frequency == 12 and len(each.y) > 80][:5]
    ours(airline[0], AIR, 140, frequency=12)
    with_refits("airline model, AirPassengers, 24 origins", airline, [AIR], 12, 24)
    with_refits("airline model, 5 M3 series, 24 origins", airline, monthly, 12, 24)
    with_refits("ARIMA(1,1,1), 5 M3 series, 24 origins", arima((1, 1, 1)), monthly, 12, 24)
    with_refits("ARIMA(2,1,1)(1,0,1), 5 M3 series, 24 origins", arima((2, 1, 1), (1, 0, 1)), monthly, 12, 24)
    weekly = [tsplug.dataset("cmort").to_numpy()]
    with_refits("ARIMA(3,0,0), 508 weeks, 200 origins", arima((3, 0, 0), period=52), weekly, 52, 200)
    ours(tsplug.model("ets"), AIR, 143, frequency=12)
    ets = tsplug.model("ets"), "forecast::ets(y)", models.AutoETS(12)
    with_refits("ets, 2 M3 series, 6 origins", ets, monthly[:2], 12, 6)


def hourly(rows: int) -> pd.Series:
    noise = lfilter([1, 0.4], [1, -0.7], np.random.default_rng(rows).normal(size=rows))
    return pd.Series(3 * np.sin(np.arange(rows) * np.pi / 12) + noise, pd.date_range("1900", periods=rows, freq="h"))


def no_refits() -> None:
    harness.heading(f"Backtests of {H} steps from every origin after the first 1,000 rows, with no refit")
    model, _, peer = arima((1, 0, 1))
    windowed = tsplug.model("sklearn.linear", width=24)
    recursive = ForecasterRecursive(LinearRegression(), lags=24)
    folds = TimeSeriesFold(H, 1_000, fold_stride=1, refit=False, verbose=False)
    theirs = {
        "statsforecast": lambda y: cross_validation(peer, y.to_numpy(), len(y) - 1_000, refit=False),
        "skforecast": lambda y: backtesting_forecaster(
            recursive, y, folds, "mean_squared_error", n_jobs=1, show_progress=False
        ),
    }
    for name, each, rival in (("ARIMA(1,0,1)", model, "statsforecast"), ("24 lags", windowed, "skforecast")):
        for rows in (2_000, 10_000, 100_000, 1_000_000):
            y, run = hourly(rows), theirs[rival]
            peers = {rival: harness.seconds(partial(run, y), 2, partial(run, y[:1_010]))} if rows == 2_000 else {}
            job = partial(ours, each, y, 1_000, refit=False)
            harness.report(f"{name}, {rows:,} rows", harness.seconds(job, warm=job), peers)


def intervals_and_files() -> None:
    harness.heading("Conformal intervals and saved fits")
    y, windowed = hourly(2_000), tsplug.model("sklearn.linear", width=24)
    recursive = ForecasterRecursive(LinearRegression(), lags=24)

    def skforecast_intervals() -> pd.DataFrame:
        """From the training residuals, which spares it the second training that ours has."""
        recursive.fit(y, store_in_sample_residuals=True)
        return recursive.predict_interval(24, method="conformal", interval=0.95)

    taken = harness.seconds(lambda: windowed.fit(y).forecast(24).to_frame(), 5)
    harness.report("24 lags, fit and intervals", taken, {"skforecast": harness.seconds(skforecast_intervals, 5)})

    model, _, peer = arima((0, 1, 1), (0, 1, 1))
    fitted = StatsForecast([peer], 1).fit(pd.DataFrame({"unique_id": 0, "ds": np.arange(len(AIR)), "y": AIR}))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fit.joblib")
        pickled = {
            "statsforecast": lambda: (fitted.save(path), StatsForecast.load(path)),
            "skforecast": lambda: (
                save_forecaster(recursive, path, verbose=False),
                load_forecaster(path, verbose=False),
            ),
        }
        fits = {"airline model": model.fit(AIR, frequency=12), "24 lags": windowed.fit(y)}
        for (name, fit), (rival, theirs) in zip(fits.items(), pickled.items(), strict=True):
            taken = harness.seconds(lambda fit=fit: (fit.save(path), tsplug.load(path)), 5)
            with redirect_stdout(None):  # statsforecast announces each save
                peers = {f"{rival} (pickle)": harness.seconds(theirs, 5)}
            harness.report(f"{name}, save and load", taken, peers)


if __name__ == "__main__":
    refits()
    no_refits()
    intervals_and_files()
