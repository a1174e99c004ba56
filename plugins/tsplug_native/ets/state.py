"""A fitted exponential smoothing model: what it holds, how it runs over a history, and how it forecasts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tsplug import Array, History, InputError, OneStep, Prediction, checks
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, NONE, Form, Smoothing
from tsplug_native.ets.simulation import normal_innovations, simulated_bounds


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

        smoothing = self.smoothing
        if self.classical:  # Holt's beta acts on the change of level. R's intervals read it as ETS's, unconverted.
            smoothing = smoothing._replace(beta=smoothing.alpha * smoothing.beta)
        return smooth(self.form, smoothing, np.array(initial, float), np.array(y, float))

    def run(self, history: History) -> tuple[Array, ...]:
        return self.smooth(history.y, self._states_at(history.offset))

    def innovations(self, y: Array, fitted: Array) -> Array:
        with np.errstate(all="ignore"):
            return (y - fitted) / fitted if self.form.error == MULTIPLICATIVE else y - fitted

    def one_step(self, history: History) -> OneStep:
        fitted = self.run(history)[0]
        return OneStep(fitted, None if self.classical else self.innovations(history.y, fitted))

    def forecast(
        self, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...], npaths: int, seed: int
    ) -> Prediction:
        from tsplug_native.ets.kernels.moments import forecast_moments

        states, rows = self.run(history)[1:], np.array(origins, np.intp)
        if rows.min() < 0 or rows.max() > len(history):
            raise IndexError("The origins must lie within the history.")
        known_variance = self.form.has_known_variance
        mean, sd = forecast_moments(self.form, self.smoothing, self.sigma2, known_variance, states, rows, h)
        if known_variance or not levels:
            return Prediction(mean, sd if known_variance else None)
        innovations = normal_innovations(self.sigma2, npaths, h, seed)
        at_origins = (self._gathered(states, row) for row in rows)
        return Prediction(mean, None, *simulated_bounds(self.form, self.smoothing, at_origins, innovations, levels))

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
