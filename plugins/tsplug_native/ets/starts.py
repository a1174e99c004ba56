"""The states that the search starts from (Hyndman, Koehler, Ord and Snyder 2008, section 2.6.1), as R sets them."""

import math
from functools import cached_property

import numpy as np

import tsplug
from tsplug import Array
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, NONE, Form

SMALLEST_INDEX = 0.01
FIRST_VALUES = 10


class Starts:
    """The starting states of one series. Forms that differ only in error or damping share them."""

    def __init__(self, y: Array, period: int) -> None:
        self.y, self.period = y, period
        self._seasonal: dict[int, tuple[Array, Array]] = {NONE: (y[:FIRST_VALUES], y[:0])}
        self._states: dict[tuple[int, int], Array] = {}

    def of(self, form: Form) -> Array:
        """The level, the growth if any, and all the seasons but the first, the latest first. NaN if there are none."""
        key = form.trend, form.season
        if key not in self._states:
            if form.season not in self._seasonal:
                self._seasonal[form.season] = self._adjusted(form.season)
            first_values, seasons = self._seasonal[form.season]
            self._states[key] = np.concatenate([_level_and_growth(first_values, form.trend), seasons])
        return self._states[key]

    @cached_property
    def filled(self) -> Array:
        if not np.isnan(self.y).any():
            return self.y
        return np.asarray(tsplug.diagnostics.interpolate(self.y, self.period))

    @cached_property
    def _trend(self) -> Array:
        """A centred moving average or, under three cycles, the line of a regression with one harmonic."""
        y, m = self.filled, self.period
        if len(y) >= 3 * m:
            weights = np.full(m + 1 - m % 2, 1 / m)
            weights[0] = weights[-1] = (1 if m % 2 else 0.5) / m
            return np.convolve(y, weights, "valid")
        t = np.arange(1.0, len(y) + 1)
        design = np.column_stack([t**0, t, np.cos(2 * np.pi * t / m), np.sin(2 * np.pi * t / m)][: 3 + (m > 2)])
        intercept, slope = (np.linalg.pinv(design) @ y)[:2]
        return intercept + slope * t

    def _adjusted(self, season: int) -> tuple[Array, Array]:
        """The first values without their season, and the seasonal states."""
        y, m, trend = self.filled, self.period, self._trend
        remove = np.subtract if season == ADDITIVE else np.divide
        count, margin = min(max(FIRST_VALUES, 2 * m), len(y)), (len(y) - len(trend)) // 2
        pattern = remove(y[margin : len(y) - margin], trend)
        if margin:
            seasons = np.arange(margin, len(y) - margin) % m
            figure = np.bincount(seasons, pattern) / np.bincount(seasons)
            pattern = remove(figure, figure.sum() / m)[np.arange(count) % m]
        if season == MULTIPLICATIVE:
            pattern = np.maximum(pattern, SMALLEST_INDEX)
        states = pattern[m - 1 : 0 : -1]
        if season == MULTIPLICATIVE and states.sum() > m:
            states = states / (states + SMALLEST_INDEX).sum()
        return remove(y[:count], pattern[:count]), states


def _level_and_growth(y: Array, trend: int) -> list[float]:
    """The mean of `y`, or a line through it."""
    values = y.tolist()
    if trend == NONE:
        return [float(y.sum(dtype=np.longdouble) / len(y))]
    known = [(t, value) for t, value in enumerate(values, 1) if not math.isnan(value)]
    if len(known) < 2:
        return [math.nan, math.nan]
    centre, mean = sum(t for t, _ in known) / len(known), sum(value for _, value in known) / len(known)
    slope = sum((t - centre) * (value - mean) for t, value in known) / sum((t - centre) ** 2 for t, _ in known)
    intercept = mean - slope * centre
    if trend == ADDITIVE:
        # A first forecast of zero would make a relative error infinite.
        return [intercept * (1 + 1e-3), slope * (1 - 1e-3)] if abs(intercept + slope) < 1e-8 else [intercept, slope]
    first = intercept + slope if abs(intercept + slope) >= 1e-8 else 1e-7
    growth = (intercept + 2 * slope) / first
    if growth >= 1e-8 and first / growth >= 1e-8:
        return [first / growth, min(growth, 1e10)]
    return [max(values[0], 1e-3), max(y[1] / y[0], 1e-3)]
