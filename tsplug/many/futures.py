"""The regressors of the steps ahead of each series."""

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.many.regressors import Regressors
from tsplug.many.table import SeriesTable

SAMPLED_SERIES = 25


def regressors_ahead(table: SeriesTable, known: Regressors, h: int) -> tuple[Array, dict[int, str]]:
    """The regressors as (series, h, regressors), and why some series lack one."""
    usable = np.flatnonzero(table.panel.lengths)
    found = known.at(*(wanted := _steps_ahead(table, usable, h)))
    xreg = np.full((len(table.ids), h, len(known.names)), np.nan)
    xreg[usable] = known.coded(found).reshape(-1, *xreg.shape[1:])
    remedy = "Give its value for every step ahead, in future= or in rows with no value."
    return xreg, known.lacking(found, *wanted, remedy)


def steps_covered(table: SeriesTable, known: Regressors) -> int:
    """The number of steps ahead that have regressors, for most of a sample of the series."""
    usable = np.flatnonzero(table.panel.lengths)
    sample, most = usable[:: 1 + len(usable) // SAMPLED_SERIES], known.most_times
    found = np.isfinite(known.at(*_steps_ahead(table, sample, most))).all(axis=1)
    covered = found.reshape(len(sample), most).cumprod(axis=1).sum(axis=1)
    return int(np.bincount(covered[covered > 0], minlength=1).argmax())


def _steps_ahead(table: SeriesTable, series: Indices, h: int) -> tuple[Indices, pd.Index]:
    steps, owners = table.panel.lengths[series, None] + np.arange(h), series.repeat(h)
    return owners, table.calendars.labels(owners, steps.ravel())
