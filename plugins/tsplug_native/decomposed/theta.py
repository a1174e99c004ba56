"""The Theta method (Assimakopoulos and Nikolopoulos 2000), as smoothing with drift (Hyndman and Billah 2003)."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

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
    trailing_gaps,
)
from tsplug.specs.decomposed import ThetafSpec
from tsplug_native.decomposed.season import Season, classical_indices, classical_season
from tsplug_native.ets import Ses
from tsplug_native.ets.rows import ses_of_rows, suits_ses
from tsplug_native.ets.state import has_gaps
from tsplug_native.sampling import Statistic, fraction_notes

SMALLEST_ALPHA = 1e-10
LONGEST_IN_BATCH = 2_000  # rows; a longer series gains nothing from company
SES = Ses()

GAPS = Departure("Unlike R, which refuses gaps in seasonal data, the fit passed over them.")
LAST_GAP = Departure("Unlike R, the drift goes on through the gap at the end.", Departure.FORECASTS)
BIAS = Departure("Unlike R, whose thetaf ignores biasadj when it forecasts, the forecasts are means.", "mean")


@dataclass
class ThetaState:
    season: Season
    smoother: Trained  # of the seasonally adjusted series
    alpha: float
    drift: float

    def forecast(self, level: Prediction, history: History, origins: np.ndarray | int) -> Prediction:
        """The forecasts after `origins` rows, given those of the smoother. As in R, the season leaves `sd` as it is."""
        steps = np.arange(level.mean.shape[-2])
        gaps = trailing_gaps(history.y, origins) if has_gaps(history.y) else 0  # through which the level stood still
        mean = level.mean[..., 0] + self.drift * (steps + gaps + _lag(self.alpha, origins - gaps))
        return Prediction(self.season.restored(mean, history, origins + steps), level.sd)

    def forecast_origins(self, history: History, origins: list[int], h: int) -> Prediction:
        level = self.smoother.predict_origins(self.season.removed(history), origins, h)
        return self.forecast(level, history, np.array(origins)[:, None])


class ThetaBatch(NamedTuple):
    """The fits of a batch, a row for each history. They are NaN for the odd ones, which are then learned alone."""

    indices: Array  # of the cycle ahead
    level: Array
    alpha: Array
    sigma2: Array
    drift: Array

    def forecast(self, lengths: np.ndarray, h: int) -> Prediction:
        steps = np.arange(h)
        mean = self.level + self.drift * (steps + _lag(np.maximum(self.alpha, SMALLEST_ALPHA), lengths[:, None]))
        season = self.indices[:, steps % self.indices.shape[1]]
        return Prediction(mean * season, np.sqrt(self.sigma2 * (1 + steps * self.alpha**2)))


@dataclass(frozen=True)
class Thetaf(ThetafSpec, BoxCoxOption):
    """The Theta method: simple exponential smoothing plus half the linear trend, as R's thetaf."""

    abilities = Abilities(missing=True, intervals=True, thread_safe=True, vectorized=True)
    r_twin = "r.thetaf"

    def learn(self, history: History) -> ThetaState:
        self.require_rows(history, 2)
        season = classical_season(history.y, history.period)
        adjusted = season.removed(history)
        smoother = SES.train(adjusted)
        alpha = max(smoother.state.smoothing.alpha, SMALLEST_ALPHA)
        rows = np.flatnonzero(adjusted.y == adjusted.y)
        return ThetaState(season, smoother, alpha, float(_slope(adjusted.y[rows], rows)) / 2)

    def learn_many(self, histories: Batch) -> ThetaBatch:
        period = histories[0].period
        indices, figures = np.full((len(histories), period), np.nan), np.full((4, len(histories), 1), np.nan)
        for places, stack in histories.stacks():
            n = stack.shape[1]
            if n <= LONGEST_IN_BATCH and (plain := suits_ses(stack)).any():
                rows = np.arange(n)
                seasons = classical_indices(stack[plain], period)
                adjusted, own = stack[plain] / seasons[:, rows % period], places[plain]
                indices[own] = seasons[:, (n + np.arange(period)) % period]
                figures[:, own, 0] = *ses_of_rows(adjusted), _slope(adjusted, rows) / 2
        return ThetaBatch(indices, *figures)

    def predict(self, state: ThetaState, history: History, future: Future) -> Prediction:
        level = state.smoother.predict(state.season.removed(history), future)
        return state.forecast(level, history, len(history))

    def predict_batch(
        self, state: ThetaState | ThetaBatch, histories: Batch, h: int, levels: tuple[float, ...]
    ) -> Prediction:
        if isinstance(state, ThetaBatch):
            return state.forecast(histories.lengths, h)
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
        if np.isnan(history.y[-1]):
            notes.append(LAST_GAP)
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


def _slope(values: Array, rows: np.ndarray) -> Array:
    time = rows - rows.sum() / len(rows)
    return np.vecdot(time / (time @ time), values)


def _lag(alpha: Statistic, rows: Statistic) -> Statistic:
    """The steps by which the smoothed level trails a straight line, after so many `rows`."""
    return (1 - (1 - alpha) ** rows) / alpha
