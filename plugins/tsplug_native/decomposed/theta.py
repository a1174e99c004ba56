"""The Theta method (Assimakopoulos and Nikolopoulos 2000), as smoothing with drift (Hyndman and Billah 2003)."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

import tsplug
from tsplug import (
    Abilities,
    Array,
    Batch,
    BoxCoxOption,
    Departure,
    Future,
    History,
    OneStep,
    Prediction,
    Summary,
    Trained,
)
from tsplug.specs.decomposed import ThetafSpec
from tsplug_native.ets import Ses
from tsplug_native.sampling import fraction_notes

SEASONAL_Z = 1.6448536269514722  # a two-sided test at 10%
CONSTANT = 1.5e-8  # the relative range within which R takes a series for a constant
SMALLEST_INDEX = 1e-4
SMALLEST_ALPHA = 1e-10
SES = Ses()

ZERO_INDEX = "As in R, the season was left out, since one of its indices is zero. stlf can model it."
GAPS = Departure("Unlike R, which refuses gaps in seasonal data, the fit passed over them.")
BIAS = Departure("Unlike R, whose thetaf ignores biasadj when it forecasts, the forecasts are means.", "mean")
ADDITIVE = Departure(
    "Unlike R, which divides by a trend or by seasonal indices that change sign, the season is additive.",
    Departure.NUMBERS,
)


@dataclass
class Season:
    indices: Array  # from the first training row on; none where there is no season
    additive: bool = False
    notes: tuple[str, ...] = ()

    def removed(self, history: History) -> History:
        if not len(self.indices):
            return history
        own = self._at(history, np.arange(len(history)))
        return history.with_values(history.y - own if self.additive else history.y / own)

    def restored(self, values: Array, history: History, rows: np.ndarray) -> Array:
        if not len(self.indices):
            return values
        return values + self._at(history, rows) if self.additive else values * self._at(history, rows)

    def _at(self, history: History, rows: np.ndarray) -> Array:
        return self.indices[(history.offset + rows) % len(self.indices)]


@dataclass
class ThetaState:
    season: Season
    smoother: Trained  # of the seasonally adjusted series
    alpha: float
    drift: float

    def forecast(self, level: Prediction, history: History, origins: np.ndarray | int) -> Prediction:
        """The forecasts after `origins` rows, given those of the smoother. As in R, the season leaves `sd` as it is."""
        steps = np.arange(level.mean.shape[-2])
        lag = (1 - (1 - self.alpha) ** origins) / self.alpha  # of the smoothed level behind a straight line
        mean = level.mean[..., 0] + self.drift * (steps + lag)
        return Prediction(self.season.restored(mean, history, origins + steps), level.sd)

    def forecast_origins(self, history: History, origins: list[int], h: int) -> Prediction:
        level = self.smoother.predict_origins(self.season.removed(history), origins, h)
        return self.forecast(level, history, np.array(origins)[:, None])


@dataclass(frozen=True)
class Thetaf(ThetafSpec, BoxCoxOption):
    """The Theta method: simple exponential smoothing plus half the linear trend, as R's thetaf."""

    abilities = Abilities(missing=True, intervals=True, thread_safe=True)
    r_twin = "r.thetaf"

    def learn(self, history: History) -> ThetaState:
        self.require_rows(history, 2)
        season = classical_season(history.y, history.period)
        adjusted = season.removed(history)
        smoother = SES.train(adjusted)
        alpha = max(smoother.state.smoothing.alpha, SMALLEST_ALPHA)
        return ThetaState(season, smoother, alpha, _slope(adjusted.y) / 2)

    def predict(self, state: ThetaState, history: History, future: Future) -> Prediction:
        level = state.smoother.predict(state.season.removed(history), future)
        return state.forecast(level, history, len(history))

    def predict_batch(self, state: ThetaState, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return histories.by_series(h, partial(state.forecast_origins, h=h))

    def simulate(self, state: ThetaState, history: History, future: Future, innovations: Array) -> Array:
        """The smoother's errors about the forecast, which is what the intervals describe."""
        adjusted = state.season.removed(history)
        level = state.smoother.predict(adjusted, future)
        errors = np.asarray(state.smoother.simulate(adjusted, future, np.atleast_3d(innovations))) - level.mean
        return state.forecast(level, history, len(history)).mean + errors[..., 0]

    def one_step(self, state: ThetaState, history: History) -> OneStep:
        """As in R, the fitted values leave out the drift."""
        smoothed, _, sd = state.smoother.one_step_with_sd(state.season.removed(history))
        return OneStep(state.season.restored(smoothed[:, 0], history, np.arange(len(history))), sd=sd)

    def notes(self, state: ThetaState, history: History) -> tuple[str, ...]:
        notes = [*state.season.notes, *state.smoother.notes]
        if len(state.season.indices):
            notes += fraction_notes(history.frequency, history.period)
        if history.frequency > 1 and np.isnan(history.y).any():
            notes.append(GAPS)
        if self.biasadj and self.box_cox is not None:
            notes.append(BIAS)
        return tuple(notes)

    def describe(self, state: ThetaState, history: History) -> Summary:
        return Summary(
            "Theta",
            {"alpha": state.alpha, "drift": state.drift},
            sigma2=state.smoother.summary.sigma2,
            notes=self.notes(state, history),
        )


def classical_season(y: Array, period: int) -> Season:
    """The indices of a classical decomposition, if the autocorrelation at one cycle is significant."""
    observed, none = y[y == y], np.empty(0)
    if period == 1 or len(observed) <= 2 * period:
        return Season(none)
    lowest, highest = observed.min(), observed.max()
    if highest - lowest <= CONSTANT * abs(highest) or not _is_seasonal(y, period, len(observed)):
        return Season(none)
    if len(observed) < len(y):
        y = tsplug.diagnostics.interpolate(y, period).to_numpy()
    with np.errstate(divide="ignore", invalid="ignore"):
        indices = tsplug.diagnostics.seasonal_figure(y, period, multiplicative=True)
    if lowest < 0 < highest:
        trend = tsplug.diagnostics.ma(y, period)
        if trend.min() <= 0 <= trend.max() or indices.min() < 0:
            return Season(tsplug.diagnostics.seasonal_figure(y, period), True, (ADDITIVE,))
    return Season(indices) if indices.min() >= SMALLEST_INDEX else Season(none, notes=(ZERO_INDEX,))


def _is_seasonal(y: Array, period: int, count: int) -> bool:
    """By Bartlett's (1946) standard error, which allows for the correlations at the shorter lags."""
    correlations = tsplug.diagnostics.acf(y, period).to_numpy()
    shorter = np.nan_to_num(correlations[1:-1]) if count < len(y) else correlations[1:-1]
    return bool(abs(correlations[-1]) > SEASONAL_Z * math.sqrt((1 + 2 * shorter @ shorter) / count))


def _slope(y: Array) -> float:
    rows = np.flatnonzero(y == y)
    time = rows - rows.sum() / len(rows)
    return float((time / (time @ time)) @ y[rows])
