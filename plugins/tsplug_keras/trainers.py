"""Traced loops that take an optimiser through many batches in one call into TensorFlow."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from tsplug import InputError
from tsplug_keras.engine import KERAS_LOCK, keras, tf
from tsplug_keras.graphs import Graph, Weights, short_sequences_unrolled
from tsplug_keras.inspection import overridden
from tsplug_keras.settings import TrainerConfig
from tsplug_keras.tracing import Traced


class Trainer(ABC):
    """An optimiser's state and the weights that it moves. Samples come as (inputs, targets), each samples first."""

    config: TrainerConfig
    optimizer: Any
    own_rate = False  # whether the user's compile() set the learning rate

    @property
    @abstractmethod
    def weights(self) -> Weights: ...

    @abstractmethod
    def restart(self, weights: Weights) -> None:
        """Take these weights, and forget every step taken."""

    @abstractmethod
    def train(self, inputs: Any, targets: Any) -> float:
        """Take a step on each batch, and return the sum of the batches' losses times their sizes."""

    @abstractmethod
    def evaluate(self, inputs: Any, targets: Any) -> float:
        """The same sum, with no steps taken."""

    def final_weights(self) -> Weights:
        return self.weights

    def in_use(self) -> AbstractContextManager[None]:
        return nullcontext()


class FlatTrainer(Trainer):
    """For plain networks and named losses, which treat each sample by itself and change no other state.

    One update a step moves all the weights as one vector, and a short batch is padded, so that every shape is static.
    """

    def __init__(self, graph: Graph, config: TrainerConfig) -> None:
        self.config, self._graph, self._loss = config, graph, keras.losses.get(config.loss)
        self._flat, self.optimizer = keras.Variable(np.zeros(sum(graph.sizes), np.float32)), _optimizer(config)
        self.optimizer.build([self._flat])
        self._constants = Weights.of(graph.model).non_trainable  # the seeds of a dropout that is off
        self._initial = [each.numpy() for each in self.optimizer.variables]
        inputs, outputs, batch = graph.shapes.inputs, math.prod(graph.shapes.outputs), config.batch_size
        batches = ([None, batch, *inputs], [None, batch, outputs], [None, batch])
        self._train = Traced(self._train_on_batches, *map(tf.TensorSpec, batches))
        self._evaluate = Traced(self._summed_loss, tf.TensorSpec([None, *inputs]), tf.TensorSpec([None, outputs]))

    @property
    def weights(self) -> Weights:
        return Weights(self._flat.numpy(), self._constants)

    def restart(self, weights: Weights) -> None:
        _assign([self._flat, *self.optimizer.variables], [weights.trainable, *self._initial])

    def train(self, inputs: Any, targets: Any) -> float:
        count, size = len(inputs), self.config.batch_size
        sample_weights = np.full((math.ceil(count / size), size), 1 / size, np.float32)
        if last := count % size:
            sample_weights[-1, :last], sample_weights[-1, last:] = 1 / last, 0
            padded = np.minimum(np.arange(sample_weights.size), count - 1)
            inputs, targets = inputs[padded], targets[padded]
        batches = inputs.reshape(-1, size, *inputs.shape[1:]), targets.reshape(*sample_weights.shape, -1)
        return float(self._train(*batches, sample_weights)[0])

    def evaluate(self, inputs: Any, targets: Any) -> float:
        return float(self._evaluate(inputs, targets.reshape(len(inputs), -1))[0])

    def _train_on_batches(self, inputs: Any, targets: Any, sample_weights: Any) -> Any:
        def step(at: Any, total: Any) -> tuple[Any, Any]:
            parts, sample_weight = self._graph.split(self._flat.value), tf.gather(sample_weights, at)
            windows, actual = tf.gather(inputs, at), tf.gather(targets, at)
            with tf.GradientTape(watch_accessed_variables=False) as tape:
                tape.watch(parts)
                outputs = self._graph.call(parts, self._constants, windows, True)
                loss = tf.reduce_sum(self._loss(actual, outputs) * sample_weight)
            gradient = tf.concat([tf.reshape(each, [-1]) for each in tape.gradient(loss, parts)], axis=0)
            self.optimizer.apply([gradient], [self._flat])
            return at + 1, total + loss / sample_weight[0]

        count = tf.shape(sample_weights)[0]
        return tf.while_loop(lambda at, _: at < count, step, (0, 0.0), parallel_iterations=1)[1]

    def _summed_loss(self, inputs: Any, targets: Any) -> Any:
        outputs = self._graph.forward.function(
            self._flat.value.value(), list(map(tf.constant, self._constants)), inputs
        )
        return tf.reduce_sum(self._loss(targets, outputs))


