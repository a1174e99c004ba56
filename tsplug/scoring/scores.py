"""Measures of accuracy: those of R's `accuracy()` (Hyndman and Koehler 2006), and a few more."""

from collections.abc import Hashable
from itertools import pairwise
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.contract.panel import Panel, positions_within

FARTHEST_SCORE = 8.0  # the normal score past which no probability is left


class Points(NamedTuple):
    """Forecasts to score, as arrays that broadcast to one shape. A point whose error is NaN is left out."""

    actual: Array
    mean: Array
    previous: Array  # the actual value one step earlier
    scale: Array  # what MASE divides by
    previous_error: Array  # the error that ACF1 pairs this one with


class Groups:
    """Sums and means over the points of each group, leaving out NaN as R's `na.rm` does."""

    def __init__(self, labels: NDArray[np.intp], size: int) -> None:
        self.labels, self.size = labels, size

    def sum(self, values: Array) -> Array:
        return self._total(np.where(np.isnan(values), 0, values))

    def count(self, values: Array) -> Array:
        return self._total(~np.isnan(values))

    def mean(self, values: Array) -> Array:
        return self.sum(values) / self.count(values)

    def _total(self, weights: np.ndarray) -> Any:
        return np.bincount(self.labels.ravel(), weights.ravel(), self.size)


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def point_measures(points: Points, groups: Groups) -> dict[str, Array]:
    errors = points.actual - points.mean
    actual = np.where(np.isnan(errors), np.nan, points.actual)
    absolute, percent = np.abs(errors), 100 * errors / actual
    me, mse = groups.mean(errors), groups.mean(errors**2)
    centred = errors - me[groups.labels]
    products = centred * (points.previous_error - me[groups.labels])
    pairs = groups.count(products)
    variance = groups.mean((actual - groups.mean(actual)[groups.labels]) ** 2)
    changes = groups.sum((actual / points.previous - 1) ** 2)
    return {
        "ME": me,
        "RMSE": np.sqrt(mse),
        "MAE": groups.mean(absolute),
        "MPE": groups.mean(percent),
        "MAPE": groups.mean(np.abs(percent)),
        "MASE": groups.mean(absolute / points.scale),
        "ACF1": np.where(pairs > 0, groups.sum(products) / (pairs + 1) / groups.mean(centred**2), np.nan),
        "Theil's U": np.sqrt(groups.sum((errors / points.previous) ** 2) / changes),
        "MSE": mse,
        "R2": np.where(variance > 0, 1 - mse / variance, np.nan),
        "sMAPE": groups.mean(np.where(errors == 0, 0, 200 * absolute / (np.abs(actual) + np.abs(points.mean)))),
    }


