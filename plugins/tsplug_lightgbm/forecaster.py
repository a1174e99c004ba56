"""Gradient-boosted trees (Ke et al. 2017) on lags, rolling means, the calendar and regressors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsplug import Abilities, Array, InputError, Learner, Samples, WindowedForecaster, checks

OBJECTIVES = {"squared": "regression", "poisson": "poisson", "tweedie": "tweedie", "quantile": "quantile"}
MAX_TREES = 100_000
MAX_LEAVES = 131_072  # LightGBM's own limit
MAX_OUTPUTS = 1_000
VALUES_WORTH_THREADS = 200_000


@dataclass(frozen=True, eq=False)
class Boosters(Learner):
    boosters: list[Any]  # one for each output
    floor: float
    threads: int

    def predict(self, inputs: Array) -> Array:
        if inputs.shape[1] != self.boosters[0].num_feature():
            raise InputError("The trees were not trained on these windows. Fit the model again.")
        single = inputs.astype(np.float32)  # as they were trained
        threads = self.threads if len(inputs) > 1_000 else 1
        return np.column_stack([each.predict(single, num_threads=threads) for each in self.boosters]).clip(self.floor)

    def pack(self) -> dict[str, Any]:
        return {"models": [each.model_to_string() for each in self.boosters], "floor": self.floor}


@dataclass(frozen=True, kw_only=True)
class LightGBM(WindowedForecaster):
    """Gradient-boosted trees on lags, rolling means, the calendar and regressors."""

    requires = ("lightgbm",)
    extra = "lightgbm"

    lags: Any = "auto"
    rolling_means: Any = "auto"
    calendar: Any = "auto"
    objective: str = "squared"
    alpha: float | None = None  # the quantile; the median by default
    tweedie_variance_power: float | None = None  # 1.5 by default
    n_estimators: int = 200
    learning_rate: float = 0.05
    num_leaves: int = 31
    max_depth: int | None = None
    min_child_samples: int | None = None  # 20 by default, and fewer for a short series
    subsample: float = 1.0
    colsample_bytree: float = 1.0
    reg_lambda: float = 0.0
    n_jobs: int | None = None  # by default every core, or one for a small table

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("max_depth", "min_child_samples", "n_jobs"):
            if (count := getattr(self, name)) is not None:
                self.set_checked(**{name: checks.whole_number(name, count, 1, 1_024 if name == "n_jobs" else 10**7)})
        self.set_checked(
            objective=checks.choice("objective", self.objective, list(OBJECTIVES)),
            n_estimators=checks.whole_number("n_estimators", self.n_estimators, 1, MAX_TREES),
            learning_rate=checks.number("learning_rate", self.learning_rate, 1e-6, 1),
            num_leaves=checks.whole_number("num_leaves", self.num_leaves, 2, MAX_LEAVES),
            subsample=checks.number("subsample", self.subsample, 0.01, 1),
            colsample_bytree=checks.number("colsample_bytree", self.colsample_bytree, 0.01, 1),
            reg_lambda=checks.number("reg_lambda", self.reg_lambda, 0, 1e30),
        )
        for name, owner, low, high in (
            ("alpha", "quantile", 0.001, 0.999),
            ("tweedie_variance_power", "tweedie", 1, 1.999),
        ):
            if (value := getattr(self, name)) is not None:
                if self.objective != owner:
                    raise InputError(f"{name} belongs to objective={owner!r}. Choose that, or leave it out.")
                self.set_checked(**{name: checks.number(name, value, low, high)})
        if self.objective == "quantile" and self.strategy == "recursive":
            # A quantile that is fed back as if it were a value compounds, and is no quantile of the later steps.
            self.set_checked(strategy="direct")

    def can(self) -> Abilities:
        return replace(super().can(), non_negative=self._variance_power is not None)

    @property
    def centred(self) -> bool:
        return self.objective == "squared"

    @property
    def tree_based(self) -> bool:
        return True

    def teach(self, training: Samples, validation: Samples) -> Boosters:
        from tsplug_lightgbm.training import boosted

        checks.whole_number("For lightgbm, h times the targets", training.layout.target_cells.size, 1, MAX_OUTPUTS)
        flat, cells = training.table.reshape(-1), training.layout.target_cells.ravel()
        labels = [flat[cell:][:: training.layout.columns][training.origins].astype(np.float32) for cell in cells]
        negative = min(each.min() for each in labels) < 0
        if negative and self._variance_power:
            raise InputError(
                f"The {self.objective} objective takes no negative values, and the data have some. Set them to zero, "
                "or use objective='squared'."
            )
        return Boosters(
            boosted(training, labels, self._weights(training), self._options(training), self.n_estimators),
            -np.inf if negative else 0.0,
            self.n_jobs or 0,
        )

    def unpack_learner(self, packed: dict[str, Any]) -> Boosters:
        from tsplug_lightgbm.storage import loads

        return Boosters([loads(each) for each in packed["models"]], float(packed["floor"]), self.n_jobs or 0)

    @property
    def _variance_power(self) -> float | None:
        return {"poisson": 1.0, "tweedie": self.tweedie_variance_power or 1.5}.get(self.objective)

    def _weights(self, training: Samples) -> Array | None:
        """Those that give the scaled values the deviance of the counts themselves (Jorgensen 1997)."""
        if self._variance_power is None or (weights := training.spreads) is None:
            return None
        weights **= 2 - self._variance_power
        weights /= weights.mean()
        return weights

    def _options(self, training: Samples) -> dict[str, Any]:
        large = len(training) * training.input_cells.size > VALUES_WORTH_THREADS
        return {
            "objective": OBJECTIVES[self.objective],
            "alpha": self.alpha or 0.5,
            "tweedie_variance_power": self._variance_power or 1.5,
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
            "max_depth": self.max_depth or -1,
            "min_data_in_leaf": self.min_child_samples or min(20, max(2, len(training) // 20)),
            "bagging_fraction": max(self.subsample, min(1, 2 / len(training))),
            "bagging_freq": int(self.subsample < 1),
            "feature_fraction": self.colsample_bytree,
            "lambda_l2": self.reg_lambda,
            "num_threads": self.n_jobs or (0 if large else 1),
            "seed": int(np.random.default_rng(self.seed).integers(2**31)),
        }
