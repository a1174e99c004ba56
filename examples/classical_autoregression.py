"""Look at a series, then fit autoregressions and a moving average to it. Needs the sklearn extra."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import tsplug
from tsplug import diagnostics, plots
from tsplug.diagnostics import LagPolynomial
from tsplug.transforms import MinMax, Standardize

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--temperatures", type=Path, help="a file of daily values, such as Melbourne's; by default, nottem")
parser.add_argument("--degree", type=int, default=1, help="of the polynomial in the value one season back")
parser.add_argument("--output", type=Path, default=Path("output/classical_autoregression"), help="for the plots")
arguments = parser.parse_args()
arguments.output.mkdir(parents=True, exist_ok=True)
plt.rcParams["date.converter"] = "concise"


def save(name):
    plt.savefig(arguments.output / f"{name}.png")
    plt.close()


def show(title, content):
    print(f"{title}:\n{content}\n")


def explore(name, train, test, season, kind):
    scaler, centring = MinMax().fit(train), Standardize(scale=False).fit(train)
    scaled = {"train, min-max": scaler.apply(train), "test, min-max": scaler.apply(test)}
    scaled["train, centred"] = centring.apply(train)
    show("Scaled as the training data", pd.DataFrame(scaled).agg(["min", "mean", "max"]).T.round(3))

    lags = [1, 2, season // 2, season]
    show("Lagged correlations", diagnostics.lagged_correlations(train, lags).round(3))
    plots.lag_plot(train, lags)
    save(f"{name}_lags")
    plots.correlogram(train, 2 * season)
    save(f"{name}_correlogram")
    diagnostics.decompose(train, kind, frequency=season).plot()
    save(f"{name}_decomposition")

    changes = LagPolynomial.difference().apply(train)
    for title, values in {"Stationarity": train, "Stationarity of the differences": changes}.items():
        show(title, f"{diagnostics.adf(values)}\n{diagnostics.kpss(values)}")


def compare(name, y, train, test, season, q):
    chosen = tsplug.model("statsmodels.autoreg").fit(train)
    polynomial = make_pipeline(PolynomialFeatures(arguments.degree), LinearRegression())
    models = {
        f"least squares AR({chosen.order})": tsplug.model("sklearn.linear", width=chosen.order, strategy="recursive"),
        # With this gap, a whole season is forecast at once from the season before it.
        f"polynomial in lag {season}": tsplug.model("sklearn.custom", regressor=polynomial, width=1, gap=season - 1),
        f"MA({q})": tsplug.model("arima", order=(0, 0, q)),
    }
    fits = {f"statsmodels {chosen.label}": chosen} | {label: model.fit(train) for label, model in models.items()}

    # apply gives a fit a new history and estimates nothing again.
    later = y.iloc[:-season]
    forecasts = {
        "from the end of training": {label: fit.forecast(len(test), level=None).mean for label, fit in fits.items()},
        "a season later": {label: fit.apply(later).forecast(season, level=None).mean for label, fit in fits.items()},
        "one step ahead": {label: fit.apply(y).fitted[test.index] for label, fit in fits.items()},
    }
    errors = pd.DataFrame(forecasts).map(lambda mean: tsplug.accuracy(mean, test)["RMSE"].item())
    show("RMSE on the last two seasons", errors.round(2).to_string())

    _, axes = plt.subplots(3, sharex=True, sharey=True, figsize=(9, 8), layout="constrained")
    for ax, (title, means) in zip(axes, forecasts.items(), strict=True):
        ax.plot(y.iloc[-3 * season :], color="0.6", linewidth=1, label="actual")
        for label, mean in means.items():
            ax.plot(mean, "--" if label.startswith("least") else "-", linewidth=1, label=label)
        ax.set(title=f"Forecasts {title}", ylabel=name)
    axes[0].legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    save(f"{name}_forecasts")
    plots.residual_panel(chosen)
    save(f"{name}_residuals")


def study(name, y, season, kind):
    print(f"===== {name} =====\n")
    # A filled value draws on later ones, so the training data are filled apart from the test data.
    train, test = diagnostics.interpolate(y.iloc[: -2 * season]), y.iloc[-2 * season :]
    explore(name, train, test, season, kind)
    compare(name, pd.concat([train, test]).ffill(), train, test, season, q=3)


ar, difference = LagPolynomial([1, -0.5]), LagPolynomial.difference()
algebra = {
    "a": ar,
    "d": difference,
    "a + d": ar + difference,
    "a * d": ar * difference,
    "1 / a": ar.inverse(4),
    "d and a seasonal difference": difference * LagPolynomial.difference(lag=12),
}
show("Lag polynomials", "\n".join(f"{name} = {value}" for name, value in algebra.items()))

study("passengers", tsplug.dataset("AirPassengers"), 12, "multiplicative")
if arguments.temperatures:
    study("temperatures", tsplug.read(arguments.temperatures), 365, "additive")
else:
    study("temperatures", tsplug.dataset("nottem"), 12, "additive")
print(f"The plots are in {arguments.output}.")
