"""Sets the forecasts of many series beside their recent past. With several targets, it reads the first."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.many.table import SeriesTable

LEAST_RECENT_STEPS = 12
FAR_RATIO = 2


@np.errstate(invalid="ignore", divide="ignore")
def summary(table: SeriesTable, series: Indices, target: Hashable, mean: Array, unbounded: Indices) -> pd.DataFrame:
    """`mean` is (series, h), and `unbounded` lists the series that lack some interval."""
    if not len(series):
        return table.keyed(series, forecast=[], recent=[], share=[], attention=[])
    h, panel = mean.shape[1], table.panel
    # Whole seasons, so that the rate does not depend on where in one the series ends.
    periods = np.maximum(1, panel.frequencies[series].round()).astype(np.intp)
    steps = np.minimum(-(-max(h, LEAST_RECENT_STEPS) // periods) * periods, panel.lengths[series])
    y, stops = _column(table, target), panel.edges[series + 1]
    recent = h * _sums(np.nan_to_num(y), stops - steps, stops) / _sums(1.0 * ~np.isnan(y), stops - steps, stops)
    forecast, never_negative = mean.sum(axis=1), _sums(1.0 * (y < 0), panel.edges[series], stops) == 0
    reasons = {
        "its data end before the table's": ~_reach_the_end(table, series),
        "a forecast is below zero, and no value is": never_negative & (mean < 0).any(axis=1),
        "over twice the recent rate": never_negative & (forecast > FAR_RATIO * recent),
        "under half the recent rate": never_negative & (FAR_RATIO * forecast < recent),
        "an interval is missing": np.isin(series, unbounded),
    }
    kinds, which = np.unique(np.column_stack(list(reasons.values())), axis=0, return_inverse=True)
    texts = ["; ".join(reason for reason, holds in zip(reasons, kind, strict=True) if holds) for kind in kinds]
    share, attention = 100 * np.abs(forecast) / np.abs(forecast).sum(), pd.Index(texts, dtype=str).take(which.ravel())
    return table.keyed(series, forecast=forecast, recent=recent, share=share, attention=attention)


def summed(
    table: SeriesTable, series: Indices, target: Hashable, mean: Array, history: int
) -> tuple[pd.Series, pd.Series, int]:
    """The sums of the series with the commonest step among those that reach the table's end, and their number."""
    calendars, lengths, h = table.calendars, table.panel.lengths, mean.shape[1]
    current = _reach_the_end(table, series)
    lasts, nexts = (calendars.labels(series, lengths[series] + step) for step in (-1, 0))
    kinds = pd.MultiIndex.from_arrays([lasts, nexts]).factorize()[0]
    chosen = kinds == np.bincount(kinds, current + 1 / (1 + len(series))).argmax()
    series, y = series[chosen], _column(table, target)
    steps = np.arange(-min(history, lengths[series].max()), 0)
    past = np.zeros(len(steps))
    for place, step in enumerate(steps.tolist()):
        values = y[table.panel.edges[series[lengths[series] >= -step] + 1] + step]
        past[place] = np.nan if np.isnan(values).all() else np.nansum(values)
    longest = series[lengths[series].argmax()]
    times = calendars.labels(np.full(len(steps) + h, longest), lengths[longest] + np.append(steps, np.arange(h)))
    sums = pd.Series(np.append(past, mean[chosen].sum(axis=0)), times, name=target)
    return sums.iloc[:-h], sums.iloc[-h:], len(series)


def _column(table: SeriesTable, target: Hashable) -> Array:
    return table.panel.rows.select((target,))[:, 0]


def _sums(values: np.ndarray, firsts: Indices, stops: Indices) -> Array:
    return np.add.reduceat(np.append(values, 0), np.column_stack([firsts, stops]).ravel())[::2]


def _reach_the_end(table: SeriesTable, series: Indices) -> np.ndarray:
    spans = table.calendars.spans(table.panel.lengths)
    return (spans.rows_through(spans.last_time) == spans.lengths)[series]