@np.errstate(divide="ignore", invalid="ignore")
def interval_measures(actual: Array, lower: Array, upper: Array, level: float, groups: Groups) -> dict[str, Array]:
    """Coverage in percent, and the interval score of Winkler (1972)."""
    outside = np.maximum(np.maximum(lower - actual, actual - upper), 0)
    return {
        f"coverage_{level:g}": groups.mean(100 * (1 - np.sign(outside))),
        f"winkler_{level:g}": groups.mean(upper - lower + outside * 200 / (100 - level)),
    }


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def distribution_measures(
    actual: Array, mean: Array, lower: Array, upper: Array, levels: tuple[float, ...], groups: Groups
) -> dict[str, Array]:
    """Each interval's measures, the CRPS, and the pinball loss (Koenker and Bassett 1978) of each bound and of all."""
    if not levels:
        return {}
    measures: dict[str, Array] = {}
    for level, low, high in zip(levels, lower, upper, strict=True):
        measures |= interval_measures(actual, low, high, level, groups)
    probabilities = [(100 - level) / 200 for level in levels[::-1]] + [(100 + level) / 200 for level in levels]
    pinball = {
        f"pinball_{probability:.10g}": groups.mean((actual - quantile) * (probability - (actual < quantile)))
        for probability, quantile in zip(probabilities, [*lower[::-1], *upper], strict=True)
    }
    quantiles = [*lower[::-1], np.clip(mean, lower[0], upper[0]), *upper]
    probabilities.insert(len(levels), 0.5)
    overall = {"CRPS": groups.mean(crps(actual, quantiles, probabilities))}
    return measures | overall | {"pinball": np.mean(list(pinball.values()), axis=0)} | pinball


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def crps(actual: Array, quantiles: list[Array], probabilities: list[float]) -> Array:
    """The continuous ranked probability score (Matheson and Winkler 1976): the integral of (F(x) - [x > actual])^2.

    F has the given quantiles. Between and beyond them it is linear in the normal score, as a normal forecast is.
    """
    knots = np.array([-FARTHEST_SCORE, *map(NormalDist().inv_cdf, probabilities), FARTHEST_SCORE])
    widths = np.diff(knots)
    rises = [above - below for below, above in pairwise(quantiles)]
    rises = [rises[0] * widths[0] / widths[1], *rises, rises[-1] * widths[-1] / widths[-2]]
    starts = [quantiles[0] - rises[0], *quantiles]
    score = knots[0] + sum(
        width * np.fmin(np.fmax((actual - start) / rise, 0), 1)
        for width, start, rise in zip(widths, starts, rises, strict=True)
    )
    total = np.maximum(starts[0] - actual, 0) + np.maximum(actual - starts[-1] - rises[-1], 0)
    (under, over), (unders, overs) = _squared_normal_tails(score), _squared_normal_tails(knots)
    for k, (width, rise) in enumerate(zip(widths, rises, strict=True)):
        area = (
            np.clip(under, unders[k], unders[k + 1]) - unders[k] + np.clip(over, overs[k + 1], overs[k]) - overs[k + 1]
        )
        total += rise / width * area
    return np.where(np.isinf(quantiles[-1] - quantiles[0]) & ~np.isnan(actual), np.inf, total)


def _squared_normal_tails(score: Any) -> tuple[Array, Array]:
    """For the normal distribution function P, the integral of P^2 up to `score`, and that of (1 - P)^2 from it."""
    from scipy.special import ndtr

    below, density = ndtr(score), np.exp(-(score**2) / 2) / np.sqrt(2 * np.pi)
    under = below * (score * below + 2 * density) - ndtr(np.sqrt(2) * score) / np.sqrt(np.pi)
    return under, score * (2 * below - 1) + 2 * density - 1 / np.sqrt(np.pi) - under


@np.errstate(divide="ignore", invalid="ignore")
def naive_errors(panel: Panel, columns: tuple[Hashable, ...], series: Any, firsts: Any, stops: Any) -> Array:
    """MASE's scale: the mean absolute seasonal difference within each span of a series' rows, as (spans, columns)."""
    values, lengths = panel.rows.select(columns), panel.lengths
    lags = np.maximum(1, panel.frequencies.round()).astype(np.intp)
    changes = np.abs(values - values.take(np.arange(len(values)) - lags.repeat(lengths), axis=0, mode="clip"))
    changes[positions_within(lengths) < lags.repeat(lengths)] = np.nan
    known = ~np.isnan(changes)
    # One running sum over all the series would let a large one round away a small one.
    by_series = pd.DataFrame(np.where(known, changes, 0), copy=False).groupby(np.arange(len(lengths)).repeat(lengths))
    totals, counts = by_series.cumsum().to_numpy(), known.cumsum(axis=0)
    before, last = (panel.edges[series] + each - 1 for each in (np.minimum(firsts + lags[series], stops), stops))
    return (totals[last] - totals[before]) / (counts[last] - counts[before])


def lagged(values: Array) -> Array:
    """Each row's predecessor, and NaN for the first."""
    return np.concatenate([np.full_like(values[:1], np.nan), values[:-1]])
