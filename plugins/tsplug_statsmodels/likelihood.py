"""The likelihood of the ARMA coefficients, with the regression and the variance concentrated out, and its optimum."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from statsmodels.tools.numdiff import approx_fprime, approx_hess3
from statsmodels.tsa.statespace.tools import constrain_stationary_univariate, unconstrain_stationary_univariate

from tsplug import Array
from tsplug.diagnostics import LagPolynomial
from tsplug.specs import ArimaOrders
from tsplug_statsmodels.arma import Arma, Whitened, parts_of

GRADIENT_STEP = 1e-6  # any smaller, and the rounding of a filter with a diffuse start would show
STEP = 1e-4  # of the derivatives behind the standard errors
UNDEFINED = 1e3  # the value where there is no likelihood; the data are scaled to give values near 0
TOLERANCE = 1e-5  # the gradient at which a search stops
CONVERGED = 1e-3  # the largest gradient that counts as an optimum
ACROSS_THE_EDGE = 0.1
MAX_SEARCHES = 3


@dataclass(frozen=True)
class Profile:
    """Minus the log likelihood per observation, as a function of the ARMA coefficients alone."""

    orders: ArimaOrders
    columns: Array  # the series, then the regressors
    whiten: Callable[[Arma, Array], Whitened]
    free: np.ndarray  # which ARMA coefficients are estimated

    @property
    def conditional(self) -> bool:
        return self.whiten is Arma.whiten_conditionally

    def regression(self, coef: Array) -> tuple[float, Array, Array, Array]:
        """The value, and the coefficients, residuals and regressors of the generalised least squares behind it."""
        arma = Arma(self.orders, coef)
        if not (self.conditional or arma.stationary):
            raise ValueError("The process is not stationary.")
        whitened, log_variance = self.whiten(arma, self.columns)
        if not np.isfinite(whitened).all():
            raise ValueError("The innovations overflow.")
        y, design = whitened[:, 0], whitened[:, 1:]
        slopes = _slopes(design, y)
        residuals = y - design @ slopes
        return (math.log(residuals @ residuals / len(y) + 1e-30) + log_variance) / 2, slopes, residuals, design

    def value(self, coef: Array) -> float:
        try:
            value = self.regression(coef)[0]
        except ValueError:
            return UNDEFINED
        return value if value < UNDEFINED else UNDEFINED

    def optimum(self, start: Array, transform: bool, tolerance: float = TOLERANCE) -> tuple[Array, bool]:
        """The best coefficients near `start`, and whether the search converged.

        With `transform`, the AR parts stay stationary (Monahan 1984), and the MA parts are made invertible.
        """
        if not self.free.any():
            return start, True
        whole = [transform and part.stop > part.start and self.free[part].all() for part in parts_of(self.orders)]
        parts = list(zip(parts_of(self.orders), whole, strict=True))
        ar_parts, ma_parts = ([part for part, chosen in parts[first::2] if chosen] for first in (0, 1))
        coef = _mapped(start, ma_parts, invertible)
        for _ in range(MAX_SEARCHES):
            found, converged = self._descend(coef, ar_parts, tolerance)
            coef = _mapped(found, ma_parts, invertible)
            # Outside the invertible region the likelihood levels off, so a search can stall there short of any peak.
            if np.abs(coef - found).max() < ACROSS_THE_EDGE:
                break
        return coef, converged

    def covariances(self, coef: Array, observations: int) -> tuple[Array, Array]:
        """Those of the free ARMA coefficients and of the regression, from the inverse Hessian taken by blocks."""
        _, slopes, residuals, design = self.regression(coef)
        of_slopes = np.linalg.pinv(design.T @ design) * (residuals @ residuals) / observations
        point = coef[self.free]
        if not len(point):
            return np.empty((0, 0)), of_slopes
        try:
            hessian = approx_hess3(point, lambda at: self.regression(self._placed(coef, at))[0], STEP)
            of_arma = np.linalg.inv(hessian * observations)
            if len(slopes):
                pull = approx_fprime(point, lambda at: self.regression(self._placed(coef, at))[1], STEP, centered=True)
                pull = pull.reshape(len(slopes), len(point))
                of_slopes += pull @ of_arma @ pull.T
        except ValueError:  # a singular Hessian, or an optimum at the edge of stationarity
            return np.full((len(point), len(point)), np.nan), of_slopes
        return of_arma, of_slopes

    def _descend(self, start: Array, ar_parts: list[slice], tolerance: float) -> tuple[Array, bool]:
        raw = _mapped(start, ar_parts, unconstrain_stationary_univariate)

        def coefficients(point: Array) -> Array:
            return _mapped(self._placed(raw, point), ar_parts, constrain_stationary_univariate)

        def value_and_gradient(point: Array) -> tuple[float, Array]:
            value, steps = self.value(coefficients(point)), GRADIENT_STEP * np.maximum(np.abs(point), 1)
            beside = np.array([self.value(coefficients(each)) for each in point + np.diag(steps)])
            return value, (beside - value) / steps

        stops = {"gtol": tolerance, "xrtol": GRADIENT_STEP}
        found = minimize(value_and_gradient, raw[self.free], jac=True, method="BFGS", options=stops)
        return coefficients(found.x), np.abs(found.jac).max() < CONVERGED

    def _placed(self, coef: Array, point: Array) -> Array:
        coef = coef.copy()
        coef[self.free] = point
        return coef


def invertible(ma: Array) -> Array:
    """The MA coefficients with the same autocorrelations and no root inside the unit circle."""
    roots = LagPolynomial.ma(ma).roots
    if (np.abs(roots) >= 1).all():
        return ma
    flipped = np.poly(np.where(np.abs(roots) < 1, roots, 1 / roots)).real[1:]
    return np.pad(flipped, (0, len(ma) - len(flipped)))


def _slopes(design: Array, y: Array) -> Array:
    if design.shape[1] > 1:
        return np.asarray(np.linalg.lstsq(design, y, rcond=None)[0], float)
    return y @ design / (np.vdot(design, design) or 1)


def _mapped(coef: Array, parts: list[slice], function: Callable[[Array], Array]) -> Array:
    coef = coef.copy()
    for part in parts:
        coef[part] = function(coef[part])
    return coef
