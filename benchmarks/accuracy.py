"""sMAPE and MASE on all 3,003 M3 series, at the competition's horizons, and the time that the forecasts take."""

import harness  # isort: skip

import time

import numpy as np

import tsplug


def errors(series: harness.Series, forecast: np.ndarray) -> tuple[float, float]:
    """MASE is scaled by the seasonal naive method's error on the training data."""
    misses, lag = np.abs(series.test - forecast), series.frequency
    scale = np.abs(series.y[lag:] - series.y[:-lag]).mean()
    return (200 * misses / (np.abs(series.test) + np.abs(forecast))).mean(), misses.mean() / scale


def main() -> None:
    everything = harness.m3()
    print("\n### Accuracy on all 3,003 M3 series\n\n| Model | sMAPE | MASE | Time on one core |\n|---|---|---|---|")
    for name in ("auto_arima", "ets", "snaive"):
        model = tsplug.model(name)
        model.fit(everything[1500].y, frequency=12).forecast(1)
        started = time.perf_counter()
        forecasts = [model.fit(s.y, frequency=s.frequency).forecast(len(s.test)).mean for s in everything]
        taken = time.perf_counter() - started
        smape, mase = np.mean([errors(s, f.to_numpy()) for s, f in zip(everything, forecasts, strict=True)], axis=0)
        print(f"| `{name}` | {smape:.2f} | {mase:.3f} | {harness.spell(taken)} |", flush=True)


if __name__ == "__main__":
    main()
