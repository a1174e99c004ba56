"""From the user's table to a panel of checked series, with their ids and times."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.backtesting.notes import by_kind
from tsplug.contract.history import Array, History, read_only
from tsplug.contract.panel import Indices, Panel, edges_of, positions_within
from tsplug.contract.summary import Summary
from tsplug.data.series import Frequency
from tsplug.data.time.timeline import MAX_FILLED_ROWS_PER_ROW, Timeline, spell
from tsplug.errors import InputError, unknown_name
from tsplug.fitting.fit import Fit
from tsplug.many.absent import ASK, READINGS, refuse_counts_without_zeros
from tsplug.many.calendars import Calendars, placed
from tsplug.many.each import Learned
from tsplug.many.layout import Layout
from tsplug.many.regressors import Regressors
from tsplug.many.rows import Rows

STATISTICS = ("sigma2", "loglik", "aic", "aicc", "bic")
FIGURES_DIFFER = " (The figures are the first series'.)"
ZERO_NEEDS_REGRESSORS = (
    "That row is absent, and its zero needs the regressors too. Add it to the table or to future=, or leave out xreg."
)


@dataclass(eq=False)
class SeriesTable:
    """The series in order of their ids. One that is refused has no rows in the panel."""

    ids: pd.DataFrame
    layout: Layout
    panel: Panel
    calendars: Calendars
    refused: dict[int, str]
    absent: Indices  # the times of each series that have no row
    absent_as: str | None  # as the user gave it,
    frequency: Frequency | None  # and this too
    lost_from: dict[int, Any] = field(default_factory=dict, kw_only=True)  # the first time of each refused series

    @classmethod
    def of(
        cls,
        rows: Rows,
        layout: Layout,
        known: Regressors,
        frequency: Any,
        h: int | None,
        absent: str | None,
        common_end: bool = False,
    ) -> SeriesTable:
        """With `common_end`, or where absent rows are zero, every series runs to the table's last time."""
        zero = absent is not None and checks.choice("absent", absent, READINGS) == "zero"
        given, rows = rows, rows.usable(layout, to_common_end=zero or common_end)
        calendars, steps, faults = placed(rows)
        refused = rows.faults | faults
        if faults:
            sound = np.flatnonzero(~np.isin(rows.series, list(faults)))
            rows, steps = rows.take(sound), steps[sound]
        counts = rows.lengths
        lengths = np.zeros_like(counts)
        lengths[counts > 0] = steps[np.cumsum(counts)[counts > 0] - 1] + 1
        if absent is None:
            refuse_counts_without_zeros(rows, lengths)
        if (zero or common_end) and len(steps):
            spans = calendars.spans(lengths)
            lengths = spans.rows_through(spans.last_time if rows.end is None else max(rows.end, spans.last_time))
            if absent is None and (early := np.count_nonzero(lengths > spans.lengths)):
                raise InputError(
                    f"Series that add up must end together, but {early:,} end before {spell(spans.last_time)}. {ASK}"
                )
        if (total := lengths.sum()) > max(checks.MAX_ROWS, MAX_FILLED_ROWS_PER_ROW * len(steps)):
            raise InputError(f"Too many gaps to fill: {len(steps):,} rows span {total:,} steps. Use a longer step.")
        values, xreg = rows.values, rows.xreg
        if total > len(steps):
            values, xreg, lacking = _with_absent_rows(rows, steps, lengths, calendars, known, zero)
            refused |= lacking
            lengths[list(lacking)] = 0
        values, xreg = (read_only(np.ascontiguousarray(each)) for each in (values, known.coded(xreg)))
        columns = tuple(layout.values) if layout.ids else ("y",)
        history = History(values, xreg, columns=columns, xreg_names=known.names, horizon=h)
        panel = calendars.panel(history, edges_of(lengths), frequency)
        gaps, lost_from = np.maximum(0, lengths - counts), given.first_times(refused)
        return cls(rows.ids, layout, panel, calendars, refused, gaps, absent, frequency, lost_from=lost_from)

    @property
    def time_name(self) -> Hashable:
        return "time" if self.layout.time is None else self.layout.time

    def reserve(self, *names: Hashable) -> None:
        """Refuse an id column that a result's own columns would overwrite. Call it before the work is done."""
        taken = [*self.ids.columns.tolist(), *names]
        if clashes := [name for name in names if taken.count(name) > 1]:
            raise InputError(f"The column {clashes[0]!r} has the name of a column of the result. Rename it.")

    def keyed(self, series: Any, **columns: Any) -> pd.DataFrame:
        """A table of the ids of `series`, followed by `columns`."""
        return self.beside_ids(np.array(series, np.intp), columns)

    def beside_ids(self, series: Indices, columns: Mapping[Any, Any]) -> pd.DataFrame:
        self.reserve(*columns)
        return pd.DataFrame(
            {name: ids.array.take(series) for name, ids in self.ids.items()} | dict(columns), copy=False
        )

    def failures(self, reasons: Mapping[int, object]) -> pd.DataFrame:
        """The refused series and these others, with the reason for each."""
        failed = sorted(reasons := {**reasons, **self.refused})
        return self.keyed(failed, reason=pd.Index([str(reasons[series]) for series in failed], dtype=str))

    def failure_note(self, failures: pd.DataFrame) -> str:
        *key, reason = failures.iloc[0]
        counted = f"{len(failures):,} of {len(self.ids):,} series failed"
        return f"{counted}; see .failures. The first, {', '.join(map(str, key))}: {reason}"

    def counted(self, series: list[int]) -> str:
        """The id of the first of these series, and how many others there are."""
        name, others = ", ".join(spell(ids.iloc[series[0]]) for _, ids in self.ids.items()), len(series) - 1
        return f"{name} and {others:,} more series" if others else name

    def ids_of(self, series: Indices) -> Iterator[Hashable]:
        """With several id columns, an id is a tuple."""
        ids = self.keyed(series)
        return iter(ids.iloc[:, 0]) if ids.shape[1] == 1 else ids.itertuples(index=False, name=None)

    def noted(self, notes: list[tuple[int, str]]) -> pd.DataFrame:
        """A row for each of the series' `notes`, and for each series with absent rows."""
        notes = self._with_absent(notes)
        return self.keyed([each[0] for each in notes], note=pd.Index([each[1] for each in notes], dtype=str))

    def grouped(self, notes: list[tuple[int, str]]) -> list[str]:
        """A line for each kind of note in `noted`."""
        notes = self._with_absent(notes)
        own = set(notes)
        return [
            f"{self.counted(series)}: {note}" + FIGURES_DIFFER * any((each, note) not in own for each in series)
            for note, series in by_kind(notes)
        ]

    def described(self, series: Indices, summaries: list[Summary]) -> pd.DataFrame:
        """Each series' label, statistics and coefficients."""
        columns = {name: [getattr(each, name) for each in summaries] for name in ("label", *STATISTICS)}
        table, coefficients = self.keyed(series, **columns), pd.DataFrame([dict(each.coef) for each in summaries])
        return table.join(coefficients.rename(columns={name: f"{name}_coef" for name in table}))

    def find(self, series_id: Hashable) -> int:
        """The number of a usable series. With several id columns, its id is a tuple."""
        if series_id not in self.numbers:
            raise unknown_name("series", series_id, list(self.numbers)[:1_000])
        if (series := self.numbers[series_id]) in self.refused:
            raise InputError(f"The series {spell(series_id)} cannot be used. {self.refused[series]}")
        return series

    def alone(self, series: int) -> tuple[History, Timeline]:
        """One series, as `Forecaster.fit` would have checked it."""
        history, calendars = self.panel.history(series, 0, checks.MAX_ROWS), self.calendars
        grid = calendars.grids[calendars.grid_of[series]].moved(calendars.first_steps.item(series))
        return history, Timeline(grid, len(history), grid.span(0, len(history)).rename(self.time_name))

    def fit(self, series: int, learned: Learned) -> Fit:
        fit = Fit(learned.trained, *self.alone(series))
        learned.trained.check(fit.history)
        if learned.calibration:
            fit.calibration = learned.calibration
        return fit

    @cached_property
    def numbers(self) -> dict[Hashable, int]:
        return {series_id: series for series, series_id in enumerate(self.ids_of(np.arange(len(self.ids))))}

    def own_notes(self) -> list[tuple[int, str]]:
        text = f"Times with no row, which are treated as {self.absent_as or 'missing'}"
        return [(series, f"{text}: {self.absent[series]:,}.") for series in np.flatnonzero(self.absent).tolist()]

    def _with_absent(self, notes: list[tuple[int, str]]) -> list[tuple[int, str]]:
        return sorted(self.own_notes() + notes, key=lambda each: each[0])


def _with_absent_rows(
    rows: Rows, steps: Indices, lengths: Indices, calendars: Calendars, known: Regressors, zero: bool
) -> tuple[Array, Array, dict[int, str]]:
    """The values and the regressors at every step, without the series whose zeros lack a regressor, and why."""
    edges = edges_of(lengths)
    values = np.full((edges[-1], rows.values.shape[1]), 0.0 if zero else np.nan)
    xreg, given = np.empty((edges[-1], rows.xreg.shape[1])), edges[rows.series] + steps
    values[given], xreg[given] = rows.values, rows.xreg
    if not xreg.size:
        return values, xreg, {}
    owners, absent = np.arange(len(lengths)).repeat(lengths), np.delete(np.arange(edges[-1]), given)
    wanted = owners[absent], calendars.labels(owners[absent], positions_within(lengths)[absent])
    xreg[absent] = found = known.implied(*wanted) if zero else known.at(*wanted)
    # A model would skip a zero whose regressor is unknown, and so learn from the sales alone.
    lacking = known.lacking(found, *wanted, ZERO_NEEDS_REGRESSORS) if zero else {}
    sound = ~np.isin(owners, list(lacking))
    return values[sound], xreg[sound], lacking
