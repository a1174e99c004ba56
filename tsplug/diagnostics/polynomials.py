"""Polynomials in the backshift operator B, where B y[t] = y[t - 1] (Box and Jenkins 1970)."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.polynomial import polynomial

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.data.series import checked, labelled
from tsplug.errors import InputError

MAX_DEGREE = 1_000_000
MAX_ROOTS = 2_000
MAX_POWER = 100


class LagPolynomial:
    """`LagPolynomial([1, -0.5])` is 1 - 0.5 B. Polynomials and numbers combine with +, -, * and **."""

    __array_ufunc__ = None  # so that a numpy number times a polynomial is a polynomial

    def __init__(self, coef: Iterable[float]) -> None:
        values = _coefficients(coef)
        nonzero = np.flatnonzero(values)
        self.coef: Array = values[: nonzero[-1] + 1] if len(nonzero) else np.zeros(1)
        self.coef.flags.writeable = False

    @classmethod
    def ar(cls, coef: Iterable[float], period: int = 1) -> LagPolynomial:
        """1 - coef[0] B^period - coef[1] B^(2 period) - ..., from R's `ar` or `sar` coefficients."""
        return cls.ma(-_coefficients(coef), period)

    @classmethod
    def ma(cls, coef: Iterable[float], period: int = 1) -> LagPolynomial:
        """1 + coef[0] B^period + coef[1] B^(2 period) + ..., from R's `ma` or `sma` coefficients."""
        values = _coefficients(coef)
        period = checks.whole_number("period", period, 1, MAX_DEGREE // max(len(values), 1))
        spread = np.zeros(len(values) * period + 1)
        spread[0], spread[period::period] = 1, values
        return cls(spread)

    @classmethod
    def difference(cls, order: int = 1, lag: int = 1) -> LagPolynomial:
        """(1 - B^lag)^order."""
        return cls.ar([1], checks.whole_number("lag", lag, 1, MAX_DEGREE)) ** order

    @property
    def degree(self) -> int:
        return len(self.coef) - 1

    @property
    def roots(self) -> np.ndarray:
        if self.degree > MAX_ROOTS:
            raise InputError(f"Roots are found up to degree {MAX_ROOTS:,}, not {self.degree:,}. Take the factors.")
        return polynomial.polyroots(self.coef)

    @property
    def is_stable(self) -> bool:
        """Whether all roots lie outside the unit circle: an AR part is then stationary, an MA part invertible."""
        if self.coef[0] == 0:
            return False
        # Schur and Cohn's test, which unlike the roots is not blurred by a repeated unit root.
        rest = self.coef / self.coef[0]
        while len(rest) > 1 and abs(last := rest.item(-1)) < 1 - 1e-10:
            rest = (rest[:-1] - last * rest[:0:-1]) / (1 - last * last)
        return len(rest) == 1

    def inverse(self, degree: int) -> LagPolynomial:
        """The power series of 1 over this polynomial, up to B^degree."""
        return LagPolynomial([1]).divide(self, degree)

    def divide(self, other: LagPolynomial, degree: int) -> LagPolynomial:
        """The power series of this over `other`, up to B^degree. MA over AR gives the psi weights."""
        from scipy.signal import lfilter

        if other.coef[0] == 0:
            raise InputError(f"{other} has no constant term, so it has no inverse. Divide it by B first.")
        impulse = np.zeros(checks.whole_number("degree", degree, 0, MAX_DEGREE) + 1)
        impulse[0] = 1
        return LagPolynomial(lfilter(self.coef, other.coef, impulse))

    def apply(self, y: Any) -> Any:
        """The filtered series on the same times. The first `degree` values, and those that need a gap, are NaN."""
        history, timeline = checked(y)
        values = np.full(history.values.shape, np.nan)
        values[self.degree :] = self.filter(history.values)
        return labelled(values, timeline.index, history.columns)

    def filter(self, values: Array) -> Array:
        """`apply` along the first axis of a plain array, without the first `degree` rows."""
        rows = max(len(values) - self.degree, 0)
        total = np.zeros((rows, *values.shape[1:]))
        for lag in np.flatnonzero(self.coef):
            total += self.coef[lag] * values[self.degree - lag :][:rows]
        return total

    def __add__(self, other: LagPolynomial | float) -> LagPolynomial:
        return LagPolynomial(polynomial.polyadd(self.coef, _as_polynomial(other).coef))

    def __mul__(self, other: LagPolynomial | float) -> LagPolynomial:
        factor = _as_polynomial(other)
        padding = np.zeros(self.degree)
        checks.whole_number("The degree of a product", self.degree + factor.degree, 0, MAX_DEGREE)
        return LagPolynomial(self.filter(np.concatenate([padding, factor.coef, padding])))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> LagPolynomial:
        return LagPolynomial(-self.coef)

    def __sub__(self, other: LagPolynomial | float) -> LagPolynomial:
        return self + -other

    def __rsub__(self, other: float) -> LagPolynomial:
        return -self + other

    def __pow__(self, power: int) -> LagPolynomial:
        product = LagPolynomial([1])
        for _ in range(checks.whole_number("The power", power, 0, MAX_POWER)):
            product = self * product
        return product

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LagPolynomial) and np.array_equal(self.coef, other.coef)

    def __hash__(self) -> int:
        return hash(tuple(self.coef))

    def __repr__(self) -> str:
        text = ""
        for lag in np.flatnonzero(self.coef):
            size, shift = f"{abs(self.coef[lag]):.4g}", "" if lag == 0 else "B" if lag == 1 else f"B^{lag}"
            sign = (" - " if text else "-") if self.coef[lag] < 0 else " + " if text else ""
            text += sign + (shift if shift and size == "1" else f"{size} {shift}".strip())
        return text or "0"


def _as_polynomial(value: LagPolynomial | float) -> LagPolynomial:
    return value if isinstance(value, LagPolynomial) else LagPolynomial([value])


def _coefficients(coef: Any) -> Array:
    values = np.array([coef] if isinstance(coef, Real) else coef)
    if values.ndim != 1 or values.dtype.kind not in "fiu" or not np.isfinite(values).all():
        raise InputError(f"The coefficients must be a list of finite numbers, such as [1, -0.5], not {coef!r:.80}.")
    return values.astype(float, copy=False)
