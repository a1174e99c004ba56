"""R's `ets`, its presets, and the methods built on it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from tsplug import Abilities, History, checks
from tsplug.specs import EtsSpec, HoltSpec, HoltWintersSpec, SesSpec
from tsplug_r.arima import ARIMA_WORDS
from tsplug_r.forecaster import BoxCoxInR, RForecaster
from tsplug_r.source import Code, r_call

ETS_WORDS = ("ets", "A", "M", "N", "TRUE", "FALSE")


@dataclass(frozen=True)
class SmoothingInR(RForecaster):
    abilities = Abilities(missing=True, intervals=True)
    r_defaults = True
    update = "update_ets(fit, y, offset)"
    words = ETS_WORDS
    report = "report_ets(fit)"

    def arguments(self, history: History) -> dict[str, Any]:
        given = super().arguments(history)
        if "components" in given:
            given["model"] = given.pop("components")
        return given | {"seed": None, "npaths": self._paths if self.returns_forecast else None}

    def fit_code(self, history: History) -> str:
        return self._seeded(super().fit_code(history)) if self.returns_forecast else super().fit_code(history)

    def forecast_code(self, history: History) -> str:
        call = r_call("forecast", Code("fit"), h=Code("h"), level=Code("level"), npaths=self._paths)
        return self._seeded(f"fc <- {call}")

    @property
    def _paths(self) -> int | None:
        return None if self.parameters["npaths"] == EtsSpec.npaths else self.parameters["npaths"]

    def _seeded(self, code: str) -> str:
        """R simulates the intervals of some models."""
        return f"{r_call('set.seed', self.parameters['seed'])}\n{code}"


@dataclass(frozen=True)
class REts(SmoothingInR, EtsSpec):
    """R's ets: exponential smoothing, with the model chosen by an information criterion."""

    function = "ets"


@dataclass(frozen=True)
class RSes(SmoothingInR, SesSpec):
    """R's ses: simple exponential smoothing."""

    function = "ses"
    returns_forecast = True


@dataclass(frozen=True)
class RHolt(SmoothingInR, HoltSpec):
    """R's holt: exponential smoothing with a trend."""

    function = "holt"
    returns_forecast = True


@dataclass(frozen=True)
class RHoltWinters(SmoothingInR, HoltWintersSpec):
    """R's hw: exponential smoothing with a trend and a season."""

    function = "hw"
    returns_forecast = True


@dataclass(frozen=True)
class RThetaf(BoxCoxInR):
    """R's thetaf: the Theta method, which is simple exponential smoothing with drift."""

    function = "thetaf"
    returns_forecast = True
    update = "update_theta(fit, y, offset)"
    words = (*ETS_WORDS, "theta_model")
    report = "report_theta(fit)"

    def forecast_code(self, history: History) -> str:
        return "fc <- forecast(fit, h = h, level = level)"


@dataclass(frozen=True)
class RStlf(BoxCoxInR):
    """R's stlf: an STL decomposition, with ETS or ARIMA for the seasonally adjusted series."""

    abilities = Abilities(missing=True, intervals=True, fitted_in_hindsight=True)
    function = "stlm"
    update = "update_stlm"
    words = (*ETS_WORDS, *ARIMA_WORDS, "stlm", "mstl")
    report = "report_stlm(fit)"

    s_window: int | str | None = None
    t_window: int | None = None
    robust: bool = False
    method: str = "ets"
    etsmodel: str = "ZZN"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.s_window not in (None, "periodic"):
            checks.whole_number("s_window (or 'periodic')", self.s_window, 3)
        if self.t_window is not None:
            checks.whole_number("t_window", self.t_window, 3)
        checks.flag("robust", self.robust)
        checks.choice("method", self.method, ("ets", "arima"))
        checks.choice("etsmodel", self.etsmodel, [f"{error}{trend}N" for error in "AMZ" for trend in "NAMZ"])

    def update_code(self, history: History) -> str:
        windows = {"s_window": self.s_window, "t_window": self.t_window, "robust": self.robust}
        return f"fit <- {r_call('update_stlm', Code('fit'), Code('y'), Code('offset'), **windows)}"
