"""A trained forest as plain arrays, because a saved scikit-learn tree does not open in its later versions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tsplug import Array, InputError, Learner


@dataclass(frozen=True, eq=False)
class Forest(Learner):
    """The nodes of all trees, end to end."""

    roots: NDArray[np.int64]
    nodes: NDArray[np.int64]  # the feature, left child and right child; or for a leaf, -1 and its row of `values` twice
    thresholds: Array
    values: Array  # (leaves, outputs)
    features: int

    @classmethod
    def of(cls, forest: Any) -> Forest:
        trees = [each.tree_ for each in forest.estimators_]
        sizes = np.array([tree.node_count for tree in trees], np.int64)
        roots = sizes.cumsum() - sizes
        nodes = np.vstack([np.c_[tree.feature, tree.children_left, tree.children_right] for tree in trees], dtype="i8")
        leaves = nodes[:, 1] < 0
        nodes[:, 1:] += roots.repeat(sizes)[:, None]
        nodes[leaves, 0], nodes[leaves, 1:] = -1, np.arange(leaves.sum())[:, None]
        values = np.vstack([tree.value[tree.children_left < 0, :, 0] for tree in trees])
        return cls(roots, nodes, np.concatenate([tree.threshold for tree in trees]), values, forest.n_features_in_)

    @classmethod
    def checked(cls, roots: Any, nodes: Any, thresholds: Any, values: Any, features: int) -> Forest:
        """A forest from a file. The kernel follows its indices unchecked, so every walk must end inside it."""
        roots, nodes = np.array(roots, np.int64).reshape(-1), np.array(nodes, np.int64).reshape(-1, 3)
        thresholds, values = np.array(thresholds, float).reshape(len(nodes)), np.array(values, float)
        feature, children, leaves = nodes[:, 0], nodes[:, 1:], nodes[:, :1] < 0
        first = np.where(leaves, 0, np.arange(1, len(nodes) + 1)[:, None])
        inside = (children >= first) & (children < np.where(leaves, len(values), len(nodes)))
        rooted = len(roots) and roots.min() >= 0 and roots.max() < len(nodes)
        if not (rooted and inside.all() and feature.max() < features and values.ndim == 2):
            raise InputError("The file holds a damaged decision tree. Fit the model again.")
        return cls(roots, nodes, thresholds, values, features)

    def predict(self, inputs: Array) -> Array:
        from tsplug_sklearn.traversal import summed_leaves

        if inputs.shape[1] != self.features:
            raise InputError("The trees were not trained on these windows. Fit the model again.")
        single = inputs.astype(np.float32, order="C")  # as scikit-learn compares them
        return summed_leaves(self.roots, self.nodes, self.thresholds, self.values, single) / len(self.roots)
