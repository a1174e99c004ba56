"""Models of a seasonally adjusted series, and bagged ones, in R."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import tsplug
from tsplug import Abilities, Forecaster, Future, History, InputError, OneStep, Prediction
from tsplug.specs.decomposed import METHODS, BaggedEtsSpec, StlfSpec, ThetafSpec
from tsplug_r.arima import ARIMA_WORDS
from tsplug_r.forecaster import RForecaster, RState
from tsplug_r.smoothing import ETS_WORDS
from tsplug_r.source import Code, r_call


@dataclass(frozen=True)
class RThetaf(RForecaster, ThetafSpec):
    """R's thetaf: the Theta method, which is simple exponential smoothing with drift."""

    function = "thetaf"
    mapped = True
    r_defaults = True
    returns_forecast = True
    update = "update_theta(fit, y, offset)"
    words = (*ETS_WORDS, "theta_model")
    report = "report_theta(fit)"

    def restore_code(self, history: History) -> str:
        return "fit <- restore_theta(kept)"


@dataclass(frozen=True)
class RStlf(RForecaster, StlfSpec):
    """R's stlf: an STL decomposition, with ETS, ARIMA or a random walk for the seasonally adjusted series."""

    abilities = Abilities(missing=True, intervals=True, fitted_in_hindsight=True)
    function = "stlm"
    mapped = True
    r_defaults = True
    update = "update_stlm"
    words = (*ETS_WORDS, *ARIMA_WORDS, "stlm", "mstl", "rw_model")
    report = "report_stlm(fit)"

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.method, Forecaster):
            raise InputError(f"In R, method is one of {', '.join(METHODS)}. For any other model, use stlf.")

    def can(self) -> Abilities:
        return replace(super().can(), regressors=self.method == "arima")

    def periods(self, history: History) -> tuple[float, ...]:
        return history.usable_periods()

    def arguments(self, history: History) -> dict[str, Any]:
        given = super().arguments(history)
        if (model := self._model_beyond_stlm(history)) is None:
            return given
        return given | {"modelfunction": Code(f"function(x) {model}"), "method": None, "damped": None}

    def fit_code(self, history: History) -> str:
        periods, too_long = tsplug.diagnostics.mstl_periods(history, self.name)
        # R's stlm leaves out a season that is too long, and then looks for it when it forecasts.
        return super().fit_code(history) + f'\nattr(fit$stl, "msts") <- {r_call("c", *periods)}' * bool(too_long)

    def forecast_code(self, history: History) -> str:
        return super().forecast_code(history).replace("xreg = newxreg", "newxreg = newxreg")

    def update_code(self, history: History) -> str:
        windows = {"s_window": self.s_window, "t_window": self.t_window, "robust": self.robust}
        return f"fit <- {r_call('update_stlm', *map(Code, ('fit', 'y', 'xreg', 'offset')), **windows)}"

    def one_step(self, state: RState, history: History) -> OneStep:
        step: Any = super().one_step(state, history)
        return OneStep(step.fitted, np.where(np.isnan(history.values), np.nan, step.residuals))

    def _model_beyond_stlm(self, history: History) -> str | None:
        """What `stlf` fits to the adjusted series `x`, where `stlm` does not."""
        if self.method in ("naive", "rwdrift"):
            return r_call("rw_model", Code("x"), drift=self.method == "rwdrift")
        if self.method == "ets" and np.isnan(history.y).any():
            trends = {"damped": self.damped, "allow_multiplicative_trend": self.allow_multiplicative_trend}
            return r_call("ets", Code("na.interp(x)"), self.etsmodel, **trends)
        return None


@dataclass(frozen=True)
class RBaggedEts(RForecaster, BaggedEtsSpec):
    """R's baggedETS: the mean of ets forecasts of bootstrapped series."""

    abilities = Abilities(fitted_in_hindsight=True)
    function = "baggedETS"
    mapped = True
    r_defaults = True
    update = "update_bagged(fit, y, offset)"
    words = (*ETS_WORDS, "baggedETS", "baggedModel")
    report = 'list(label = "baggedModel")'

    def can(self) -> Abilities:
        return replace(super().can(), intervals=self.member_range)

    def fit_code(self, history: History) -> str:
        series = r_call("bld.mbb.bootstrap", Code("y"), self.num, self.block_size)
        call = r_call(self.function, Code("y"), Code(series), **self.arguments(history))
        return f"{r_call('set.seed', self.seed)}\nfit <- {call}"

    def forecast_code(self, history: History) -> str:
        return "fc <- forecast(fit, h = h)"

    def predict(self, state: RState, history: History, future: Future) -> Prediction:
        levels = future.levels if self.member_range else ()
        found = super().predict(state, history, future._replace(levels=levels[:1]))
        if found.lower is None or found.upper is None:
            return found
        return Prediction(found.mean, None, found.lower.repeat(len(levels), 0), found.upper.repeat(len(levels), 0))


MODELS: dict[str, type[Forecaster]] = {"r.thetaf": RThetaf, "r.stlf": RStlf, "r.bagged_ets": RBaggedEts}
