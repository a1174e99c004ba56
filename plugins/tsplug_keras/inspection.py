"""What a Keras model is made of."""

import json
import math
import re
import warnings
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any

from tsplug_keras.engine import keras
from tsplug_keras.settings import Shapes

GENERATED_NAMES = re.compile(r'"(name|shared_object_id)": ("[^"]*"|\d+)')
PLAIN_LAYERS = tuple(
    getattr(keras.layers, name)
    for name in ("Dense", "Conv1D", "SimpleRNN", "GRU", "LSTM", "Flatten", "Reshape", "Cropping1D", "RepeatVector")
)


def layers_of(model: Any) -> Iterator[Any]:
    """The layers of a model and of the models inside it."""
    for layer in model.layers:
        yield from layers_of(layer) if isinstance(layer, keras.Model) else [layer]


def all_layers(model: Any) -> list[Any]:
    """The model and every layer that it holds at any depth, such as those in wrappers and in a user's layers."""
    found: dict[int, Any] = {}
    waiting = [model]
    while waiting:
        held = waiting.pop()
        if isinstance(held, keras.Layer | dict | list | tuple) and id(held) not in found:
            found[id(held)] = held
            parts = vars(held) if isinstance(held, keras.Layer) else held
            waiting += parts.values() if isinstance(parts, dict) else parts
    return [each for each in found.values() if isinstance(each, keras.Layer)]


def overridden(model: Any, *methods: str) -> list[str]:
    """Those of `keras.Model`'s methods that the model's class replaces."""
    return [name for name in methods if getattr(type(model), name) is not getattr(keras.Model, name)]


def fingerprint(model: Any) -> Hashable:
    """What a trace takes from the model's layers and from Keras's global settings, but for how the layers connect."""
    configs = []
    for describe in (model.get_compile_config, *(layer.get_config for layer in layers_of(model))):
        # Keras objects to the parts that it could not load again, which nothing here loads.
        with suppress(NotImplementedError, TypeError), warnings.catch_warnings(action="ignore"):
            configs.append(describe())
    for layer in layers_of(model):
        if isinstance(layer, keras.layers.Normalization):  # which a trace holds as constants
            configs.append([each.tolist() for each in layer.get_weights()])
    return (
        GENERATED_NAMES.sub("", json.dumps(configs, default=repr)),
        tuple((tuple(each.shape), each.dtype, each.trainable) for each in model.variables),
        (keras.config.dtype_policy().name, keras.config.floatx(), keras.config.epsilon()),
    )


def is_plain_stack(model: Any) -> bool:
    """Whether the model treats each sample by itself, and a step does nothing but move every weight by its gradient."""
    return (
        type(model) is keras.Sequential
        and not model.compiled
        and all(each.trainable and not each.constraint and not each.regularizer for each in model.weights)
        and all(
            type(layer) in PLAIN_LAYERS
            and not any(getattr(layer, name, None) for name in ("activity_regularizer", "dropout", "recurrent_dropout"))
            and getattr(layer, "activation", keras.activations.linear) in vars(keras.activations).values()
            for layer in model.layers
        )
    )


def is_linear(model: Any, shapes: Shapes) -> bool:
    return (
        type(model) is keras.Sequential
        and [type(layer) for layer in model.layers]
        in ([keras.layers.Flatten, keras.layers.Dense], [keras.layers.Dense])
        and model.layers[-1].activation is keras.activations.linear
        and model.layers[-1].kernel.shape[0] == math.prod(shapes.inputs)
        and not model.non_trainable_variables
    )
