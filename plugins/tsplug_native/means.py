"""Forecasts by the mean of the whole series or of its last values, with the intervals of R's `meanf`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from tsplug import (
    Abilities,
    Array,
    Batch,
    BoxCoxOption,
    Forecaster,
    Future,
    History,
    OneStep,
    Prediction,
    Summary,
    checks,
)
from tsplug_native.sampling import (
    TOO_SHORT_FOR_INTERVALS,
    Statistic,
    mean_and_variance,
    of_each,
    spans,
    student_intervals,
    with_estimation_error,
)

NON_SEASONAL_WIDTH = 3


class Sample(NamedTuple):
    mean: Statistic
    variance: Statistic
    size: Statistic

    @classmethod
    def of(cls, values: Array) -> Self:
        return cls(*mean_and_variance(values), values.shape[-1])

    def forecast(self, shape: tuple[int, ...], levels: tuple[float, ...]) -> Prediction:
        scale = np.sqrt(self.variance * (1 + 1 / self.size)) * np.ones((1,) * len(shape))
        return student_intervals(np.full(shape, self.mean), scale, self.size - 1, levels)

    def paths(self, innovations: Array) -> Array:
        return self.mean + with_estimation_error(innovations, np.full((innovations.shape[1], 1), self.size**-0.5))


@dataclass(frozen=True)
class Mean(BoxCoxOption, Forecaster):
    """The mean of the training data, as R's meanf."""

    abilities = Abilities(missing=True, intervals=True, thread_safe=True, vectorized=True, seasonal=False)
    r_twin = "r.mean"

    def learn(self, history: History) -> Sample:
        if not math.isnan((sample := Sample.of(history.y)).mean):
            return sample
        self.require_rows(history, 1)
        return Sample.of(_observed(history))._replace(size=len(history))  # R counts the gaps in the size

    def predict(self, state: Sample, history: History, future: Future) -> Prediction:
        return state.forecast((future.h,), future.levels)

    def learn_many(self, histories: Batch) -> Sample:
        mean, variance, size = of_each(histories, np.asarray, Sample.of, len(Sample._fields))
        return Sample(mean, variance, np.where(np.isnan(size), size, histories.lengths[:, None]))

    def predict_batch(self, state: Sample, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return state.forecast((len(histories), h), levels)

    def simulate(self, state: Sample, history: History, future: Future, innovations: Array) -> Array:
        return state.paths(innovations)

    def one_step(self, state: Sample, history: History) -> OneStep:
        return OneStep(np.full(len(history), state.mean))

    def describe(self, state: Sample, history: History) -> Summary:
        se = math.sqrt(state.variance / state.size)
        notes = (TOO_SHORT_FOR_INTERVALS,) if math.isnan(se) else ()
        return Summary("Mean", {"mean": float(state.mean)}, {"mean": se}, float(state.variance), notes=notes)


@dataclass(frozen=True)
class WindowMean(BoxCoxOption, Forecaster):
    """The mean of the last `width` observed values: by default one cycle, or three values if there is no season."""

    width: int | None = None

    abilities = Abilities(missing=True, intervals=True, thread_safe=True, vectorized=True, seasonal=False)
    r_twin = "r.window_mean"

    def __post_init__(self) -> None:
        if self.width is not None:
            self.set_checked(width=checks.whole_number("width", self.width, 1))

    def can(self) -> Abilities:
        return replace(self.abilities, intervals=False) if self.width == 1 else self.abilities

    def learn(self, history: History) -> int:
        return len(self._window(history, self._width(history)))

    def predict(self, state: int, history: History, future: Future) -> Prediction:
        return self._forecast(Sample.of(self._window(history, state)), (future.h,), future.levels)

    def learn_many(self, histories: Batch) -> int:
        return self._width(histories[0])

    def predict_batch(self, state: int, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        if len(histories) * state <= 2 * len(histories.panel.rows):  # the windows hardly overlap
            windows = histories.values_at(np.arange(-state, 0)).swapaxes(1, 2)
            windows = _last_observed(histories, state) if np.isnan(windows).any() else windows
            return self._forecast(Sample.of(windows), (len(histories), h), levels)
        return histories.by_series(
            h, lambda history, origins: self._forecast(self._moving(history, origins, state), (len(origins), h), levels)
        )

    def simulate(self, state: int, history: History, future: Future, innovations: Array) -> Array | None:
        return Sample.of(self._window(history, state)).paths(innovations) if state > 1 else None

    def one_step(self, state: int, history: History) -> OneStep:
        windows = self._moving(history, range(len(history) + 1), state)
        return OneStep(windows.mean[:-1], sd=math.sqrt(windows.variance[-1, 0]) if state > 1 else None)

    def describe(self, state: int, history: History) -> Summary:
        return Summary(f"Mean of the last {state} values")

    def unpack(self, packed: Any) -> int:
        return checks.whole_number("width", packed, 1)

    def _width(self, history: History) -> int:
        return self.width or (history.period if history.period > 1 else NON_SEASONAL_WIDTH)

    def _window(self, history: History, width: int) -> Array:
        window = history.y[-width:]
        if len(window) == width and not np.count_nonzero(np.isnan(window)):
            return window
        self.require_rows(history, width)
        return _observed(history)[-width:]

    def _moving(self, history: History, origins: Sequence[int], width: int) -> Sample:
        seen = np.concatenate([[0], np.cumsum(~np.isnan(history.y))])[np.asarray(origins)]
        with np.errstate(over="ignore", invalid="ignore"):  # a variance may overflow where the mean does not
            mean, variance = _moving_moments(_observed(history), width)
        return Sample(mean[seen, None], variance[seen, None], width)

    def _forecast(self, window: Sample, shape: tuple[int, ...], levels: tuple[float, ...]) -> Prediction:
        return window.forecast(shape, levels if window.size > 1 else ())


def _observed(history: History) -> Array:
    return history.y[~np.isnan(history.y)]


def _last_observed(histories: Batch, width: int) -> Array:
    """The last `width` observed values of each history, as (histories, 1, width), with NaN for those that it lacks."""
    y = histories.panel.rows.y
    known = np.flatnonzero(y == y)
    starts, stops = known.searchsorted(spans(histories))[..., None, None]
    places = stops + np.arange(-width, 0)
    return np.append(y[known], np.nan)[np.where(places >= starts, places, -1)]


def _moving_moments(y: Array, width: int) -> tuple[Array, Array]:
    """The mean and variance of the `width` values before each position from 0 to len(y), in linear time.

    Each window is the tail of one block plus the head of the next (van Herk 1992). Unlike a running sum, this
    never subtracts a value that has left, so an outlier leaves no rounding error behind.
    """
    blocks = np.concatenate([np.full(width, np.nan), y, np.zeros(width - len(y) % width)]).reshape(-1, width)
    centres = blocks[:-1, -1:]  # the one value that all the windows across a block's end share
    tails, heads = blocks[:-1] - centres, np.hstack([np.zeros_like(centres), blocks[1:, :-1] - centres])
    sums, squares = (
        np.cumsum(tails[:, ::-1] ** power, axis=1)[:, ::-1] + np.cumsum(heads**power, axis=1) for power in (1, 2)
    )
    variance = np.maximum(squares - sums**2 / width, 0) / max(width - 1, 1)
    return (centres + sums / width).ravel(), variance.ravel()
