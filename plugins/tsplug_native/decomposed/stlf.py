"""A forecast of the seasonally adjusted series, plus the last cycle of each season."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

import tsplug
from tsplug import (
    Abilities,
    Array,
    BoxCoxOption,
    Departure,
    Forecaster,
    Future,
    History,
    InputError,
    OneStep,
    Prediction,
    Summary,
    Trained,
    boxcox,
    trailing_gaps,
)
from tsplug.specs.decomposed import StlfSpec
from tsplug_native.arima import AutoArima
from tsplug_native.ets import Ets
from tsplug_native.walks import Drift, Naive

FORGOTTEN_SEASONS = Departure(
    "Unlike R, which keeps only the longest season under a Box-Cox power other than 0, the fit has them all.",
    Departure.FIGURES,
)
MOST_FILLED = 0.1  # the share of gaps up to which filling them narrows the intervals little
MANY_GAPS = Departure(
    "Unlike R, whose intervals are too narrow after it has filled so many gaps, ets was given them as gaps.",
    Departure.FIGURES,
)
LAST_GAP = Departure(
    "Unlike R, which takes its filling for data, this forecasts across the last gap.", Departure.FIGURES
)
ENOUGH_CYCLES = 10
FEW_CYCLES = Departure(
    "Unlike R, the intervals allow for a season that the dates imply, and that is estimated from few cycles.",
    "intervals",
)


@dataclass
class StlfState:
    periods: tuple[float, ...]
    model: Trained  # of the seasonally adjusted series
    y: Array  # the training data and its parts, which a forecast from the same data need not compute again
    seasons: Array  # (periods, time)
    adjusted: Array
    widening: float = 1.0  # of the errors of that model


@dataclass(frozen=True)
class Stlf(StlfSpec, BoxCoxOption):
    """STL for each season, and ets, ARIMA or another model for the rest, as R's stlf and stlm."""

    abilities = Abilities(regressors=True, missing=True, intervals=True, thread_safe=True, fitted_in_hindsight=True)
    r_twin = "r.stlf"

    @property
    def adjusted_model(self) -> Forecaster:
        if isinstance(self.method, Forecaster):
            return self.method
        return _named_model(self.method, self.etsmodel, self.damped, self.allow_multiplicative_trend)

    def can(self) -> Abilities:
        return _abilities(self.adjusted_model.can())

    def twin(self) -> Forecaster | None:
        return None if isinstance(self.method, Forecaster) else super().twin()

    def choose_power(self, history: History) -> float:
        return boxcox.automatic_power(history.y, _r_frequency(history, history.usable_periods()))

    def learn(self, history: History) -> StlfState:
        periods = tsplug.diagnostics.mstl_periods(history, "stlf")[0]
        seasons, adjusted = self._decomposed(history, periods)
        model = self.adjusted_model.train(history.with_values(adjusted))
        return StlfState(periods, model, history.y, seasons, adjusted, _widening(history, periods))

    def predict(self, state: StlfState, history: History, future: Future) -> Prediction:
        seasons, adjusted = self._parts(state, history)
        rest, season = state.model.predict(adjusted, future), _continued(seasons, state.periods, future.h)[:, None]
        sd, more = None if rest.sd is None else state.widening * rest.sd, state.widening - 1
        bounds = [each + season + more * (each - rest.mean) for each in (rest.lower, rest.upper) if each is not None]
        return Prediction(rest.mean + season, sd, *bounds)

    def simulate(self, state: StlfState, history: History, future: Future, innovations: Array) -> Array | None:
        seasons, adjusted = self._parts(state, history)
        paths = state.model.simulate(adjusted, future, np.atleast_3d(state.widening * innovations))
        return None if paths is None else paths[..., 0] + _continued(seasons, state.periods, future.h)

    def one_step(self, state: StlfState, history: History) -> OneStep:
        seasons, adjusted = self._parts(state, history)
        fitted, residuals, sd = state.model.one_step_with_sd(adjusted)
        return OneStep(fitted[:, 0] + seasons.sum(axis=0), np.where(np.isnan(history.values), np.nan, residuals), sd)

    def notes(self, state: StlfState, history: History) -> tuple[str, ...]:
        notes = [
            f"As in R, the season of {period:g} steps was left out: it needs more than two cycles."
            for period in (history.given_periods or ())[len(state.periods) :]
        ]
        if self.box_cox not in (None, 0) and len(state.periods) + len(notes) > 1:
            notes.append(FORGOTTEN_SEASONS)
        if self.method == "ets" and np.isnan(history.y).mean() > MOST_FILLED:
            notes.append(MANY_GAPS)
        elif self.method == "ets" and np.isnan(history.y[-1]):
            notes.append(LAST_GAP)
        if state.widening > 1:
            notes.append(FEW_CYCLES)
        return (*notes, *state.model.notes)

    def describe(self, state: StlfState, history: History) -> Summary:
        summary = state.model.summary
        seasons = {f"seasonal_{period:g}": season for period, season in zip(state.periods, state.seasons, strict=True)}
        return replace(
            summary,
            label=f"STL +  {'Random walk' if self.method == 'naive' else summary.label}",  # with R's two spaces
            notes=self.notes(state, history),
            details={**summary.details, "seasons": seasons},
        )

    def _parts(self, state: StlfState, history: History) -> tuple[Array, History]:
        """The seasons of `history`, estimated from its own rows alone, and the history without them."""
        if history.y.tobytes() == state.y.tobytes():
            return state.seasons, history.with_values(state.adjusted)
        seasons, adjusted = self._decomposed(history, state.periods)
        return seasons, history.with_values(adjusted)

    def _decomposed(self, history: History, periods: tuple[float, ...]) -> tuple[Array, Array]:
        y = history.y
        if (gaps := np.isnan(y)).all():
            raise InputError("stlf needs a history with at least one value.")
        seasons = tsplug.diagnostics.mstl_seasons(y, periods, self.s_window, t_window=self.t_window, robust=self.robust)
        adjusted = y - seasons.sum(axis=0)
        if self.method == "ets" and 0 < gaps.mean() <= MOST_FILLED:  # R's stlf fills them for ets alone
            adjusted = tsplug.diagnostics.interpolate(adjusted, _r_frequency(history, periods)).to_numpy(copy=True)
            adjusted[len(y) - trailing_gaps(y, len(y)) :] = np.nan
        return seasons, adjusted


