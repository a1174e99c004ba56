"""The columns that a windowed model adds to the user's, and the scale of each series of a pooled one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug.contract.batch import Batch
from tsplug.contract.history import Array, History
from tsplug.contract.panel import Indices
from tsplug.windows import calendar
from tsplug.windows.samples import Layout

MOST_CONSECUTIVE_LAGS = 24
LEAST_DEFAULT_WIDTH = 3
SEASONS_BACK = 4


class Scales(NamedTuple):
    """Of each history, as (histories, columns of y)."""

    centre: Array
    spread: Array  # 1 where the history is `flat`
    flat: NDArray[np.bool_]  # whether centring leaves nothing but zeros
    floor: Array  # of its forecasts, in the user's units


@dataclass(frozen=True)
class Features:
    """The table's columns are y's, the regressors, the calendar, the series' size, and the targets' rolling means."""

    rolling_means: tuple[int, ...] = ()
    calendar: tuple[str, ...] = ()
    tree_based: bool = False
    own_scales: bool = False  # whether each history is scaled by itself
    centred: bool = True
    pooled_frequency: float | None = None  # of the series that a pooled model takes

    @property
    def sized(self) -> bool:
        """Scaling hides a series' size, on which the noise of counts depends. Trees are told its power of two."""
        return self.tree_based and self.own_scales

    def known_ahead(self) -> list[str]:
        """The names of the added regressors."""
        return calendar.column_names(self.calendar, self.tree_based) + ["size"] * self.sized

    def names(self, history: History, targets: tuple[int, ...]) -> list[str]:
        """Of all the table's columns."""
        means = (f"{history.columns[target]}.mean{width}" for target in targets for width in self.rolling_means)
        return [*map(str, history.columns), *history.xreg_names, *self.known_ahead(), *means]

    def scales(self, histories: Batch) -> Scales:
        """From the rows of each history alone, so never from a row after its origin."""
        from tsplug.windows.kernels import running_moments

        firsts = histories.panel.edges[histories.series] + histories.firsts
        values = np.ascontiguousarray(histories.panel.rows.values).view()
        values.flags.writeable = False  # for one compiled form
        centre, spread, least = running_moments(values, firsts, firsts + histories.lengths)
        if not self.centred:
            centre, spread = np.zeros_like(centre), np.hypot(centre, spread)
        flat = spread <= 1e-14 * np.abs(centre)
        # Trees stay within the range of a series alone, but the others in a pool could lead it below zero.
        floor = np.where(self.tree_based & (least >= 0), 0, -np.inf)
        return Scales(centre, np.where(flat, 1.0, spread), flat, floor)

    def size(self, spreads: Array, layout: Layout) -> Array:
        return np.floor(np.log2(spreads[:, layout.targets[0]]))

    def mean_sources(self, layout: Layout) -> list[int]:
        """The column that each rolling mean is of."""
        return [target for target in layout.targets for _ in self.rolling_means]

    def write_means(self, table: Array, edges: Indices, layout: Layout, skipped: int, rows: int) -> None:
        """In `rows` rows of each series after the `skipped`. A mean is of the known values up to its own row."""
        if self.rolling_means:
            from tsplug.windows.kernels import write_rolling_mean

            widths = self.rolling_means * len(layout.targets)
            for source, column, width in zip(self.mean_sources(layout), layout.means, widths, strict=True):
                write_rolling_mean(table, edges, source, column, width, skipped, rows)


def usual_width(history: History) -> int:
    """One season, if the history has three."""
    return max(LEAST_DEFAULT_WIDTH, min(history.period, len(history) // 3))


def usual_lags(history: History) -> tuple[int, ...]:
    """The last rows, and the same time in the last seasons and in each longer one that is a whole number of rows."""
    seasonal = {history.period * back for back in range(1, SEASONS_BACK + 1)}
    seasonal |= {int(each) for each in history.periods if float(each).is_integer()}
    recent = range(1, min(usual_width(history), MOST_CONSECUTIVE_LAGS) + 1)
    return tuple(sorted({*recent, *(lag for lag in seasonal if lag <= len(history) // 3)}))


def usual_means(history: History) -> tuple[int, ...]:
    season = history.period if history.period > 1 else SEASONS_BACK
    return tuple(
        season * seasons for seasons in (1, SEASONS_BACK, 13) if seasons == 1 or season * seasons < len(history)
    )
