"""A user's own Keras model."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self
from uuid import uuid4

from tsplug import InputError
from tsplug_keras.forecaster import Network
from tsplug_keras.settings import Shapes


@dataclass(frozen=True, kw_only=True)
class Custom(Network):
    """Your own `network`: a Keras model, or a function of (input_shape, output_shape) that returns one.

    A model is copied and starts afresh from `seed`, except for its frozen layers, which keep their weights.
    """

    network: Any = field(kw_only=False)

    def __post_init__(self) -> None:
        from tsplug_keras.engine import keras

        super().__post_init__()
        if self._holds_model:
            from tsplug_keras.graphs import built

            self.set_checked(network=built(lambda: _fresh_copy(self.network), self.seed))
        elif not callable(self.network) or isinstance(self.network, keras.Layer):
            raise InputError(
                "network must be a Keras model, or a function of (input_shape, output_shape) that returns one, "
                f"not {self.network!r:.80}."
            )

    @cached_property
    def architecture(self) -> Hashable:
        """Only the fits of this one description share a graph, since a user's code may depend on anything."""
        return uuid4()

    def build(self, shapes: Shapes) -> Any:
        from tsplug_keras.engine import keras

        model = self.network if self._holds_model else self.network(*shapes)
        if not isinstance(model, keras.Model):
            raise InputError(f"The network function returned {model!r:.80}. It must return a Keras model.")
        wanted = f"It must map windows of shape {shapes.inputs} to {shapes.outputs}, that is (horizon, targets)."
        try:
            model = _fresh_copy(model) if self._holds_model else model
            size = math.prod(model(keras.Input(shapes.inputs)).shape[1:])
        except (ValueError, TypeError, AttributeError, RuntimeError) as error:
            raise InputError(f"The network cannot take these windows. {wanted}") from error
        if size != math.prod(shapes.outputs):
            raise InputError(f"The network gives {size:,} values for a window. {wanted}")
        if not model.trainable_variables:
            raise InputError("The network has no weights to train. Add a layer, or unfreeze one.")
        return model

    def pack_parameters(self) -> dict[str, Any]:
        from tsplug_keras import storage

        return super().pack_parameters() | {"network": storage.dumps(self.network) if self._holds_model else None}

    def __getstate__(self) -> dict[str, Any]:
        """Keras's own pickles cannot find a layer's class unless it is registered."""
        from tsplug_keras import storage

        return vars(self) | {"network": storage.frozen(self.network)} if self._holds_model else vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from tsplug_keras import storage

        network = state["network"]
        vars(self).update(state, network=network if callable(network) else storage.thawed(*network))

    @property
    def _holds_model(self) -> bool:
        from tsplug_keras.engine import keras

        return isinstance(self.network, keras.Model)

    @classmethod
    def unpack_parameters(cls, packed: Mapping[str, Any]) -> Self:
        from tsplug_keras import storage

        network = _not_saved if packed["network"] is None else storage.loads(packed["network"])
        return cls(**{**packed, "network": network})


def _fresh_copy(model: Any) -> Any:
    from tsplug_keras.engine import keras
    from tsplug_keras.recurrence import layers_of

    copy = keras.models.clone_model(model, recursive=True)
    for source, layer in zip(layers_of(model), layers_of(copy), strict=True):
        if source.weights and not source.trainable_weights:
            if not layer.built:
                layer.build_from_config(source.get_build_config())
            layer.set_weights(source.get_weights())
            if isinstance(layer, keras.layers.Normalization):
                layer.finalize_state()
    return copy


def _not_saved(*shapes: Any) -> Any:
    raise InputError("A file holds the trained network but not the function that built it. Describe the model anew.")
