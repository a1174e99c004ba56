"""A Keras model as traced functions of its weights, shared by every fit of the same architecture."""

import math
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug import Array
from tsplug_keras.engine import KERAS_LOCK, keras, tf
from tsplug_keras.inspection import is_linear, layers_of
from tsplug_keras.settings import MAX_UNROLLED_STEPS, Shapes, TrainerConfig
from tsplug_keras.tracing import Traced, free_kernels

if TYPE_CHECKING:
    from tsplug_keras.trainers import Trainer

MAX_CACHED_GRAPHS = 12
MAX_CACHED_TRAINERS = 8
VALUES_IN_A_PREDICTION = 100_000

_cache: OrderedDict[Hashable, Graph] = OrderedDict()


class Weights(NamedTuple):
    trainable: NDArray[np.floating]  # end to end, in single precision or more
    non_trainable: list[Any]  # frozen weights, moving averages and the states of random generators

    @classmethod
    def of(cls, model: Any) -> Weights:
        trainable = [each.numpy().ravel() for each in model.trainable_variables]
        flat = np.concatenate([np.empty(0, np.float32), *trainable])
        return cls(flat, [each.numpy() for each in model.non_trainable_variables])

    def assign_to(self, model: Any) -> None:
        first = 0
        for variable in model.trainable_variables:
            size = math.prod(variable.shape)
            variable.assign(self.trainable[first : first + size].reshape(variable.shape))
            first += size
        for variable, value in zip(model.non_trainable_variables, self.non_trainable, strict=True):
            variable.assign(value)


def graph_for(key: Hashable, model: Any, shapes: Shapes) -> Graph:
    """The graph cached under `key`, or a new one that takes over `model`."""
    with KERAS_LOCK:
        graph = _cache.pop((key, shapes), None) or Graph(model, shapes)
        _cache[key, shapes] = graph
        if len(_cache) > MAX_CACHED_GRAPHS:
            _cache.popitem(last=False)
            free_kernels()
        return graph


class Graph:
    """An architecture. The values in its model's own variables are never read, so threads can share it."""

    def __init__(self, model: Any, shapes: Shapes) -> None:
        self.model, self.shapes = model, shapes
        self.sizes = [math.prod(each.shape) for each in model.trainable_variables]
        self.dtype = "float64" if any(each.dtype == "float64" for each in model.trainable_variables) else "float32"
        self.is_linear = is_linear(model, shapes)
        self._idle: list[Trainer] = []
        self.forward = Traced(
            lambda trainable, non_trainable, inputs: self.call(self.split(trainable), non_trainable, inputs, False),
            tf.TensorSpec([sum(self.sizes)], self.dtype),
            [tf.TensorSpec(each.shape, each.dtype) for each in model.non_trainable_variables],
            tf.TensorSpec([None, *shapes.inputs], self.dtype),
        )

    def split(self, trainable: Any) -> list[Any]:
        parts = zip(tf.split(trainable, self.sizes), self.model.trainable_variables, strict=True)
        return [tf.cast(tf.reshape(part, variable.shape), variable.dtype) for part, variable in parts]

    def call(self, trainable: list[Any], non_trainable: list[Any], inputs: Any, training: bool) -> Any:
        """A row of outputs for each sample."""
        with short_sequences_unrolled(self.model):
            outputs, _ = self.model.stateless_call(trainable, non_trainable, inputs, training=training)
        return tf.reshape(tf.cast(outputs, self.dtype), [-1, math.prod(self.shapes.outputs)])

    def predict(self, weights: Weights, inputs: Array) -> Array:
        with np.errstate(over="ignore"):
            windows = inputs.astype(self.dtype).reshape(-1, *self.shapes.inputs)
        size, given = self.batch_to_predict, (weights.trainable, *weights.non_trainable)
        parts = [self.forward(*given, windows[first : first + size])[0] for first in range(0, len(inputs), size)]
        return np.concatenate(parts, dtype=float)

    @property
    def batch_to_predict(self) -> int:
        return 32 * max(1, VALUES_IN_A_PREDICTION // (32 * math.prod(self.shapes.inputs)))

    @contextmanager
    def model_with(self, weights: Weights) -> Iterator[Any]:
        """The Keras model with `weights` in its variables, for as long as the context lasts."""
        with KERAS_LOCK:
            before = Weights.of(self.model)  # a user's function may have built it from layers that the user still has
            try:
                weights.assign_to(self.model)
                yield self.model
            finally:
                before.assign_to(self.model)

    @contextmanager
    def trainer(self, config: TrainerConfig, new: Callable[[], Trainer]) -> Iterator[Trainer]:
        """An idle trainer or a `new` one, for this thread alone."""
        with KERAS_LOCK, tf.device("CPU"):
            if trainer := next((each for each in self._idle if each.config == config), None):
                self._idle.remove(trainer)
            trainer = trainer or new()
        try:
            with trainer.in_use():
                yield trainer
        finally:
            with KERAS_LOCK:
                self._idle = [trainer, *self._idle][:MAX_CACHED_TRAINERS]


@contextmanager
def short_sequences_unrolled(model: Any) -> Iterator[None]:
    """A graph's loop through time takes longer to trace, and to run, than a few steps written out."""
    looping = [layer for layer in layers_of(model) if isinstance(layer, keras.layers.RNN) and not layer.unroll]
    inputs = {layer: keras.tree.flatten(getattr(layer, "input", None))[0] for layer in looping}
    steps = {layer: given.shape[1] for layer, given in inputs.items() if given is not None}
    short = [layer for layer, count in steps.items() if count and count <= MAX_UNROLLED_STEPS]
    for layer in short:
        layer.unroll = True
    try:
        yield
    finally:
        for layer in short:
            layer.unroll = False
