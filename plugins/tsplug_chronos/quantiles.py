"""A whole distribution from a few of its quantiles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tsplug import Array, Prediction


@dataclass(frozen=True, eq=False)
class Quantiles:
    probabilities: Array  # increasing, with 0.5 and at least one on each side of it
    values: Array  # (probabilities, ...), never decreasing along the first axis

    @classmethod
    def uncrossed(cls, probabilities: Array, values: Array) -> Quantiles:
        """Keeps the median, and moves outwards any quantile that a network put inside its inner neighbour."""
        middle = np.searchsorted(probabilities, 0.5)
        below, above = np.minimum.accumulate(values[middle::-1]), np.maximum.accumulate(values[middle:])
        return cls(probabilities, np.concatenate([below[:0:-1], above]))

    @property
    def median(self) -> Array:
        return self.values[np.searchsorted(self.probabilities, 0.5)]

    @property
    def mean(self) -> Array:
        """The integral of `at` over all probabilities."""
        known, values = self.probabilities, self.values
        ends = [known[0] / np.e, 1 - (1 - known[-1]) / np.e]  # an exponential tail has its mean there
        below, above = self.at(np.reshape(ends, (2, *[1] * self.median.ndim)))
        return known[0] * below + np.trapezoid(values, known, axis=0) + (1 - known[-1]) * above

    def at(self, wanted: Array) -> Array:
        """The quantiles for probabilities that broadcast against `values`: linear between the known ones."""
        known, values = self.probabilities, self.values
        inside = np.clip(wanted, known[0], known[-1])
        right = np.clip(np.searchsorted(known, inside), 1, len(known) - 1)
        share = (inside - known[right - 1]) / (known[right] - known[right - 1])
        between = (1 - share) * np.take_along_axis(values, right - 1, 0) + share * np.take_along_axis(values, right, 0)
        below = _exponential_tail(values[0], values[1], known[0], known[1], wanted)
        above = _exponential_tail(values[-1], values[-2], 1 - known[-1], 1 - known[-2], 1 - wanted)
        return between + below + above

    def prediction(self, takes_mean: NDArray[np.bool_], levels: tuple[float, ...]) -> Prediction:
        tails = np.reshape(0.5 - np.array(levels) / 200, (-1, *[1] * self.median.ndim))
        return Prediction(np.where(takes_mean, self.mean, self.median), None, self.at(tails), self.at(1 - tails))


def _exponential_tail(last: Array, inner: Array, last_tail: float, inner_tail: float, tail: Array) -> Array:
    """How far past the `last` quantile lies the one with `tail` beyond it, on an exponential through the last two."""
    return (last - inner) * np.log(last_tail / np.clip(tail, 1e-16, last_tail)) / np.log(inner_tail / last_tail)
