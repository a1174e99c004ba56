"""A Keras model as traced functions of its weights, shared by every fit of the same architecture."""

from __future__ import annotations

import math
import random
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from tsplug import Array
from tsplug_keras.engine import KERAS_LOCK, context, keras, tf
from tsplug_keras.recurrence import Floats, LstmRun, accelerated
from tsplug_keras.settings import Descent, Shapes
from tsplug_keras.tracing import Traced

MOST_KEPT_GRAPHS = 12
MOST_KEPT_STEPPERS = 8
VALUES_IN_A_PREDICTION = 100_000

_kept: OrderedDict[Hashable, Graph] = OrderedDict()


class Weights(NamedTuple):
    trained: Floats  # end to end, so that the optimiser makes one update a step, not one a layer
    others: list[Any]  # frozen weights, moving averages and the states of random generators

    @classmethod
    def of(cls, model: Any) -> Weights:
        trained = [each.numpy().ravel() for each in model.trainable_variables]
        others = [each.numpy() for each in model.non_trainable_variables]
        return cls(np.concatenate([np.empty(0, np.float32), *trained], dtype=np.float32), others)


def built(build: Callable[[], Any], seed: int | None) -> Any:
    """What `build` makes after `keras.utils.set_random_seed(seed)`, without changing the user's generators."""
    with KERAS_LOCK, tf.device("CPU"):
        state = random.getstate()
        random.seed(seed)
        try:
            return build()
        finally:
            random.setstate(state)


def graph_for(key: Hashable, model: Any, shapes: Shapes) -> Graph:
    """The graph kept under `key`, or a new one that takes over `model`."""
    with KERAS_LOCK:
        graph = _kept.pop((key, shapes), None) or Graph(model, shapes)
        _kept[key, shapes] = graph
        if len(_kept) > MOST_KEPT_GRAPHS:
            _kept.popitem(last=False)
            context.context().clear_kernel_cache()  # or TensorFlow keeps the dropped graph's kernels
        return graph


