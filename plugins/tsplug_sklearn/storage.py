"""Regressors as skops bytes, which are loaded without running code from them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from tsplug import InputError

# skops trusts scikit-learn's estimators, and asks about these containers of numbers that they hold.
TRUSTED = [
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
]


def dumps(estimator: Any) -> bytes:
    import skops.io

    data = skops.io.dumps(estimator)
    if unsafe := _untrusted(data):
        raise InputError(
            f"{type(estimator).__name__} cannot be saved, because loading its {unsafe} would run code from the file. "
            "Use scikit-learn's own classes, or keep the fit with pickle."
        )
    return data


def loads(data: bytes) -> Any:
    import skops.io

    if unsafe := _untrusted(data):
        raise InputError(f"The file asks for {unsafe}, which tsplug never loads. Fit the model again.")
    try:
        estimator = skops.io.loads(data, trusted=TRUSTED)
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"This scikit-learn cannot rebuild the saved regressor ({error}). Use the version that saved it."
        ) from error
    if not all(_is_sound(*tree) for tree in _trees(estimator, 0)):
        raise InputError("The file holds a damaged decision tree. Fit the model again.")
    return estimator


def _untrusted(data: bytes) -> str:
    import skops.io

    return ", ".join(name for name in skops.io.get_untrusted_types(data=data) if name not in TRUSTED)


def _trees(holder: Any, features: int) -> Iterator[tuple[Any, ...]]:
    """The nodes of every tree inside an estimator, with the number of features that the tree will be given."""
    if type(holder).__name__ == "Tree":
        yield holder.children_left != -1, holder.children_left, holder.children_right, holder.feature, features
    elif type(holder).__name__ == "TreePredictor":
        nodes = holder.nodes
        yield nodes["is_leaf"] == 0, nodes["left"], nodes["right"], nodes["feature_idx"], features
    elif isinstance(holder, list | tuple) or (isinstance(holder, np.ndarray) and holder.dtype == object):
        for part in holder:
            yield from _trees(part, features)
    elif hasattr(holder, "get_params") and not isinstance(holder, type):
        yield from _trees(list(vars(holder).values()), vars(holder).get("n_features_in_", features))


def _is_sound(splits: Any, left: Any, right: Any, feature: Any, features: int) -> bool:
    """Whether every walk down the tree ends inside it. scikit-learn follows these indices unchecked."""
    nodes = np.flatnonzero(splits)
    children, feature = np.stack([left[nodes], right[nodes]]), feature[nodes]
    inside = (children > nodes) & (children < len(splits)) & (feature >= 0) & (feature < features)
    return len(splits) > 0 and bool(inside.all())
