"""Forecasters that train a scikit-learn regressor."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from tsplug import Array, FitError, InputError, Learner, Samples, WindowedForecaster, checks
from tsplug_sklearn import storage
from tsplug_sklearn.forest import Forest

MAX_TREES = 100_000
VALUES_WORTH_THREADS = 20_000


@dataclass(frozen=True, eq=False)
class Regressor(Learner):
    estimator: Any

    def predict(self, inputs: Array) -> Array:
        return self.estimator.predict(inputs)

    def pack(self) -> dict[str, Any]:
        return {"estimator": storage.dumps(self.estimator)}


@dataclass(frozen=True, kw_only=True)
class RegressorForecaster(WindowedForecaster):
    requires = ("sklearn", "skops")
    extra = "sklearn"

    @abstractmethod
    def estimator(self, training: Samples) -> Any:
        """A new, unfitted regressor."""

    def teach(self, training: Samples, validation: Samples) -> Learner:
        from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
        from sklearn.multioutput import MultiOutputRegressor
        from sklearn.utils import get_tags

        estimator, targets = self.estimator(training), training.targets.reshape(len(training), -1)
        inputs, name = training.inputs, type(estimator).__name__
        if targets.shape[1] == 1:
            targets = targets[:, 0]
        elif not get_tags(estimator).target_tags.multi_output:
            estimator = MultiOutputRegressor(estimator)
        try:
            estimator.fit(inputs, targets)
        except ValueError as error:
            hint = " If it needs the values in their own units, pass scale=False." if self.scale else ""
            raise FitError(f"{name} could not be fitted: {str(error).rstrip('.')}.{hint}") from error
        is_forest = type(estimator) in (ExtraTreesRegressor, RandomForestRegressor)
        return Forest.of(estimator) if is_forest else Regressor(estimator)

    def unpack_learner(self, packed: dict[str, Any]) -> Learner:
        return Regressor(storage.loads(packed["estimator"])) if "estimator" in packed else Forest.checked(**packed)


@dataclass(frozen=True, kw_only=True)
class ExtraTrees(RegressorForecaster):
    """Extremely randomised trees on lagged values and regressors."""

    n_estimators: int = 100
    max_depth: int | None = None
    min_samples_leaf: int = 1
    max_features: float = 1.0  # the share of the features that each split tries

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(
            n_estimators=checks.whole_number("n_estimators", self.n_estimators, 1, MAX_TREES),
            max_depth=None if self.max_depth is None else checks.whole_number("max_depth", self.max_depth, 1),
            min_samples_leaf=checks.whole_number("min_samples_leaf", self.min_samples_leaf, 1),
            max_features=checks.number("max_features", self.max_features, 1e-6, 1),
        )

    @property
    def tree_based(self) -> bool:
        return True

    def estimator(self, training: Samples) -> Any:
        from sklearn.ensemble import ExtraTreesRegressor

        return ExtraTreesRegressor(
            self.n_estimators,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            max_features=self.max_features,
            random_state=self.seed,
            n_jobs=-1 if training.inputs.size > VALUES_WORTH_THREADS else None,
        )


@dataclass(frozen=True, kw_only=True)
class Custom(RegressorForecaster):
    """Any scikit-learn regressor or pipeline that you pass as `regressor`."""

    regressor: Any = field(kw_only=False)

    def __post_init__(self) -> None:
        from sklearn.base import BaseEstimator, clone, is_classifier

        super().__post_init__()
        given = self.regressor
        if not (isinstance(given, BaseEstimator) and hasattr(given, "predict")) or is_classifier(given):
            raise InputError(f"regressor must be a scikit-learn regressor, such as Ridge(alpha=2), not {given!r}.")
        self.set_checked(regressor=clone(given))

    @property
    def centred(self) -> bool:
        from sklearn.utils import get_tags

        last = self.regressor
        while hasattr(last, "steps") or {"refit", "estimator"} <= vars(last).keys():  # a pipeline or a search
            last = last.steps[-1][1] if hasattr(last, "steps") else last.estimator
        needs_positive = get_tags(last).target_tags.positive_only or any(
            getattr(last, option, None) in ("poisson", "gamma") for option in ("loss", "criterion")
        )
        return getattr(last, "fit_intercept", True) and not needs_positive

    def estimator(self, training: Samples) -> Any:
        from sklearn.base import clone

        estimator = clone(self.regressor)
        unseeded = [
            name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, self.seed))

    def pack_parameters(self) -> dict[str, Any]:
        return self.parameters | {"regressor": storage.dumps(self.regressor)}

    @classmethod
    def unpack_parameters(cls, packed: Mapping[str, Any]) -> Self:
        return cls(**{**packed, "regressor": storage.loads(packed["regressor"])})