@lru_cache(maxsize=64)  # with the next, this saves an eighth of the time on many short series
def _named_model(method: str, etsmodel: str, damped: bool | None, allow_multiplicative_trend: bool) -> Forecaster:
    if method == "ets":
        return Ets(etsmodel, damped, allow_multiplicative_trend=allow_multiplicative_trend)
    return AutoArima(seasonal=False) if method == "arima" else Naive() if method == "naive" else Drift()


@lru_cache(maxsize=64)
def _abilities(of_model: Abilities) -> Abilities:
    return replace(Abilities.together([of_model, Stlf.abilities]), regressors=of_model.regressors)


def _widening(history: History, periods: tuple[float, ...]) -> float:
    """A season from k cycles takes 1/k of the variance out of the rest, and adds as much to the forecast's errors."""
    implied = [each for each in periods if each > history.frequency and history.given_periods is None]
    cycles = [len(history) / period for period in implied]
    return math.sqrt(math.prod((k + 1) / (k - 1) for k in cycles if k < ENOUGH_CYCLES))


def _r_frequency(history: History, periods: tuple[float, ...]) -> float:
    """That of an `msts`, which R goes by in the steps that know of one season only."""
    return max(history.frequency, max(periods, default=1) // 1)


def _continued(seasons: Array, periods: tuple[float, ...], h: int) -> Array:
    """The sum of the seasons over the next `h` steps, each repeating its last cycle."""
    lags = np.array(periods, int)[:, None]
    return seasons[np.arange(len(lags))[:, None], np.arange(h) % lags - lags].sum(axis=0)
