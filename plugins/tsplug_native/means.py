"""Forecasts by the mean of the whole series or of its last values, with the intervals of R's `meanf`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from tsplug import Abilities, Array, BoxCoxOption, Forecaster, Future, History, OneStep, Prediction, Summary, checks
from tsplug_native.sampling import (
    TOO_SHORT_FOR_INTERVALS,
    Statistic,
    mean_and_variance,
    student_intervals,
    whole_period,
)

NON_SEASONAL_WIDTH = 3


class Sample(NamedTuple):
    mean: Statistic
    variance: Statistic
    size: int

    @classmethod
    def of(cls, values: Array) -> Self:
        return cls(*mean_and_variance(values), values.shape[-1])

    def forecast(self, shape: tuple[int, ...], levels: tuple[float, ...]) -> Prediction:
        scale = np.sqrt(self.variance * (1 + 1 / self.size)) * np.ones((1,) * len(shape))
        return student_intervals(np.full(shape, self.mean), scale, self.size - 1, levels)


@dataclass(frozen=True)
class Mean(BoxCoxOption, Forecaster):
    """The mean of the training data, as R's meanf."""

    abilities = Abilities(missing=True, intervals=True, thread_safe=True)
    r_twin = "r.mean"

    def learn(self, history: History) -> Sample:
        if not math.isnan((sample := Sample.of(history.y)).mean):
            return sample
        self.require_rows(history, 1)
        return Sample.of(_observed(history))._replace(size=len(history))  # R counts the gaps in the size

    def predict(self, state: Sample, history: History, future: Future) -> Prediction:
        return state.forecast((future.h,), future.levels)

    def predict_origins(
        self, state: Sample, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...]
    ) -> Prediction:
        return state.forecast((len(origins), h), levels)

    def forecast_stack(self, stack: Array, frequency: float, future: Future) -> Prediction:
        return Sample.of(stack[:, None]).forecast((len(stack), future.h), future.levels)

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

    abilities = Abilities(missing=True, intervals=True, thread_safe=True)
    r_twin = "r.window_mean"

    def __post_init__(self) -> None:
        if self.width is not None:
            self.set_checked(width=checks.whole_number("width", self.width, 1))

    def can(self) -> Abilities:
        return replace(self.abilities, intervals=False) if self.width == 1 else self.abilities

    def learn(self, history: History) -> int:
        return len(self._window(history, self._width(history.frequency)))

    def predict(self, state: int, history: History, future: Future) -> Prediction:
        return self._forecast(Sample.of(self._window(history, state)), (future.h,), future.levels)

    def predict_origins(
        self, state: int, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...]
    ) -> Prediction:
        seen = np.concatenate([[0], np.cumsum(~np.isnan(history.y))])[np.asarray(origins)]
        with np.errstate(over="ignore", invalid="ignore"):  # a variance may overflow where the mean does not
            mean, variance = _moving_moments(_observed(history), state)
        return self._forecast(Sample(mean[seen, None], variance[seen, None], state), (len(origins), h), levels)

    def forecast_stack(self, stack: Array, frequency: float, future: Future) -> Prediction | None:
        width = self._width(frequency)
        if stack.shape[1] < width:
            return None
        return self._forecast(Sample.of(stack[:, None, -width:]), (len(stack), future.h), future.levels)

    def describe(self, state: int, history: History) -> Summary:
        return Summary(f"Mean of the last {state} values")

    def unpack(self, packed: Any) -> int:
        return checks.whole_number("width", packed, 1)

    def _width(self, frequency: float) -> int:
        period = whole_period(frequency)
        return self.width or (period if period > 1 else NON_SEASONAL_WIDTH)

    def _window(self, history: History, width: int) -> Array:
        window = history.y[-width:]
        if len(window) == width and not np.count_nonzero(np.isnan(window)):
            return window
        self.require_rows(history, width)
        return _observed(history)[-width:]

    def _forecast(self, window: Sample, shape: tuple[int, ...], levels: tuple[float, ...]) -> Prediction:
        return window.forecast(shape, levels if window.size > 1 else ())


def _observed(history: History) -> Array:
    return history.y[~np.isnan(history.y)]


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
