"""Regression, an AR, a two-stage ARMA and an ARIMA on a series whose truth is known. Needs the keras extra."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import tsplug
from tsplug import synthetic

DAYS, TRAINING = 1460, 1095

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--output", type=Path, default=Path("output/synthetic_series"), help="the folder for the plots")
parser.add_argument("--epochs", type=int, default=500, help="the most for each dense layer")
arguments = parser.parse_args()
arguments.output.mkdir(parents=True, exist_ok=True)


def save(name):
    plt.savefig(arguments.output / f"{name}.png")
    plt.close()


def panels(table, title):
    _, axes = plt.subplots(table.shape[1], sharex=True, figsize=(9, 1.4 * table.shape[1]), layout="constrained")
    table.plot(subplots=True, ax=axes, title=list(table), legend=False, linewidth=0.8, color="C0")
    plt.suptitle(title)


parts = pd.DataFrame(
    {
        "trend": synthetic.trend(DAYS, slope=0.1, level=500),
        "cosine": synthetic.seasonality(DAYS, period=180, amplitude=40, phase=30),
        "triangle": synthetic.seasonality(DAYS, period=180, amplitude=40, phase=30, shape="triangle"),
        "noise": synthetic.noise(DAYS, sd=5),
        "AR(2)": synthetic.autoregressive(DAYS, coef=[1.5, -0.6], start=[10, 20]),
    }
)
y = (parts["trend"] + parts["cosine"] + parts["noise"]).rename("y")
train, test = y.iloc[:TRAINING], y.iloc[TRAINING:]
panels(parts.assign(**{"trend + cosine + noise": y}), "The generators")
save("generators")

# Regression on time and a cosine, with no lags. The regressors run past the training data; rows are matched by time.
xreg = pd.DataFrame({"time": synthetic.trend(DAYS), "cosine": synthetic.seasonality(DAYS, period=180, phase=30)})
descent = {"epochs": arguments.epochs, "learning_rate": 0.01, "patience": 20, "plateau_patience": 5}
regressions = {
    "least squares": tsplug.model("tslm", trend=False).fit(train, xreg),
    "dense regression": tsplug.model("keras.linear", width=0, **descent).fit(train, xreg),
}
recovered = {"truth": [500, 0.1, 40]} | {name: fit.coef.to_list() for name, fit in regressions.items()}
print(pd.DataFrame(recovered, ["level", "slope", "amplitude"]).T.round(4), end="\n\n")
terms = pd.DataFrame(regressions["least squares"].contributions, train.index)
panels(terms.assign(residuals=regressions["least squares"].residuals), "What each regressor contributes")
save("contributions")

# OnResiduals trains its second stage on the first stage's errors in the data given to fit, so never on the test year.
ar = tsplug.model("keras.linear", width=7, **descent)
ma = tsplug.model("keras.linear", width=7, use_bias=False, **descent)
on_lags = {
    "dense AR(7)": ar.fit(train),
    "two-stage ARMA(7,7)": tsplug.OnResiduals(ar, ma).fit(train),
    "statsmodels ARIMA(7,1,7)": tsplug.model("statsmodels.arima", order=(7, 1, 7)).fit(train),
}

losses = pd.DataFrame(on_lags["dense AR(7)"].losses).set_index("epoch")
_, (above, below) = plt.subplots(2, sharex=True, figsize=(9, 5), layout="constrained")
losses[["loss", "val_loss"]].plot(ax=above, logy=True, title="Training the dense AR(7)", ylabel="MSE, scaled")
losses["learning_rate"].plot(ax=below, logy=True, ylabel="learning rate", drawstyle="steps-mid")
save("training")

# One day ahead, each model keeps its parameters and reads the days before. A year ahead, it sees no test value.
one_day, whole_year = {}, {}
for name, fit in (regressions | on_lags).items():
    known = xreg if name in regressions else None
    one_day[name] = fit.apply(y, known).fitted.iloc[TRAINING:]
    whole_year[name] = fit.forecast(len(test), known, level=None).mean

_, axes = plt.subplots(2, sharex=True, figsize=(9, 7), layout="constrained")
for ax, (title, forecasts) in zip(axes, {"One day ahead": one_day, "A year ahead": whole_year}.items(), strict=True):
    scores = pd.DataFrame({name: tsplug.accuracy(mean, test).iloc[0] for name, mean in forecasts.items()})
    print(f"{title}, on the {len(test)} test days:\n{scores.loc[['MAE', 'MSE', 'R2']].T.round(3)}\n")
    test.plot(ax=ax, style=".", color="0.6", markersize=3, label="actual")
    pd.DataFrame(forecasts).plot(ax=ax, title=title, linewidth=1, style={"dense regression": "--"}, legend=False)
axes[0].legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
save("forecasts")
print(f"The plots are in {arguments.output}.")
