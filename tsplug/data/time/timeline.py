"""The times of one series: its grid, and where the user's rows lie on it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug import checks
from tsplug.contract.history import Array, read_only
from tsplug.data.time.grids import Grid, NumberGrid, Steps
from tsplug.data.time.inference import infer_grid
from tsplug.data.time.numbers import refuse_coded_dates, refuse_filtered_labels, refuse_sorted_labels
from tsplug.errors import InputError

ROW_NUMBERS = NumberGrid(1.0, 1.0, 0, 1)
FILLED_ROWS_ALWAYS_ALLOWED = 100_000
MAX_FILLED_ROWS_PER_ROW = 20
REMEMBERED_GRIDS, REMEMBERED_ROWS = 128, 4096
TIME_INDEXES = (pd.DatetimeIndex, pd.PeriodIndex, pd.TimedeltaIndex)
NOT_A_TIME = np.iinfo(np.int64).min

_remembered: dict[Hashable, Grid] = {}


@dataclass(slots=True, eq=False)
class Timeline:
    grid: Grid
    length: int
    given: pd.Index | None = None  # the user's own labels, in the user's order; None for plain arrays
    steps: Steps | None = None  # of the user's rows; None if they are in order with none missing
    notes: tuple[str, ...] = ()

    @classmethod
    def of_rows(cls, length: int) -> Timeline:
        return cls(ROW_NUMBERS, length)

    @classmethod
    def of(cls, index: pd.Index, like: Timeline | None = None, surely_times: bool = False) -> Timeline:
        """Place an index on its grid. A time with no row becomes a gap, and rows are put in order of time.

        Rows that lie on the grid of `like` keep to it, though they be too few to show it. Whole numbers that may be
        row labels, left by a sort or a filter, are refused unless they are `surely_times`.
        """
        if isinstance(index, pd.RangeIndex) and index.step > 0:
            if index.name is not None and index.start > 10_000:  # with no name, they are rows of a long table
                refuse_coded_dates(index.to_numpy())
            return cls(NumberGrid(1.0, max(float(index.start), 1.0), index.start, index.step), len(index), index)
        index = as_times(index)
        figures = _figures(index)
        if like is not None:
            return cls._placed(index, figures, like, surely_times)
        # Models are compared on one series, and many series share their times, so an index is often met again.
        key = (figures.tobytes(), index.dtype, getattr(index, "freq", None)) if len(index) <= REMEMBERED_ROWS else None
        if grid := _remembered.get(key):
            return cls(grid, len(index), index, notes=grid.notes)
        timeline = cls._placed(index, figures, None, surely_times)
        if key and timeline.steps is None:
            if len(_remembered) >= REMEMBERED_GRIDS:
                _remembered.clear()
            _remembered[key] = timeline.grid
        return timeline

    @classmethod
    def _placed(cls, index: pd.Index, figures: NDArray[Any], like: Timeline | None, surely_times: bool) -> Timeline:
        exact = _exact_decimal_grid(figures) if figures.dtype.kind == "f" else None
        if exact and exact.frequency not in (10, 100) and exact.first < 10_000:  # as no coded dates are
            return cls(exact, len(index), index)
        in_order = bool(figures[0] > NOT_A_TIME and figures[-1] < np.inf and (figures[1:] > figures[:-1]).all())
        if not in_order:
            _refuse_unusable(index)
        ordered = index if in_order else index[::-1] if index.is_monotonic_decreasing else index.sort_values()
        continued = like and like._grid_continued_by(ordered)
        if index.dtype.kind in "iuf" and not continued:
            refuse_coded_dates(figures)
        doubtful = index.dtype.kind in "iu" and not surely_times
        if doubtful and not in_order:
            refuse_sorted_labels(index)
        grid = exact or continued or infer_grid(ordered)
        located = grid.locate(index)
        if in_order and (located == np.arange(len(index))).all():
            return cls(grid, len(index), index, notes=grid.notes)
        steps = _whole_steps(located, index, grid)
        timeline = cls(grid, int(steps.max()) + 1, index, steps)
        if doubtful:
            refuse_filtered_labels(index, timeline.length)
        sorted_note = () if in_order else ("The rows were put in order of time.",)
        timeline.notes = (*sorted_note, *timeline.gap_notes(steps), *grid.notes)
        return timeline

    def _grid_continued_by(self, times: pd.Index) -> Grid | None:
        """This grid from the first of the increasing `times`, if they are its labels and have no step of their own."""
        if self.given is None or _zone_and_kind(times) != _zone_and_kind(self.given):
            return None
        if getattr(getattr(times, "freq", None), "holidays", ()):
            return None
        steps = exact_steps(self.grid, times)
        if np.isnan(steps).any() or (len(times) > 1 and np.diff(steps).min() > 1):
            return None
        return self.grid.moved(int(steps[0]))

    @property
    def name(self) -> Hashable:
        return None if self.given is None else self.given.name

    @property
    def index(self) -> pd.Index:
        """The label of every step, gaps included."""
        if self.given is not None and self.steps is None:
            return self.given
        index = self.labels(0, self.length)
        if self.given is None or self.steps is None:
            return index
        source = np.arange(self.length)
        source[self.steps] = self.length + np.arange(len(self.steps))
        return index.append(self.given).take(source)

    def labels(self, first: int, stop: int) -> pd.Index:
        """The times of steps `first` to `stop - 1`, which may lie past the end."""
        index = self.grid.span(first, stop)
        if self.name is not None:
            index.name = self.name
        return index

    def place(self, rows: Array) -> Array:
        """A read-only array of the user's rows in order of time, with NaN rows for the gaps."""
        if self.steps is not None:
            placed = np.full((self.length, rows.shape[1]), np.nan)
            placed[self.steps] = rows
            rows = placed
        return read_only(rows)

    def comparable(self, index: pd.Index) -> bool:
        """Whether `index` holds the same kind of time as this series."""
        return self.given is not None and _kind(self.given) == _kind(index)

    def gap_notes(self, steps: Steps) -> tuple[str, ...]:
        absent = self.length - len(steps)
        if not absent:
            return ()
        first = int(np.flatnonzero(np.sort(steps) != np.arange(len(steps)))[0])
        counted = "1 time has no row and is" if absent == 1 else f"{absent:,} times have no row and are"
        return (f"{counted} treated as missing, starting with {spell(self.labels(first, first + 1)[0])}.",)


