"""The one scaled table that all training windows are positions in, of one series or of many laid end to end."""

from typing import Any, NamedTuple

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.history import Array, History
from tsplug.contract.panel import Indices, edges_of, positions_within
from tsplug.windows.calendar import calendar_of
from tsplug.windows.features import Features
from tsplug.windows.samples import VALUES_IN_CACHE, Layout, standardisation


class TrainingTable(NamedTuple):
    values: Array  # (rows, columns)
    edges: Indices  # of the series
    centre: Array  # of each column, besides each series' own
    spread: Array
    own_spreads: Array | None = None  # of each series' first target, if it has its own


def unscaled_table(history: History, layout: Layout, features: Features) -> Array:
    """Of one series."""
    parts = [history.values, history.xreg]
    if features.calendar:
        alone = Batch.of_origins(history, [len(history)])
        parts.append(calendar_of(alone, len(history), 0, features.calendar, features.tree_based)[0])
    table = np.ascontiguousarray(np.hstack([*parts, history.values[:, features.mean_sources(layout)]]))
    features.write_means(table, np.array([0, len(table)]), layout, 0, len(table))
    return table


def scaled_alone(table: Array, layout: Layout, features: Features, rows: int | None) -> TrainingTable:
    """Scales `table` in place by its first `rows`, or by none. A rolling mean keeps the units of its target."""
    centre, spread = np.zeros(layout.columns), np.ones(layout.columns)
    if rows is not None:
        centre, spread = standardisation(table[:rows], features.centred)
        if layout.means:
            means, sources = list(layout.means), features.mean_sources(layout)
            centre[means], spread[means] = centre[sources], spread[sources]
        table -= centre
        table /= spread
    return TrainingTable(table, np.array([0, len(table)]), centre, spread)


def pooled_table(histories: Batch, layout: Layout, features: Features) -> TrainingTable:
    """Each series has its own scale. The regressors have one for all, so a constant one still tells series apart."""
    rows, lengths, edges = histories.panel.rows, histories.lengths, edges_of(histories.lengths)
    observed, given = len(rows.columns), len(rows.columns) + len(rows.xreg_names)
    precision: Any = np.float32 if features.sized else float  # in which trees compare their inputs
    table, firsts = (
        np.empty((edges[-1], layout.columns), precision),
        histories.panel.edges[histories.series] + histories.firsts,
    )
    scales = features.scales(histories) if features.own_scales else None
    if features.calendar:
        dated, ends = calendar_of(histories, lengths, 0, features.calendar, features.tree_based)
    # A few series at a time, which keeps the temporary arrays small and the table's rows in the cache.
    for part in np.split(np.arange(len(lengths)), np.flatnonzero(np.diff(edges[:-1] // VALUES_IN_CACHE)) + 1):
        block = table[edges[part[0]] : edges[part[-1] + 1]]
        within = positions_within(lengths[part])
        values = rows.values.take(sources := firsts[part].repeat(lengths[part]) + within, axis=0)
        if scales is not None:
            values -= scales.centre[part].repeat(lengths[part], axis=0)
            values /= scales.spread[part].repeat(lengths[part], axis=0)
        block[:, :observed] = values
        block[:, observed:given] = rows.xreg.take(sources, axis=0)
        if features.calendar:
            block[:, given : given + dated.shape[1]] = dated.take(
                (ends[part] - lengths[part]).repeat(lengths[part]) + within, axis=0
            )
        if scales is not None and features.sized:
            block[:, layout.regressors[-1]] = features.size(scales.spread[part], layout).repeat(lengths[part])
        features.write_means(block, edges_of(lengths[part]), layout, 0, len(block))
    centre, spread = np.zeros(layout.columns), np.ones(layout.columns)
    for column in layout.regressors if features.own_scales and not features.tree_based else ():
        (centre[column],), (spread[column],) = standardisation(table[:, [column]], features.centred)
        table[:, column] = (table[:, column] - centre[column]) / spread[column]
    return TrainingTable(table, edges, centre, spread, None if scales is None else scales.spread[:, layout.targets[0]])
