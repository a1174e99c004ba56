"""Chooses how often to difference, by the tests and guards of R's `auto.arima`."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

import numpy as np

from tsplug import Array, InputError, diagnostics, linalg
from tsplug.specs import AutoArimaSpec

ALL_EQUAL = 1.5e-8  # R's tolerance
ROUNDING = 1e-13


def choose_differences(spec: AutoArimaSpec, y: Array, xreg: Array, period: int) -> tuple[int, int, Array]:
    """d and D, and the differences of the series, or of its regression residuals, that they give."""
    xreg = xreg[:, [not is_flat(column) for column in xreg.T]] if xreg.shape[1] else xreg
    if xreg.shape[1]:
        y = _residuals(y, xreg)
    d, D = (0, 0) if spec.stationary else (spec.d, spec.D)
    if period == 1 or (D is None and len(y) <= 2 * period):
        D = 0
    elif D is None:
        options = _options("seasonal_test_args", spec.seasonal_test_args, diagnostics.nsdiffs)
        D = diagnostics.nsdiffs(y, frequency=period, test=spec.seasonal_test, max_D=spec.max_D, **options)
        D = _within_reason(D, y, xreg, period)
    y, xreg = _differences(y, D, period), _differences(xreg, D, period)
    if np.isnan(y).all():
        raise InputError(f"The series is too short for D={D} at period {period}. Give more data or a smaller D.")
    if d is None:
        options = _options("test_args", spec.test_args, diagnostics.ndiffs)
        d = _within_reason(diagnostics.ndiffs(y, test=spec.test, max_d=spec.max_d, **options), y, xreg, 1)
    y = _differences(y, d, 1)
    if np.isnan(y).all():
        raise InputError(f"The series is too short for d={d}. Give more data or a smaller d.")
    return d, D, y


def is_flat(values: Array, tolerance: float = ALL_EQUAL, magnitude: float = 0) -> bool:
    """Whether they vary by less than `tolerance` of themselves, or only by the rounding of numbers of `magnitude`."""
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return bool(high - low <= max(tolerance * abs(high), ROUNDING * magnitude))


def _within_reason(count: int, y: Array, xreg: Array, lag: int) -> int:
    """One difference fewer if `count` would flatten a regressor, and again if it would leave only gaps."""
    if count and any(is_flat(column) for column in _differences(xreg, count, lag).T):
        count -= 1
    if count and np.isnan(_differences(y, count, lag)).all():
        count -= 1
    return count


def _differences(values: Array, count: int, lag: int) -> Array:
    for _ in range(count):
        values = values[lag:] - values[:-lag]
    return values


def _residuals(y: Array, xreg: Array) -> Array:
    complete = ~np.isnan(y + xreg.sum(axis=1))
    centred, centred_y = xreg[complete] - xreg[complete].mean(axis=0), y[complete] - y[complete].mean()
    residuals = y.copy()  # R tests the series' own value where a regressor is missing
    residuals[complete] = linalg.least_squares(centred, centred_y).residuals
    return residuals


def _options(name: str, given: Mapping[str, Any] | None, test: Callable[..., int]) -> Mapping[str, Any]:
    if not given:
        return {}
    known = [option for option in signature(test).parameters if option in ("alpha", "type")]
    if unknown := set(given) - set(known):
        raise InputError(f"{name} has the unknown option {min(unknown)!r}. Choose from: {', '.join(known)}.")
    return given
