"""Least squares on lagged values."""

from dataclasses import dataclass, replace

from tsplug import Array, InputError, LinearLearner, Samples, WindowedForecaster, checks, linalg

MAX_FEATURES = 10_000
NEGLIGIBLE_SINGULAR_VALUE = 1e-11


@dataclass(frozen=True, kw_only=True)
class Linear(WindowedForecaster):
    """Linear regression on lagged values and regressors, by least squares."""

    abilities = replace(WindowedForecaster.abilities, parametric=True)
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
            return LinearLearner(_weights(inputs, targets), None)
        mean_input, mean_target = inputs.mean(axis=0), targets.mean(axis=0)
        inputs -= mean_input
        matrix = _weights(inputs, targets - mean_target)
        return LinearLearner(matrix, mean_target - mean_input @ matrix)


def _weights(inputs: Array, targets: Array) -> Array:
    """Where the inputs are collinear, scikit-learn's: the smallest weights that fit."""
    if len(inputs) >= inputs.shape[1] and (fit := linalg.least_squares(inputs, targets)).rank == inputs.shape[1]:
        return fit.coef
    from sklearn.linear_model import LinearRegression

    return LinearRegression(fit_intercept=False, tol=NEGLIGIBLE_SINGULAR_VALUE).fit(inputs, targets).coef_.T
