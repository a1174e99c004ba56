"""A small pooled fit that compiles the kernels of the windows."""

from dataclasses import dataclass

import numpy as np

from tsplug.windows.forecaster import WindowedForecaster
from tsplug.windows.learners import LinearLearner
from tsplug.windows.samples import VALUES_WORTH_A_KERNEL, Samples


@dataclass(frozen=True, kw_only=True)
class _Untrained(WindowedForecaster):
    as_trees: bool  # whose pooled table is in single precision

    @property
    def tree_based(self) -> bool:
        return self.as_trees

    def teach(self, training: Samples, validation: Samples) -> LinearLearner:
        for dtype in (np.float32, np.float64):
            training.take(slice(1), dtype)
        return LinearLearner(np.zeros((training.input_cells.size, 1)), None)


def warm_up() -> None:
    for as_trees in (False, True):
        model = _Untrained(width=2, rolling_means=(2,), pooled=True, as_trees=as_trees)
        model.fit(np.sin(np.arange(VALUES_WORTH_A_KERNEL))).forecast(2, level=None)
