"""What the core hands a plugin: the past, and what is asked of the future."""

from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Array = NDArray[np.float64]


def read_only(values: Array) -> Array:
    """`values` itself, locked. Plugins cannot change it then, and numba compiles one form of each kernel."""
    values.flags.writeable = False
    return values


def trailing_gaps(y: Array, origins: Any) -> Any:
    """How many rows are missing just before each of the `origins`, which puts its forecasts that much farther ahead."""
    seen = np.append(0, np.flatnonzero(y == y) + 1)
    return origins - seen[seen.searchsorted(origins, "right") - 1]


class Calendar(Protocol):
    """The times of a series, by their steps from some first one."""

    @property
    def periods(self) -> tuple[float, ...]:
        """The seasons that the times imply, increasing."""

    @property
    def regular(self) -> Calendar | None:
        """The same times with no holiday or change of clocks, on which seasons repeat evenly; None if they do here."""

    def dates(self, first: int, stop: int) -> pd.DatetimeIndex | None:
        """The dates of steps `first` to `stop - 1`; None if the times are not dates."""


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
    given_periods: tuple[float, ...] | None = None  # None where the calendar implies them
    calendar: Calendar | None = None
    first_step: int = 0  # of the first row, on the calendar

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
    def periods(self) -> tuple[float, ...]:
        """The lengths of all seasons, increasing: those given as `frequency`, else those that the times imply."""
        if self.given_periods is not None:
            return self.given_periods
        if self.calendar is not None:
            return self.calendar.periods
        return (self.frequency,) if self.frequency > 1 else ()

    def usable_periods(self, cycles: float = 2) -> tuple[float, ...]:
        """`periods`, without the longer seasons that dates imply but the rows span no more than `cycles` times."""
        if self.given_periods is not None:
            return self.given_periods
        return tuple(each for each in self.periods if each <= self.frequency or len(self) > cycles * each)

    @property
    def times(self) -> pd.DatetimeIndex | None:
        """The dates of the rows; None if the series has none. A period is given by its start."""
        return self._dates(0, len(self))

    def times_ahead(self, h: int) -> pd.DatetimeIndex | None:
        """The dates of the `h` steps after the last row; None if the series has none."""
        return self._dates(len(self), len(self) + h)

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
            self.given_periods,
            self.calendar,
            self.first_step + first,
        )

    def with_values(self, values: Array) -> History:
        """The same rows holding other values, such as transformed ones."""
        other = self.rows(0, len(self))
        other.values = read_only(values.reshape(len(self), -1))
        return other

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

    def _dates(self, first: int, stop: int) -> pd.DatetimeIndex | None:
        return None if self.calendar is None else self.calendar.dates(self.first_step + first, self.first_step + stop)

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        # pickle and deepcopy make arrays writeable, and numba would compile each kernel again for those.
        for each in fields(self):
            setattr(self, each.name, state[1][each.name])
        self.values.flags.writeable = self.xreg.flags.writeable = False


class Future(NamedTuple):
    """What is asked of a forecast."""

    h: int
    xreg: Array  # (h, regressors), in the order of `History.xreg_names`
    levels: tuple[float, ...] = ()  # percentages, increasing
