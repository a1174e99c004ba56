"""A user's networks, losses and dtype policies, against Keras's own `fit`."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tsplug
import tsplug_keras
from tsplug import FitError, InputError
from tsplug_keras.engine import keras
from tsplug_keras.settings import Shapes

layers, ops, optimizers = keras.layers, keras.ops, keras.optimizers
y = np.sin(np.arange(120) / 3) + np.random.default_rng(0).normal(0, 0.3, 120)
# 76 windows to train on and 40 to validate on, so that both end in a short batch.
OPTIONS = {"width": 4, "epochs": 3, "shuffle": False, "scale": False, "validation_split": 40}
SGD = {"optimizer": "sgd", "learning_rate": 0.01}


def stack(*hidden):
    return keras.Sequential([keras.Input((4, 1)), layers.Flatten(), *hidden, layers.Dense(1)])


def custom(network, **options):
    return tsplug.model("keras.custom", network=network, **OPTIONS | options)


def compiled(network, *given, **options):
    network.compile(*given, **options)
    return network


def rmse(actual, predicted):
    return ops.sqrt(ops.mean(ops.square(actual - predicted)))


def assert_trains_as_fit_does(model, h=1, tolerance=1e-5, callbacks=()):
    fit = model.fit(y, h=h)
    training, validation = ((a, b[..., 0]) for a, b in tsplug.Window(4, h).split(y, validation=40, test=0)[:2])
    keras.utils.set_random_seed(model.seed)
    plain = model.build(Shapes((4, 1), (h, 1)))
    if not plain.compiled:
        options = {"learning_rate": model.learning_rate, "weight_decay": model.weight_decay}
        plain.compile(optimizers.get({"class_name": model.optimizer, "config": options}), model.loss)
    options = {"epochs": model.epochs, "shuffle": False, "verbose": 0, "callbacks": list(callbacks)}
    history = plain.fit(*training, validation_data=validation, **options).history
    for ours, theirs in zip(fit.weights.values(), plain.weights, strict=True):
        assert ours.dtype == theirs.dtype
        np.testing.assert_allclose(ours, theirs.numpy(), atol=tolerance, rtol=0)
    for curve in ("loss", "val_loss"):
        np.testing.assert_allclose(fit.losses[curve], history[curve], rtol=max(1e-5, 10 * tolerance))
    np.testing.assert_allclose(fit.forecast(h, level=None).mean, plain(y[None, -4:, None])[0], atol=10 * tolerance)
    return fit


class Unused(layers.Layer):
    def build(self, shape):
        self.spare = self.add_weight((2,), "ones")

    def call(self, inputs):
        self.add_loss(0.1 * ops.mean(inputs) ** 2)
        return inputs


class Reversing(keras.Model):
    def train_step(self, data):
        return super().train_step((data[0], -data[1]))


class Penalised(keras.Model):
    def compute_loss(self, x=None, y=None, y_pred=None, sample_weight=None, training=True):
        return super().compute_loss(x, y, y_pred, sample_weight, training) + ops.mean(ops.abs(y_pred))


class Subclassed(keras.Model):
    def __init__(self, **options):
        super().__init__(**options)
        self.recurrent, self.last = layers.GRU(2), layers.Dense(1)

    def call(self, inputs):
        return self.last(self.recurrent(inputs))


class OwnPrediction(keras.Model):
    def predict_step(self, data):
        return 2 * super().predict_step(data)


def functional(kind):
    window = keras.Input((4, 1))
    return kind(window, layers.Dense(1)(layers.Flatten()(window)))


def with_state(*shapes):
    penalties = {"kernel_regularizer": "l2", "activity_regularizer": "l1"}
    hidden = layers.Dense(4, "tanh", kernel_constraint=keras.constraints.MaxNorm(0.5), **penalties)
    return stack(hidden, layers.BatchNormalization(momentum=0.5), layers.Dropout(0.3), Unused())


@pytest.mark.filterwarnings("ignore:Gradients do not exist")
def test_statistics_penalties_constraints_dropout_and_an_unused_weight():
    assert_trains_as_fit_does(custom(with_state, weight_decay=0.1, **SGD))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"kernel_regularizer": "l2"},
        {"activity_regularizer": "l1"},
        {"bias_constraint": "non_neg"},
        {"activation": lambda values: values - ops.mean(values, axis=0)},
    ],
    ids=lambda options: next(iter(options), "plain"),
)
def test_one_option_of_an_otherwise_plain_stack(options):
    assert_trains_as_fit_does(custom(lambda *shapes: stack(layers.Dense(3, **options)), **SGD))


@pytest.mark.parametrize(
    "loss", [rmse, keras.losses.MeanSquaredError(reduction="sum"), keras.losses.Huber(0.1, reduction=None)]
)
def test_a_loss_is_reduced_as_it_says(loss):
    assert_trains_as_fit_does(tsplug.model("keras.dense", units=3, loss=loss, strategy="vector", **OPTIONS | SGD), h=2)


def test_a_loss_below_zero_has_not_diverged():
    assert custom(stack(), loss=lambda actual, predicted: rmse(actual, predicted) - 9).fit(y).losses["loss"][-1] < 0


@pytest.mark.parametrize("kind", [Reversing, Penalised])
def test_a_models_own_step_and_loss_are_used(kind):
    model = custom(functional(kind), **SGD)
    assert type(model.network) is kind
    assert_trains_as_fit_does(model)


def test_a_subclassed_model_keeps_its_frozen_layer():
    network = Subclassed()
    network(np.zeros((1, 4, 1)))
    network.recurrent.trainable = False
    (trained,) = tsplug_keras.networks(assert_trains_as_fit_does(custom(network)))
    assert all(map(np.array_equal, trained.recurrent.get_weights(), network.recurrent.get_weights(), strict=True))


@pytest.mark.parametrize(
    "optimizer",
    [
        lambda: optimizers.Adam(0.05, clipnorm=0.1, use_ema=True, ema_momentum=0.5, gradient_accumulation_steps=2),
        lambda: optimizers.Lamb(optimizers.schedules.ExponentialDecay(0.1, 2, 0.5)),
    ],
    ids=["averaged and accumulated", "scheduled"],
)
def test_a_compiled_model_keeps_its_optimiser_and_loss(optimizer, tmp_path):
    network = compiled(stack(), optimizer(), keras.losses.Huber(0.2), loss_weights=[2.0], metrics=["mae"])
    fit = assert_trains_as_fit_does(custom(network))
    fit.save(tmp_path / "fit.tsplug")
    for model in (fit.model, tsplug.load(tmp_path / "fit.tsplug").model):
        assert np.array_equal(model.fit(y).losses["loss"], fit.losses["loss"])


def test_a_compiled_models_own_loss_function_survives_pickle():
    fit = custom(compiled(stack(), optimizers.SGD(0.01), rmse), **SGD).fit(y)
    assert np.array_equal(pickle.loads(pickle.dumps(fit)).model.fit(y).losses["loss"], fit.losses["loss"])


@pytest.mark.parametrize(("policy", "tolerance"), [("float64", 1e-7), ("mixed_float16", 1e-3)])
def test_the_dtype_policy_is_followed_after_a_fit_under_another(policy, tolerance):
    model = tsplug.model("keras.dense", units=3, **OPTIONS | SGD)
    before = model.fit(y).forecast(2).mean
    keras.config.set_dtype_policy(policy)
    try:
        fit = assert_trains_as_fit_does(model, tolerance=tolerance)
    finally:
        keras.config.set_dtype_policy("float32")
    assert tsplug_keras.networks(fit)[0].layers[-1].dtype_policy.name == policy
    assert model.fit(y).forecast(2).mean.equals(before)


def test_a_function_that_builds_another_network_is_traced_again():
    activations = ["tanh"]
    model = custom(lambda *shapes: stack(layers.Dense(2, activations[-1])))
    model.fit(y)
    activations.append("relu")
    assert_trains_as_fit_does(model)


def test_frozen_weights_inside_trainable_layers_stay_through_copies(tmp_path):
    adapted, half, wrapped = layers.Dense(4), layers.Dense(4), layers.Dense(1, trainable=False)
    network = keras.Sequential([keras.Input((4, 1)), layers.TimeDistributed(wrapped), stack(adapted, half)])
    adapted.set_weights([np.full((4, 4), 0.125), np.zeros(4)])
    half.set_weights([np.full((4, 4), 0.25), np.zeros(4)])
    wrapped.set_weights([np.full((1, 1), 0.5), np.zeros(1)])
    adapted.enable_lora(2)
    half.kernel.trainable = False
    fit = assert_trains_as_fit_does(custom(network))
    fit.save(tmp_path / "fit.tsplug")
    loaded = tsplug.load(tmp_path / "fit.tsplug")
    np.testing.assert_allclose(loaded.forecast(2).mean, fit.forecast(2).mean, atol=1e-6)
    for each in (fit, loaded.model.fit(y), pickle.loads(pickle.dumps(fit.model)).fit(y)):
        assert all(any((weight == value).all() for weight in each.weights.values()) for value in (0.125, 0.25, 0.5))


def test_a_trainable_normalisation_starts_its_statistics_afresh():
    network = stack(norm := layers.BatchNormalization())
    norm.moving_mean.assign(np.full(4, 100.0))
    assert not custom(network).network.layers[1].moving_mean.numpy().any()


def test_a_model_that_a_function_hands_over_is_left_as_it_was():
    network = stack()
    before, model = network.get_weights(), custom(lambda *shapes: network)
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: model.fit(y).weights, range(3))
    assert all(np.array_equal(first[name], other[name]) for other in others for name in first)
    assert all(map(np.array_equal, before, network.get_weights(), strict=True)) and not network.compiled


def stateful(*shapes):
    recurrent = layers.Bidirectional(layers.LSTM(2, stateful=True))
    return keras.Sequential([keras.Input((4, 1), batch_size=32), recurrent, layers.Dense(1)])


@pytest.mark.parametrize(
    ("model", "error", "cause"),
    [
        (lambda: custom(stateful), InputError, "is stateful"),
        (lambda: custom(functional(OwnPrediction)), InputError, "predict_step of its own"),
        (lambda: custom(compiled(stack(), "adam", "mse"), loss="mae"), InputError, "loss='mae' differs"),
        (lambda: custom(compiled(stack(), "adam", "mse"), learning_rate=0.1), InputError, "learning_rate=0.1 differs"),
        (lambda: custom(compiled(stack(), "adam")), FitError, "No loss to compute"),
        (
            lambda: custom(
                compiled(stack(), optimizers.SGD(optimizers.schedules.CosineDecay(0.1, 9)), "mse"), plateau_patience=2
            ),
            InputError,
            "follows a schedule",
        ),
    ],
)
def test_what_cannot_be_honoured_is_refused(model, error, cause):
    with pytest.raises(error, match=cause):
        model().fit(y)
