"""The basic structural model (Harvey 1989), which statsmodels estimates and forecasts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import tsplug
from tsplug import Abilities, Array, BoxCoxOption, Forecaster, Future, History, OneStep, Prediction, Summary


@dataclass(frozen=True)
class Estimates:
    """Plain data, so that it can be saved: the library's own objects are rebuilt from it."""

    variances: Array
    unit: float  # the library's optimiser expects steps of about 1
    converged: bool


@dataclass(frozen=True)
class Structural(BoxCoxOption, Forecaster):
    """A level, a slope and a season that each follow a random walk, by statsmodels' UnobservedComponents."""

    slope: bool = True

    abilities = Abilities(missing=True, intervals=True)
    requires = ("statsmodels",)

    def __post_init__(self) -> None:
        tsplug.checks.flag("slope", self.slope)

    def learn(self, history: History) -> Estimates:
        self.require_rows(history, 2 * history.period + 4)
        unit = float(np.diff(history.y[~np.isnan(history.y)]).std()) or 1.0
        result = self._model(history, unit).fit(maxiter=200, disp=False, cov_type="none")
        return Estimates(result.params, unit, bool(result.mle_retvals["converged"]))

    def predict(self, state: Estimates, history: History, future: Future) -> Prediction:
        self.require_rows(history, history.period + self.slope)
        forecast = self._filtered(state, history).get_forecast(future.h)
        return Prediction(forecast.predicted_mean * state.unit, forecast.se_mean * state.unit)

    def one_step(self, state: Estimates, history: History) -> OneStep:
        result = self._filtered(state, history)
        fitted = result.fittedvalues * state.unit
        fitted[: result.nobs_diffuse] = np.nan  # these rows only reveal the first states
        return OneStep(fitted)

    def describe(self, state: Estimates, history: History) -> Summary:
        names = self._model(history, state.unit).param_names
        notes = () if state.converged else ("The optimiser did not converge.",)
        return Summary("Structural model", dict(zip(names, state.variances * state.unit**2, strict=True)), notes=notes)

    def _filtered(self, state: Estimates, history: History) -> Any:
        return self._model(history, state.unit).filter(state.variances, cov_type="none")

    def _model(self, history: History, unit: float) -> Any:
        from statsmodels.tsa.statespace.structural import UnobservedComponents

        level = "local linear trend" if self.slope else "local level"
        season = history.period if history.period > 1 else None
        return UnobservedComponents(history.y / unit, level, seasonal=season, use_exact_diffuse=True)


@tsplug.hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {"structural": Structural}
