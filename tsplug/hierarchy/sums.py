"""The values and regressors of totals, from those of their parts. Arrays are (series, time), and end together."""

import numpy as np

from tsplug.contract.history import Array
from tsplug.data.factors import Numbered
from tsplug.hierarchy.structure import Structure


def summed_values(structure: Structure, values: Array, started: np.ndarray, period: int) -> Array:
    """A part counts as zero until it has `started`. In a gap, its value a season before stands in, else its last.

    So no total draws on a later row. A total is missing only where all its parts are.
    """
    filled, gaps = np.where(started, values, 0), started & np.isnan(values)
    if not gaps.any():
        return structure.totals @ filled
    for time in np.flatnonzero(gaps.any(axis=0)).tolist():
        lacking = np.flatnonzero(gaps[:, time])
        lag = np.where(started[lacking, time - period], period, 1) if time >= period else 1
        filled[lacking, time] = filled[lacking, time - lag]
    return np.where(structure.totals @ (started & ~gaps) > 0, structure.totals @ filled, np.nan)


def typical_regressors(structure: Structure, xreg: Array, names: tuple[str, ...]) -> Array:
    """Of (series, time, coded regressors): the mean of the known parts, or a factor's commonest level."""
    numbered, totals = Numbered.of_coded(xreg.reshape(-1, len(names)), names), structure.totals
    typical = np.full((totals.shape[0], xreg.shape[1], len(numbered.terms)), np.nan)
    for place, levels in enumerate(numbered.terms.values()):
        column, found = numbered.values[:, place].reshape(xreg.shape[:2]), typical[..., place]
        if levels is None:
            known = totals @ ~np.isnan(column)
            np.divide(totals @ np.nan_to_num(column), known, found, where=known > 0)
        most = np.zeros(found.shape)
        for level in range(len(levels or ())):
            counts = totals @ (column == level)
            found[counts > most], most = level, np.maximum(most, counts)
    coded = Numbered(typical.reshape(-1, typical.shape[2]), numbered.terms).coded(names)
    return coded.reshape(-1, *xreg.shape[1:])
