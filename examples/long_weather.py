"""A long weather series: LSTMs on windows that are never copied.

python examples/long_weather.py jena_climate_2009_2016.csv
python examples/long_weather.py beijing-weather-hourly.csv --columns TEMP PRES DEWP --rows-an-hour 1
"""

import argparse
from pathlib import Path

import pandas as pd

import tsplug

TRAINING_SHARE = 300_000 / 420_551  # of the Jena file's rows


def tasks(target, rows_an_hour, training):
    """The network and the horizon of each task."""
    history, ahead = 120 * rows_an_hour, 12 * rows_an_hour
    long = {"width": history, "step": rows_an_hour, "targets": target, "optimizer": "rmsprop", **training}
    stacked = {"units": (32, 16), "activation": ("tanh", "relu"), "clipvalue": 1.0}
    return {
        "next value": (tsplug.model("keras.lstm", width=20, units=8, inputs=target, targets=target, **training), 1),
        "12 hours ahead": (tsplug.model("keras.lstm", units=32, gap=ahead - 1, **long), 1),
        "next 12 hours": (tsplug.model("keras.lstm", strategy="vector", **stacked, **long), ahead),
    }


def main(path, columns, rows_an_hour, epochs, steps, output):
    y, target = tsplug.read(path, value=columns), columns[0]
    validation_rows = len(y) - round(TRAINING_SHARE * len(y))
    training = {"batch_size": 256, "loss": "mae", "epochs": epochs, "steps_per_epoch": steps}
    training |= {"validation_split": validation_rows, "validation_steps": 50}
    output.mkdir(parents=True, exist_ok=True)
    rows, fits = {}, {}
    for name, (model, h) in tasks(target, rows_an_hour, training).items():
        fits[name] = fit = model.fit(y, h=h)
        print(f"\n=== {name}\n{fit}")
        window = tsplug.Window(model.width, h, model.gap, model.step, inputs=target, targets=target)
        _, (inputs, actual), _ = window.split(y, validation=validation_rows, test=0)
        rows[name] = {
            "parameters": fit.n_parameters,
            "LSTM": fit.losses["val_loss"][-1] * fit.spread[target],
            "mean of the window": mae(actual, inputs.mean(axis=1, keepdims=True)),
            "last value": mae(actual, inputs[:, -1:]),
        }
        ax = window.plot(y, -1, fit.apply(y.iloc[:-h]).forecast(h))
        ax.figure.savefig(output / f"{path.stem}_{name.replace(' ', '_')}.png")
    print(f"\nMAE of {target} in the validation period\n{pd.DataFrame.from_dict(rows, orient='index').round(3)}")
    tsplug.plots.loss_curves(fits).figure.savefig(output / f"{path.stem}_long_losses.png")


def mae(actual, forecast):
    return pd.Series(abs(actual - forecast).ravel()).mean()  # which skips the windows with gaps


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--columns", nargs="+", default=["T (degC)", "p (mbar)", "rho (g/m**3)"], help="target first")
    parser.add_argument("--rows-an-hour", type=int, default=6)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--steps", type=int, default=200, help="in each epoch")
    parser.add_argument("--output", type=Path, default=Path("output"), help="the folder for the plots")
    given = parser.parse_args()
    main(given.file, given.columns, given.rows_an_hour, given.epochs, given.steps, given.output)
