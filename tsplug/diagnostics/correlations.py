"""Correlations across time, with lags counted in steps. Gaps are passed over, as by R's `na.action = na.pass`."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array, History
from tsplug.diagnostics.inputs import Centred, centred, one_series, sums
from tsplug.diagnostics.results import TestResult
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit

MAX_PARTIAL_LAG = 100_000
MAX_LAGGED_COLUMNS = 1_000
MOST_DIRECT_LAGS = 200  # past this, the Fourier transform is quicker than one product a lag
BLOCK_ROWS = 8_192


def acf(y: Any, max_lag: int | None = None) -> pd.Series:
    """The autocorrelations from lag 0, as R's `acf`. By default they reach lag 10 log10(n)."""
    return _by_lag(_autocorrelations(y, max_lag), 0, "acf")


def pacf(y: Any, max_lag: int | None = None) -> pd.Series:
    """The partial autocorrelations from lag 1, as R's `pacf`."""
    correlations = _autocorrelations(y, max_lag)
    partial, work = np.empty((2, checks.whole_number("max_lag", len(correlations) - 1, 1, MAX_PARTIAL_LAG)))
    sums().durbin_levinson(correlations, partial, work)
    return _by_lag(partial, 1, "pacf")


def ccf(x: Any, y: Any, max_lag: int | None = None) -> pd.Series:
    """The correlation of x[t + lag] with y[t] over the times that both span, as R's `ccf`."""
    first, second = (_centred(each, name) for each, name in zip(overlap(x, y), "xy", strict=True))
    max_lag = _last_lag(max_lag, len(first.x), series=2)
    scale = math.sqrt(_covariances(first, first, 0)[0] * _covariances(second, second, 0)[0])
    both = np.concatenate([_covariances(second, first, max_lag)[:0:-1], _covariances(first, second, max_lag)])
    return _by_lag(np.clip(both / scale, -1, 1), -max_lag, "ccf")


def lagged_correlations(y: Any, lags: int | Iterable[int] = 4) -> pd.DataFrame:
    """Pearson's correlations between y[t], y[t - 1], ..., each from all its complete pairs.

    `lags` is the last lag, or a list of lags.
    """
    x = _centred(y, "y").x
    chosen = [0, *chosen_lags(lags, len(x), MAX_LAGGED_COLUMNS)]
    padded = np.concatenate([np.full(last := max(chosen), np.nan), x])
    moments = np.zeros((4, len(chosen), len(chosen)))
    for first in range(0, len(x), BLOCK_ROWS):
        rows = min(BLOCK_ROWS, len(x) - first)
        values = np.array([padded[first + last - lag :][:rows] for lag in chosen])
        gaps = np.isnan(values)
        known, values[gaps] = 1.0 - gaps, 0
        moments += [known @ known.T, values @ known.T, (values * values) @ known.T, values @ values.T]
    pairs, totals, squares, products = moments
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = squares - totals * totals / pairs
        correlations = (products - totals * totals.T / pairs) / np.sqrt(spread * spread.T)
    names = pd.Index([f"t-{lag}" if lag else "t" for lag in chosen])
    return pd.DataFrame(np.clip(correlations, -1, 1), names, names, copy=False)


def ljung_box(y: Any, lag: int | None = None, fitdf: int | None = None, frequency: float | None = None) -> TestResult:
    """The test of Ljung and Box (1978) on a series or on a fit's residuals, as `forecast::checkresiduals`.

    `fitdf` is by default the number of AR and MA coefficients. Each lag takes the pairs that gaps leave (Stoffer
    and Toloi 1992), where R draws straight lines across them, and so finds a correlation in white noise.
    """
    from scipy.special import chdtrc

    if isinstance(y, Fit):
        fitdf = _arma_terms(y) if fitdf is None else fitdf
        y, frequency = y.residuals, frequency or y.frequency
    history = one_series(y, frequency)[0]
    fitdf = 0 if fitdf is None else checks.whole_number("fitdf", fitdf)
    if lag is None:
        lag = default_test_lag(history, fitdf)
    span = np.flatnonzero(~np.isnan(history.y))
    x, n = history.y[span[0] : span[-1] + 1], len(span)
    if n <= fitdf + 1 or (lag := checks.whole_number("lag", lag, fitdf + 1)) >= n:
        raise InputError(f"The Ljung-Box test with lag {lag} needs more than {n} values. Pass a smaller lag or fitdf.")
    series = _centred(x, "y")
    known = series.x == series.x
    sums_by_lag, pairs = (_lagged_sums(each, each, lag) for each in (np.where(known, series.x, 0), known.astype(float)))
    statistic = float(n * (n + 2.0) * ((sums_by_lag / sums_by_lag[0]) ** 2 / pairs.round().clip(1))[1:].sum())
    df = lag - fitdf
    return TestResult("Ljung-Box test", "no autocorrelation", statistic, float(chdtrc(df, statistic)), lag, df)


