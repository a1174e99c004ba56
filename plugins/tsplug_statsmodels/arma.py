"""An ARIMA process with given coefficients and unit variance, and three ways to whiten data by it."""

from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg import solve_discrete_lyapunov
from scipy.signal import lfilter
from statsmodels.tsa.innovations.arma_innovations import arma_innovations

from tsplug import Array
from tsplug.diagnostics import LagPolynomial
from tsplug.specs import ArimaOrders
from tsplug_statsmodels import kalman

# R's prior variance for values before the sample. It is a multiple of sigma^2, where statsmodels' is absolute.
KAPPA = 1e6
DIFFUSE = 1e4  # R leaves an innovation out of the likelihood if its variance is this large

Whitened = tuple[Array, float]  # innovations of equal variance, and the mean log of the variances that they had


def parts_of(orders: ArimaOrders) -> list[slice]:
    """Where the ar, ma, sar and sma coefficients lie."""
    p, q, P, Q = orders.p, orders.q, orders.P, orders.Q
    return [slice(0, p), slice(p, p + q), slice(p + q, p + q + P), slice(p + q + P, p + q + P + Q)]


@lru_cache
def differencing(orders: ArimaOrders) -> LagPolynomial:
    return LagPolynomial.difference(orders.d) * LagPolynomial.difference(orders.D, orders.period)


def _product(plain: Array, seasonal: Array, period: int) -> Array:
    """(1 + plain[0] B + ...) (1 + seasonal[0] B^period + ...). It is built at each step, so it checks nothing."""
    first, second = np.ones(len(plain) + 1), np.zeros(len(seasonal) * period + 1)
    first[1:], second[0], second[period::period] = plain, 1, seasonal
    return np.convolve(first, second)


class Arma:
    def __init__(self, orders: ArimaOrders, coef: Array) -> None:
        self.orders = orders
        ar, ma, sar, sma = (coef[part] for part in parts_of(orders))
        self._ar_factors = ar, sar
        self.ar, self.ma = _product(-ar, -sar, orders.period), _product(ma, sma, orders.period)

    @cached_property
    def stationary(self) -> bool:
        return all(LagPolynomial.ar(each).is_stable for each in self._ar_factors if len(each))

    def conditional(self, differenced: Array) -> Array:
        """The errors of each column given its first p + mP values. Gaps are for pure AR orders only."""
        errors = LagPolynomial(self.ar).filter(differenced)
        errors = errors[len(errors) - max(len(differenced) - len(self.ar) + 1, 0) :]
        return errors if len(self.ma) == 1 else lfilter([1], self.ma, errors, axis=0)

    def whiten_conditionally(self, differenced: Array) -> Whitened:
        errors = self.conditional(differenced)
        return errors[~np.isnan(errors[:, 0])], 0.0

    def whiten_exactly(self, differenced: Array) -> Whitened:
        """By the innovations algorithm (Brockwell and Davis 1991, section 5.3), which takes no gaps."""
        errors, variances = arma_innovations(differenced, -self.ar[1:], self.ma[1:], normalize=True)
        return errors, float(np.log(variances).mean())

    def whiten_by_filter(self, columns: Array, recentred: bool = True) -> Whitened:
        system, start = self.state_space()
        errors = []
        for column in columns.T:
            error, variances = kalman.innovations(system, self.shifted(start, column) if recentred else start, column)
            errors.append(error)
        used = variances < (DIFFUSE if self.orders.lost else np.inf)
        if not used.any():
            raise ValueError("Every innovation is diffuse.")
        return np.column_stack(errors)[used] / np.sqrt(variances[used, None]), float(np.log(variances[used]).mean())

    def residuals(self, y: Array, method: str, recentred: bool) -> Array:
        """R's residuals: the innovations scaled to equal variance or, for CSS, zero where it conditions."""
        if method == "CSS":
            differenced = differencing(self.orders).filter(y)
            errors = self.conditional(differenced) if len(differenced) else differenced
            return np.concatenate([np.zeros(len(y) - len(errors)), errors])
        system, start = self.state_space()
        errors, variances = kalman.innovations(system, self.shifted(start, y) if recentred else start, y)
        return errors / np.sqrt(variances)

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
