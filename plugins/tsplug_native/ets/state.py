"""A fitted exponential smoothing model: what it holds, how it runs over a history, and how it forecasts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tsplug import Array, History, InputError, OneStep, Prediction
from tsplug_native.ets.form import ADDITIVE, MULTIPLICATIVE, Form, Smoothing
from tsplug_native.ets.simulation import normal_draws

MAX_SIMULATED = 50_000_000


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
        if self.form.period < 1 or self.initial.shape != (2 + self.form.period,) or self.y.ndim != 1:
            raise InputError("The states of this exponential smoothing model do not match its period. Fit it again.")

    @property
    def classical(self) -> bool:
        return math.isnan(self.deviance)

    def smooth(self, y: Array, initial: Array) -> tuple[Array, ...]:
        from tsplug_native.ets.kernels.recursion import smooth

        smoothing = self.smoothing
        if self.classical:  # Holt's beta acts on the change of level. R's intervals read it as ETS's, unconverted.
            smoothing = smoothing._replace(beta=smoothing.alpha * smoothing.beta)
        return smooth(self.form, smoothing, initial, np.array(y))

    def run(self, history: History) -> tuple[Array, ...]:
        """The one-step forecasts, levels, growths and seasons along `history`."""
        return self.smooth(history.y, self._states_at(history.offset))

    def innovations(self, y: Array, fitted: Array) -> Array:
        with np.errstate(all="ignore"):
            return (y - fitted) / fitted if self.form.error == MULTIPLICATIVE else y - fitted

    def sum_of_squares(self) -> float:
        """Of the innovations in the training data."""
        errors = self.innovations(self.y, self.smooth(self.y, self.initial)[0])[~np.isnan(self.y)]
        return float(errors.dot(errors))

    def training_deviance(self) -> float:
        """Minus twice the log likelihood, but for a constant."""
        deviance = len(self.y) * np.log(self.sum_of_squares())
        if self.form.error == MULTIPLICATIVE:
            deviance += 2 * np.log(np.abs(self.smooth(self.y, self.initial)[0])).sum()
        return float(deviance)

    def one_step(self, history: History) -> OneStep:
        fitted = self.run(history)[0]
        return OneStep(fitted, None if self.classical else self.innovations(history.y, fitted))

    def forecast(
        self, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...], npaths: int, seed: int
    ) -> Prediction:
        from tsplug_native.ets.kernels.moments import forecast_moments

        states, rows = self.run(history)[1:], np.arange(len(history) + 1)[np.asarray(origins)]
        mean, sd = forecast_moments(self.form, self.smoothing, self.sigma2, states, rows, h)
        if self.form.has_known_variance:
            return Prediction(mean, sd)
        if not levels:
            return Prediction(mean)
        if npaths * h > MAX_SIMULATED:
            raise InputError(
                f"The intervals of {self.form.label} are simulated, and npaths times h may be {MAX_SIMULATED:,} at "
                f"most, not {npaths * h:,}. Lower either, or pass level=None."
            )
        innovations = math.sqrt(self.sigma2) * normal_draws(seed, npaths * h).reshape(npaths, h)
        bounds = [self._quantiles(self._gathered(states, row), innovations, levels) for row in rows]
        return Prediction(mean, None, *np.stack(bounds, axis=2))

    def _quantiles(self, initial: Array, innovations: Array, levels: tuple[float, ...]) -> Array:
        from tsplug_native.ets.kernels.recursion import sample_paths

        paths = innovations.copy()
        sample_paths(self.form, self.smoothing, initial, paths)
        # A path ends in NaN once its multiplicative growth turns negative.
        quantile = np.nanquantile if np.isnan(paths[:, -1]).any() else np.quantile
        return quantile(paths, 0.5 + np.outer([-1, 1], levels) / 200, axis=0, method="median_unbiased")

    def _gathered(self, states: Sequence[Array], row: int) -> Array:
        levels, growths, seasons = states
        return np.concatenate([[levels[row], growths[row]], seasons[row : row + self.form.period]])

    def _states_at(self, offset: int) -> Array:
        """The states `offset` steps after the start of the training data."""
        if offset == 0:
            return self.initial
        if offset > 0:
            before = np.concatenate([self.y[:offset], np.full(max(offset - len(self.y), 0), np.nan)])
            return self._gathered(self.smooth(before, self.initial)[1:], offset)
        level, growth = self.initial[:2]
        if self.form.trend == ADDITIVE:
            level += offset * growth
        elif self.form.trend == MULTIPLICATIVE:
            level *= growth**offset
        return np.concatenate([[level, growth], np.roll(self.initial[2:], -offset)])
