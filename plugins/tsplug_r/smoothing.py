"""R's `ets` and its presets."""

from dataclasses import dataclass
from typing import ClassVar

from tsplug import Abilities, History
from tsplug.specs import EtsSpec, HoltSpec, HoltWintersSpec, SesSpec
from tsplug_r.forecaster import RForecaster
from tsplug_r.source import Code, r_call

ETS_WORDS = ("ets", "A", "M", "N", "TRUE", "FALSE")


@dataclass(frozen=True)
class SmoothingInR(RForecaster):
    abilities = Abilities(missing=True, intervals=True)
    mapped = True
    r_defaults = True
    update = "update_ets(fit, y, offset)"
    words: ClassVar[tuple[str, ...]] = ETS_WORDS
    report = "report_ets(fit)"

    def fit_code(self, history: History) -> str:
        return self._seeded(super().fit_code(history)) if self.returns_forecast else super().fit_code(history)

    def forecast_code(self, history: History) -> str:
        paths = None if self.parameters["npaths"] == EtsSpec.npaths else self.parameters["npaths"]
        call = r_call("forecast", Code("fit"), h=Code("h"), level=Code("level"), npaths=paths)
        return self._seeded(f"fc <- {call}")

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
