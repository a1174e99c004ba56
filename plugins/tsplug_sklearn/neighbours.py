"""Nearest neighbours among past windows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tsplug import Array, InputError, Learner, Samples, WindowedForecaster, checks

MOST_FEATURES_FOR_A_TREE = 15  # as in scikit-learn
WINDOWS_WORTH_MIDPOINTS = 5_000


@dataclass(frozen=True, eq=False)
class Neighbours(Learner):
    """What KNeighborsRegressor predicts, without its checks, which cost more than one recursive step's search."""

    inputs: Array
    targets: Array
    count: int
    by_distance: bool
    at_midpoints: bool = False  # a tree split there is built far sooner, but may pick others of equally near windows

    def predict(self, inputs: Array) -> Array:
        distances, nearest = self._search(inputs, self.count)
        weights = np.ones_like(distances)
        if self.by_distance:
            exact = distances == 0
            weights = np.where(exact.any(axis=1, keepdims=True), exact, 1 / (distances + exact))
        return np.einsum("sn,sno->so", weights / weights.sum(axis=1, keepdims=True), self.targets[nearest])

    @cached_property
    def _search(self) -> Callable[[Array, int], Any]:
        from scipy.spatial import KDTree
        from sklearn import neighbors

        if self.inputs.shape[1] <= MOST_FEATURES_FOR_A_TREE and self.count < len(self.inputs) // 2:
            if self.at_midpoints:
                tree = KDTree(self.inputs, 32, compact_nodes=False, balanced_tree=False)
                return lambda inputs, count: tree.query(inputs, range(1, count + 1))
            return neighbors.KDTree(self.inputs, leaf_size=30).query
        return neighbors.NearestNeighbors(algorithm="brute").fit(self.inputs).kneighbors


@dataclass(frozen=True, kw_only=True)
class NearestNeighbours(WindowedForecaster):
    """The mean of what followed the most similar past windows."""

    requires = ("sklearn",)
    extra = "sklearn"

    n_neighbors: int = 5
    weights: str = "uniform"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(
            n_neighbors=checks.whole_number("n_neighbors", self.n_neighbors, 1),
            weights=checks.choice("weights", self.weights, ("uniform", "distance")),
        )

    def teach(self, training: Samples, validation: Samples) -> Neighbours:
        if len(training) < self.n_neighbors:
            raise InputError(
                f"The series is too short: it gives {len(training):,} windows for {self.n_neighbors:,} neighbours. "
                "Give more data, or lower n_neighbors or width."
            )
        targets = training.targets.reshape(len(training), -1)
        many = len(training) >= WINDOWS_WORTH_MIDPOINTS
        return Neighbours(training.inputs, targets, self.n_neighbors, self.weights == "distance", many)
