"""Times with no row. A sales extract leaves out its zeros, and a sensor's log its unknowns, so the user says which."""

from __future__ import annotations

import numpy as np

from tsplug.contract.panel import Indices
from tsplug.errors import InputError
from tsplug.many.rows import Rows

READINGS = ("zero", "missing")
ASK = (
    'Say what an absent row means: absent="zero" if nothing happened then, or absent="missing" if the value is unknown.'
)
SPARSE_SHARE = 0.1  # of a series' times
MANY_ABSENT = 10  # rows, over all the sparse series


def refuse_counts_without_zeros(rows: Rows, lengths: Indices) -> None:
    """Read as missing, the absent zeros of a slow seller would give it the rate of its days with a sale."""
    absent = lengths - rows.lengths
    if absent.sum() < MANY_ABSENT or (rows.values == 0).any():
        return
    counts = rows.count(np.logical_or.reduce(rows.values % 1 > 0, axis=1)) == 0
    sparse = counts & (absent > 0) & (absent >= SPARSE_SHARE * lengths)
    if absent[sparse].sum() >= MANY_ABSENT:
        raise InputError(
            f"The values are counts with no zero, and {absent[sparse].sum():,} of the {lengths[sparse].sum():,} times "
            f"of {np.count_nonzero(sparse):,} series are absent. {ASK}"
        )
