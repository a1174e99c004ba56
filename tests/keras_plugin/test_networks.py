import copy
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tsplug
import tsplug_keras
from tsplug import InputError
from tsplug_keras import storage
from tsplug_keras.engine import keras

hours = np.arange(306)
whole = pd.DataFrame(
    {"a": 500 + 40 * np.sin(hours / 2), "b": np.cos(hours / 2)}, pd.date_range("2024", periods=306, freq="h")
)
frame, air = whole.iloc[:-3], tsplug.dataset("AirPassengers")
NAMES = [name for name in tsplug_keras.tsplug_forecasters() if name != "keras.custom"]


class Doubling(keras.layers.Layer):
    def call(self, inputs):
        return 2 * inputs


def stack(*layers):
    return keras.Sequential([keras.Input((3, 1)), keras.layers.Flatten(), *layers])


def custom(network, **options):
    return tsplug.model("keras.custom", network=network, **{"width": 3, "epochs": 2} | options)


@pytest.mark.parametrize("name", NAMES)
def test_every_network_learns_two_waves_for_three_steps(name):
    fit = tsplug.model(name, width=8, strategy="vector", epochs=20, learning_rate=0.01).fit(frame, h=3)
    errors = (fit.forecast().mean - whole.iloc[-3:]) / whole.std()
    assert errors.shape == (3, 2) and errors.abs().to_numpy().max() < 0.15
    # The Keras model itself, called without tsplug's graphs.
    (network,) = tsplug_keras.networks(fit)
    centre, spread = pd.Series(fit.centre), pd.Series(fit.spread)
    window = ((frame - centre) / spread).to_numpy()[-8:]
    window = np.pad(window, [(0, network.input_shape[1] - 8), (0, 0)])
    plain = network(window[None]).numpy().reshape(3, 2)
    np.testing.assert_allclose((fit.forecast().mean - centre) / spread, plain, atol=1e-5)


@pytest.mark.parametrize("name", ["keras.dense", "keras.sequence_lstm", "keras.feedback_conv", "keras.feedback_lstm"])
def test_a_network_reads_the_regressors_of_each_step(name):
    price = pd.Series(np.random.default_rng(0).normal(size=403), name="price")
    fit = tsplug.model(name, width=3, strategy="vector", epochs=30, learning_rate=0.01).fit(5 * price[:400], price, h=3)
    np.testing.assert_allclose(fit.forecast(3, price).mean, 5 * price[400:], atol=1)


def test_a_linear_network_on_regressors_alone_recovers_their_slopes():
    xreg = pd.DataFrame({"time": hours, "wave": np.cos(hours / 9)})
    model = tsplug.model("keras.linear", width=0, epochs=60, learning_rate=0.03)
    coef = model.fit(500 + 0.1 * xreg["time"] + 40 * xreg["wave"], xreg).coef
    assert coef.to_dict() == pytest.approx({"intercept": 500, "time": 0.1, "wave": 40}, rel=1e-3)


def test_a_users_model_is_copied_and_keeps_its_frozen_layers():
    network = stack(
        keras.layers.Dense(4, trainable=False, name="frozen"), keras.layers.Dropout(0.2), keras.layers.Dense(1)
    )
    before = network.get_weights()
    first, again = (custom(network).fit(air) for _ in range(2))
    assert all(map(np.array_equal, before, network.get_weights(), strict=True))
    assert np.array_equal(first.weights["frozen/kernel"], before[0])
    assert first.forecast(3).mean.equals(again.forecast(3).mean)


def test_a_users_model_conforms():
    network = keras.Sequential([keras.Input((3, 3)), keras.layers.GRU(2), keras.layers.Dense(2)])
    tsplug.testing.check_forecaster(custom(network), y=whole, xreg=pd.DataFrame({"hour": hours}, whole.index))