class KerasTrainer(Trainer):
    """For any other network or loss: the model's own `train_step` and `test_step`, on the batches that `fit` makes."""

    def __init__(self, graph: Graph, config: TrainerConfig, model: Any) -> None:
        self.config, self._model, self.own_rate = config, model, model.compiled
        self._shares_layers = not set(map(id, model.variables)).isdisjoint(map(id, graph.model.variables))
        window = keras.Input(graph.shapes.inputs, dtype=graph.dtype)
        outputs, self._compiled = model(window), model
        if not model.compiled:
            if not overridden(model, "train_step", "test_step", "compute_loss", "compute_metrics", "compile"):
                self._compiled = keras.Model(window, outputs)  # since the user may still have the model
                self._compiled.dtype_policy = model.dtype_policy  # which decides whether the loss is scaled
            self._compiled.compile(optimizer=_optimizer(config), loss=config.loss)
        self.optimizer, self._target_shape = self._compiled.optimizer, outputs.shape[1:]
        if not self.optimizer.built:
            self.optimizer.build(model.trainable_variables)
        self._initial = [each.numpy() for each in self.optimizer.variables]
        samples = [tf.TensorSpec([None, *shape], graph.dtype) for shape in (graph.shapes.inputs, self._target_shape)]
        self._train = Traced(partial(self._mean_loss, self._compiled.train_step), *samples)
        self._evaluate = Traced(partial(self._mean_loss, self._compiled.test_step), *samples)

    @property
    def weights(self) -> Weights:
        return Weights.of(self._model)

    def restart(self, weights: Weights) -> None:
        weights.assign_to(self._model)
        _assign(self.optimizer.variables, self._initial)

    def train(self, inputs: Any, targets: Any) -> float:
        return self._run(self._train, inputs, targets)

    def evaluate(self, inputs: Any, targets: Any) -> float:
        return self._run(self._evaluate, inputs, targets)

    def final_weights(self) -> Weights:
        """Their moving average, if the optimiser keeps one."""
        self.optimizer.finalize_variable_values(self._model.trainable_weights)
        return self.weights

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Layers that a user's function puts in every model are trained by one thread at a time, and then restored."""
        with KERAS_LOCK if self._shares_layers else nullcontext():
            before = self.weights
            try:
                yield
            finally:
                self.restart(before)

    def _run(self, loop: Traced, inputs: Any, targets: Any) -> float:
        return float(loop(inputs, targets.reshape(-1, *self._target_shape))[0]) * len(inputs)

    def _mean_loss(self, step: Callable[[Any], Any], inputs: Any, targets: Any) -> Any:
        size, count = self.config.batch_size, tf.shape(inputs)[0]

        def next_batch(first: Any, _: Any) -> tuple[Any, Any]:
            logs = step((inputs[first : first + size], targets[first : first + size]))
            if "loss" not in (logs or {}):
                raise InputError(f"The network's {step.__name__} must return a dict that has its 'loss'.")
            return first + size, tf.cast(tf.reduce_mean(logs["loss"]), tf.float64)  # the mean so far

        self._compiled.reset_metrics()
        with short_sequences_unrolled(self._model):
            start = 0, tf.constant(0, tf.float64)
            return tf.while_loop(lambda first, _: first < count, next_batch, start, parallel_iterations=1)[1]


def _optimizer(config: TrainerConfig) -> Any:
    return keras.optimizers.get({"class_name": config.optimizer, "config": dict(config.optimizer_options)})


def _assign(variables: list[Any], values: list[Any]) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)
