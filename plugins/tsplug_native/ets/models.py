"""`ets` and its presets."""

import math
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from tsplug import (
    Abilities,
    Array,
    Batch,
    BoxCoxOption,
    Departure,
    FitError,
    Future,
    History,
    InputError,
    OneStep,
    Prediction,
    Summary,
)
from tsplug.specs import EtsSpec, HoltSpec, HoltWintersSpec, PresetSpec, SesSpec, SmoothingSpec
from tsplug_native.departures import TRANSFORMED_CONSTANT
from tsplug_native.ets.candidates import not_positive
from tsplug_native.ets.classical import classical_smoother
from tsplug_native.ets.form import ADDITIVE, LETTERS, MULTIPLICATIVE, NONE
from tsplug_native.ets.report import summarise
from tsplug_native.ets.selection import best_smoother
from tsplug_native.ets.state import Smoother, has_gaps
from tsplug_native.sampling import CONSTANT

MAX_PERIOD = 24
SPARE_VALUES = 4  # beyond the parameters; R fits a likelihood only to more
SIMPLE_LABEL = "Simple exponential smoothing"
GAPS_IN_VARIANCE = "Unlike R, which counts gaps as rows with no error, sigma2 and the intervals allow for the gaps."


class ExponentialSmoothing(SmoothingSpec, BoxCoxOption):
    """What a fitted `Smoother` does, whichever way it was learned."""

    abilities = Abilities(missing=True, intervals=True, thread_safe=True)

    def predict(self, state: Smoother, history: History, future: Future) -> Prediction:
        prediction = state.forecast(history, [len(history)], future.h, future.levels, self.npaths, self.seed)
        spread = prediction.upper if prediction.sd is None else prediction.sd
        overflows = spread is not None and np.count_nonzero(np.isfinite(spread)) < spread.size
        if overflows and future.levels and not math.isnan(state.sigma2):
            raise FitError(
                f"The intervals of {state.form.label} overflow. Choose a shorter horizon, rescale the series, "
                "or pass level=None."
            )
        return prediction

    def predict_batch(self, state: Smoother, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return histories.by_series(h, partial(state.forecast, h=h, levels=levels, npaths=self.npaths, seed=self.seed))

    def simulate(self, state: Smoother, history: History, future: Future, innovations: Array) -> Array:
        return state.simulate(history, innovations)

    def one_step(self, state: Smoother, history: History) -> OneStep:
        return state.one_step(history)

    def describe(self, state: Smoother, history: History) -> Summary:
        return summarise(state, history, self.notes(state, history))

    def notes(self, state: Smoother, history: History) -> tuple[str, ...]:
        if not has_gaps(history.y):
            return state.notes
        mean_follows_variance = self.biasadj or state.form.season == MULTIPLICATIVE
        return *state.notes, Departure(GAPS_IN_VARIANCE, ("sigma2", "intervals", *["mean"] * mean_follows_variance))


@dataclass(frozen=True)
class Ets(ExponentialSmoothing, EtsSpec):
    """Exponential smoothing state space models, chosen and fitted as by R's ets."""

    r_twin = "r.ets"

    def learn(self, history: History) -> Smoother:
        y = np.array(history.y)
        if not len(observed := y[y == y]):
            self.require_rows(history, 1)
        if self.components == "ZZZ" and _is_constant(y):
            smoother = classical_smoother(history, NONE, NONE, (0.99999, None, None, None))
            smoother.label, smoother.allows_for_gaps = SIMPLE_LABEL, True
            smoother.notes += (TRANSFORMED_CONSTANT,) * (self.box_cox is not None)
            return smoother
        season, notes = self._season(history)
        period = 1 if season == "N" else round(history.frequency)
        parameters = 2 + 2 * (self.components[1] in "AM") + period * (season in "AM") + bool(self.damped)
        if self.components[0] == "M" and observed.min() <= 0:
            raise not_positive()
        if (count := len(observed)) > parameters + SPARE_VALUES:
            smoother = best_smoother(self, y, observed, period, season)
        else:
            smoother = self._classical(history, count, season)
            notes += (f"As in R, {count} values are too few for a likelihood, so a classical method was fitted.",)
        smoother.notes += notes
        smoother.allow_for_gaps()
        return smoother

    def _season(self, history: History) -> tuple[str, tuple[str, ...]]:
        """The letter of the season that the data allow, with a note if that rules one out."""
        season, frequency = self.components[2], history.frequency
        period = round(frequency)
        if season == "N" or (season == "Z" and frequency <= 1):
            return "N", ()
        if frequency <= 1:
            raise InputError("A seasonal model needs seasonal data, and the frequency is 1. Pass frequency= to fit.")
        whole = abs(frequency - period) <= 1e-4
        if len(history) <= period and (whole or season == "Z"):
            return "N", ("As in R, the season was left out: the series is no longer than one cycle.",)
        if period <= MAX_PERIOD and whole:
            return season, ()
        reason = f"exponential smoothing takes whole periods up to {MAX_PERIOD}, and the frequency is {frequency:g}"
        remedy = "To model the season, use stlf, tbats, or arima with regressors.fourier."
        if season != "Z":
            raise InputError(f"No seasonal model can be fitted: {reason}. {remedy}")
        return "N", (f"As in R, the season was left out: {reason}. {remedy}",)

    def _classical(self, history: History, observed: int, season: str) -> Smoother:
        letter = self.components[1]
        trend = LETTERS.index(letter) if letter in "AM" else ADDITIVE
        if season in "AM":
            return classical_smoother(history, trend, LETTERS.index(season), self.given)
        trends = [NONE] if letter == "N" or observed == 1 else [trend] if letter in "AM" else [NONE, trend]
        return min((classical_smoother(history, each, NONE, self.given) for each in trends), key=lambda fit: fit.sigma2)


class Preset(ExponentialSmoothing, PresetSpec):
    """One form of `ets`, fitted by least squares."""

    def fitted(self, history: History, components: str, label: str, damped: bool = False) -> Smoother:
        if self.initial == "simple" and not damped:
            trend, season = map(LETTERS.index, components[1:])
            smoother = classical_smoother(history, trend, season, self.given)
            smoother.allow_for_gaps()
        else:
            smoother = _by_least_squares(components, damped, self.given).learn(history)
        smoother.label = label
        return smoother


@dataclass(frozen=True)
class Ses(Preset, SesSpec):
    """Simple exponential smoothing, as R's ses."""

    r_twin = "r.ses"

    def learn(self, history: History) -> Smoother:
        self.require_rows(history, 1)
        return self.fitted(history, "ANN", SIMPLE_LABEL)


@dataclass(frozen=True)
class Holt(Preset, HoltSpec):
    """Holt's linear, damped or exponential trend, as R's holt."""

    r_twin = "r.holt"

    def learn(self, history: History) -> Smoother:
        self.require_rows(history, 2)
        return self.fitted(history, "MMN" if self.exponential else "AAN", _named("Holt's method", self), self.damped)


@dataclass(frozen=True)
class HoltWinters(Preset, HoltWintersSpec):
    """Holt-Winters' additive or multiplicative seasonal method, as R's hw."""

    r_twin = "r.holt_winters"

    def learn(self, history: History) -> Smoother:
        if history.period == 1:
            raise InputError("holt_winters needs seasonal data, and the frequency is 1. Pass frequency=, or use holt.")
        self.require_rows(history, history.period + 3)
        components = "AAA" if self.seasonal == "additive" else "MMM" if self.exponential else "MAM"
        return self.fitted(history, components, _named(f"Holt-Winters' {self.seasonal} method", self), self.damped)


@lru_cache(maxsize=64)
def _by_least_squares(components: str, damped: bool, given: tuple[float | None, ...]) -> Ets:
    alpha, beta, gamma, phi = given
    return Ets(components, damped, alpha, beta, gamma, phi, opt_crit="mse")


def _named(method: str, spec: HoltSpec) -> str:
    return "Damped " * spec.damped + method + " with exponential trend" * spec.exponential


def _is_constant(y: Array) -> bool:
    """R's `all.equal` of each value with the first, but relative however small the values are."""
    others = y[y != y[0]]
    with np.errstate(over="ignore"):
        return bool(np.abs(others - y[0]).sum() <= CONSTANT * np.abs(others).sum() < math.inf)
