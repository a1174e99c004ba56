"""Many histories in one set of arrays: many series, many origins of one series, or many simulated paths."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tsplug.contract.history import Array, Future, History
from tsplug.contract.panel import Indices, Panel, groups_of
from tsplug.contract.prediction import Prediction

MOST_STACKED_VALUES = 2**20


@dataclass(frozen=True, eq=False)
class Batch(Sequence[History]):
    """A sequence of histories of any lengths, with the same columns. Its methods read them all at once.

    History `k` is the rows `firsts[k]` to `origins[k] - 1` of the panel's series `series[k]`.
    """

    panel: Panel
    series: Indices
    firsts: Indices
    origins: Indices
    offset: int = 0  # of the first row of each series

    @classmethod
    def of_origins(cls, history: History, origins: Sequence[int]) -> Batch:
        """The first `origin` rows of `history`, for each of the increasing `origins`."""
        rows = np.arange(origins.start, origins.stop, origins.step) if isinstance(origins, range) else np.array(origins)
        zeros = np.zeros_like(rows)
        return cls(Panel.of(history), zeros, zeros, rows, history.offset)

    @classmethod
    def of_series(cls, panel: Panel, series: Indices, lengths: Indices | None = None) -> Batch:
        """These series from their first rows: whole, or with as many rows as `lengths` gives each of the panel's."""
        return cls(panel, series, np.zeros_like(series), (panel.lengths if lengths is None else lengths)[series])

    @classmethod
    def of_end(cls, history: History, future: Future) -> Batch:
        """`history` alone, followed by the regressors of `future`."""
        alone = cls.of_origins(history, [len(history)])
        return replace(alone, panel=alone.panel.followed_by(future.xreg[None])) if history.xreg_names else alone

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, which: int) -> History:  # type: ignore[override]
        return self._rows(which, self.origins.item(which))

    @property
    def lengths(self) -> Indices:
        return self.origins - self.firsts

    @property
    def frequencies(self) -> Array:
        return self.panel.frequencies[self.series]

    @property
    def has_gaps(self) -> NDArray[np.bool_]:
        return self.holding(np.isnan(self.panel.rows.values))

    def holding(self, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each history has a value that is `marked` among the panel's, as (rows, columns)."""
        rows = np.flatnonzero(marked) // marked.shape[1]
        return np.searchsorted(rows, self._ends) > np.searchsorted(rows, self._ends - self.lengths)

    def take(self, which: slice | Indices) -> Batch:
        return Batch(self.panel, self.series[which], self.firsts[which], self.origins[which], self.offset)

    def future(self, which: int, h: int, levels: tuple[float, ...] = ()) -> Future:
        """What `predict` would be asked after one history."""
        origin = self.origins.item(which)
        return self._rows(which, origin + h).future_from(origin - self.firsts.item(which), h, levels)

    def values_at(self, steps: Indices) -> Array:
        """The values at `steps` from each origin, -1 being the last, as (histories, steps, columns); NaN if unknown."""
        return self._gather(self.panel.rows.values, steps, self._ends)

    def xreg_at(self, steps: Indices) -> Array:
        """The regressors likewise. They are also known ahead, from step 0 on."""
        return self._gather(self.panel.rows.xreg, steps, self.panel.edges[self.series + 1])

    def by_series(self, h: int, predict_origins: Callable[[History, list[int]], Prediction]) -> Prediction:
        """Joins the forecasts from the origins of each series, for a model that makes those in one pass over it.

        The history that `predict_origins` gets may run `h` rows past the last origin, to lend its regressors.
        """
        apart = (np.diff(self.series) != 0) | (np.diff(self.firsts) != 0) | (np.diff(self.origins) <= 0)
        ahead, lengths = h * bool(self.panel.rows.xreg_names), self.lengths
        parts = [
            predict_origins(self._rows(first, self.origins.item(stop - 1) + ahead), lengths[first:stop].tolist())
            for first, stop in pairwise([0, *(np.flatnonzero(apart) + 1).tolist(), len(self)])
        ]
        return parts[0] if len(parts) == 1 else Prediction.joined(parts, [np.shape(each.mean) for each in parts])

    def stacks(self) -> Iterator[tuple[Indices, Array]]:
        """Groups of histories of one length: their places in the batch, and their `y` as (histories, time)."""
        lengths = self.lengths
        longest = int(lengths.max(initial=0))
        windows = sliding_window_view(np.append(self.panel.rows.y, np.zeros(longest)), longest)
        for group in groups_of(lengths):
            length = lengths.item(group[0])
            for first in range(0, len(group), most := 1 + MOST_STACKED_VALUES // max(length, 1)):
                places = group[first : first + most]
                yield places, windows[self._ends[places] - length, :length]

    def without_regressors(self) -> Batch:
        return replace(self, panel=self.panel.without_regressors())

    @cached_property
    def _ends(self) -> Indices:
        return self.panel.edges[self.series] + self.origins

    def _rows(self, which: int, stop: int) -> History:
        history = self.panel.history(self.series.item(which), self.firsts.item(which), stop)
        history.offset += self.offset
        return history

    def _gather(self, table: Array, steps: Indices, stops: Indices) -> Array:
        rows = self._ends[:, None] + steps
        found = table.take(rows, axis=0, mode="clip")
        if found.size and (steps.min() < -self.lengths.min() or steps.max() >= (stops - self._ends).min()):
            found[(steps < -self.lengths[:, None]) | (rows >= stops[:, None])] = np.nan
        return found
