"""The shape of one supervised sample, and the samples that it cuts from a series."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.errors import InputError, unknown_name

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MAX_WIDTH = 100_000

Names = tuple[Hashable, ...]


class Cut(NamedTuple):
    """Samples as (samples, time, features) arrays."""

    inputs: Array
    targets: Array


class WindowedSeries(NamedTuple):
    """A series on its time grid, as a window sees it."""

    inputs: Array  # (time, input columns)
    targets: Array  # (time, target columns)
    input_names: Names
    target_names: Names
    times: pd.Index


@dataclass(frozen=True, repr=False)
class Window:
    """`width` rows of history, then `gap` rows that are skipped, then `horizon` rows to predict.

    A sample's origin is its first target row. Rows are counted from there, so the history's are negative.
    """

    width: int
    horizon: int = 1
    gap: int = 0
    step: int = 1  # take every step-th row of the history, counting back from the latest
    stride: int = 1  # rows from one sample to the next
    inputs: Names | None = None  # all columns by default
    targets: Names | None = None  # all columns by default
    lags: tuple[int, ...] | None = None  # take only these rows of the history, the latest being 1

    def __post_init__(self) -> None:
        checked = {
            "width": checks.whole_number("width", self.width, 0, MAX_WIDTH),
            "horizon": checks.whole_number("horizon", self.horizon, 1, checks.MAX_HORIZON),
            "gap": checks.whole_number("gap", self.gap, 0, MAX_WIDTH),
            "step": checks.whole_number("step", self.step, 1, MAX_WIDTH),
            "stride": checks.whole_number("stride", self.stride, 1),
            "inputs": column_names("inputs", self.inputs),
            "targets": column_names("targets", self.targets),
            "lags": None if self.lags is None else row_counts("lags", self.lags),
        }
        vars(self).update(checked)
        if self.lags and (self.step > 1 or self.lags[-1] > self.width):
            raise InputError(f"With these lags, a window needs step=1 and a width of at least {self.lags[-1]:,}.")

    @property
    def reach(self) -> int:
        """The rows that a sample needs before its origin."""
        return self.width + self.gap

    @property
    def span(self) -> int:
        """The rows that one sample covers."""
        return self.reach + self.horizon

    @property
    def input_rows(self) -> Indices:
        """The rows of history that a sample takes, oldest first."""
        if self.lags:
            return -self.gap - np.array(self.lags[::-1])
        return np.arange(-self.gap - 1, -self.reach - 1, -self.step)[::-1]

    def origins(self, rows: int) -> Indices:
        """The origin of each sample in a series of `rows` rows."""
        return np.arange(self.reach, rows - self.horizon + 1, self.stride)

    def make(self, y: Any) -> Cut:
        """The inputs and targets of every sample, as read-only views unless it has `lags`. Gaps stay NaN."""
        return self._cut(self.table(y))

    def split(self, y: Any, validation: float = 0.2, test: float = 0.1) -> tuple[Cut, Cut, Cut]:
        """Training, validation and test samples, in order of time. Each size is a share or a number of rows.

        All of a sample's targets lie in its own period. Its inputs may reach back into the one before.
        """
        table = self.table(y)
        rows = len(table.times)
        test_start = rows - rows_held_out("test", test, rows)
        validation_start = test_start - rows_held_out("validation", validation, rows)
        inputs, targets = self._cut(table)
        origins = self.origins(rows)

        def period(name: str, first: int, stop: int) -> Cut:
            within = slice(*np.searchsorted(origins, [first, stop - self.horizon + 1]))
            if len(origins[within]) == 0 and (stop > first or name == "training"):
                raise InputError(
                    f"The {name} period has {max(stop - first, 0):,} rows, too few for a window that spans "
                    f"{self.span:,}. Give it more rows, or choose a smaller window."
                )
            return Cut(inputs[within], targets[within])

        return (
            period("training", 0, validation_start),
            period("validation", validation_start, test_start),
            period("test", test_start, rows),
        )

    def table(self, y: Any) -> WindowedSeries:
        """The input and target columns of `y`, which share its memory where its layout allows."""
        import pandas as pd

        from tsplug.data.series import checked

        if isinstance(y, pd.DataFrame) and self.inputs and self.targets:
            used = list(dict.fromkeys(self.inputs + self.targets))
            if len(used) < y.shape[1] and all(name in y.columns for name in used):
                y = y[used]  # the other columns need not be numbers
        history, timeline = checked(y)
        values = history.values
        if timeline.steps is None and type(y) in (np.ndarray, pd.Series, pd.DataFrame):
            own = np.asarray(y)
            values = own.reshape(values.shape) if own.dtype.kind == "f" else values
        if len(values) < self.span:
            raise InputError(
                f"The series is too short: it has {len(values):,} rows, and the window spans {self.span:,}. "
                "Give more data or choose a smaller window."
            )
        inputs, targets = (positions(wanted, history.columns) for wanted in (self.inputs, self.targets))
        return WindowedSeries(
            _columns_at(values, inputs),
            _columns_at(values, targets),
            tuple(history.columns[place] for place in inputs),
            tuple(history.columns[place] for place in targets),
            timeline.index,
        )

    def plot(self, y: Any, sample: int = 0, forecast: Any = None, ax: Axes | None = None, **options: Any) -> Axes:
        """One sample's inputs and targets, with a forecast of them if one is given."""
        from tsplug.plots.windows import window_sample

        return window_sample(self, y, sample, forecast, ax=ax, **options)

    def __repr__(self) -> str:
        defaults = {"gap": 0, "step": 1, "stride": 1, "inputs": None, "targets": None, "lags": None}
        given = "".join(f", {name}={value!r}" for name in defaults if (value := getattr(self, name)) != defaults[name])
        return (
            f"Window(width={self.width}, horizon={self.horizon}{given})\n"
            f"  input rows:  {_listed(self.input_rows + self.reach)}\n"
            f"  target rows: {_listed(np.arange(self.reach, self.span))}"
        )

    def _cut(self, table: WindowedSeries) -> Cut:
        def spans(columns: Array) -> Array:
            return sliding_window_view(columns, self.span, axis=0)[:: self.stride].transpose(0, 2, 1)

        taken = (
            self.input_rows + self.reach if self.lags else slice((self.width - 1) % self.step, self.width, self.step)
        )
        return Cut(spans(table.inputs)[:, taken], spans(table.targets)[:, self.reach :])