class Graph:
    """An architecture. The values in its model's own variables are never read, so threads can share it."""

    def __init__(self, model: Any, shapes: Shapes) -> None:
        self.model, self.shapes = model, shapes
        self.sizes = [math.prod(each.shape) for each in model.trainable_variables]
        self.is_linear = _is_linear(model, shapes)
        self._idle: list[Stepper] = []
        self.forward = Traced(
            lambda trained, others, inputs: self.call(self.split(trained), others, inputs, None)[::2],
            tf.TensorSpec([sum(self.sizes)]),
            [tf.TensorSpec(each.shape, each.dtype) for each in model.non_trainable_variables],
            tf.TensorSpec([None, *shapes.inputs]),
        )

    def split(self, trained: Any) -> list[Any]:
        parts = zip(tf.split(trained, self.sizes), self.model.trainable_variables, strict=True)
        return [tf.cast(tf.reshape(part, variable.shape), variable.dtype) for part, variable in parts]

    def call(self, parts: list[Any], others: list[Any], inputs: Any, runs: list[LstmRun] | None) -> tuple[Any, ...]:
        """The outputs, the new values of the other weights, and the regularisers' penalty. `runs` means training."""
        with accelerated(self.model, runs):
            outputs, others, penalties = self.model.stateless_call(
                parts, others, inputs, training=runs is not None, return_losses=True
            )
        penalty = sum((tf.cast(tf.reduce_sum(each), tf.float32) for each in penalties), tf.constant(0.0))
        return tf.reshape(tf.cast(outputs, tf.float32), [-1, math.prod(self.shapes.outputs)]), others, penalty

    def predict(self, weights: Weights, inputs: Array) -> Array:
        with np.errstate(over="ignore"):
            inputs32 = inputs.astype(np.float32).reshape(-1, *self.shapes.inputs)
        size, given = self.batch_to_predict, (weights.trained, *weights.others)
        parts = [self.forward(*given, inputs32[first : first + size])[0] for first in range(0, len(inputs), size)]
        return np.concatenate(parts, dtype=float)

    @property
    def batch_to_predict(self) -> int:
        return 32 * max(1, VALUES_IN_A_PREDICTION // (32 * math.prod(self.shapes.inputs)))

    @contextmanager
    def holding(self, weights: Weights) -> Iterator[Any]:
        """The Keras model with `weights` in its variables, for as long as the context lasts."""
        variables = self.model.trainable_variables + self.model.non_trainable_variables
        with KERAS_LOCK:
            for variable, value in zip(variables, self.split(weights.trained) + weights.others, strict=True):
                variable.assign(value)
            yield self.model

    @contextmanager
    def stepper(self, descent: Descent, weights: Weights) -> Iterator[Stepper]:
        """A stepper at its start, for this thread alone."""
        with KERAS_LOCK, tf.device("CPU"):
            if stepper := next((each for each in self._idle if each.descent == descent), None):
                self._idle.remove(stepper)
            stepper = stepper or Stepper(self, descent, weights)
        stepper.restart(weights)
        try:
            yield stepper
        finally:
            for run in stepper.runs:
                run.release()
            with KERAS_LOCK:
                self._idle = [stepper, *self._idle][:MOST_KEPT_STEPPERS]


class Stepper:
    """An optimiser's state, and the traced loop that takes it through a run of batches."""

    def __init__(self, graph: Graph, descent: Descent, weights: Weights) -> None:
        self.descent, self._graph = descent, graph
        self._trained, self._others = keras.Variable(weights.trained), [tf.Variable(each) for each in weights.others]
        self.optimizer = keras.optimizers.get({"class_name": descent.optimizer, "config": dict(descent.options)})
        self.optimizer.build([self._trained])
        self.runs: list[LstmRun] = []
        self._fresh = [each.numpy() for each in self.optimizer.variables]
        loss = keras.losses.get(descent.loss)
        self._losses = loss.call if isinstance(loss, keras.losses.Loss) else loss
        inputs, outputs, batch = graph.shapes.inputs, math.prod(graph.shapes.outputs), descent.batch_size
        batches = ([None, batch, *inputs], [None, batch, outputs], [None, batch])
        self.run = Traced(self._run, *map(tf.TensorSpec, batches))
        self.score = Traced(self._score, tf.TensorSpec([None, *inputs]), tf.TensorSpec([None, outputs]))

    def restart(self, weights: Weights) -> None:
        variables = [self._trained, *self._others, *self.optimizer.variables]
        for variable, value in zip(variables, [weights.trained, *weights.others, *self._fresh], strict=True):
            variable.assign(value)

    @property
    def weights(self) -> Weights:
        return Weights(self._trained.numpy(), [each.numpy() for each in self._others])

    def _run(self, inputs: Any, targets: Any, shares: Any) -> Any:
        """Take a step on each batch, and return the sum of the losses of the samples that have a share."""

        def advance(at: Any, total: Any) -> tuple[Any, Any]:
            share = tf.gather(shares, at)
            loss = self._step(tf.gather(inputs, at), tf.gather(targets, at), share)
            return at + 1, total + loss / share[0]

        count = tf.shape(shares)[0]
        return tf.while_loop(lambda at, _: at < count, advance, (0, 0.0), parallel_iterations=1)[1]

    def _step(self, inputs: Any, targets: Any, share: Any) -> Any:
        parts, others = self._graph.split(self._trained.value), [each.value() for each in self._others]
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(parts)
            outputs, changed, penalty = self._graph.call(parts, others, inputs, self.runs)
            loss = tf.reduce_sum(self._sample_losses(targets, outputs) * share) + penalty
        self.optimizer.apply([_joined(tape.gradient(loss, parts, unconnected_gradients="zero"))], [self._trained])
        for variable, value in zip(self._others, changed, strict=True):
            variable.assign(value)
        constraints = [each.constraint for each in self._graph.model.trainable_variables]
        if any(constraints):
            moved = zip(self._graph.split(self._trained.value), constraints, strict=True)
            self._trained.assign(_joined([constraint(part) if constraint else part for part, constraint in moved]))
        return loss

    def _score(self, inputs: Any, targets: Any) -> Any:
        others = [each.value() for each in self._others]
        outputs, penalty = self._graph.forward.function(self._trained.value.value(), others, inputs)
        return tf.reduce_sum(self._sample_losses(targets, outputs) + penalty)

    def _sample_losses(self, targets: Any, outputs: Any) -> Any:
        shape = [-1, *self._graph.shapes.outputs]
        losses = self._losses(tf.reshape(targets, shape), tf.reshape(outputs, shape))
        return tf.reduce_mean(losses, range(1, len(losses.shape)))


def _is_linear(model: Any, shapes: Shapes) -> bool:
    return (
        type(model) is keras.Sequential
        and [type(layer) for layer in model.layers]
        in ([keras.layers.Flatten, keras.layers.Dense], [keras.layers.Dense])
        and model.layers[-1].activation is keras.activations.linear
        and model.layers[-1].kernel.shape[0] == math.prod(shapes.inputs)
        and not model.non_trainable_variables
    )


def _joined(parts: list[Any]) -> Any:
    return tf.concat([tf.reshape(tf.cast(tf.convert_to_tensor(part), tf.float32), [-1]) for part in parts], axis=0)
