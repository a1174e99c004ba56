"""The contract of a transform."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from tsplug.contract.history import Array, History

if TYPE_CHECKING:
    from tsplug.transforms.fitted import FittedTransform


@dataclass(frozen=True)
class Transform(ABC):
    """A transform's description. It treats each column of the series apart, and leaves the regressors as they are."""

    name: ClassVar[str]
    stored_whole: ClassVar[bool] = True
    depends_on_time: ClassVar[bool] = False

    @abstractmethod
    def learn(self, history: History) -> Array:
        """What the training data determine, as (parameters, columns)."""

    @abstractmethod
    def forward(self, learned: Array, history: History) -> History:
        """The transformed history."""

    @abstractmethod
    def backward(self, learned: Array, values: Array, steps: np.ndarray) -> Array:
        """The originals of `values`, (..., columns), at `steps` after the first training row. Must be increasing."""

    def slope(self, learned: Array) -> Array | float | None:
        """What `backward` multiplies an error by, or None if that depends on the value."""
        return 1.0

    def named(self, learned: Array, history: History) -> dict[str, Array]:
        """The parameters to report, each with one value a column. `history` is the training data."""
        return {}

    def fit(self, y: Any, frequency: float | None = None) -> FittedTransform:
        """Fit to a series, for use apart from a model."""
        from tsplug.transforms.fitted import FittedTransform

        return FittedTransform(self, y, frequency)

    def report(self, learned: Array, history: History) -> dict[str, Any]:
        """`named` as numbers or, for several columns, as numbers by column."""
        return {
            name: float(values[0]) if len(values) == 1 else dict(zip(history.columns, values.tolist(), strict=True))
            for name, values in self.named(learned, history).items()
        }

    @property
    def text(self) -> str:
        """The transform as the command line spells it."""
        given = (
            f"{each.name}={value!r}" for each in fields(self) if (value := getattr(self, each.name)) != each.default
        )
        return f"{self.name}({', '.join(given)})"

    def set_checked(self, **checked: Any) -> None:
        """Replace parameters by their checked forms; for `__post_init__` only."""
        vars(self).update(checked)
