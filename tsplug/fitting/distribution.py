"""The distribution of one forecast, on arrays: its intervals, quantiles, paths and total."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tsplug.contract.history import Array, Future, History
from tsplug.contract.prediction import Prediction
from tsplug.fitting.conformal import Calibration, Intervals
from tsplug.fitting.sampling import Sampling
from tsplug.fitting.trained import Trained

NO_WIDTH = "The intervals have no width, because the rows that they come from show no error. Later values may."
NO_BOUNDS = "The model gave no interval, for want of data."


@dataclass(eq=False)
class Distribution:
    """Its bounds are the model's own, or bootstrapped, or conformal. Each part is computed when it is first read."""

    trained: Trained
    history: History
    future: Future
    calibration: Callable[[], Calibration]  # called only for a model with no intervals, since it trains again
    sampling: Sampling

    def __post_init__(self) -> None:
        self._own = self._predict(self.future.levels)
        self.prediction = self._own if self.sampling.floor is None else self._own.transformed(self.sampling.floored)

    @cached_property
    def intervals(self) -> Intervals:
        return self._bounds(self._own, self.future.levels)

    @cached_property
    def paths(self) -> Array:
        """(paths, h, targets)."""
        return self.sampling.floored(self._free_paths)

    @cached_property
    def _free_paths(self) -> Array:
        trained, history, future, sampling = self.trained, self.history, self.future, self.sampling

        def simulated(innovations: Array) -> Array | None:
            return trained.simulate(history, future, innovations)

        paths = None
        if trained.model.can().intervals:
            paths = simulated(sampling.innovations(*trained.one_step_with_sd(history)[1:], future.h))
        return self.calibration().paths(self._own.mean, history, simulated, sampling) if paths is None else paths

    def quantiles(self, probabilities: tuple[float, ...]) -> tuple[Array, dict[float, str]]:
        """The bounds of the matching intervals, as (probabilities, h, targets), and why any are missing."""
        wanted = [level_bounded_at(each) for each in probabilities]
        # A bias adjustment reads the widest level, and R takes levels that are all below 1 for fractions.
        levels = tuple(sorted({*wanted, 50}))
        lower, upper, shortfalls = self._bounds(self._predict(levels), levels)
        rows = [levels.index(level) for level in wanted]
        sides = np.sign(np.subtract(probabilities, 0.5))[:, None, None]
        found = np.where(sides < 0, lower[rows], upper[rows])
        return found, {level: why for level, why in shortfalls.items() if level in wanted}

    def total(self) -> Prediction:
        """The sum over the horizon, as (targets,), with its bounds."""
        mean, levels = self.prediction.mean.sum(axis=0), self.future.levels
        return Prediction.of_paths(mean, self._sums() if levels else mean[None], levels)

    def _sums(self) -> Array:
        """Where the forecast is above the floor, the dips below it count: they offset the rises, as in its mean."""
        if (floor := self.sampling.floor) is None:
            return self.paths.sum(axis=1)
        sums = np.where(self._own.mean > floor, self._free_paths, self.paths).sum(axis=1)
        return np.maximum(sums, floor * self.future.h)

    def cautions(self) -> list[str]:
        """On the widest interval, where it is empty or unknown, and no shortfall says so."""
        lower, upper, shortfalls = self.intervals
        lower, upper = lower[-1:], upper[-1:]
        closed, unknown = (lower == upper) & (upper != self.sampling.floor), np.isnan(upper).any() and not shortfalls
        return [NO_WIDTH] * bool(closed.any()) + [NO_BOUNDS] * bool(unknown)

    def _predict(self, levels: tuple[float, ...]) -> Prediction:
        future, bootstrap = self.future, self.sampling.bootstrap
        if bootstrap or levels is not future.levels:
            future = future._replace(levels=() if bootstrap else levels)
        prediction = self.trained.predict(self.history, future)
        return Prediction(prediction.mean) if bootstrap else prediction

    def _bounds(self, own: Prediction, levels: tuple[float, ...]) -> Intervals:
        if not levels:
            return Intervals(np.empty((0, *own.mean.shape)), np.empty((0, *own.mean.shape)), {})
        if self.sampling.bootstrap:
            own = Prediction.of_paths(own.mean, self.paths, levels)
        if own.lower is None or own.upper is None:
            lower, upper, shortfalls = self.calibration().around(own.mean, levels, self.history, len(self.history))
        else:
            lower, upper, shortfalls = own.lower, own.upper, {}
        if np.count_nonzero(upper == np.inf):
            shortfalls = unbounded(levels, upper) | shortfalls
        return Intervals(self.sampling.floored(lower), self.sampling.floored(upper), shortfalls)


def level_bounded_at(probability: float) -> float:
    """The level of the interval that has this quantile as a bound."""
    return round(abs(200 * probability - 100), 10)


def unbounded(levels: tuple[float, ...], upper: Array) -> dict[float, str]:
    """A note for each level that has an infinite bound among `upper`, whose first axis is for the levels."""
    return {
        level: f"The {level:g}% interval has no upper limit at some steps. Forecast fewer steps or, if the Box-Cox "
        "power is negative, set one of 0 or more."
        for level, bounds in zip(levels, upper, strict=True)
        if (bounds == np.inf).any()
    }
