"""Series laid end to end in plain arrays, so that work on many of them is vectorised and cheap to send."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tsplug.contract.history import Array, History, read_only

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Panel:
    """Series `k` has the rows `edges[k]` to `edges[k + 1] - 1` of `rows`, with its own seasons and times."""

    rows: History
    edges: Indices
    frequencies: Array
    starts: Array
    calendars: NDArray[np.object_] | None = None
    first_steps: Indices | None = None  # of each series, on its calendar

    @classmethod
    def of(cls, history: History) -> Panel:
        return cls._alike(history, 1)

    @classmethod
    def of_copies(cls, history: History, values: Array, xreg: Array) -> Panel:
        """Series that start as `history` does, and view `values` (series, time, columns). All have one `xreg`."""
        count, length, _ = values.shape
        rows = replace(history, values=values.reshape(count * length, -1), xreg=np.tile(xreg, (count, 1)))
        rows.values.flags.writeable = rows.xreg.flags.writeable = False
        return cls._alike(rows, count)

    @classmethod
    def _alike(cls, rows: History, count: int) -> Panel:
        own = (rows.frequency, rows.start, rows.calendar, rows.first_step)
        return cls(rows, np.arange(count + 1) * (len(rows) // count), *(np.array([each] * count) for each in own))

    @classmethod
    def joined(cls, histories: Sequence[History], horizon: int | None) -> Panel:
        """Of histories with the same columns."""
        values, xreg = (
            np.concatenate(parts) for parts in zip(*((each.values, each.xreg) for each in histories), strict=True)
        )
        values.flags.writeable = xreg.flags.writeable = False
        own = zip(*((each.frequency, each.start, each.calendar, each.first_step) for each in histories), strict=True)
        rows = replace(histories[0], values=values, xreg=xreg, horizon=horizon)
        return cls(rows, edges_of(np.array([len(each) for each in histories])), *map(np.array, own))

    @property
    def lengths(self) -> Indices:
        return np.diff(self.edges)

    def history(self, series: int, first: int, stop: int) -> History:
        """Rows `first` to `stop - 1` of one series, or as many of them as it has."""
        rows, base, frequency = self.rows, self.edges.item(series), self.frequencies.item(series)
        span = slice(base + first, min(base + stop, self.edges.item(series + 1)))
        return History(
            rows.values[span],
            rows.xreg[span],
            frequency,
            self.starts.item(series) + first / frequency,
            rows.columns,
            rows.xreg_names,
            first,
            rows.horizon,
            rows.given_periods,
            None if self.calendars is None else self.calendars.item(series),
            first if self.first_steps is None else first + self.first_steps.item(series),
        )

    def part(self, first: int, stop: int) -> Panel:
        """A view of series `first` to `stop - 1`."""
        edges = self.edges[first : stop + 1]
        rows = self.rows.rows(edges[0], edges[-1])
        own = (self.frequencies, self.starts, self.calendars, self.first_steps)
        return Panel(rows, edges - edges[0], *(None if each is None else each[first:stop] for each in own))  # type: ignore[arg-type]

    def without_regressors(self) -> Panel:
        return replace(self, rows=self.rows.without_regressors())

    def followed_by(self, xreg: Array) -> Panel:
        """Each series with more rows, which hold only the regressors (series, steps, regressors)."""
        count, steps, _ = xreg.shape
        runs = np.column_stack([self.lengths, np.full(count, steps)]).ravel()

        def extended(old: Array, new: Array | float) -> Array:
            # A flat mask copies whole runs, which is ten times as quick as np.insert on rows.
            is_old = np.tile([True, False], count).repeat(runs * old.shape[1])
            flat = np.empty(len(is_old))
            flat[is_old], flat[~is_old] = old.ravel(), np.ravel(new)
            return read_only(flat.reshape(runs.sum(), old.shape[1]))

        values, longer = extended(self.rows.values, np.nan), extended(self.rows.xreg, xreg)
        edges = self.edges + steps * np.arange(len(self.edges))
        return replace(self, rows=replace(self.rows, values=values, xreg=longer), edges=edges)

    def steps_after(self, columns: tuple[Hashable, ...], series: Indices, origins: Indices, h: int) -> Array:
        """The `h` rows after the first `origin` rows of each `series`, as (origins, h, columns); NaN past its end."""
        rows, ends = (self.edges[series] + origins)[:, None] + np.arange(h), self.edges[series + 1, None]
        return np.where((rows < ends)[..., None], self.rows.select(columns)[np.minimum(rows, ends - 1)], np.nan)


def positions_within(lengths: Indices) -> Indices:
    """0 to `length - 1` for each of the `lengths`, end to end."""
    return np.arange(lengths.sum()) - (np.cumsum(lengths) - lengths).repeat(lengths)


def edges_of(lengths: Indices) -> Indices:
    return np.concatenate([[0], np.cumsum(lengths)])


def groups_of(keys: NDArray[np.integer]) -> list[Indices]:
    """The places of each distinct key, by increasing key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def weighted_median_place(lengths: Indices) -> int:
    """Where the median length is when each counts for itself, so that many short series do not outvote the data."""
    order = np.argsort(lengths, kind="stable")
    return order.item(lengths[order].cumsum().searchsorted(lengths.sum() / 2))
