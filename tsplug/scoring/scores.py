"""Measures of accuracy: those of R's `accuracy()` (Hyndman and Koehler 2006), and a few more."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.contract.panel import Panel, positions_within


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
