"""A trained network."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsplug import Array, Learner, LinearLearner
from tsplug_keras import storage
from tsplug_keras.engine import KERAS_LOCK, keras
from tsplug_keras.graphs import Graph, Weights, graph_for
from tsplug_keras.inspection import all_layers, fingerprint, layers_of
from tsplug_keras.settings import Shapes


@dataclass(frozen=True, eq=False)
class TrainedNetwork(Learner):
    graph: Graph
    weights: Weights
    curves: Array  # (epochs, 3): loss, validation loss and learning rate
    kept_epoch: int

    def predict(self, inputs: Array) -> Array:
        linear = self.linear()
        return self.graph.predict(self.weights, inputs) if linear is None else linear.predict(inputs)

    def linear(self) -> LinearLearner | None:
        model, trainable = self.graph.model, self.weights.trainable
        if not self.graph.is_linear:
            return None
        kernel, *bias = np.split(trainable.astype(float), np.cumsum(self.graph.sizes)[:-1])
        return LinearLearner(kernel.reshape(model.trainable_variables[0].shape), bias[0] if bias else None)

    def named_weights(self) -> dict[str, Any]:
        """The weights as "layer/weight", in scaled units."""
        with self.graph.model_with(self.weights) as model:
            owners = {id(weight): layer.name for layer in layers_of(model) for weight in layer.weights}
            named: dict[str, Any] = {}
            for weight in model.weights:
                name = f"{owners.get(id(weight), model.name)}/{weight.name}"
                named[f"{name}_{len(named)}" if name in named else name] = weight.numpy()
            return named

    def layer_table(self) -> str:
        rows = [("Layer", "Kind", "Output", "Parameters")]
        for layer in dict.fromkeys(layers_of(self.graph.model)):
            if not isinstance(layer, keras.layers.InputLayer):
                output = keras.tree.flatten(getattr(layer, "output", []))
                shape = " x ".join(map(str, output[0].shape[1:])) if output else ""
                rows.append(
                    (layer.name, type(layer).__name__, shape, f"{layer.count_params() if layer.built else 0:,}")
                )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            "  ".join([*map(str.ljust, row[:-1], widths[:-1], strict=True), row[-1].rjust(widths[-1])]) for row in rows
        )

    def copy_of_model(self) -> Any:
        with self.graph.model_with(self.weights) as model:
            return storage.deserialize(*storage.serialize(model))

    def pack(self) -> dict[str, Any]:
        with self.graph.model_with(self.weights) as model:
            network = storage.dumps(model)
        shapes = tuple(self.graph.shapes)
        return {"network": network, "shapes": shapes, "curves": self.curves, "kept_epoch": self.kept_epoch}

    @classmethod
    def of(cls, model: Any, shapes: Any, curves: Array, kept_epoch: int) -> TrainedNetwork:
        """From a loaded model. The models of one direct fit come to share a graph again."""
        weights = Weights.of(model)
        with KERAS_LOCK:
            key = json.dumps(model.get_config(), default=str), tuple(map(type, all_layers(model))), fingerprint(model)
        return cls(graph_for(key, model, Shapes(*shapes)), weights, curves, kept_epoch)

    def __reduce__(self) -> tuple[Any, ...]:
        with self.graph.model_with(self.weights) as model:
            return _unpickled, (storage.serialize(model), tuple(self.graph.shapes), self.curves, self.kept_epoch)


def _unpickled(serialized: Any, *rest: Any) -> TrainedNetwork:
    return TrainedNetwork.of(storage.deserialize(*serialized), *rest)
