"""A series with its regression terms, ready for any ARMA orders."""

from dataclasses import dataclass

import numpy as np

from tsplug import Array, linalg
from tsplug.specs import ArimaOrders
from tsplug_native.arima import abridgement
from tsplug_native.arima.differencing import ROUNDING
from tsplug_native.arima.preparation import difference, least_squares
from tsplug_native.arima.problem import UNABRIDGED, Given

KAPPA = 1e6  # R's stand-in for an infinite variance
CENTRED_KAPPA = 1e8
# Past this many standard deviations of the differences, R's prior around zero pulls the estimates away.
HIGHEST_LEVEL = 1e5
LONGEST_LAG_IN_R = 350
# Below this spread, R's fixed step for the Hessian dwarfs the regression coefficients.
SMALLEST_ORDINARY_SPREAD = 1e-4


@dataclass(slots=True)
class Sample:
    given: Given  # for the kernels; the regressors are rotated
    differenced: Array
    complete: bool
    rotation: Array | None
    start: Array  # the least-squares coefficients over their standard errors
    spread: float  # of the least-squares residuals
    exact: bool  # whether those are only rounding errors
    observations: int  # R's n.used
    centred: bool

    @classmethod
    def of(cls, y: Array, design: Array, orders: ArimaOrders, rotate: bool = True) -> Sample:
        rotation = None
        if rotate and design.shape[1] > 1:
            # R optimises along the principal axes of several regressors.
            rotation = np.linalg.svd(design[~np.isnan(design).any(axis=1)], full_matrices=False)[2].T
            design = design @ rotation
        table, lost = joined(y, design), orders.lost
        delta, differenced = difference(table, orders.d, orders.D, orders.period)
        start, spread, size, level = least_squares(table, differenced, lost)
        exact = spread <= ROUNDING * max(size, level)
        centred = lost > 0 and (level > HIGHEST_LEVEL * spread or too_long_for_r(orders))
        if centred:
            table -= carried_start(table, delta, len(table))
            differenced[:lost] = 0 * differenced[:lost]
        gaps = int(np.count_nonzero(np.isnan(table[:, 0])))
        abridged = not (gaps or exact) and len(table) - lost >= abridgement.FEWEST_ROWS * table.shape[1]
        omitted = abridgement.omitted_products(differenced[lost:], start[0]) if abridged else UNABRIDGED
        given = delta, CENTRED_KAPPA if centred else KAPPA, table, differenced, not gaps, *omitted
        return cls(given, differenced, not gaps, rotation, start, spread, exact, len(table) - gaps - lost, centred)

    @property
    def tiny(self) -> bool:
        return self.spread < SMALLEST_ORDINARY_SPREAD


def too_long_for_r(orders: ArimaOrders) -> bool:
    return orders.arma_states > LONGEST_LAG_IN_R


def joined(y: Array, design: Array) -> Array:
    table = np.empty((len(y), 1 + design.shape[1]))
    table[:, 0] = y
    table[:, 1:] = design
    return table


def carried_start(table: Array, delta: Array, length: int) -> Array:
    """For each column, the path that starts as it does and whose differences are all zero.

    Taking it away leaves the differences as they are, and makes a prior around zero a prior around the data.
    """
    from scipy.signal import lfilter

    lost = len(delta) - 1
    observed = np.flatnonzero(~np.isnan(table[:, 0]))
    if len(observed) == 0:
        return np.zeros((length, table.shape[1]))
    # A gap among the first rows takes the value before it, which is near enough for a centre and never looks ahead.
    first_rows = table[observed[np.maximum(np.searchsorted(observed, np.arange(lost), "right") - 1, 0)]]
    impulses = np.zeros((max(length, lost), table.shape[1]))
    impulses[:lost] = lfilter(delta, [1], first_rows - first_rows[0], axis=0)
    return first_rows[0] + lfilter([1], delta, impulses, axis=0)[:length]


def independent_columns(design: Array, orders: ArimaOrders, y: Array) -> list[int]:
    """The columns that, once differenced, are not zero or a mixture of the ones before them."""
    table = joined(y, design)
    differenced = difference(table, orders.d, orders.D, orders.period)[1][orders.lost :]
    rows = differenced[~np.isnan(differenced[:, 0]), 1:]
    if len(rows) < design.shape[1]:
        rows = design[~np.isnan(table[:, 0])]
    rounding = ROUNDING * np.sqrt(np.nansum(design * design, axis=0))
    floors = np.maximum(1e-9 * np.sqrt((rows * rows).sum(axis=0)), rounding)
    if len(rows) < design.shape[1]:  # too short a series, which is refused for that
        return list(range(design.shape[1]))
    return linalg.least_squares(rows, np.zeros(len(rows)), floors).kept.tolist()
