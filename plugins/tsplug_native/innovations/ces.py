"""Complex exponential smoothing (Svetunkov, Kourentzes and Ord 2022), with seasons (Svetunkov and Kourentzes 2018)."""

import math
from dataclasses import dataclass

import numpy as np

import tsplug
from tsplug import Array, History, InputError, Summary, checks
from tsplug_native.decomposed.season import Season
from tsplug_native.innovations.forms import FORMS, FULL, NONE, PARTIAL, SIMPLE
from tsplug_native.innovations.linear import LinearModel, Recursion

STARTS = {NONE: (1.3, 1.0), SIMPLE: (1.3, 1.0), PARTIAL: (1.3, 1.0, 0.1), FULL: (1.3, 1.0, 1.3, 1.0)}
NAMES = ("alpha_0", "alpha_1", "beta_0", "beta_1")
FIRST_VALUES = 10  # whose mean is the first guess of a level with no season
EXACT_FIT = 1e-24  # a mean squared error, relative to the values, below which the forms count as equal


@dataclass
class ComplexSmoother(Recursion):
    form: str
    coef: dict[str, float]
    gains: Array
    initial: Array  # a level and its potential, then such a pair for each season
    first: int  # the training row that they come before

    def __post_init__(self) -> None:
        # The kernels check no bounds, and a state may come from a file.
        if self.gains.shape != (8,) or self.initial.ndim != 1 or len(self.initial) < 4 or len(self.initial) % 2:
            raise InputError("The states of this ces model do not match its form. Fit it again.")

    def fill(self, y: Array, start: int, origins: np.ndarray, innovations: Array, fitted: Array, paths: Array) -> None:
        from tsplug_native.innovations.kernels.complex import run

        # The level would drift through leading gaps, so the run starts after them.
        states, skipped = np.array(self.initial, float), int(np.isnan(y).argmin())
        if shift := start + skipped - self.first:
            states[2:] = np.roll(states[2:], -2 * shift)
        early, fitted[:skipped] = origins.searchsorted(skipped), np.nan
        gains, origins = np.array(self.gains, float), origins[early:] - skipped
        run(gains, states, y[skipped:], origins, innovations, fitted[skipped:], paths[early:])


@dataclass(frozen=True)
class Ces(LinearModel):
    """Complex exponential smoothing, which needs no choice between a level and a trend.

    `seasonality` is "none", "simple", "partial" or "full". By default the AICc chooses.
    """

    seasonality: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.seasonality is not None:
            checks.choice("seasonality", self.seasonality, FORMS)

    def learn(self, history: History) -> ComplexSmoother:
        from tsplug_native.innovations.kernels.complex import minimise

        self.require_rows(history, 1)
        first, count = int(np.isnan(history.y).argmin()), int(np.count_nonzero(history.y == history.y))
        size, period = np.nanmax(np.abs(history.y)) or 1.0, history.period
        y, fits = history.y[first:] / size, []
        for form, states in _first_guesses(y, period, self._forms(history, count)).items():
            point, gains = np.array(STARTS[form]), np.empty(8)
            variance = max(minimise(form, y, point, states, gains) / count, EXACT_FIT)
            parameters = len(point) + 1
            aicc = count * math.log(variance) + 2 * parameters * count / max(count - parameters - 1, 1)
            fits.append((aicc, form, point, gains, states))
        _, form, point, gains, states = min(fits, key=lambda fit: fit[:2])
        coef = dict(zip(NAMES, point.tolist(), strict=False))
        state = ComplexSmoother(
            history.y, Season(np.empty(0)), math.nan, FORMS[form], coef, gains, states * size, first
        )
        if count > 1:
            state.measure_errors(history, len(point))
        return state

    def describe(self, state: ComplexSmoother, history: History) -> Summary:
        return self.summary(f"CES({state.form})", state.coef, state, history)

    def _forms(self, history: History, count: int) -> list[int]:
        if self.seasonality is None:
            return [NONE, SIMPLE, PARTIAL, FULL] if 2 < 2 * history.period < count else [NONE]
        if self.seasonality != "none":
            if history.period == 1:
                raise InputError(f"{self.text} needs seasonal data, and the frequency is 1. Pass frequency= to fit.")
            self.require_rows(history, 2 * history.period + 1)
        return [FORMS.index(self.seasonality)]


def _first_guesses(y: Array, period: int, forms: list[int]) -> dict[int, Array]:
    """The states from which each form backcasts. A potential starts where a steady level would hold it."""
    known = np.flatnonzero(y == y)
    levels = {NONE: np.array([y[known[:FIRST_VALUES]].mean(), 0])}
    if forms != [NONE]:
        y = tsplug.diagnostics.interpolate(y, period).to_numpy() if len(known) < len(y) else y
        levels[SIMPLE] = np.append(0, y[:period])
        levels[PARTIAL] = levels[FULL] = np.append(y[:period].mean(), tsplug.diagnostics.seasonal_figure(y, period))
    return {form: np.outer(levels[form], [1, 1 / STARTS[form][0]]).ravel() for form in forms}
