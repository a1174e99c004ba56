"""Weekly mortality in Los Angeles: from R's arima() to eight Keras networks."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import tsplug

TRAINING_WEEKS = 416  # 1970 to 1977

# Each network's name, its layers, and whether it sees the season.
NETWORKS = {
    "1 linear": ("keras.linear", {"epochs": 300}, False),
    "2 dense": ("keras.dense", {"units": 32}, False),
    "3 linear, season": ("keras.linear", {}, True),
    "4 dense, season": ("keras.dense", {"units": (32, 16)}, True),
    "5 conv, season": ("keras.conv", {"filters": 32, "kernel_size": 3, "units": 16}, True),
    "6 rnn, season": ("keras.rnn", {"units": 8, "activation": "relu"}, True),
    "7 lstm, season": ("keras.lstm", {"units": 8, "activation": "relu"}, True),
    "8 deep lstm, season": (
        "keras.lstm",
        {"units": 8, "activation": "relu", "dense_before": 8, "dense_after": 8},
        True,
    ),
}

cmort = tsplug.dataset("cmort")
weeks = cmort.index.to_numpy()
season = pd.DataFrame({"sin": np.sin(2 * np.pi * weeks), "cos": np.cos(2 * np.pi * weeks)}, cmort.index)
# The textbook's trend has seen the test years. It serves to reproduce the textbook's figures, and for nothing else.
x = cmort - np.polynomial.Polynomial.fit(weeks, cmort, 1)(weeks)
x_train = x.iloc[:TRAINING_WEEKS]


def network(label, **options):
    """The model, and its regressors."""
    name, layers, seasonal = NETWORKS[label]
    return tsplug.model(name, **{"width": 3, "epochs": 200} | layers | options), season if seasonal else None


def training_mse(fit):
    return (fit.residuals.iloc[3:] ** 2).mean()


def test_scores(model, xreg):
    """Of one-step forecasts from 1978 on, with the trend fitted on the training years alone."""
    detrended = tsplug.Transformed(model, "detrend")
    scores = tsplug.backtest(detrended, cmort, initial=TRAINING_WEEKS, xreg=xreg, refit=False, level=None).scores
    return {"test MSE": scores["MSE"].item(), "test MAE": scores["MAE"].item()}


def main(output, options):
    ar = tsplug.model("arima", order=(3, 0, 0), method="CSS")
    ar_fit = ar.fit(x_train)
    print(ar_fit, ar_fit.forecast(3), sep="\n\n")
    print(f"\n{tsplug.Window(width=3)}\n  samples: {len(tsplug.Window(width=3).make(x_train).inputs)}")
    print(f"\nOne-step MSE on the 89 test windows: {(ar_fit.apply(x).residuals.iloc[-89:] ** 2).mean():.3f}")

    rows = {"AR(3)": {"parameters": 4, "training MSE": training_mse(ar_fit), **test_scores(ar, None)}}
    fits = {}
    for label in NETWORKS:
        model, xreg = network(label, **options)
        fits[label] = fit = model.fit(x_train, xreg)
        rows[label] = {"parameters": fit.n_parameters, "training MSE": training_mse(fit), **test_scores(model, xreg)}
        print(f"\n=== {label}\n{fit}\n")
        for name, values in fit.weights.items():
            print(f"{name} {values.shape}: {np.array2string(values.ravel(), precision=3, threshold=9)}")
    print(f"\n{pd.DataFrame.from_dict(rows, orient='index').round(2)}")

    output.mkdir(parents=True, exist_ok=True)
    tsplug.plots.loss_curves(fits).figure.savefig(output / "mortality_losses.png")
    figure, panels = plt.subplots(4, 2, figsize=(15, 10), sharex=True, sharey=True, layout="constrained")
    for (label, fit), panel in zip(fits.items(), panels.flat, strict=True):
        fit.plot(panel).set(title=label, ylabel="deaths, less the trend")
    figure.savefig(output / "mortality_fitted.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("output"), help="the folder for the plots")
    parser.add_argument("--epochs", type=int, help="instead of 200, or 300 for the first network")
    arguments = parser.parse_args()
    main(arguments.output, {"epochs": arguments.epochs} if arguments.epochs else {})
