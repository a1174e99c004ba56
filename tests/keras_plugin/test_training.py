import gc
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import numpy as np
import pytest

import tsplug
from tsplug import FitError, InputError
from tsplug_keras import graphs
from tsplug_keras.engine import keras, tf
from tsplug_keras.settings import Shapes

y = np.sin(np.arange(150) / 3) + np.random.default_rng(0).normal(0, 0.3, 150)


def dense(**options):
    return tsplug.model("keras.dense", **{"width": 8, "units": 6, "epochs": 3} | options)


def lstm(**options):
    return tsplug.model("keras.lstm", **{"width": 8, "units": 5, "epochs": 3} | options)


def weights_of(fit):
    return np.concatenate([each.ravel() for each in fit.weights.values()])


@pytest.mark.parametrize(
    ("model", "optimizer"),
    [
        (dense(), lambda: keras.optimizers.Adam()),
        (
            dense(optimizer="sgd", momentum=0.9, global_clipnorm=0.1, learning_rate=0.05, loss="huber"),
            lambda: keras.optimizers.SGD(0.05, 0.9, global_clipnorm=0.1),
        ),
        (
            lstm(units=(5, 3), activation=("tanh", "relu"), optimizer="rmsprop", clipvalue=0.01, loss="mae"),
            lambda: keras.optimizers.RMSprop(clipvalue=0.01),
        ),
        (
            tsplug.model("keras.feedback_lstm", width=8, units=4, epochs=3, optimizer="sgd", learning_rate=0.5),
            lambda: keras.optimizers.SGD(0.5),
        ),
    ],
    ids=["adam", "sgd", "stacked lstm", "carried state"],
)
def test_training_equals_plain_keras(model, optimizer):
    model = type(model)(**model.parameters | {"shuffle": False, "scale": False, "validation_split": 30})
    h = 2 if model.strategy == "vector" else 1
    fit = model.fit(y, h=h)
    parts = tsplug.Window(8, h).split(y, validation=30, test=0)[:2]
    # A feedback network has a row of input for each later step, which it overwrites.
    training, validation = ((np.pad(a, [(0, 0), (0, h - 1), (0, 0)]), b if h > 1 else b[:, 0]) for a, b in parts)
    keras.utils.set_random_seed(model.seed)
    plain = model.build(Shapes((7 + h, 1), (h, 1)))
    plain.compile(optimizer(), model.loss)
    options = {"batch_size": model.batch_size, "epochs": 3, "shuffle": False, "verbose": 0}
    history = plain.fit(*training, validation_data=validation, **options).history
    np.testing.assert_allclose(weights_of(fit), np.concatenate([w.ravel() for w in plain.get_weights()]), atol=2e-5)
    for curve in ("loss", "val_loss"):
        np.testing.assert_allclose(fit.losses[curve], history[curve], rtol=1e-4)


def test_a_seed_repeats_a_run_and_leaves_the_generators_alone():
    before = random.getstate()
    first, other, again = (weights_of(lstm(seed=seed).fit(y)) for seed in (1, 2, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert not np.array_equal(*(weights_of(dense(seed=None).fit(y)) for _ in range(2)))
    assert random.getstate() == before


def test_early_stopping_restores_the_best_weights():
    stopped = dense(epochs=500, patience=3, learning_rate=0.05).fit(y)
    best = int(np.argmin(stopped.losses["val_loss"])) + 1
    assert len(stopped.losses["epoch"]) == best + 3
    assert np.array_equal(weights_of(stopped), weights_of(dense(epochs=best, learning_rate=0.05).fit(y)))
    assert f"Epoch {best} of {best + 3}" in stopped.summary()


def test_the_learning_rate_falls_on_a_plateau_to_its_floor():
    falling = {"plateau_patience": 2, "plateau_factor": 0.5, "min_learning_rate": 2e-10}
    rates = dense(epochs=9, learning_rate=1e-9, **falling).fit(y).losses["learning_rate"]
    np.testing.assert_allclose(rates, [1e-9] * 3 + [5e-10] * 2 + [2.5e-10] * 2 + [2e-10] * 2)


def test_steps_per_epoch_carry_on_through_the_windows():
    short, long = (weights_of(dense(epochs=e, steps_per_epoch=s).fit(y)) for e, s in ((6, 2), (1, 12)))
    assert np.array_equal(short, long)


@pytest.mark.parametrize("options", [{"learning_rate": 1e6, "optimizer": "sgd"}, {"learning_rate": 1e3}])
def test_a_loss_that_diverges_is_an_error(options):
    with pytest.raises(FitError, match=r"diverged.*Lower learning_rate"):
        dense(**options).fit(y)


def test_progress_goes_to_standard_error_when_asked(capsys):
    dense().fit(y)
    assert capsys.readouterr() == ("", "")
    dense(progress=True).fit(y)
    assert "12/12" in capsys.readouterr().err


def test_loss_curves_name_each_network_with_its_size():
    ax = tsplug.plots.loss_curves({"one": (fit := dense().fit(y)), "two": dense(strategy="direct").fit(y, h=2)})
    assert ax.get_legend_handles_labels()[1][:2] == ["one (61 parameters)", "two (122 parameters)"]
    assert np.array_equal(ax.lines[1].get_ydata(), fit.losses["val_loss"])
    plt.close(ax.figure)
    with pytest.raises(InputError, match="no loss curve"):
        tsplug.plots.loss_curves(tsplug.model("sklearn.linear").fit(y))


@pytest.mark.parametrize("network", [dense, lstm])
def test_ctrl_c_stops_training_and_spoils_no_later_fit(network):
    expected = weights_of(network().fit(y))
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            network(epochs=1_000, steps_per_epoch=1_000).fit(y)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert np.array_equal(weights_of(network().fit(y)), expected)


def test_eight_threads_give_what_one_does():
    def forecast(seed):
        return (dense, lstm)[seed % 2](seed=seed).fit(y).forecast(4).mean.tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(forecast, range(8))) == list(map(forecast, range(8)))


def live_graphs():
    gc.collect()
    return sum(issubclass(type(each), tf.Graph) for each in gc.get_objects())


def test_refits_and_direct_models_trace_nothing_new():
    dense().fit(y).forecast(1)
    before = live_graphs()
    fits = [dense(seed=seed, learning_rate=0.01, strategy="direct").fit(y[seed:], h=3) for seed in range(10)]
    assert len({id(learner.graph) for fit in fits for learner in fit.state.learners}) == 1
    assert live_graphs() <= before


def test_dropping_a_graph_leaves_a_users_random_stream_alone(monkeypatch):
    monkeypatch.setattr(graphs, "MAX_CACHED_GRAPHS", 0)
    try:
        tf.random.set_seed(5)
        expected = [float(tf.random.uniform(())) for _ in range(2)]
        tf.random.set_seed(5)
        first = float(tf.random.uniform(()))
        dense().fit(y)
        assert [first, float(tf.random.uniform(()))] == expected
    finally:
        tf.random.set_seed(None)


def test_graphs_that_are_dropped_are_freed(monkeypatch):
    monkeypatch.setattr(graphs, "MAX_CACHED_GRAPHS", 1)
    monkeypatch.setattr(graphs, "_cache", type(graphs._cache)())
    lstm(units=1).fit(y)
    before = live_graphs()
    for units in (2, 3):
        lstm(units=units).fit(y)
    assert live_graphs() <= before
