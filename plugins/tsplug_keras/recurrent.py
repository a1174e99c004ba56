"""Recurrent networks."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from tsplug import InputError
from tsplug.checks import listed
from tsplug_keras import layers
from tsplug_keras.forecaster import Network
from tsplug_keras.layers import Sizes
from tsplug_keras.settings import Shapes

NEEDS_HORIZON = replace(Network.abilities, needs_horizon=True)


@dataclass(frozen=True, kw_only=True)
class Recurrent(Network):
    """Stacked recurrent layers, with dense ReLU layers before and after them if asked."""

    kind: ClassVar[str] = "LSTM"

    units: Sizes = 32
    activation: str | tuple[str, ...] = "tanh"  # of all the recurrent layers, or of each
    dense_before: Sizes = ()
    dense_after: Sizes = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        activations = tuple(map(layers.checked_activation, listed(self.activation)))
        self.set_checked(
            units=layers.checked_sizes("units", self.units),
            activation=activations[0] if len(activations) == 1 else activations,
            dense_before=layers.checked_sizes("dense_before", self.dense_before, 0),
            dense_after=layers.checked_sizes("dense_after", self.dense_after, 0),
        )
        if len(activations) not in (1, len(listed(self.units))):
            raise InputError(f"activation must be one name, or one for each of the layers in units={self.units}.")

    @property
    def units_per_row(self) -> int:
        return sum(listed(self.dense_before) + listed(self.units))

    def build(self, shapes: Shapes) -> Any:
        recurrent = self.recurrent_layers(self.kind.lower(), whole_output=False)
        return layers.in_sequence(shapes, [*self.before(), *recurrent, *self.after(math.prod(shapes.outputs))])

    def recurrent_layers(self, name: str, whole_output: bool, **options: Any) -> list[Any]:
        from tsplug_keras.engine import keras

        sizes = listed(self.units)
        return [
            getattr(keras.layers, self.kind)(
                size, activation, return_sequences=whole_output or at < len(sizes), name=f"{name}_{at}", **options
            )
            for at, (size, activation) in enumerate(zip(sizes, listed(self.activation) * len(sizes), strict=False), 1)
        ]

    def before(self) -> list[Any]:
        return layers.dense_layers(self.dense_before, "relu", "before")

    def after(self, outputs: int) -> list[Any]:
        return [*layers.dense_layers(self.dense_after, "relu", "after"), layers.output_layer(outputs)]


@dataclass(frozen=True, kw_only=True)
class SimpleRnn(Recurrent):
    """A simple recurrent network, whose last output gives the forecast."""

    kind = "SimpleRNN"


@dataclass(frozen=True, kw_only=True)
class Gru(Recurrent):
    """Gated recurrent units, whose last output gives the forecast."""

    kind = "GRU"


@dataclass(frozen=True, kw_only=True)
class Lstm(Recurrent):
    """Long short-term memory, whose last output gives the forecast."""


@dataclass(frozen=True, kw_only=True)
class SequenceLstm(Recurrent):
    """An LSTM that returns its sequence, whose last rows are the steps ahead."""

    abilities = NEEDS_HORIZON

    strategy: str = "vector"

    def build(self, shapes: Shapes) -> Any:
        from tsplug_keras.engine import keras

        rows, (horizon, targets) = shapes.inputs[0], shapes.outputs
        if rows < horizon:
            raise InputError(
                f"{self.text} gives one step for each of its {rows:,} rows of history, but must give {horizon:,}. "
                f"Use width={(horizon - 1) * self.step + 1} or more."
            )
        cut = keras.layers.Cropping1D((rows - horizon, 0), name="cut")
        recurrent = self.recurrent_layers("lstm", whole_output=True)
        return layers.in_sequence(shapes, [*self.before(), *recurrent, cut, *self.after(targets)])


@dataclass(frozen=True, kw_only=True)
class EncoderDecoder(Recurrent):
    """One LSTM sums up the window, and a second unfolds that summary into the steps ahead."""

    abilities = NEEDS_HORIZON

    strategy: str = "vector"

    def build(self, shapes: Shapes) -> Any:
        from tsplug_keras.engine import keras

        horizon, targets = shapes.outputs
        encoder = self.recurrent_layers("encoder", whole_output=False)
        decoder = self.recurrent_layers("decoder", whole_output=True)
        repeat = keras.layers.RepeatVector(horizon, name="repeat")
        return layers.in_sequence(shapes, [*self.before(), *encoder, repeat, *decoder, *self.after(targets)])
