"""Least squares on lagged values."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tsplug import Array, InputError, LinearLearner, Samples, WindowedForecaster, checks

MAX_FEATURES = 10_000
WELL_CONDITIONED = 1e8
NEGLIGIBLE_SINGULAR_VALUE = 1e-11


@dataclass(frozen=True, kw_only=True)
class Linear(WindowedForecaster):
    """Linear regression on lagged values and regressors, by least squares."""

    requires = ("sklearn",)
    extra = "sklearn"
    r_twin = "r.arima"

    fit_intercept: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(fit_intercept=checks.flag("fit_intercept", self.fit_intercept))

    @property
    def centred(self) -> bool:
        return self.fit_intercept

    def teach(self, training: Samples, validation: Samples) -> LinearLearner:
        if training.input_cells.size > MAX_FEATURES:
            raise InputError(
                f"{self.text} has {training.input_cells.size:,} coefficients in each equation; the limit is "
                f"{MAX_FEATURES:,}. Choose a smaller width or a larger step."
            )
        inputs, targets = training.inputs, training.targets.reshape(len(training), -1)
        if not self.fit_intercept:
            return LinearLearner(least_squares(inputs, targets), None)
        mean_input, mean_target = inputs.mean(axis=0), targets.mean(axis=0)
        inputs -= mean_input
        matrix = least_squares(inputs, targets - mean_target)
        return LinearLearner(matrix, mean_target - mean_input @ matrix)


def least_squares(inputs: Array, targets: Array) -> Array:
    """The normal equations with one step of refinement (Björck 1996), or the SVD where they would lose digits."""
    with np.errstate(over="ignore"):
        gram = inputs.T @ inputs
    if np.isfinite(gram).all():
        values, vectors = np.linalg.eigh(gram)
        if values[0] > values[-1] / WELL_CONDITIONED:
            inverse = (vectors / values) @ vectors.T
            solution = inverse @ (inputs.T @ targets)
            return solution + inverse @ (inputs.T @ (targets - inputs @ solution))
    from sklearn.linear_model import LinearRegression

    return LinearRegression(fit_intercept=False, tol=NEGLIGIBLE_SINGULAR_VALUE).fit(inputs, targets).coef_.T