def as_times(index: pd.Index) -> pd.Index:
    """`index` as numbers, periods, dates or durations."""
    if isinstance(index, TIME_INDEXES):
        return index
    if index.dtype.kind in "iuf":
        return index if isinstance(index.dtype, np.dtype) else pd.Index(index.to_numpy(), name=index.name)
    if isinstance(index, pd.MultiIndex):
        raise InputError("The index has several levels. Keep only the time, or use forecast_many for many series.")
    if index.inferred_type in ("integer", "floating", "mixed-integer-float"):
        return pd.Index(pd.to_numeric(index.to_numpy()), name=index.name)
    try:
        return pd.DatetimeIndex(pd.to_datetime(index, format="ISO8601"))
    except ValueError, TypeError:
        raise InputError(
            f"The index holds labels such as {index[0]!r}, which are not all times. "
            "Read the file with tsplug.read, convert them with pandas.to_datetime, or pass y.to_numpy()."
        ) from None


def exact_steps(grid: Grid, times: pd.Index) -> Array:
    """NaN for a time that is not one of the grid's own labels: `locate` alone puts any day of a month on its step."""
    with np.errstate(invalid="ignore"):
        steps = np.array(grid.locate(times), float)
        whole = np.flatnonzero((steps == steps.round()) & (np.abs(steps) < 2**40))
    labels, given = grid.labels(steps[whole].astype(np.int64)), times.take(whole)
    same = np.isclose(labels, given, rtol=0, atol=1e-9) if times.dtype.kind == "f" else labels == given
    exact = np.full(len(times), np.nan)
    exact[whole[same]] = steps[whole[same]]
    return exact


def most_steps(rows: int) -> int:
    """The longest series that so many rows may span, gaps included."""
    return min(checks.MAX_ROWS, max(FILLED_ROWS_ALWAYS_ALLOWED, MAX_FILLED_ROWS_PER_ROW * rows))


def spell(time: Any) -> str:
    """A time as a message shows it."""
    if isinstance(time, pd.Timestamp) and time == time.normalize():
        return str(time.date())
    return f"{time:.8g}" if isinstance(time, float) else str(time)


def _figures(index: Any) -> NDArray[Any]:
    return index.values if index.dtype.kind in "iuf" else index.asi8


def _zone_and_kind(index: pd.Index) -> tuple[str, str]:
    return str(getattr(index, "tz", None)), index.dtype.kind


def _kind(index: pd.Index) -> str:
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
        return "dates"
    return "durations" if isinstance(index, pd.TimedeltaIndex) else "numbers"


def _exact_decimal_grid(times: Array) -> Grid | None:
    """The grid of an index that `ts` made, found in a few microseconds."""
    first, span = float(times[0]), float(times[-1] - times[0])
    frequency = round((len(times) - 1) / span) if span > 1e-6 else 0
    if frequency and np.abs(times - np.arange(len(times)) / frequency - first).max() < 1e-9:
        return NumberGrid(float(frequency), first, first, 1 / frequency)
    return None


def _refuse_unusable(index: pd.Index) -> None:
    if index.hasnans or (index.dtype.kind == "f" and np.isinf(index).any()):
        raise InputError("Some rows have no time. Give them one, or drop them.")
    if not index.is_unique:
        raise InputError(
            f"The time {spell(index[index.duplicated()][0])} is a duplicate: it occurs more than once. "
            "Keep one row for each time, or use forecast_many if the rows belong to several series."
        )


def _whole_steps(located: Array, index: pd.Index, grid: Grid) -> Steps:
    off_grid = (located != np.round(located)) | pd.Index(located).duplicated()
    first_two = " and ".join(spell(time) for time in grid.labels(np.arange(2)))
    if off_grid.any():
        raise InputError(
            f"The times are not evenly spaced: {spell(index[off_grid][0])} is off the step between {first_two}. "
            "Correct that time, or resample the series to a regular step."
        )
    length = located.max() + 1
    if length > most_steps(len(index)):
        ordered = index.sort_values()
        widest = int(np.diff(np.sort(located)).argmax())
        raise InputError(
            f"Too many gaps to fill: {len(index):,} rows span {length:,.0f} steps like that between {first_two}. "
            f"The widest gap is from {spell(ordered[widest])} to {spell(ordered[widest + 1])}. "
            "Correct those times, or resample the series to a longer step."
        )
    return located.astype(np.int64)
