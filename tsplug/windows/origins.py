"""Which windows of a table are trained on, and which validate. None spans two series."""

from typing import NamedTuple

import numpy as np

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.errors import InputError
from tsplug.windows.samples import without_gaps
from tsplug.windows.window import Window, rows_held_out


class Origins(NamedTuple):
    training: Indices
    validation: Indices
    skipped: int  # windows, for their gaps
    short: int  # series with no complete window


def training_origins(table: Array, edges: Indices, window: Window, cells: Indices, held_out: float) -> Origins:
    """The origins whose `cells` have no gap. Each series' last validate, and no training target is among them."""
    counts = ((np.diff(edges) - window.span) // window.stride + 1).clip(0)
    origins = np.arange(0, (total := int(counts.sum())) * window.stride, window.stride)
    origins += (edges[:-1] + window.reach - (counts.cumsum() - counts) * window.stride).repeat(counts)
    if not (complete := without_gaps(table, origins, cells)).all():
        origins = origins[complete]
        counts = np.diff(origins.searchsorted(edges))
    if len(origins) == 0:
        raise InputError(
            f"Every window of {window.span:,} rows has a missing value. Fill the gaps, or choose a smaller width."
        )
    left_out = total - len(origins), int(np.count_nonzero(counts == 0))
    if rows_held_out("validation_split", held_out, len(origins)) == 0:
        return Origins(origins, origins[:0], *left_out)
    if held_out < 1:
        sizes = np.ceil((counts * held_out).round(6)).astype(np.int64)
        starts = np.where(sizes > 0, origins.take(counts.cumsum() - sizes, mode="clip"), edges[1:]).repeat(counts)
    else:
        starts = (edges[1:] - int(held_out)).repeat(counts)
    training, validation = origins[origins + window.horizon <= starts], origins[origins >= starts]
    if len(training) == 0 or len(validation) == 0:
        raise InputError(
            f"validation_split={held_out:g} leaves {len(training):,} windows to train on and "
            f"{len(validation):,} to validate on. Change it, or give more data."
        )
    return Origins(training, validation, *left_out)
