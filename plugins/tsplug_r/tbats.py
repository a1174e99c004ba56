"""TBATS and BATS, in R."""

from dataclasses import dataclass
from typing import Any

from tsplug import Forecaster, History
from tsplug.specs.tbats import BatsSpec, TbatsSpec
from tsplug_r.forecaster import RForecaster
from tsplug_r.source import Code, r_call


@dataclass(frozen=True, kw_only=True)
class RTbats(TbatsSpec, RForecaster):
    """R's tbats: trigonometric seasons of any period, with Box-Cox, a trend and ARMA errors."""

    function = "tbats"
    mapped = True
    r_defaults = True
    update = "update_tbats(fit, y, offset)"
    words = ("tbats", "bats")
    report = "report_tbats(fit)"

    def arguments(self, history: History) -> dict[str, Any]:
        periods = self.periods_for(history) or (1,)
        named = None if periods == (history.frequency,) else periods
        return super().arguments(history) | {"seasonal.periods": named, "use.parallel": False}

    def fit_code(self, history: History) -> str:
        if self.cycle_for(history) == history.frequency:
            return super().fit_code(history)
        series = Code(r_call("msts", Code("y"), self.periods_for(history)))
        return f"fit <- {r_call(self.function, series, **self.arguments(history))}"


@dataclass(frozen=True, kw_only=True)
class RBats(BatsSpec, RTbats):
    """R's bats: seasons of whole periods, with Box-Cox, a trend and ARMA errors."""

    function = "bats"


MODELS: dict[str, type[Forecaster]] = {"r.tbats": RTbats, "r.bats": RBats}
