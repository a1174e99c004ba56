"""A user's own Keras model."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self
from uuid import uuid4

from tsplug import InputError
from tsplug_keras.forecaster import OPTIMIZER_OPTIONS, Network
from tsplug_keras.settings import Shapes


@dataclass(frozen=True, kw_only=True)
class Custom(Network):
    """Your own `network`: a Keras model, or a function of (input_shape, output_shape) that returns one.

    A model is copied and starts afresh from `seed`, except for its frozen weights. A compiled model is trained with
    its own optimiser and loss.
    """

    network: Any = field(kw_only=False)

    def __post_init__(self) -> None:
        from tsplug_keras.engine import keras, seeded

        super().__post_init__()
        if self._holds_model:
            with seeded(self.seed):
                self.set_checked(network=_fresh_copy(self.network))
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
        model = _fresh_copy(model) if self._holds_model else model
        _check_supported(model)
        try:
            size = math.prod(model(keras.Input(shapes.inputs)).shape[1:])
        except (ValueError, TypeError, AttributeError, RuntimeError) as error:
            raise InputError(f"The network cannot take these windows. {wanted}") from error
        if size != math.prod(shapes.outputs):
            raise InputError(f"The network gives {size:,} values for a window. {wanted}")
        if not model.trainable_variables:
            raise InputError("The network has no weights to train. Add a layer, or unfreeze one.")
        if model.compiled:
            self._check_agrees_with_compile(model)
        return model

    def _check_agrees_with_compile(self, model: Any) -> None:
        optimizer = getattr(model.optimizer, "inner_optimizer", model.optimizer)
        if optimizer is None:
            raise InputError("The network was compiled with no optimizer. Give compile() one, or do not compile it.")
        compiled = optimizer.get_config() | {"optimizer": type(optimizer).__name__.lower(), "loss": model.loss}
        for name in ("loss", "optimizer", "learning_rate", *OPTIMIZER_OPTIONS):
            given, own = getattr(self, name), compiled.get(name)
            close = isinstance(given, float) and isinstance(own, float) and math.isclose(given, own, rel_tol=1e-6)
            if given not in (getattr(Network, name), own) and not close:
                raise InputError(
                    f"{name}={given!r:.80} differs from what the network was compiled with. Set it in one place: "
                    "leave it out here, or do not compile the network."
                )
        if self.plateau_patience and isinstance(compiled["learning_rate"], dict):
            raise InputError("The network's learning rate follows a schedule. Leave out plateau_patience.")

    def pack_parameters(self) -> dict[str, Any]:
        from tsplug_keras import storage

        if not self._holds_model:
            return super().pack_parameters() | {"network": None}
        return super().pack_parameters() | {"network": storage.dumps(self.network), "trainable": _flags(self.network)}

    def __getstate__(self) -> dict[str, Any]:
        """Keras's own pickles cannot find a layer's class unless it is registered."""
        from tsplug_keras import storage

        if not self._holds_model:
            return vars(self)
        return vars(self) | {"network": storage.serialize(self.network), "trainable": _flags(self.network)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        from tsplug_keras import storage

        vars(self).update(state)
        if not callable(self.network):
            data, objects = self.network
            network = storage.deserialize(data, objects, compile=True)
            vars(self)["network"] = _with_flags(network, vars(self).pop("trainable", ()))

    @property
    def _holds_model(self) -> bool:
        from tsplug_keras.engine import keras

        return isinstance(self.network, keras.Model)

    @classmethod
    def unpack_parameters(cls, packed: Mapping[str, Any]) -> Self:
        from tsplug_keras import storage

        parameters = dict(packed)
        data, flags = parameters.pop("network"), parameters.pop("trainable", ())
        return cls(_not_saved if data is None else _with_flags(storage.loads(data, compile=True), flags), **parameters)


def _check_supported(model: Any) -> None:
    from tsplug_keras.inspection import all_layers, overridden

    if stateful := [layer.name for layer in all_layers(model) if getattr(layer, "stateful", False)]:
        raise InputError(
            f"The layer {stateful[0]} is stateful, but each window is trained on and forecast from by itself, so no "
            "state carries over. Use stateful=False, and a width that holds the history that matters."
        )
    if methods := overridden(model, "fit", "make_train_function", "predict", "predict_step"):
        raise InputError(
            f"The network has a {methods[0]} of its own, which tsplug would not call. Put that work in its call, "
            "compute_loss or train_step."
        )


def _fresh_copy(model: Any) -> Any:
    from tsplug_keras.engine import keras
    from tsplug_keras.inspection import all_layers
    from tsplug_keras.storage import custom_objects

    instead = "Pass a function of (input_shape, output_shape) that builds it."
    try:
        with keras.saving.custom_object_scope(custom_objects(model)):
            copy = keras.models.clone_model(model, recursive=True)
    except (ValueError, TypeError, NotImplementedError) as error:
        raise InputError(f"Keras cannot copy the network. {instead} Keras says: {error!s:.300}") from error
    if not model.built:
        return copy
    if type(copy) is not type(model) or [each.shape for each in copy.weights] != [each.shape for each in model.weights]:
        raise InputError(f"Keras's copy of the network has another class or other weights. {instead}")
    copy.dtype_policy = model.dtype_policy
    norms = (each for each in all_layers(model) if isinstance(each, keras.layers.BatchNormalization))
    statistics = {id(each) for layer in norms if layer.trainable for each in (layer.moving_mean, layer.moving_variance)}
    for source, weight in zip(model.weights, copy.weights, strict=True):
        if not source.trainable and id(source) not in statistics:
            weight.assign(source)
    for layer in all_layers(copy):
        if isinstance(layer, keras.layers.Normalization):
            layer.finalize_state()
    return _with_flags(copy, _flags(model))


def _flags(model: Any) -> list[bool]:
    """Which weights are trainable. Keras's copies and files keep this only for whole layers."""
    return [each.trainable for each in model.weights]


def _with_flags(model: Any, flags: Any) -> Any:
    for weight, trainable in zip(model.weights, flags, strict=False):
        weight.trainable = bool(trainable)
    return model


def _not_saved(*shapes: Any) -> Any:
    raise InputError("A file holds the trained network but not the function that built it. Describe the model anew.")
