"""Networks against Keras's own `fit`, and scikit-learn's learners against skforecast.

Name the parts to run, from small, long, repeated and learners; all run by default.
"""

from harness import heading, report, seconds  # isort: skip

import multiprocessing
import resource
import runpy
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import tsplug
from tsplug_keras.settings import Shapes

EXAMPLES = Path(__file__).parent.parent / "examples"
ROWS, TRAINING_ROWS = 420_551, 300_000
# Keras needs minutes for all ten epochs of the larger two.
LONG_EPOCHS = {"next value": 10, "12 hours ahead": 3, "next 12 hours": 2}


def once(job):
    return seconds(job, repeats=1)


def compiled(model, inputs, targets, **options):
    """The same network, optimiser and loss in plain Keras."""
    import keras

    network = model.build(Shapes(inputs.shape[1:], (targets.shape[1], 1)))
    optimizer = keras.optimizers.get({"class_name": model.optimizer, "config": {"clipvalue": model.clipvalue}})
    network.compile(optimizer, model.loss, **options)
    return network


def plain_fit(model, inputs, targets):
    compiled(model, inputs, targets).fit(inputs, targets, 32, model.epochs, verbose=0, validation_split=0.1)


def tuned_fit(model, inputs, targets):
    """One repeated data set, and one call into TensorFlow for each epoch."""
    import tensorflow as tf

    count, slices = int(0.9 * len(inputs)), tf.data.Dataset.from_tensor_slices
    training = slices((inputs[:count], targets[:count])).shuffle(count).batch(32).repeat().prefetch(12)
    validation = slices((inputs[count:], targets[count:])).batch(32).cache().repeat()
    steps = {"steps_per_epoch": -(-count // 32), "validation_steps": -((count - len(inputs)) // 32)}
    network = compiled(model, inputs, targets, steps_per_execution=steps["steps_per_epoch"])
    network.fit(training, epochs=model.epochs, verbose=0, validation_data=validation, shuffle=False, **steps)


def small():
    study, ratios = runpy.run_path(str(EXAMPLES / "mortality.py")), []
    x = study["x_train"]

    def times(model, xreg):
        table = pd.concat([x / x.std(), xreg], axis=1, join="inner").astype(np.float32)
        inputs, targets = tsplug.Window(3, targets=0).make(table.to_numpy())
        windows = inputs.astype(np.float32), targets[:, 0].astype(np.float32)
        peers = {"plain fit": plain_fit, "tuned fit": tuned_fit}
        return once(lambda: model.fit(x, xreg)), {name: once(partial(peers[name], model, *windows)) for name in peers}

    times(tsplug.model("keras.gru", width=3, units=2, epochs=1), None)  # loads the engine, and traces none of the eight
    heading("The eight cmort networks, tracing included")
    for label in study["NETWORKS"]:
        ours, peers = times(*study["network"](label))
        report(label, ours, peers)
        ratios.append([each / ours for each in peers.values()])
    plain, tuned = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"\nGeometric mean: {plain:.1f}x plain fit, {tuned:.1f}x tuned fit.")


def weather(rows, columns=("T", "p", "rho")):
    random, time = np.random.default_rng(11), np.arange(rows)[:, None]
    phases, noise = random.uniform(0, 6, len(columns)), random.normal(0, 0.3, (rows, len(columns)))
    values = 8 * np.sin(2 * np.pi * time / 52_596 + phases) + 3 * np.sin(2 * np.pi * time / 144 + phases) + noise
    return pd.DataFrame(values, pd.date_range("2009", periods=rows, freq="10min"), list(columns))


def on_copied_windows(model, y, h):
    early = y.iloc[:TRAINING_ROWS]
    window = tsplug.Window(model.width, h, model.gap, model.step, inputs=model.inputs, targets=model.targets)
    parts = window.split((y - early.mean()) / early.std(), validation=ROWS - TRAINING_ROWS, test=0)[:2]
    training, validation = ((a.astype(np.float32, "C"), b[..., 0].astype(np.float32, "C")) for a, b in parts)
    steps = {"steps_per_epoch": model.steps_per_epoch, "validation_steps": model.validation_steps}
    compiled(model, *training).fit(*training, 256, model.epochs, verbose=0, validation_data=validation, **steps)


def long_run(name, ours):
    """Seconds and peak megabytes, in a process of its own."""
    if ours:
        tsplug.model("keras.lstm", width=8, units=2, epochs=1).fit(np.arange(30.0))  # loads the engine
    else:
        import keras  # noqa: F401  so that its import is not timed
    training = {"batch_size": 256, "loss": "mae", "epochs": LONG_EPOCHS[name], "steps_per_epoch": 200}
    training |= {"validation_split": ROWS - TRAINING_ROWS, "validation_steps": 50}
    model, h = runpy.run_path(str(EXAMPLES / "long_weather.py"))["tasks"]("T", 6, training)[name]
    y = weather(ROWS)
    taken = once(lambda: model.fit(y, h=h) if ours else on_copied_windows(model, y, h))
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def long():
    heading(f"LSTMs on {ROWS:,} rows, with the peak memory of the whole process")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, epochs in LONG_EPOCHS.items():
            (ours, our_memory), (plain, plain_memory) = pool.map(long_run, [name] * 2, [True, False])
            report(
                f"{name}, {epochs} epochs: {our_memory:,.0f} MB against {plain_memory:,.0f} MB", ours, {"fit": plain}
            )


def repeated():
    y, base = tsplug.dataset("cmort"), tsplug.model("keras.lstm", width=12, units=8, epochs=2)
    print()
    for title, vary in {"one network": lambda at: {"seed": at}, "new networks": lambda at: {"units": at}}.items():
        memory = []
        for at in range(1, 46):
            replace(base, **vary(at)).fit(y).forecast(3)
            memory.append(psutil.Process().memory_info().rss / 2**20)
        print(f"- Memory over thirty more fits of {title}, after fifteen: {memory[-1] - memory[14]:+.0f} MB")


def learners():
    from skforecast.direct import ForecasterDirect
    from skforecast.model_selection import TimeSeriesFold, backtesting_forecaster
    from skforecast.recursive import ForecasterRecursive
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.linear_model import LinearRegression
    from sklearn.neighbors import KNeighborsRegressor

    def theirs(regressor, strategy, width):
        if strategy == "direct":
            return ForecasterDirect(estimator=regressor, steps=24, lags=width)
        return ForecasterRecursive(estimator=regressor, lags=width)

    def compare(job, ours, peer):
        report(job, seconds(ours, warm=ours), {"skforecast": seconds(peer)})

    def forecasts(name, options, regressor, strategy, rows, width):
        y, model = weather(rows)["T"], tsplug.model(f"sklearn.{name}", width=width, strategy=strategy, **options)

        def peer():
            (forecaster := theirs(regressor, strategy, width)).fit(y)
            return forecaster.predict(24)

        compare(f"{name}, {strategy}, {rows:,} rows, width {width}", lambda: model.fit(y, h=24).forecast().mean, peer)

    heading("Fit and forecast 24 steps with scikit-learn's learners")
    for rows, width in ((200, 12), (100_000, 48)):
        for strategy in ("recursive", "direct"):
            forecasts("linear", {}, LinearRegression(), strategy, rows, width)
    for rows, width in ((200, 12), (200, 24), (10_000, 48)):
        forecasts("knn", {}, KNeighborsRegressor(), "recursive", rows, width)
    for rows, jobs in ((200, None), (5_000, -1)):
        forecasts("extra_trees", {}, ExtraTreesRegressor(n_jobs=jobs), "recursive", rows, 12)
    y, folds = weather(3_000)["T"], TimeSeriesFold(24, 2_000, fold_stride=1, refit=False)
    model, peer = tsplug.model("sklearn.linear", width=48), theirs(LinearRegression(), "recursive", 48)
    compare(
        "linear, backtest from 1,000 origins without refits",
        lambda: tsplug.backtest(model, y, 24, 2_000, refit=False, level=None).scores,
        lambda: backtesting_forecaster(peer, y, folds, "mean_squared_error", show_progress=False),
    )


if __name__ == "__main__":
    # `long` is first, because Linux counts a parent's memory in the peak of its children.
    parts = {part.__name__: part for part in (long, learners, small, repeated)}
    for name in sys.argv[1:] or parts:
        parts[name]()
