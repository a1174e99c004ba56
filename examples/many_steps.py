"""Many variables, many steps: every model and strategy forecasts 15 hours from 24, on the same test windows.

python examples/many_steps.py beijing-weather-hourly.csv TEMP DEWP PRES
python examples/many_steps.py bike-sharing-hourly.csv cnt temp hum
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt

import tsplug

WIDTH, HORIZON = 24, 15
STRATEGIES = ("vector", "direct", "recursive")

# The networks' layers, the other learners' settings, and the strategies that each is tried with.
NETWORKS = {
    "dense": ({"units": 64}, STRATEGIES),
    "conv": ({"filters": 32, "units": 64}, STRATEGIES),
    "lstm": ({"units": 32}, STRATEGIES),
    "plain_conv": ({"filters": 32}, ["vector"]),
    "feedback_conv": ({"filters": 32, "units": 64}, ["vector"]),
    "sequence_lstm": ({"units": 32}, ["vector"]),
    "encoder_decoder": ({"units": 32}, ["vector"]),
    "feedback_lstm": ({"units": 32}, ["vector"]),
}
LEARNERS = {
    "linear": {},
    "knn": {"n_neighbors": 10},
    "extra_trees": {"n_estimators": 30, "min_samples_leaf": 5, "max_features": 0.3},
}


class LastValue(tsplug.Forecaster):
    """As the naive model, for several columns at once."""

    abilities = tsplug.Abilities(multivariate=True, missing=True)

    def learn(self, history):
        return None

    def predict(self, state, history, future):
        return history.values[-1:].repeat(future.h, axis=0)


def contenders(validation_rows, epochs):
    """Each forecasts every column, as the recursive strategy must, so that the strategies have the same job."""
    training = {"epochs": epochs, "batch_size": 128, "learning_rate": 0.003, "validation_split": validation_rows}
    models = {"var": tsplug.model("statsmodels.var", order=WIDTH)}
    for name, settings in LEARNERS.items():
        for strategy in STRATEGIES:
            models[f"{name}, {strategy}"] = tsplug.model(f"sklearn.{name}", width=WIDTH, strategy=strategy, **settings)
    for name, (layers, strategies) in NETWORKS.items():
        for strategy in strategies:
            models[f"{name}, {strategy}"] = tsplug.model(
                f"keras.{name}", width=WIDTH, strategy=strategy, patience=4, **layers, **training
            )
    return models | {"last value": LastValue()}


def main(path, columns, epochs, output):
    y, target = tsplug.read(path, value=columns), columns[0]
    test_rows = validation_rows = round(0.15 * len(y))
    models, known = contenders(validation_rows, epochs), y.iloc[:-test_rows]
    result = tsplug.backtest(models, y, h=HORIZON, initial=len(known), refit=False, level=None)
    table = result.leaderboard("MSE").xs(target, level="target")
    print(f"{target}: {table['n'].iloc[0]:,} forecasts by each model\n{table[['MSE', 'MAE']].round(2)}")

    def save(ax, name):
        ax.figure.savefig(output / f"{path.stem}_{name}.png")
        plt.close(ax.figure)

    output.mkdir(parents=True, exist_ok=True)
    _, (left, right) = plt.subplots(1, 2, figsize=(13, 4), layout="constrained")
    tsplug.plots.acf_plot(known[target], 2 * WIDTH, left)
    save(tsplug.plots.pacf_plot(known[target], 2 * WIDTH, right), "correlations")
    _, (left, right) = plt.subplots(1, 2, figsize=(13, 8), layout="constrained")
    result.plot("scores", left, score="MSE", target=target)
    save(result.plot("scores", right, score="MAE", target=target), "scores")

    fits = {name: models[f"{name}, vector"].fit(known, h=HORIZON) for name in NETWORKS}
    save(tsplug.plots.loss_curves(fits), "losses")
    best = fits[min(fits, key=lambda name: table["MSE"][f"{name}, vector"])]
    last_window = best.apply(y.iloc[:-HORIZON]).forecast(HORIZON)
    save(tsplug.Window(WIDTH, HORIZON).plot(y, -1, last_window, target=target), "window")
    save(best.apply(y).forecast(HORIZON).plot(target=target, history=4 * WIDTH), "forecast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="an hourly table")
    parser.add_argument("target", help="the column to score")
    parser.add_argument("others", nargs="+", help="the columns to forecast along with it")
    parser.add_argument("--epochs", type=int, default=30, help="at most")
    parser.add_argument("--output", type=Path, default=Path("output"), help="the folder for the plots")
    arguments = parser.parse_args()
    main(arguments.file, [arguments.target, *arguments.others], arguments.epochs, arguments.output)
