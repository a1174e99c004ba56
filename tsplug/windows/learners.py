"""What a windowed forecaster learns: a map from a window's inputs to its targets."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from tsplug.contract.history import Array


class Learner(ABC):
    """A trained map, in scaled units. A dataclass of plain data needs only `predict`."""

    @abstractmethod
    def predict(self, inputs: Array) -> Array:
        """The targets of a batch of inputs, as (samples, horizon, targets) or flattened to (samples, outputs)."""

    def linear(self) -> LinearLearner | None:
        """The same map as a matrix, if it is linear. The fit then reports coefficients."""
        return None

    def pack(self) -> dict[str, Any]:
        """Plain data for saving, which `WindowedForecaster.unpack_learner` is given back."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


@dataclass(frozen=True, eq=False)
class LinearLearner(Learner):
    matrix: Array  # (inputs, outputs)
    bias: Array | None  # (outputs,)

    def predict(self, inputs: Array) -> Array:
        outputs = inputs.reshape(len(inputs), -1) @ self.matrix
        return outputs if self.bias is None else outputs + self.bias

    def linear(self) -> LinearLearner:
        return self
