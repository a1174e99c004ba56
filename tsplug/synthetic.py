"""Series whose truth is known. Each function returns a Series on the times 0 to n - 1, and they add up with +."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.contract.r_random import RRandom
from tsplug.errors import InputError
from tsplug.specs.arima import MAX_DIFFERENCES

MAX_SEED = 2**63
MAX_BURN_IN = 50_000_000
FADING = 6  # the default burn-in shrinks the start by e to this power


def trend(n: int, slope: float = 1.0, level: float = 0.0) -> pd.Series:
    """level + slope * time."""
    return _series(checks.number("level", level) + checks.number("slope", slope) * _times(n))


def seasonality(n: int, period: float, amplitude: float = 1.0, phase: float = 0.0, shape: str = "cosine") -> pd.Series:
    """A cosine or triangle wave between -amplitude and amplitude, which peaks where time + phase is a whole period."""
    period = checks.number("period", period, 2)
    share = (_times(n) + checks.number("phase", phase)) % period / period
    cosine = checks.choice("shape", shape, ("cosine", "triangle")) == "cosine"
    wave = np.cos(2 * np.pi * share) if cosine else np.abs(4 * share - 2) - 1
    return _series(checks.number("amplitude", amplitude) * wave)


def noise(n: int, sd: float = 1.0, seed: int = 0) -> pd.Series:
    """Independent normal values. The same seed gives the same ones."""
    random = np.random.default_rng(checks.whole_number("seed", seed, 0, MAX_SEED))
    return _series(random.normal(0, checks.number("sd", sd, 0), checks.whole_number("n", n, 1)))


def autoregressive(
    n: int, coef: Iterable[float], start: Iterable[float] | None = None, sd: float = 1.0, seed: int = 0
) -> pd.Series:
    """y[t] = coef[0] y[t - 1] + coef[1] y[t - 2] + ... + noise.

    The series opens with `start`, one value for each coefficient. Without it, the values before time 0 are zero.
    """
    from scipy.signal import lfilter, lfiltic

    polynomial = np.append(1, -_numbers("coef", coef))
    opening = np.empty(0) if start is None else _numbers("start", start)
    if start is not None and len(opening) != len(polynomial) - 1:
        raise InputError(f"start has {len(opening)} values and coef has {len(polynomial) - 1}. Give one for each lag.")
    shocks = noise(n, sd, seed).to_numpy()[len(opening) :]
    rest = lfilter([1], polynomial, shocks, zi=lfiltic([1], polynomial, opening[::-1]))[0] if len(shocks) else shocks
    if not np.isfinite(rest).all():
        raise InputError("The process is explosive, and overflows. Choose smaller coefficients or fewer values.")
    return _series(np.concatenate([opening, rest])[: int(n)])


def arima_sim(
    n: int,
    ar: Iterable[float] = (),
    ma: Iterable[float] = (),
    d: int = 0,
    sd: float = 1.0,
    seed: int = 1,
    n_start: int | None = None,
) -> pd.Series:
    """What R's `arima.sim` gives after `set.seed(seed)`. As in R, `d` differences put `d` zeros before the n values.

    The first `n_start` values are dropped: by default enough for the start to fade.
    """
    from scipy.signal import lfilter

    n, d = checks.whole_number("n", n, 1), checks.whole_number("d", d, 0, MAX_DIFFERENCES)
    ar_polynomial, ma_polynomial = np.append(1, -_numbers("ar", ar)), np.append(1, _numbers("ma", ma))
    q, terms = len(ma_polynomial) - 1, len(ar_polynomial) + len(ma_polynomial) - 2
    decay = np.abs(np.roots(ar_polynomial)).max(initial=0)
    if decay >= 1:
        raise InputError("The ar coefficients are not stationary. For a unit root, pass d=1.")
    if n_start is None:
        n_start = terms + (math.ceil(-FADING / math.log(decay)) if decay else 0)
    n_start = checks.whole_number("n_start (the burn-in)", n_start, terms, MAX_BURN_IN)
    values = lfilter(ma_polynomial, [1], RRandom(seed).rnorm(n_start + n, checks.number("sd", sd, 0)))
    values[:q] = 0
    values = lfilter([1], ar_polynomial, values)[n_start:]
    for _ in range(d):
        values = np.append(0, values.cumsum())
    return _series(values)


def standard(n: int = 1460, seed: int = 0) -> pd.Series:
    """Four years of days: level 500, slope 0.1, a cosine of period 180, amplitude 40 and phase 30, and noise 5."""
    return trend(n, 0.1, 500) + seasonality(n, 180, 40, 30) + noise(n, 5, seed)


def _times(n: int) -> np.ndarray:
    return np.arange(checks.whole_number("n", n, 1))


def _numbers(name: str, values: Iterable[float]) -> Array:
    return np.array([checks.number(name, each) for each in checks.listed(values)])


def _series(values: Array) -> pd.Series:
    return pd.Series(values, pd.RangeIndex(len(values), name="time"), name="y", copy=False)
