"""The forecast package's models that tsplug has no engine of its own for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from tsplug import Abilities, History, InputError, boxcox, checks
from tsplug_r.forecaster import BoxCoxInR, RForecaster
from tsplug_r.source import r_call


@dataclass(frozen=True, kw_only=True)
class RNnetar(RForecaster):
    """R's nnetar: the average of small networks on lagged values."""

    abilities = Abilities(regressors=True)
    function = "nnetar"
    packages = ("forecast", "nnet")  # forecast loads nnet to fit, and not to predict
    r_defaults = True
    update = "forecast::nnetar(y, model = fit, xreg = xreg)"
    words = ("nnetar", "nnetarmodels", "nnet")

    p: int | None = None  # by default the best order of a linear autoregression
    P: int = 1
    size: int | None = None
    repeats: int = 20
    decay: float = 0
    maxit: int = 100
    scale_inputs: bool = True
    box_cox: float | str | None = None
    seed: int = 1  # as in R's set.seed

    def __post_init__(self) -> None:
        for name, low, high in (("p", 0, 1000), ("size", 0, 1000)):
            if getattr(self, name) is not None:
                checks.whole_number(name, getattr(self, name), low, high)
        for name, low, high in (("P", 0, 100), ("repeats", 1, 10_000), ("maxit", 1, 10**6), ("seed", 0, 2**31 - 1)):
            checks.whole_number(name, getattr(self, name), low, high)
        checks.number("decay", self.decay, 0)
        checks.flag("scale_inputs", self.scale_inputs)
        self.set_checked(box_cox=boxcox.checked_power(self.box_cox))

    def arguments(self, history: History) -> dict[str, Any]:
        return super().arguments(history) | {"seed": None}

    def fit_code(self, history: History) -> str:
        return f"{r_call('set.seed', self.seed)}\n{super().fit_code(history)}"


@dataclass(frozen=True, kw_only=True)
class RCroston(RForecaster):
    """R's croston: intermittent demand, with the corrections of Syntetos and Boylan."""

    abilities = Abilities()
    function = "croston"
    returns_forecast = True

    alpha: float = 0.1
    type: str = "croston"

    def __post_init__(self) -> None:
        checks.number("alpha", self.alpha, 0, 1)
        checks.choice("type", self.type, ("croston", "sba", "sbj"))


@dataclass(frozen=True, kw_only=True)
class RArfima(BoxCoxInR):
    """R's arfima: ARMA on fractional differences, for series with long memory."""

    function = "arfima"
    update = 'forecast::arfima(y, model = fit, lambda = fit$lambda, biasadj = isTRUE(attr(fit$lambda, "biasadj")))'
    words = ("ARFIMA", "fracdiff")
    report = "report_arfima(fit)"
    abilities = Abilities(intervals=True, fitted_in_hindsight=True)  # R centres each history on its own mean

    drange: tuple[float, ...] = (0, 0.5)
    estim: str = "mle"

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("estim", self.estim, ("mle", "ls"))
        if not isinstance(self.drange, tuple | list) or len(self.drange) != 2:
            raise InputError(f"drange must hold the lowest and the highest d, such as (0, 0.5), not {self.drange!r}.")
        low = checks.number("The lowest d", self.drange[0], -0.5, 0.5)
        self.set_checked(drange=(low, checks.number("The highest d", self.drange[1], low, 0.5)))
