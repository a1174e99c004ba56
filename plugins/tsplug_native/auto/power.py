"""The scale on which a series' errors are steady."""

import math
from typing import NamedTuple

import numpy as np

from tsplug import Array, boxcox
from tsplug_native.auto.cleaning import mostly_demands

CHANCE = 5  # about three standard errors of the ratio of two medians, times the root of their sample size
SMALLEST_LEVEL = 0.02  # of the mean


class Power(NamedTuple):
    """A Box-Cox power from `low` to `high`, and its tangents beyond: it takes any value, and never explodes."""

    power: float = 1.0
    low: float = 1.0
    high: float = 1.0

    def forward(self, y: Array) -> Array:
        if self.power == 1:
            return y
        inside = y.clip(self.low, self.high)
        return boxcox.box_cox(inside / self.high, self.power) + (y - inside) * self._slope(inside)

    def backward(self, z: Array) -> Array:
        if self.power == 1:
            return z
        inside = z.clip(*self.forward(np.array([self.low, self.high])))
        y = boxcox.inverse_box_cox(inside, self.power) * self.high
        return y + (z - inside) / self._slope(y)

    def _slope(self, y: Array) -> Array:
        return (y / self.high) ** self.power / y


def steadying_power(y: Array, unexplained: Array, period: int) -> Power:
    """Logs, square roots or neither, by how the errors grow from the low third of the values to the high third.

    The errors are the changes of what the regressors leave `unexplained`, less those of a cycle before.
    """
    known = y[y == y]
    if known.min() < 0 or not mostly_demands(y):
        return Power()
    changes, levels = np.diff(unexplained), (y[1:] + y[:-1]) / 2
    if period > 1:
        changes, levels = changes[period:] - changes[:-period], (levels[period:] + levels[:-period]) / 2
    levels, errors = levels[changes == changes], np.abs(changes[changes == changes])
    order, third = np.argsort(levels, kind="stable"), len(levels) // 3
    if not third:
        return Power()
    (low, small), (high, large) = (
        (levels[part].mean(), np.median(errors[part])) for part in (order[:third], order[-third:])
    )
    if not (small > 0 and high > low and large > small * (1 + CHANCE / math.sqrt(third))):
        return Power()
    growth = math.log(large / small) / math.log(high / low)
    power = max(1 - round(2 * growth) / 2, 0.0 if known.min() else 0.5)  # on logs, each zero would be a deep outlier
    return Power(power, float(max(known.min() / 2, SMALLEST_LEVEL * known.mean())), 2 * float(known.max()))
