"""Dense and convolutional networks."""

import math
from dataclasses import dataclass, replace
from typing import Any

from tsplug import InputError, checks
from tsplug.checks import listed
from tsplug_keras import layers
from tsplug_keras.forecaster import Network
from tsplug_keras.layers import Sizes
from tsplug_keras.settings import Shapes


@dataclass(frozen=True, kw_only=True)
class Linear(Network):
    """One dense layer on lagged values and regressors: an autoregression trained by gradient descent."""

    abilities = replace(Network.abilities, parametric=True)
    r_twin = "r.arima"

    use_bias: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(use_bias=checks.flag("use_bias", self.use_bias))

    @property
    def centred(self) -> bool:
        return self.use_bias

    def build(self, shapes: Shapes) -> Any:
        inputs, outputs = map(math.prod, shapes)
        return layers.in_sequence(
            shapes, [layers.flattening(inputs, outputs), layers.output_layer(outputs, self.use_bias)]
        )


@dataclass(frozen=True, kw_only=True)
class Dense(Network):
    """Dense layers on the flattened window."""

    units: Sizes = 32
    activation: str = "relu"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(
            units=layers.checked_sizes("units", self.units), activation=layers.checked_activation(self.activation)
        )

    def build(self, shapes: Shapes) -> Any:
        return layers.in_sequence(shapes, _head(math.prod(shapes.inputs), self.units, self.activation, shapes))


@dataclass(frozen=True, kw_only=True)
class Convolutional(Network):
    filters: Sizes = 32
    kernel_size: int | None = None
    activation: str = "relu"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(
            filters=layers.checked_sizes("filters", self.filters),
            kernel_size=None if self.kernel_size is None else checks.whole_number("kernel_size", self.kernel_size, 1),
            activation=layers.checked_activation(self.activation),
        )

    @property
    def units_per_row(self) -> int:
        return sum(listed(self.filters))

    def convolutions(self, kernel_size: int) -> list[Any]:
        from tsplug_keras.engine import keras

        return [
            keras.layers.Conv1D(count, kernel_size, activation=self.activation, name=f"conv_{at}")
            for at, count in enumerate(listed(self.filters), 1)
        ]

    def rows_lost(self, kernel_size: int) -> int:
        return len(listed(self.filters)) * (kernel_size - 1)

    def width_for(self, rows: int) -> int:
        return (rows - 1) * self.step + 1


@dataclass(frozen=True, kw_only=True)
class Conv(Convolutional):
    """Convolutions through time, then dense layers on their flattened output."""

    kernel_size: int = 3
    units: Sizes = 16

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(
            kernel_size=checks.whole_number("kernel_size", self.kernel_size, 1),
            units=layers.checked_sizes("units", self.units, 0),
        )

    def build(self, shapes: Shapes) -> Any:
        return layers.in_sequence(shapes, self.stack(shapes))

    def stack(self, shapes: Shapes) -> list[Any]:
        rows, lost = shapes.inputs[0], self.rows_lost(self.kernel_size)
        if rows <= lost:
            raise InputError(
                f"{self.text} needs {lost + 1:,} rows of history for its kernels, and has {rows:,}. "
                f"Use width={self.width_for(lost + 1)} or more, or a smaller kernel_size."
            )
        values = (rows - lost) * listed(self.filters)[-1]
        return [*self.convolutions(self.kernel_size), *_head(values, self.units, self.activation, shapes)]


@dataclass(frozen=True, kw_only=True)
class PlainConv(Convolutional):
    """Convolutions alone, whose output rows are the steps ahead. By default the kernel is the size that fits."""

    def build(self, shapes: Shapes) -> Any:
        rows, (horizon, targets) = shapes.inputs[0], shapes.outputs
        fitting = max(1, (rows - horizon) // len(listed(self.filters)) + 1)
        kernel_size = self.kernel_size or fitting
        if rows != (needed := horizon + self.rows_lost(kernel_size)):
            other = f", or kernel_size={fitting}" if rows == horizon + self.rows_lost(fitting) else ""
            raise InputError(
                f"{self.text} turns {rows:,} rows of history into {max(0, rows - self.rows_lost(kernel_size)):,} "
                f"steps, but must give {horizon:,}. Use width={self.width_for(needed)}{other}."
            )
        return layers.in_sequence(shapes, [*self.convolutions(kernel_size), layers.output_layer(targets)])


def _head(values: int, units: Sizes, activation: str, shapes: Shapes) -> list[Any]:
    outputs = math.prod(shapes.outputs)
    flattening = layers.flattening(values, (*listed(units), outputs)[0])
    return [flattening, *layers.dense_layers(units, activation), layers.output_layer(outputs)]
