"""An ARIMA process with given coefficients and unit variance: R's residuals and R's start for the filter."""

from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg import solve_discrete_lyapunov

from tsplug import Array
from tsplug.diagnostics import LagPolynomial
from tsplug.specs import ArimaOrders
from tsplug_statsmodels import kalman

# R's prior variance for values before the sample. It is a multiple of sigma^2, where statsmodels' is absolute.
KAPPA = 1e6


@lru_cache
def differencing(orders: ArimaOrders) -> LagPolynomial:
    return LagPolynomial.difference(orders.d) * LagPolynomial.difference(orders.D, orders.period)


def _product(plain: Array, seasonal: Array, period: int) -> Array:
    """(1 + plain[0] B + ...) (1 + seasonal[0] B^period + ...)."""
    first, second = np.ones(len(plain) + 1), np.zeros(len(seasonal) * period + 1)
    first[1:], second[0], second[period::period] = plain, 1, seasonal
    return np.convolve(first, second)


class Arma:
    def __init__(self, orders: ArimaOrders, coef: Array) -> None:
        self.orders = orders
        ar, ma, sar, sma, _ = np.split(coef, np.cumsum([orders.p, orders.q, orders.P, orders.Q]))
        self._ar_factors = ar, sar
        self.ar, self.ma = _product(-ar, -sar, orders.period), _product(ma, sma, orders.period)

    @cached_property
    def stationary(self) -> bool:
        return all(LagPolynomial.ar(each).is_stable for each in self._ar_factors if len(each))

    def conditional(self, differenced: Array) -> Array:
        """The errors of a pure AR order in each column, given its first p + mP values."""
        errors = LagPolynomial(self.ar).filter(differenced)
        return errors[len(errors) - max(len(differenced) - len(self.ar) + 1, 0) :]

    def innovations(self, y: Array, recentred: bool) -> tuple[Array, Array]:
        """The one-step errors scaled to equal variance, and the variances that they had."""
        system, start = self.state_space()
        errors, variances = kalman.innovations(system, self.shifted(start, y) if recentred else start, y)
        return errors / np.sqrt(variances), variances

    def residuals(self, y: Array, method: str, recentred: bool) -> Array:
        """R's residuals: the innovations scaled to equal variance or, for CSS, zero where it conditions."""
        if method == "CSS":
            differenced = differencing(self.orders).filter(y)
            errors = self.conditional(differenced) if len(differenced) else differenced
            return np.concatenate([np.zeros(len(y) - len(errors)), errors])
        return self.innovations(y, recentred)[0]

    def state_space(self) -> tuple[kalman.System, kalman.Start]:
        """The ARMA state followed by the last d + mD values (Durbin and Koopman 2012, section 3.4)."""
        size, lost = max(len(self.ar) - 1, len(self.ma)), self.orders.lost
        design = np.concatenate([[1], np.zeros(size - 1), -differencing(self.orders).coef[1:]])
        transition, loading = np.zeros((size + lost, size + lost)), np.zeros(size + lost)
        transition[:size, :size], transition[size:, size:] = np.eye(size, k=1), np.eye(lost, k=-1)
        transition[: len(self.ar) - 1, 0] = -self.ar[1:]
        transition[size : size + 1] = design
        loading[: len(self.ma)] = self.ma
        shocks, covariance = np.outer(loading, loading), KAPPA * np.eye(size + lost)
        if self.stationary:
            covariance[:size, :size] = solve_discrete_lyapunov(transition[:size, :size], shocks[:size, :size])
        return kalman.System(design[None], transition, shocks), kalman.Start(np.zeros(size + lost), covariance)

    def shifted(self, start: kalman.Start, y: Array) -> kalman.Start:
        """`start` with the values before the sample centred on the first one in it, so that the level has no effect."""
        mean = start.mean.copy()
        mean[len(mean) - self.orders.lost :] = y[np.argmin(np.isnan(y))]
        return kalman.Start(mean, start.covariance)
