"""Regressors as skops bytes, which are loaded without running code from them."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tsplug import InputError

# skops trusts scikit-learn's estimators, and asks about their parts. These only hold numbers or compute with them.
TRUSTED_BY_MODULE = {
    "numpy": "dtype mean median",
    "sklearn._loss.loss": "HalfTweedieLossIdentity",
    "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "sklearn.feature_selection._mutual_info": "mutual_info_regression",
    "sklearn.feature_selection._univariate_selection": "f_classif f_regression r_regression",
    "sklearn.gaussian_process.kernels": """CompoundKernel ConstantKernel DotProduct ExpSineSquared Exponentiation Matern
        PairwiseKernel Product RBF RationalQuadratic Sum WhiteKernel""",
    "sklearn.impute._iterative": "IterativeImputer _ImputerTriplet",
    "sklearn.metrics._dist_metrics": "ChebyshevDistance64 EuclideanDistance64 ManhattanDistance64 MinkowskiDistance64",
    "sklearn.metrics._regression": """d2_absolute_error_score d2_pinball_score d2_tweedie_score explained_variance_score
        max_error mean_absolute_error mean_absolute_percentage_error mean_gamma_deviance mean_pinball_loss
        mean_poisson_deviance mean_squared_error mean_squared_log_error mean_tweedie_deviance median_absolute_error
        r2_score root_mean_squared_error root_mean_squared_log_error""",
    "sklearn.metrics._scorer": "_MultimetricScorer _PassthroughScorer _Scorer",
    "sklearn.model_selection._search_successive_halving": "HalvingGridSearchCV HalvingRandomSearchCV",
    "sklearn.model_selection._split": """KFold LeaveOneOut LeavePOut PredefinedSplit RepeatedKFold ShuffleSplit
        TimeSeriesSplit _CVIterableWrapper""",
    "sklearn.neighbors._ball_tree": "BallTree",
    "sklearn.neighbors._kd_tree": "KDTree",
    "sklearn.neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
    "sklearn.tree._tree": "Tree",
    "sklearn.utils._bunch": "Bunch",
}
TRUSTED = [f"{module}.{name}" for module, names in TRUSTED_BY_MODULE.items() for name in names.split()]
# A tuple that starts with this stands for an object of SciPy's, by its name and its constructor's arguments.
SCIPY = "tsplug: scipy"


def dumps(estimator: Any) -> bytes:
    import skops.io
    from skops.io.exceptions import UnsupportedTypeException

    name = type(estimator).__name__
    try:
        data = skops.io.dumps(_storable(estimator))
    except (UnsupportedTypeException, RecursionError) as error:
        raise InputError(f"{name} has a part that skops cannot store. Keep the fit with pickle.") from error
    if unsafe := _untrusted(data):
        raise InputError(
            f"{name} cannot be saved, because loading its {unsafe} would run code from the file. "
            "Use scikit-learn's own classes, or keep the fit with pickle."
        )
    return data


def loads(data: bytes) -> Any:
    import skops.io

    if unsafe := _untrusted(data):
        raise InputError(f"The file asks for {unsafe}, which tsplug never loads. Fit the model again.")
    try:
        estimator = _replaced(skops.io.loads(data, trusted=TRUSTED), _from_arguments)
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"This scikit-learn cannot rebuild the saved regressor ({error}). Use the version that saved it."
        ) from error
    if not all(_is_sound(*tree) for tree in _trees(estimator)):
        raise InputError("The file holds a damaged decision tree. Fit the model again.")
    return estimator


def _untrusted(data: bytes) -> str:
    import skops.io

    return ", ".join(name for name in skops.io.get_untrusted_types(data=data) if name not in TRUSTED)


def _storable(estimator: Any) -> Any:
    stored = _replaced(estimator, _as_arguments)
    for part, _ in _parts(stored):
        if isinstance(part, dict):  # a grid of parameters; deepcopy takes no replacement for a range
            part.update({name: list(values) for name, values in part.items() if isinstance(values, range)})
        # Early stopping by a scorer leaves a method bound to its own estimator, a cycle that skops cannot write.
        if type(part).__name__ == "HistGradientBoostingRegressor":
            vars(part).pop("_raw_predict", None)
    return stored


def _replaced(estimator: Any, replacement: Callable[[Any], Any]) -> Any:
    """A copy, in which each part that has a replacement gives way to it."""
    replacements = {id(part): new for part, _ in _parts(estimator) if (new := replacement(part)) is not None}
    return copy.deepcopy(estimator, replacements)


def _as_arguments(part: Any) -> Any:
    """Plain data for what searches and splines hold. Restoring a SciPy distribution's own state executes its text."""
    from scipy import interpolate, stats

    if isinstance(part, interpolate.BSpline):
        return SCIPY, "BSpline", (part.t, part.c, part.k, part.extrapolate), {}
    family = getattr(part, "dist", None)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        return None
    return (SCIPY, family.name, part.args, part.kwds) if type(family) is type(vars(stats).get(family.name)) else None


def _from_arguments(part: Any) -> Any:
    from scipy import interpolate, stats

    if not (isinstance(part, tuple) and part and isinstance(part[0], str) and part[0] == SCIPY):
        return None
    _, name, arguments, options = part
    if name == "BSpline":
        return interpolate.BSpline(*arguments)
    if not isinstance(family := vars(stats).get(name), stats.rv_continuous | stats.rv_discrete):
        raise InputError(f"The file asks for {name!r:.80}, which tsplug never loads. Fit the model again.")
    return family(*arguments, **options)


def _parts(estimator: Any) -> Iterator[tuple[Any, int]]:
    """Everything inside an estimator, with the number of features of the nearest estimator that holds it."""
    waiting, seen = [(estimator, 0)], set()
    while waiting:
        holder, features = waiting.pop()
        if (id(holder), features) in seen:
            continue
        seen.add((id(holder), features))
        yield holder, features
        if isinstance(holder, dict):
            waiting += [(part, features) for part in holder.values()]
        elif isinstance(holder, list | tuple):
            waiting += [(part, features) for part in holder]
        elif isinstance(holder, np.ndarray) and holder.dtype == object:
            waiting += [(part, features) for part in np.asarray(holder).flat]
        elif type(holder).__module__.startswith("sklearn.") and hasattr(holder, "__dict__"):
            waiting.append((vars(holder), vars(holder).get("n_features_in_", features)))


def _trees(estimator: Any) -> Iterator[tuple[Any, ...]]:
    """The nodes of every tree inside an estimator, with the number of features that the tree will be given."""
    for part, features in _parts(estimator):
        if type(part).__name__ == "Tree":
            yield part.children_left != -1, part.children_left, part.children_right, part.feature, features
        elif type(part).__name__ == "TreePredictor":
            nodes = part.nodes
            yield nodes["is_leaf"] == 0, nodes["left"], nodes["right"], nodes["feature_idx"], features


def _is_sound(splits: Any, left: Any, right: Any, feature: Any, features: int) -> bool:
    """Whether every walk down the tree ends inside it. scikit-learn follows these indices unchecked."""
    nodes = np.flatnonzero(splits)
    children, feature = np.stack([left[nodes], right[nodes]]), feature[nodes]
    inside = (children > nodes) & (children < len(splits)) & (feature >= 0) & (feature < features)
    return len(splits) > 0 and bool(inside.all())
