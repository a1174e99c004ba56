"""One run of the optimiser on a sample, and the standard errors where it stopped."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tsplug import Array
from tsplug.specs import ArimaOrders
from tsplug_native import bfgs
from tsplug_native.arima.estimation import estimate
from tsplug_native.arima.objective import CONDITIONAL, EXACT, EXACT_STATIONARY
from tsplug_native.arima.sample import Sample

STANDARD_ERRORS_IN_A_UNIT = 10  # R's scale for a regression coefficient
SHORTEST_OUTER_STEP = 1e-4  # as a share of the gradient's step
NO_MATRICES = np.empty((0, 0))


@dataclass(slots=True)
class Optimum:
    orders: ArimaOrders
    sample: Sample
    scoring: int
    parameters: Array  # the rows that `estimate` describes
    status: int
    score: float
    squares: float
    all_squares: float
    count: float
    roots_clear: bool

    @classmethod
    def find(
        cls,
        orders: ArimaOrders,
        sample: Sample,
        method: str,
        fixed: Mapping[int, float] | None = None,
        transform: bool = True,
    ) -> Optimum:
        """`fixed` gives values by position."""
        p, _, q, P, _, Q, _ = orders
        arma = p + q + P + Q
        parameters = np.zeros((4, arma + sample.start.shape[1]))
        parameters[1, :arma] = 1
        if parameters.shape[1] > arma:
            parameters[:2, arma:] = sample.start
            parameters[1, arma:] *= STANDARD_ERRORS_IN_A_UNIT
        if sample.exact and not (fixed and max(fixed) >= arma):
            parameters[1] = 0  # nothing is left to explain
        for place, value in (fixed or {}).items():
            parameters[:2, place] = value, 0
            transform = transform and not (place < p or p + q <= place < p + q + P)
        scoring = CONDITIONAL if method == "CSS" else EXACT_STATIONARY if transform else EXACT
        css_first = method == "CSS-ML" and sample.complete
        ended = estimate(tuple(orders), sample.given, scoring, css_first, parameters, NO_MATRICES)
        return cls(orders, sample, scoring, parameters, *ended)

    @property
    def as_in_r(self) -> bool:
        """Whether R gets this far without an error."""
        return self.status <= bfgs.OUT_OF_ITERATIONS and math.isfinite(self.score)

    @property
    def loglik(self) -> float:
        return -self.sample.observations * (self.score + 0.5 * (1 + math.log(2 * math.pi)))

    @property
    def sigma2(self) -> float:
        """As `stats::arima` gives it."""
        return self.squares / ((self.count or math.nan) if self.scoring == CONDITIONAL else self.sample.observations)

    @property
    def coefficients(self) -> Array:
        coefficients, rotation = self.parameters[3].copy(), self.sample.rotation
        if rotation is not None:
            coefficients[-len(rotation) :] = rotation @ coefficients[-len(rotation) :]
        return coefficients


def covariance(
    orders: ArimaOrders, sample: Sample, scoring: int, point: Array, scale: Array, steps_of_r: bool
) -> tuple[Array, bool]:
    """The covariance of the coefficients, NaN if the Hessian is singular; and whether R could invert it too.

    R differences its gradients by 0.001 in the coefficient's own units. That shows in R's digits and is followed,
    down to a step so short that a shorter one would only add rounding error.
    """
    inner = bfgs.DIFFERENCE_STEP * scale
    outer = np.maximum(SHORTEST_OUTER_STEP * inner, bfgs.DIFFERENCE_STEP) if steps_of_r else inner
    matrices = np.zeros((2 * len(point), len(point)))
    estimate(tuple(orders), sample.given, scoring, False, np.array([point, inner, outer]), matrices)
    hessian, jacobian = matrices[: len(point)], matrices[len(point) :]
    if not scale.all():
        free = scale != 0
        hessian, jacobian, inner = hessian[free][:, free], jacobian[:, free], inner[free]
    if sample.rotation is not None:
        jacobian[-len(sample.rotation) :] = sample.rotation @ jacobian[-len(sample.rotation) :]
    try:
        inverse = np.linalg.inv(hessian)
    except np.linalg.LinAlgError:
        return np.full((len(point), len(point)), np.nan), False
    with np.errstate(all="ignore"):
        condition = (np.abs(hessian) @ (1 / inner) / inner).max() * (np.abs(inverse) @ inner * inner).max()
        return jacobian @ inverse @ jacobian.T / sample.observations, bool(condition < 2.0**52)
