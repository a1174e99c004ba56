"""Times with no row. A sales extract leaves out its zeros, and a sensor's log its unknowns, so the user says which."""

import numpy as np

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.data.series import MANY_ABSENT, SPARSE_SHARE
from tsplug.errors import InputError
from tsplug.many.rows import Rows

READINGS = ("zero", "missing")
ASK = (
    'Say what an absent row means: absent="zero" if nothing happened then, or absent="missing" if the value is '
    "unknown. On the command line, that is --absent."
)
ONES_TO_A_STRAY_ZERO = 20  # a sale and its return on one day leave a zero, even in an extract


def refuse_counts_without_zeros(rows: Rows, lengths: Indices) -> None:
    """Read as missing, the absent zeros of a slow seller would give it the rate of its days with a sale."""
    absent = lengths - rows.lengths
    absent_in_all, values = absent.sum(), rows.values
    if absent_in_all < MANY_ABSENT or ONES_TO_A_STRAY_ZERO * (values == 0).sum() > (values == 1).sum():
        return
    counts = 10 * rows.count(np.logical_or.reduce(values % 1 > 0, axis=1)) < rows.lengths
    if 2 * absent_in_all > lengths.sum() and not counts.all() and _are_takings(values):
        raise InputError(
            f"The values look like amounts of money with no zero, and {absent_in_all:,} of the {lengths.sum():,} "
            f"times are absent. {ASK}"
        )
    sparse = counts & (absent > 0) & (absent >= SPARSE_SHARE * lengths)
    if absent[sparse].sum() >= MANY_ABSENT:
        raise InputError(
            f"The values are counts with no zero, and {absent[sparse].sum():,} of the {lengths[sparse].sum():,} times "
            f"of {np.count_nonzero(sparse):,} series are absent. {ASK}"
        )


def _are_takings(values: Array) -> bool:
    """Whether they are whole cents, not all of them round, and seldom below zero."""
    known = values[~np.isnan(values)]
    in_cents = np.allclose(known, known.round(2), rtol=1e-7, atol=0) and ((100 * known).round() % 5).any()
    return bool(in_cents and 20 * np.count_nonzero(known < 0) < len(known))
