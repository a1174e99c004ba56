"""What the core hands a plugin: the past, and what is asked of the future."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(slots=True, eq=False)
class History:
    """Checked observations on a regular time grid. Gaps are NaN, and the arrays are read-only."""

    values: Array  # (time, columns)
    xreg: Array  # (time, regressors), with no columns where there are none; known in advance
    frequency: float = 1.0  # observations in a seasonal cycle, as in R
    start: float = 1.0  # R's time() of the first row
    columns: tuple[Hashable, ...] = ("y",)
    xreg_names: tuple[str, ...] = ()
    offset: int = 0  # steps from the first training row to the first row here
    horizon: int | None = None  # the `h` given to `fit`

    def __len__(self) -> int:
        return len(self.values)

    @property
    def y(self) -> Array:
        """The first column, which is the only one unless the model is multivariate."""
        return self.values[:, 0]

    @property
    def period(self) -> int:
        """The frequency as a whole lag."""
        return max(1, int(self.frequency + 1e-8))

    @property
    def first_season(self) -> int:
        """The season of the first row, from 0: R's `cycle(y)[1] - 1`."""
        return round(self.start % 1 * self.frequency) % self.period

    def rows(self, first: int, stop: int) -> History:
        """A view of rows `first` to `stop - 1`."""
        return History(
            self.values[first:stop],
            self.xreg[first:stop],
            self.frequency,
            self.start + first / self.frequency,
            self.columns,
            self.xreg_names,
            self.offset + first,
            self.horizon,
        )

    def with_values(self, values: Array) -> History:
        """The same rows holding other values, such as transformed ones."""
        values = values.reshape(len(self), -1)
        values.flags.writeable = False
        return History(
            values, self.xreg, self.frequency, self.start, self.columns, self.xreg_names, self.offset, self.horizon
        )

    def without_regressors(self) -> History:
        return replace(self, xreg=self.xreg[:, :0], xreg_names=())

    def select(self, columns: tuple[Hashable, ...]) -> Array:
        """The values of the named columns."""
        if columns == self.columns or len(self.columns) == 1:
            return self.values
        return self.values[:, [self.columns.index(name) for name in columns]]

    def future_from(self, origin: int, h: int, levels: tuple[float, ...] = ()) -> Future:
        """The `h` steps after the first `origin` rows. Past the last row, regressors repeat their last value."""
        xreg = self.xreg
        if not xreg.shape[1]:
            return Future(h, np.empty((h, 0)), levels)
        return Future(h, xreg[np.minimum(np.arange(origin, origin + h), len(xreg) - 1)], levels)

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        # pickle and deepcopy make arrays writeable, and numba would compile each kernel again for those.
        for each in fields(self):
            setattr(self, each.name, state[1][each.name])
        self.values.flags.writeable = self.xreg.flags.writeable = False


class Future(NamedTuple):
    """What is asked of a forecast."""

    h: int
    xreg: Array  # (h, regressors), in the order of `History.xreg_names`
    levels: tuple[float, ...] = ()  # percentages, rising
