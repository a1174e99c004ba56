"""Models of a seasonally adjusted series, and bagged ones, in R."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from tsplug import Abilities, Forecaster, Future, History, Prediction
from tsplug.specs.decomposed import BaggedEtsSpec
from tsplug_r.forecaster import RForecaster, RState
from tsplug_r.smoothing import ETS_WORDS
from tsplug_r.source import Code, r_call


@dataclass(frozen=True)
class RBaggedEts(RForecaster, BaggedEtsSpec):
    """R's baggedETS: the mean of ets forecasts of bootstrapped series."""

    function = "baggedETS"
    r_defaults = True
    update = "update_bagged(fit, y, offset)"
    words = (*ETS_WORDS, "baggedETS", "baggedModel")
    report = 'list(label = "baggedModel")'

    def can(self) -> Abilities:
        return Abilities(intervals=self.member_range, fitted_in_hindsight=True, slow=True)

    def arguments(self, history: History) -> dict[str, Any]:
        given = super().arguments(history)
        given["model"] = given.pop("components", None)
        return given | dict.fromkeys(("seed", "npaths", "num", "block_size", "member_range"))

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


MODELS: dict[str, type[Forecaster]] = {"r.bagged_ets": RBaggedEts}