def default_test_lag(history: History, fitdf: int) -> int:
    """The lags that `forecast::checkresiduals` tests."""
    return int(max(fitdf + 3, min(2 * history.frequency if history.frequency > 1 else 10, round(len(history) / 5))))


def _autocorrelations(y: Any, max_lag: int | None) -> Array:
    series = _centred(y, "y")
    covariances = _covariances(series, series, _last_lag(max_lag, len(series.x)))
    correlations = covariances / covariances[0]
    return correlations if series.complete else correlations.clip(-1, 1)


def default_reach(n: int, frequency: float) -> int:
    """The lags that a correlogram shows: R's number, and two cycles at least."""
    return int(max(10 * math.log10(n), 2 * frequency))


def chosen_lags(lags: int | Iterable[int], n: int, most: int) -> list[int]:
    """The lags from 1 to `lags`, or those listed, each of which must leave two pairs."""
    if not isinstance(lags, Iterable):
        lags = range(1, checks.whole_number("lags", lags, 1, most) + 1)
    chosen = list(dict.fromkeys(checks.whole_number("Each lag", lag, 1) for lag in lags))
    checks.whole_number("The number of lags", len(chosen), 1, most)
    if max(chosen) > n - 2:
        raise InputError(f"Lag {max(chosen):,} needs {max(chosen) + 2:,} values, and y has {n:,}. Choose fewer lags.")
    return chosen


def _covariances(later: Centred, earlier: Centred, max_lag: int) -> Array:
    """The mean of later[t + lag] * earlier[t] with R's divisor: the complete pairs plus the lag."""
    if later.complete and earlier.complete:
        return _lagged_sums(later.x, earlier.x, max_lag) / len(later.x)
    known_later, known_earlier = later.x == later.x, earlier.x == earlier.x
    totals = _lagged_sums(np.where(known_later, later.x, 0), np.where(known_earlier, earlier.x, 0), max_lag)
    pairs = _lagged_sums(known_later.astype(float), known_earlier.astype(float), max_lag).round()
    return totals / np.where(pairs > 0, pairs + np.arange(max_lag + 1), np.nan)


def _lagged_sums(later: Array, earlier: Array, max_lag: int) -> Array:
    if max_lag > MOST_DIRECT_LAGS:
        from scipy import fft

        size = fft.next_fast_len(len(later) + max_lag, real=True)
        spectrum = fft.rfft(later, size)
        other = spectrum if earlier is later else fft.rfft(earlier, size)
        return fft.irfft(spectrum * other.conj(), size)[: max_lag + 1]
    padded = np.zeros(len(later) + max_lag)
    padded[: len(later)] = later
    # Block by block, so that all lags read the same values from the cache.
    totals = np.correlate(padded[: BLOCK_ROWS + max_lag], earlier[:BLOCK_ROWS])
    for first in range(BLOCK_ROWS, len(later), BLOCK_ROWS):
        totals += np.correlate(padded[first : first + BLOCK_ROWS + max_lag], earlier[first : first + BLOCK_ROWS])
    return totals


def _centred(y: Any, name: str) -> Centred:
    series = centred(y)
    if series.constant:
        raise InputError(f"{name} is constant, so it has no correlations. Pass a series that varies.")
    return series


def overlap(x: Any, y: Any) -> tuple[Array, Array]:
    """Both series over their common span: by time if both have times, else from their first rows."""
    (first, first_times), (second, second_times) = one_series(x), one_series(y)
    shift = 0
    if first_times.given is not None and second_times.given is not None:
        own = second_times.labels(0, 2)
        steps = first_times.grid.locate(own) if first_times.comparable(own) else np.zeros(2)
        if steps[0] % 1 != 0 or steps[1] - steps[0] != 1:
            raise InputError("x and y have different steps in time. Resample one of them, or pass both as arrays.")
        shift = int(steps[0])
    left, right = first.y[max(shift, 0) :], second.y[max(-shift, 0) :]
    n = min(len(left), len(right))
    if np.count_nonzero(~np.isnan(left[:n]) & ~np.isnan(right[:n])) < 2:
        raise InputError("x and y share fewer than two times. Pass series that overlap, or pass both as arrays.")
    return left[:n], right[:n]


def _last_lag(max_lag: int | None, n: int, series: int = 1) -> int:
    wanted = int(10 * (math.log10(n) - math.log10(series))) if max_lag is None else max_lag
    return min(checks.whole_number("max_lag", wanted), n - 1)


def _by_lag(values: Array, first: int, name: str) -> pd.Series:
    return pd.Series(values, pd.RangeIndex.from_range(range(first, first + len(values)), "lag"), name=name, copy=False)


def _arma_terms(fit: Fit) -> int:
    names = set(fit.trained.summary.coef) - set(fit.history.xreg_names)
    return sum(name[-1:].isdigit() and name.rstrip("0123456789") in ("ar", "ma", "sar", "sma") for name in names)