def row_counts(name: str, given: Any) -> tuple[int, ...]:
    """Different numbers of rows, increasing."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list of numbers of rows, such as [1, 7, 28], not {given!r:.80}.")
    counts = sorted(checks.whole_number(f"Each of {name}", each, 1, MAX_WIDTH) for each in given)
    if not counts or len(set(counts)) < len(counts):
        raise InputError(f"{name} must list one or more different numbers, not {given!r:.80}.")
    return tuple(counts)


def column_names(role: str, names: Any) -> Names | None:
    """One name or several, as a tuple."""
    if names is None:
        return None
    listed = checks.listed(names)
    if not listed or not all(isinstance(name, Hashable) for name in listed) or len(set(listed)) < len(listed):
        raise InputError(f"{role} must name one or more different columns, not {names!r}.")
    return tuple(name.item() if isinstance(name, np.generic) else name for name in listed)


def positions(wanted: Names | None, columns: Names) -> list[int]:
    """Where each wanted column is. A whole number that is no column's name is a position."""

    def position(name: Hashable) -> int:
        if name in columns:
            return columns.index(name)
        if isinstance(name, int) and 0 <= name < len(columns):
            return name
        raise unknown_name("column", name, columns)

    return list(range(len(columns))) if wanted is None else [position(name) for name in wanted]


def rows_held_out(name: str, size: float, rows: int) -> int:
    """A size that is a share of `rows`, or from 2 up a number of rows."""
    size = checks.number(name, size, 0, checks.MAX_ROWS)
    if size < 1:
        return math.ceil(round(size * rows, 6))
    if size < 2 or not size.is_integer():
        raise InputError(f"{name} must be a share below 1 or a whole number of rows from 2 up, not {size:g}.")
    return int(size)


def _columns_at(values: Array, places: Sequence[int]) -> Array:
    """A view where the columns are evenly spaced; otherwise one copy of them."""
    spacing = set(np.diff(places).tolist())
    if len(spacing) > 1 or 0 in spacing:
        return values[:, places]
    return values[:, places[0] :: spacing.pop() if spacing else 1][:, : len(places)]


def _listed(rows: Indices) -> str:
    shown = rows.tolist() if len(rows) <= 6 else [*rows[:3], "...", rows[-1]]
    return (", ".join(map(str, shown)) or "none") + (f" ({len(rows):,} rows)" if len(rows) > 6 else "")
