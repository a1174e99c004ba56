"""A fitted exponential smoothing model: what it holds, how it runs over a history, and how it forecasts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tsplug import Array, History, InputError, OneStep, Prediction, RRandom, checks
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, NONE, Form, Smoothing

LONGEST_TRACKED_SEASON = 400  # through gaps, as the covariance of its states grows with the square


@dataclass
class Smoother:
    form: Form
    smoothing: Smoothing
    initial: Array  # the level, the growth, and the seasons in the order of their use
    y: Array  # the training data, from which a history that begins later takes its first states
    coef: dict[str, float]
    estimated: int = 0  # the number of free parameters
    deviance: float = math.nan  # minus twice the log likelihood; NaN for a classical fit, which has none
    sigma2: float = math.nan
    label: str = ""
    notes: tuple[str, ...] = ()
    allows_for_gaps: bool = False  # a file from before this field keeps R's intervals

    def __post_init__(self) -> None:
        # The kernels check no bounds, and a state may come from a file.
        *kinds, damped, period = self.form
        period = checks.whole_number("The period", period, 1)
        error, trend, season = (checks.whole_number("A component", kind, NONE, MULTIPLICATIVE) for kind in kinds)
        self.form = Form(error, trend, season, checks.flag("damped", damped), period)
        self.smoothing, self.sigma2 = Smoothing._make(map(float, self.smoothing)), float(self.sigma2)
        if self.initial.shape != (2 + period,) or self.y.ndim != 1:
            raise InputError("The states of this exponential smoothing model do not match its period. Fit it again.")

    @property
    def classical(self) -> bool:
        return math.isnan(self.deviance)

    def smooth(self, y: Array, initial: Array) -> tuple[Array, ...]:
        """The one-step forecasts, levels, growths and seasons along `y`."""
        from tsplug_native.ets.kernels.recursion import smooth

        return smooth(self.form, self._gains, np.array(initial, float), np.array(y, float))

    def allow_for_gaps(self) -> None:
        """Estimate `sigma2` from the observed rows alone, each error scaled for the gaps before it."""
        self.allows_for_gaps = True
        if has_gaps(self.y) and not math.isnan(self.sigma2):
            squares = self._squares(self.y, self.smooth(self.y, self.initial)[0])
            freedom = np.count_nonzero(~np.isnan(squares)) - (0 if self.classical else len(self.coef))
            self.sigma2 = float(np.nansum(squares)) / max(int(freedom), 1)

    def run(self, history: History) -> tuple[Array, ...]:
        return self.smooth(history.y, self._states_at(history.offset))

    def innovations(self, y: Array, fitted: Array) -> Array:
        with np.errstate(all="ignore"):
            return (y - fitted) / fitted if self.form.error == MULTIPLICATIVE else y - fitted

    def one_step(self, history: History) -> OneStep:
        fitted = self.run(history)[0]
        sd = math.sqrt(self.variances(history, fitted, np.array([len(history)]))[0])
        if self.classical:
            return OneStep(fitted, None, sd * self._residual_unit(history.y, fitted))
        return OneStep(fitted, self.innovations(history.y, fitted), sd)

    def forecast(
        self, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...], npaths: int, seed: int
    ) -> Prediction:
        from tsplug_native.ets.kernels.moments import forecast_moments

        (fitted, *states), rows = self.run(history), np.array(origins, np.intp)
        if min(origins) < 0 or max(origins) > len(history):
            raise IndexError("The origins must lie within the history.")
        by_formula, variances = self.form.has_known_variance, self.variances(history, fitted, rows)
        mean, sd = forecast_moments(self.form, self.smoothing, variances, by_formula, tuple(states), rows, h)
        if not (by_formula or levels):
            return Prediction(mean)
        widening = self._widening(history, rows, h)
        if by_formula:
            return Prediction(mean, sd if widening is None else sd * widening)
        normal, bounds = (
            RRandom(seed).rnorm(checks.simulated_values(npaths, h)),
            np.empty((2, len(levels), *mean.shape)),
        )
        for place, (row, variance) in enumerate(zip(rows, variances, strict=True)):
            paths = self._paths(states, row, math.sqrt(variance) * normal.reshape(npaths, h))
            simulated = Prediction.of_paths(mean[place], paths, levels)
            bounds[:, :, place] = simulated.lower, simulated.upper
        return Prediction(mean, None, *(bounds if widening is None else mean + (bounds - mean) * widening))

    def simulate(self, history: History, innovations: Array) -> Array:
        """The future that each row of `innovations` leads to."""
        fitted, *states = self.run(history)
        paths = self._paths(states, len(history), innovations / self._residual_unit(history.y, fitted))
        widening = self._widening(history, np.array([len(history)], np.intp), paths.shape[1])
        # Gaps before the last cycle add little, and leave the paths R's.
        if widening is None or not has_gaps(history.y[-self.form.period :]):
            return paths
        mean = self.forecast(history, [len(history)], paths.shape[1], (), 0, 0).mean
        return mean + (paths - mean) * widening

    def variances(self, history: History, fitted: Array, origins: np.ndarray) -> Array:
        """`sigma2` at each origin. As in R, other data from the same start give it anew, if they are long enough."""
        variances, y, trained = np.full(len(origins), self.sigma2), history.y, len(self.y)
        same_start = self._begins(y)
        if history.offset == 0 and not (same_start and origins[0] == origins[-1] == trained):
            squares = np.append(np.nan, self._squares(y, fitted))
            freedom = np.cumsum(~np.isnan(squares))[origins] - len(self.coef) - 1
            anew = (freedom > 0) & ~(same_start & (origins == trained))
            variances[anew] = np.nancumsum(squares)[origins[anew]] / freedom[anew]
        return variances

    def _begins(self, y: Array) -> bool:
        """Whether `y` opens with the training data. Another processor may round their Box-Cox power otherwise."""
        start = y[: len(self.y)]
        if start.tobytes() == self.y.tobytes():
            return True
        rounding = 1e-12 * np.fmax.reduce(np.abs(self.y))
        return len(start) == len(self.y) and np.allclose(start, self.y, 0, rounding, equal_nan=True)

    @property
    def _gains(self) -> Smoothing:
        # Holt's beta acts on the change of level. R's intervals read it as ETS's, unconverted.
        smoothing = self.smoothing
        return smoothing._replace(beta=smoothing.alpha * smoothing.beta) if self.classical else smoothing

    def _paths(self, states: Sequence[Array], row: int, innovations: Array) -> Array:
        """A path ends in NaN once its multiplicative growth turns negative."""
        from tsplug_native.ets.kernels.recursion import sample_paths

        paths = np.array(innovations, float, order="C")
        sample_paths(self.form, self.smoothing, self._gathered(states, row), paths)
        return paths

    def _residual_unit(self, y: Array, fitted: Array) -> float:
        """The size of a residual over that of an innovation. A classical fit reports relative errors as absolute."""
        if not self.classical or self.form.error == ADDITIVE:
            return 1.0
        relative = np.nansum(self.innovations(y, fitted) ** 2)
        return math.sqrt(np.nansum((y - fitted) ** 2) / relative) if relative else 1.0

    def _squares(self, y: Array, fitted: Array) -> Array:
        """Of the innovations, each brought to the variance that it would have with no gap."""
        with np.errstate(over="ignore", invalid="ignore"):
            squares = self.innovations(y, fitted) ** 2
            return squares / self._inflation(y, np.empty(0, np.intp), 0)[0] if has_gaps(y) else squares

    def _widening(self, history: History, origins: np.ndarray, h: int) -> Array | None:
        """The factor that gaps, those of the training data before the history too, put on each forecast's spread."""
        y = np.append(self.y[: history.offset], history.y) if history.offset > 0 else history.y
        return (
            np.sqrt(self._inflation(y, origins + len(y) - len(history), h)[1])
            if self.allows_for_gaps and has_gaps(y)
            else None
        )

    def _inflation(self, y: Array, origins: np.ndarray, h: int) -> tuple[Array, Array]:
        from tsplug_native.ets.kernels.gaps import variance_inflation

        gains, period = self._gains, self.form.period
        if period > LONGEST_TRACKED_SEASON:
            gains, period = gains._replace(gamma=0.0), 1
        return variance_inflation(gains, period, np.array(y, float), origins, h)

    def _gathered(self, states: Sequence[Array], row: int) -> Array:
        levels, growths, seasons = states
        return np.concatenate([[levels[row], growths[row]], seasons[row : row + self.form.period]])

    def _states_at(self, offset: int) -> Array:
        """The states `offset` steps after the start of the training data. Outside those data, they follow the trend."""
        if offset == 0:
            return self.initial
        seen = min(max(offset, 0), len(self.y))
        states, unseen = self._gathered(self.smooth(self.y[:seen], self.initial)[1:], seen), offset - seen
        level, growth, phi = states[0], states[1], self.smoothing.phi if unseen > 0 else 1.0
        span, damping = (unseen, 1.0) if phi >= 1 else (phi * (1 - phi**unseen) / (1 - phi), phi**unseen)
        with np.errstate(over="ignore"):
            if self.form.trend == ADDITIVE:
                level, growth = level + span * growth, damping * growth
            elif self.form.trend == MULTIPLICATIVE:
                level, growth = level * growth**span, growth**damping
        return np.concatenate([[level, growth], np.roll(states[2:], -unseen)])


def has_gaps(y: Array) -> bool:
    return bool(np.count_nonzero(np.isnan(y)))
