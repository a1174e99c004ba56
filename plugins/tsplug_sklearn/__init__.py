"""scikit-learn's regressors as forecasters."""

from tsplug import Forecaster, hookimpl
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
