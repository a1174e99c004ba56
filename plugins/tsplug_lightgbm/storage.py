"""Reads LightGBM's text format.

LightGBM trusts it: a damaged tree can end the process or loop for ever. So it is given only what has been checked.
"""

import lightgbm
import numpy as np

from tsplug import InputError
from tsplug_lightgbm.forecaster import OBJECTIVES

NUMERICAL_DECISIONS = (0, 2, 4, 6, 8, 10)  # odd ones are of categories


def loads(text: str) -> lightgbm.Booster:
    try:
        checked = _rewritten(text)
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError("The file holds a damaged LightGBM model. Fit the model again.") from error
    return lightgbm.Booster(model_str=checked)


def _rewritten(text: str) -> str:
    body, _ = text.split("\nend of trees\n")
    header, *trees = (
        dict(line.split("=") for line in part.splitlines() if "=" in line) for part in body.split("\nTree=")
    )
    features = int(header["max_feature_idx"]) + 1
    if not (
        trees and header["objective"] in OBJECTIVES.values() and len(header["feature_names"].split()) == features > 0
    ):
        raise ValueError("no model of ours")
    lines = [
        "tree\nversion=v4\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0",
        f"max_feature_idx={features - 1}\nobjective={header['objective']}",
        "feature_names=" + " ".join(f"Column_{each}" for each in range(features)),
        "feature_infos=" + " ".join(["none"] * features),
        *(f"\nTree={number}\n{_tree(tree, features)}\n" for number, tree in enumerate(trees)),
    ]
    return "\n".join(lines) + "\n\nend of trees\n"


def _tree(tree: dict[str, str], features: int) -> str:
    """Every walk from the root must end at a leaf. A child is a later node, or the complement of a leaf's number."""
    leaves = int(tree["num_leaves"])
    kinds = dict.fromkeys(("split_feature", "decision_type", "left_child", "right_child"), int)
    fields = {
        name: np.array(tree[name].split(), kind).reshape(max(0, leaves - (name != "leaf_value")))
        for name, kind in (kinds | {"threshold": float, "split_gain": float, "leaf_value": float}).items()
    }
    children, split_on = np.array([fields["left_child"], fields["right_child"]]), fields["split_feature"]
    inside = np.where(children < 0, ~children < leaves, (children > np.arange(leaves - 1)) & (children < leaves - 1))
    sound = inside.all() and np.isin(fields["decision_type"], NUMERICAL_DECISIONS).all()
    finite = all(np.isfinite(each).all() for each in fields.values())
    if not (leaves > 0 and sound and finite and ((split_on >= 0) & (split_on < features)).all()):
        raise ValueError("a damaged tree")
    listed = (f"{name}={' '.join(map(repr, values.tolist()))}" for name, values in fields.items())
    return "\n".join([f"num_leaves={leaves}", "num_cat=0", *listed, "is_linear=0", "shrinkage=1"])
