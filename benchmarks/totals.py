"""How often the intervals of `total()` hold the sum of the next 12 values, on simulated series."""

import sys

import harness  # noqa: F401
import numpy as np
from scipy.signal import lfilter

import tsplug
from tsplug import model

H, ROWS = 12, 300


def autoregression(noise):
    return 100 + lfilter([1], [1, -0.5, -0.3], noise)


def local_level(noise):
    """ETS(A,N,N) with alpha 0.3."""
    return 100 + lfilter([1, -0.7], [1, -1], noise)


def multiplicative_season(noise):
    """ETS(M,N,M) with alpha 0.3 and a fixed season."""
    level = 100 * np.cumprod(np.append(1, 1 + 0.3 * 0.05 * noise[:-1]))
    return level * np.resize([1.2, 0.9, 0.8, 1.1], len(noise)) * (1 + 0.05 * noise)


CASES = {
    "AR(2), `arima`": (autoregression, model("arima", order=(2, 0, 0)), 1),
    "ETS(A,N,N), `ets`": (local_level, model("ets", components="ANN"), 1),
    "ETS(M,N,M), `ets`": (multiplicative_season, model("ets", components="MNM"), 4),
    "AR(2), `sklearn.linear`": (autoregression, model("sklearn.linear", width=3), 1),
    "AR(2), `sklearn.linear` on logs": (autoregression, tsplug.Transformed(model("sklearn.linear", width=3), "log"), 1),
    "AR(2), `sklearn.linear`, direct": (autoregression, model("sklearn.linear", width=3, strategy="direct"), 1),
    "AR(2), `sklearn.knn`": (autoregression, model("sklearn.knn", width=3), 1),
}


def coverage(process, forecaster, frequency, bootstrap, trials, seed):
    random, held = np.random.default_rng(seed), np.zeros(2)
    for _ in range(trials):
        y = process(random.normal(size=100 + ROWS + H))[100:]
        fit = forecaster.fit(y[:ROWS], frequency=frequency, h=H)
        total, actual = fit.forecast(bootstrap=bootstrap, paths=1000).total(), y[ROWS:].sum()
        held += [total[f"lower_{level}"] <= actual <= total[f"upper_{level}"] for level in (80, 95)]
    return 100 * held / trials


def main(trials=2000, seed=2027):
    print(f"\n### Totals of {H} steps after {ROWS} rows, {trials:,} series each\n")
    print("| Process and model | 80% | 95% | 80%, bootstrap | 95%, bootstrap |\n|---|---|---|---|---|")
    for name, case in CASES.items():
        shares = [share for bootstrap in (False, True) for share in coverage(*case, bootstrap, trials, seed)]
        print(f"| {name} | {' | '.join(f'{share:.1f}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
