"""A table with the totals of a hierarchy after its own series."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices, Panel, edges_of
from tsplug.errors import InputError
from tsplug.hierarchy.formula import Hierarchy
from tsplug.hierarchy.structure import ALL, Structure
from tsplug.hierarchy.sums import summed_values, typical_regressors
from tsplug.many.layout import Layout, as_frame
from tsplug.many.regressors import Regressors
from tsplug.many.rows import Rows
from tsplug.many.table import SeriesTable


@dataclass(eq=False)
class SummedTable(SeriesTable):
    """All its series share one step and one last time."""

    hierarchy: Hierarchy
    structure: Structure
    bottom_ids: pd.DataFrame

    @classmethod
    def above(cls, bottom: SeriesTable, hierarchy: Hierarchy) -> SummedTable:
        _refuse_unsummable(bottom)
        structure, ids = Structure.of(hierarchy, bottom.ids)
        rows, own = bottom.panel.rows, bottom.panel.lengths
        lengths = np.zeros(structure.size, np.intp)
        np.maximum.at(lengths, structure.members.ravel(), np.tile(own, len(structure.members)))
        calendars = bottom.calendars._replace(
            grid_of=np.full_like(lengths, bottom.calendars.grid_of[0]),
            first_steps=bottom.calendars.first_steps[0] + own[0] - lengths,
        )
        started, kept = _started(own), _started(lengths[structure.bottom :])
        period = bottom.panel.history(0, 0, 0).period
        totals = summed_values(structure, _by_time(rows.y, started), started, period)[kept]
        values = np.append(rows.y, totals)[:, None]
        xreg = np.empty((len(values), 0))
        if rows.xreg_names:
            typical = typical_regressors(structure, _by_time(rows.xreg, started), rows.xreg_names)
            xreg = np.vstack([rows.xreg, typical[kept]])
        values.flags.writeable = xreg.flags.writeable = False
        panel = calendars.panel(replace(rows, values=values, xreg=xreg), edges_of(lengths), bottom.frequency)
        absent = np.pad(bottom.absent, (0, structure.size - structure.bottom))
        given = (bottom.absent_as, bottom.frequency, hierarchy, structure, bottom.ids)
        return cls(ids, bottom.layout, panel, calendars, {}, absent, *given)

    @classmethod
    def restored(cls, table: SeriesTable, hierarchy: Hierarchy) -> SummedTable:
        """From a saved table, which has its totals."""
        bottom_ids = table.ids[~table.ids.isin([ALL]).any(axis=1)].infer_objects()
        structure, ids = Structure.of(hierarchy, bottom_ids)
        if ids.to_numpy().tolist() != table.ids.to_numpy().tolist():
            raise ValueError("its series are not those of its hierarchy")
        return cls(**vars(table), hierarchy=hierarchy, structure=structure, bottom_ids=bottom_ids)

    @property
    def bottom(self) -> SeriesTable:
        """Without the totals."""
        count, calendars = self.structure.bottom, self.calendars
        calendars = calendars._replace(grid_of=calendars.grid_of[:count], first_steps=calendars.first_steps[:count])
        given = (self.absent[:count], self.absent_as, self.frequency)
        return SeriesTable(self.bottom_ids, self.layout, self.panel.part(0, count), calendars, {}, *given)

    @cached_property
    def observed(self) -> Panel:
        """The panel with a gap in each total that lacks a part."""
        panel, bottom = self.panel, self.bottom.panel
        if not (gaps := np.isnan(bottom.rows.y)).any():
            return panel
        lacking = self.structure.totals @ (_by_time(gaps, _started(bottom.lengths)) == 1) > 0
        gaps = np.append(gaps, lacking[_started(panel.lengths[self.structure.bottom :])])
        return replace(panel, rows=panel.rows.with_values(np.where(gaps, np.nan, panel.rows.y)))

    def own_notes(self) -> list[tuple[int, str]]:
        estimated = np.isnan(self.observed.rows.y) & ~np.isnan(self.panel.rows.y)
        counts = np.add.reduceat(estimated, self.panel.edges[:-1])
        text = "Times at which a part is missing, and an earlier value of it stands in"
        return super().own_notes() + [(k, f"{text}: {counts[k]:,}.") for k in np.flatnonzero(counts).tolist()]


def layout_of(frame: pd.DataFrame, hierarchy: Hierarchy | None, id: Any, *roles: Any) -> Layout:
    """`Layout.of`. The columns of a hierarchy are the ids."""
    if hierarchy is None:
        return Layout.of(frame, id, *roles)
    by_text = {str(name): name for name in frame.columns}
    layout = Layout.of(frame, [by_text.get(name, name) for name in hierarchy.columns] if id is None else id, *roles)
    if sorted(map(str, layout.ids)) != sorted(hierarchy.columns):
        raise InputError(
            f"The hierarchy {hierarchy.formula!r} must name each id column and no other, and the ids are "
            f"{', '.join(map(repr, layout.ids))}. Make them agree, or leave out id."
        )
    if len(layout.values) > 1:
        raise InputError("A hierarchy adds up one column. Name one with value=.")
    return layout


def table_of(
    rows: Rows,
    layout: Layout,
    known: Regressors,
    frequency: Any,
    h: int | None,
    absent: Any,
    hierarchy: Hierarchy | None,
) -> SeriesTable:
    """`SeriesTable.of`, with the totals of any hierarchy."""
    table = SeriesTable.of(rows, layout, known, frequency, h, absent, common_end=hierarchy is not None)
    return table if hierarchy is None else SummedTable.above(table, hierarchy)


def read_table(
    frame: Any,
    roles: tuple[Any, ...],
    frequency: Any,
    h: int | None,
    absent: Any,
    future: Any = None,
    hierarchy: Hierarchy | None = None,
) -> tuple[SeriesTable, Regressors]:
    """`roles` are the user's id, time, value and xreg."""
    frame, future = as_frame(frame, "The table"), None if future is None else as_frame(future, "future")
    layout = layout_of(frame, hierarchy, *roles, future)
    rows = Rows.of(frame, layout)
    known = Regressors(rows, layout, future)
    return table_of(rows, layout, known, frequency, h, absent, hierarchy), known


def refuse_lacking_parts(table: SeriesTable, reasons: dict[int, str]) -> None:
    if reasons:
        who = table.counted(sorted(reasons))
        raise InputError(f"A total needs all its parts, and {who} cannot be used. {reasons[min(reasons)]}")


def _refuse_unsummable(table: SeriesTable) -> None:
    refuse_lacking_parts(table, table.refused)
    if table.ids.isin([ALL]).to_numpy().any():
        raise InputError(f"Some ids are {ALL!r}, which names a total. Pass only the bottom series; they are summed.")
    grid_of = table.calendars.grid_of
    if len(others := np.flatnonzero(grid_of != np.bincount(grid_of).argmax())):
        raise InputError(
            f"Series that add up must share their times, but {table.counted(others.tolist())} has another step than "
            "the rest. Resample it, or give it a row for each time."
        )


def _started(lengths: Indices) -> np.ndarray:
    """(series, time), for series that end together."""
    return np.arange(lengths.max(), 0, -1) <= lengths[:, None]


def _by_time(rows: np.ndarray, started: np.ndarray) -> Array:
    spread = np.full((*started.shape, *rows.shape[1:]), np.nan)
    spread[started] = rows
    return spread
