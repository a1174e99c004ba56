"""scikit-learn's regressors as forecasters."""

from collections.abc import Callable

import numpy as np

from tsplug import Forecaster, hookimpl
from tsplug_sklearn.forest import Forest
from tsplug_sklearn.linear import Linear
from tsplug_sklearn.models import Custom, ExtraTrees
from tsplug_sklearn.neighbours import NearestNeighbours

__all__ = ["Custom", "ExtraTrees", "Linear", "NearestNeighbours"]


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {
        "sklearn.linear": Linear,
        "sklearn.knn": NearestNeighbours,
        "sklearn.extra_trees": ExtraTrees,
        "sklearn.custom": Custom,
    }


@hookimpl
def tsplug_warm_ups() -> dict[str, Callable[[], object]]:
    return {"forest": lambda: Forest.checked([0], [-1, 0, 0], [0], [[0]], 1).predict(np.zeros((1, 1)))}
