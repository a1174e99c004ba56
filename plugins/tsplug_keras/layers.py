"""Checks of the parameters that describe layers, and the stacks of layers that several networks share."""

from typing import Any

from tsplug import InputError, checks
from tsplug.checks import listed
from tsplug_keras.settings import Shapes

Sizes = int | tuple[int, ...]

ACTIVATIONS = ("relu", "tanh", "sigmoid", "linear", "elu", "selu", "gelu", "silu", "softplus", "leaky_relu")
MAX_UNITS = 4_096
MAX_LAYERS = 32
MAX_WEIGHTS_IN_A_LAYER = 200_000_000


def checked_sizes(name: str, value: Any, fewest: int = 1) -> Sizes:
    """One layer's size as an int, or several as a tuple."""
    sizes = tuple(checks.whole_number(name, each, 1, MAX_UNITS) for each in listed(() if value is None else value))
    if not fewest <= len(sizes) <= MAX_LAYERS:
        raise InputError(f"{name} must give the sizes of {fewest} to {MAX_LAYERS} layers, such as 32 or (32, 16).")
    return sizes[0] if len(sizes) == 1 else sizes


def checked_activation(value: Any) -> str:
    return checks.choice("activation", value, ACTIVATIONS)


def dense_layers(sizes: Sizes, activation: str, name: str = "dense") -> list[Any]:
    from tsplug_keras.engine import keras

    return [keras.layers.Dense(size, activation, name=f"{name}_{at}") for at, size in enumerate(listed(sizes), 1)]


def output_layer(size: int, use_bias: bool = True) -> Any:
    from tsplug_keras.engine import keras

    return keras.layers.Dense(size, use_bias=use_bias, name="output")


def flattening(values: int, following: int) -> Any:
    """The layer that lays a window's `values` in one row, for a dense layer of size `following`."""
    from tsplug_keras.engine import keras

    if values * following > MAX_WEIGHTS_IN_A_LAYER:
        raise InputError(
            f"A dense layer from {values:,} values to {following:,} passes the limit of {MAX_WEIGHTS_IN_A_LAYER:,} "
            "weights. Choose a smaller width, horizon or layer, or a larger step."
        )
    return keras.layers.Flatten(name="flatten")


def in_sequence(shapes: Shapes, layers: list[Any]) -> Any:
    from tsplug_keras.engine import keras

    return keras.Sequential([keras.Input(shapes.inputs, name="window"), *layers], name="network")
