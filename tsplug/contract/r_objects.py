"""An object from one of R's files, and what a plugin makes of a fit that R saved."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, History
from tsplug.contract.summary import Summary

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class RObject:
    """An R value as data. Only NULL is false. Its sizes and contents come from a file, so check them."""

    # Numbers and flags as floats with NaN for NA, or a tuple of texts or of objects. A call is a tuple too: its
    # function, then its arguments. None stands for whatever only R could evaluate, such as a name or a function.
    value: Any
    attributes: Mapping[str, RObject] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self is not NULL

    def __getitem__(self, name: str) -> RObject:
        """The element of a list or the argument of a call; NULL where there is none."""
        return self.value[self.names.index(name)] if name in self.names else NULL

    def attribute(self, name: str) -> RObject:
        return self.attributes.get(name, NULL)

    @property
    def names(self) -> tuple[str, ...]:
        return self.attribute("names").texts

    @property
    def classes(self) -> tuple[str, ...]:
        return self.attribute("class").texts

    @property
    def texts(self) -> tuple[str, ...]:
        """Empty unless it is text."""
        return self.value if isinstance(self.value, tuple) and self.value and isinstance(self.value[0], str) else ()

    @property
    def numbers(self) -> Array:
        """Empty unless it is numbers. A matrix comes column by column."""
        return self.value if isinstance(self.value, np.ndarray) else np.empty(0)

    @property
    def number(self) -> float:
        """NaN unless it is one number."""
        return self.numbers.item() if len(self.numbers) == 1 else np.nan

    @property
    def by_name(self) -> dict[str, float]:
        return dict(zip(self.names, self.numbers.tolist(), strict=True))

    @property
    def matrix(self) -> Array:
        """A vector is one column."""
        shape = self.attribute("dim").numbers.astype(int).tolist() or [len(self.numbers), 1]
        return self.numbers.reshape(shape, order="F")

    @property
    def columns(self) -> dict[str, Array]:
        """Those of a matrix, by name."""
        return dict(zip(self.attribute("dimnames").value[1].texts, self.matrix.T, strict=True))


NULL = RObject(())


class RFit(NamedTuple):
    """A fit that R saved, in a plugin's terms."""

    model: Forecaster  # what a refit estimates
    y: pd.Series
    restore: Callable[[History], tuple[Any, Summary]]  # in place of `learn` and `describe`, on the model's scale
    xreg: pd.DataFrame | None = None