def test_a_new_process_loads_the_same_forecast_and_keeps_its_settings(tmp_path):
    fit = tsplug.model("keras.gru", width=4, units=3, epochs=2, strategy="direct").fit(frame, h=2)
    fit.save(tmp_path / "fit.tsplug")
    script = """
import os, random, sys, keras, tsplug
environment, generator = dict(os.environ), random.getstate()
fit = tsplug.load(sys.argv[1])
print(environment == dict(os.environ), generator == random.getstate())
print(fit.forecast().to_frame().to_numpy().tolist())
"""
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("TF_", "KERAS_BACKEND"))}
    command = [sys.executable, "-c", script, tmp_path / "fit.tsplug"]
    run = subprocess.run(command, capture_output=True, text=True, env=clean)
    settings, forecast = run.stdout.splitlines()
    assert forecast == str(fit.forecast().to_frame().to_numpy().tolist())
    assert settings == "True True"


def test_a_layer_of_ones_own_survives_pickle_but_is_not_saved(tmp_path):
    fit = custom(stack(Doubling(), keras.layers.Dense(1))).fit(air)
    for twin in (pickle.loads(pickle.dumps(fit)), copy.deepcopy(fit)):
        assert twin.forecast(2).mean.equals(fit.forecast(2).mean)
    with pytest.raises(InputError, match="Doubling would run code"):
        fit.save(tmp_path / "fit.tsplug")
    assert not list(tmp_path.iterdir())


def test_a_network_from_a_function_is_saved_without_the_function(tmp_path):
    fit = custom(lambda inputs, outputs: stack(keras.layers.Dense(2), keras.layers.Dense(1))).fit(air)
    fit.save(tmp_path / "fit.tsplug")
    loaded = tsplug.load(tmp_path / "fit.tsplug")
    assert loaded.forecast(2).to_frame().equals(fit.forecast(2).to_frame())
    with pytest.raises(InputError, match="not the function that built it"):
        loaded.model.fit(air)


@pytest.mark.parametrize("layer", [lambda: keras.layers.Lambda(lambda values: values + 1), Doubling])
def test_a_keras_file_with_code_in_it_is_not_loaded(layer):
    with pytest.raises(InputError, match="The network asks for"):
        storage.loads(storage.serialize(stack(layer()))[0])


def fitted(name, h=1, y=air, **options):
    return tsplug.model(f"keras.{name}", **{"epochs": 1} | options).fit(y, h=h)


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: fitted("plain_conv", 15, width=24, kernel_size=3, strategy="vector"), "width=17, or kernel_size=10"),
        (lambda: fitted("conv", width=2), "Use width=3 or more"),
        (lambda: fitted("sequence_lstm", 5, width=3), "Use width=5 or more"),
        (lambda: fitted("feedback_lstm", 2, frame, targets="a"), "its inputs must be its targets"),
        (lambda: fitted("feedback_conv", gap=1), "needs gap=0"),
        (lambda: fitted("dense", units=10**6), "units must be"),
        (lambda: fitted("dense", optimizer="adma"), "adam"),
        (lambda: fitted("dense", momentum=0.9), "takes no momentum"),
        (lambda: fitted("dense", clipvalue=1, global_clipnorm=1), "Give one of them"),
        (lambda: fitted("lstm", units=(4, 4, 4), activation=("relu", "tanh")), "one for each"),
        (lambda: fitted("lstm", y=np.arange(9999.0), width=5000, units=4000), "Lower batch_size"),
        (lambda: fitted("dense", loss=keras.losses.Huber(0.5)).model.pack_parameters(), "loss of your own"),
        (lambda: custom("lstm"), "must be a Keras model"),
        (lambda: custom(lambda *shapes: None).fit(air), "must return a Keras model"),
        (lambda: custom(stack(keras.layers.Dense(2))).fit(air), "gives 2 values"),
        (lambda: custom(stack(keras.layers.Dense(1)), width=5).fit(air), "cannot take these windows"),
        (lambda: tsplug_keras.networks(tsplug.model("sklearn.linear").fit(air)), "not a keras model"),
    ],
)
def test_misuse_names_its_cause(misuse, cause):
    with pytest.raises(InputError, match=cause):
        misuse()
