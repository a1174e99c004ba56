"""How paths are drawn, and what bounds them from below."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.contract.r_random import RRandom
from tsplug.errors import InputError

USUAL_PATHS = 5000  # as in R's forecast package
FEWEST_PATHS = 500


@dataclass(frozen=True)
class Sampling:
    bootstrap: bool = False  # whether innovations are resampled from the residuals, and not normal
    floor: float | None = None
    paths: int | None = None  # by default USUAL_PATHS, or as many as a long horizon leaves room for
    seed: int = 1  # as in R's set.seed
    _normal: dict[int, Array] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def checked(cls, bootstrap: Any = False, floor: Any = None, paths: Any = None, seed: Any = 1) -> Sampling:
        """A seed of None gives other paths each time."""
        return cls(
            checks.flag("bootstrap", bootstrap),
            None if floor is None else checks.number("floor", floor),
            None if paths is None else checks.whole_number("paths", paths, 1, checks.MAX_SIMULATED),
            secrets.randbits(31) if seed is None else checks.seed(seed),
        )

    def count(self, values_each: int) -> int:
        """The number of paths."""
        paths = self.paths or min(USUAL_PATHS, max(FEWEST_PATHS, checks.MAX_SIMULATED // values_each))
        checks.simulated_values(paths, values_each)
        return paths

    def normal(self, size: int) -> Array:
        """Standard normal values, which all the series of a table share."""
        if (drawn := self._normal.get(size)) is None:
            self._normal.clear()
            drawn = self._normal[size] = RRandom(self.seed).rnorm(size)
        return drawn

    def innovations(self, residuals: Array, sd: Array, h: int) -> Array:
        """(paths, h, targets), drawn in the order in which R's `simulate` draws them, path after path."""
        targets = residuals.shape[1]
        residuals, paths = residuals[np.isfinite(residuals).all(axis=1)], self.count(h * targets)
        if not np.isfinite(sd).all() or (len(residuals) < 2 and (self.bootstrap or targets > 1)):
            raise InputError("The series is too short to show how large the errors are. Give more data.")
        if self.bootstrap:
            centred = residuals - residuals.mean(axis=0)
            return centred[RRandom(self.seed).sample(len(centred), paths * h)].reshape(paths, h, targets)
        normal = self.normal(paths * h * targets).reshape(paths, h, targets)
        if targets > 1:
            size = root_mean_square(residuals)
            normal = correlated_like(residuals / np.where(size > 0, size, 1), normal)
        return normal * sd

    def floored(self, values: Array) -> Array:
        return values if self.floor is None else np.maximum(values, self.floor)


def correlated_like(sample: Array, standard: Array) -> Array:
    """Vectors of independent values of variance one, given the second moments of the rows of `sample`."""
    _, sizes, directions = np.linalg.svd(sample, full_matrices=False)
    return standard @ directions.T * (sizes / np.sqrt(len(sample))) @ directions


def root_mean_square(values: Array) -> Array:
    """Of each column's known values; NaN if it has none."""
    with np.errstate(invalid="ignore"):
        return np.hypot.reduce(np.nan_to_num(values), initial=0) / np.sqrt(np.count_nonzero(values == values, axis=0))
