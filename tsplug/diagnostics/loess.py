"""STL on plain arrays, for one season or several, with R's defaults."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.errors import InputError

MAX_PASSES = 1_000
FIRST_WINDOW, WINDOW_STEP = 11, 4  # the seasonal windows of R's mstl

Smoother = tuple[int, int, int]  # an odd window, a degree and a jump


@dataclass(frozen=True)
class Stl:
    """The parameters of R's `stl`, but for the seasonal window."""

    s_degree: int = 0
    t_window: int | None = None
    t_degree: int = 1
    l_window: int | None = None
    l_degree: int | None = None
    s_jump: int | None = None
    t_jump: int | None = None
    l_jump: int | None = None
    robust: bool = False
    inner: int | None = None
    outer: int | None = None

    def one_season(self, y: Array, frequency: float, s_window: int | str) -> tuple[Array, Array]:
        """The season and the trend of a series without gaps (Cleveland, Cleveland, McRae and Terpenning 1990)."""
        from tsplug.diagnostics.kernels.loess import stl_passes
        from tsplug.diagnostics.kernels.robustness import bisquare_weights

        periodic = isinstance(s_window, str) and bool(checks.choice("s_window (or a number)", s_window, ["periodic"]))
        span = 10 * len(y) + 1 if periodic else checks.whole_number("s_window", s_window, 2)
        smoothers, (inner, outer) = self._smoothers(frequency, span, periodic), self._passes()
        y, period = np.array(y), int(frequency)
        weights, seasonal, trend = np.empty(len(y)), np.empty(len(y)), np.zeros(len(y))
        work = np.empty((5, len(y) + 2 * period))
        for done in range(outer + 1):
            if done:
                bisquare_weights(y, seasonal, trend, weights)
            stl_passes(y, weights, period, *smoothers, inner, done > 0, seasonal, trend, work)
        return repeated(_season_means(seasonal, period), len(y)) if periodic else seasonal, trend

    def seasons(
        self, y: Array, periods: Sequence[float], s_window: Any = None, iterate: int = 2
    ) -> tuple[Array, Array]:
        """A row for each season, and the trend, by backfitting (Bandara, Hyndman and Bergmeir 2021)."""
        windows, seasons = _season_windows(s_window, len(periods)), np.zeros((len(periods), len(y)))
        for _ in range(iterate if len(periods) > 1 else 1):
            for season, period, window in zip(seasons, periods, windows, strict=False):
                y = y + season
                season[:], trend = self.one_season(y, period, window)
                y -= season
        return seasons, trend

    def _smoothers(self, frequency: float, span: int, periodic: bool) -> tuple[Smoother, Smoother, Smoother]:
        t_window = math.ceil(1.5 * frequency / (1 - 1.5 / span)) | 1 if self.t_window is None else self.t_window
        l_window = round(frequency) | 1 if self.l_window is None else self.l_window
        return (
            _smoother("s", span, 0 if periodic else self.s_degree, self.s_jump),
            _smoother("t", t_window, self.t_degree, self.t_jump),
            _smoother("l", l_window, self.t_degree if self.l_degree is None else self.l_degree, self.l_jump),
        )

    def _passes(self) -> tuple[int, int]:
        inner, outer = (1, 15) if checks.flag("robust", self.robust) else (2, 0)
        return (
            inner if self.inner is None else checks.whole_number("inner", self.inner, 1, MAX_PASSES),
            outer if self.outer is None else checks.whole_number("outer", self.outer, 0, MAX_PASSES),
        )


def _season_means(values: Array, period: int) -> Array:
    cycles, rest = divmod(len(values), period)
    totals = values[: cycles * period].reshape(cycles, period).sum(axis=0)
    totals[:rest] += values[cycles * period :]
    return totals / (cycles + (np.arange(period) < rest))


def repeated(figure: Array, length: int) -> Array:
    return figure[None].repeat(length // len(figure) + 1, axis=0).ravel()[:length]


def _smoother(letter: str, window: int, degree: int, jump: int | None) -> Smoother:
    window = checks.whole_number(f"{letter}_window", window, 1, 10 * checks.MAX_ROWS + 1)
    jump = math.ceil(window / 10) if jump is None else checks.whole_number(f"{letter}_jump", jump, 1)
    return max(3, window) | 1, checks.whole_number(f"{letter}_degree", degree, 0, 1), jump


def _season_windows(given: Any, count: int) -> Sequence[Any]:
    if given is None:
        return [FIRST_WINDOW + WINDOW_STEP * place for place in range(count)]
    windows = checks.listed(given)
    if len(windows) != 1 and len(windows) < count:
        raise InputError(f"s_window has {len(windows)} values for {count} seasons. Give one, or one for each season.")
    return windows * count
