"""Classical methods, the autoregressive network, structural models and splines, in R."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsplug import Abilities, BoxCoxOption, Forecaster, Future, History, InputError, OneStep, Prediction, checks
from tsplug.specs.classics import OPTIM_START, CrostonSpec, HoltWintersDialectsSpec, NnetarSpec
from tsplug_r.forecaster import BoxCoxInR, RForecaster, RState
from tsplug_r.smoothing import ETS_WORDS, RHoltWinters
from tsplug_r.source import Code, literal, r_call
from tsplug_r.values import decode


@dataclass(frozen=True, kw_only=True)
class RCroston(CrostonSpec, RForecaster):
    """R's croston: intermittent demand, with the corrections of Syntetos and Boylan."""

    abilities = Abilities()
    function = "croston"
    mapped = True
    returns_forecast = True


@dataclass(frozen=True, kw_only=True)
class RHoltWintersDialects(HoltWintersDialectsSpec, RHoltWinters):
    """R's hw or, with dialect="stats", its HoltWinters: exponential smoothing with a trend and a season."""

    words = (*ETS_WORDS, "HoltWinters", "additive", "multiplicative")
    keep = "keep_holt_winters(fit)"
    report = "report_holt_winters(fit)"

    @property
    def function(self) -> str:  # type: ignore[override]
        return "HoltWinters" if self.dialect == "stats" else "hw"

    def fit_code(self, history: History) -> str:
        if self.dialect != "stats":
            return super().fit_code(history)
        given = self.arguments(history)
        if self.optim_start is not None:
            given["optim.start"] = Code(r_call("c", **dict(zip(OPTIM_START, self.optim_start, strict=True))))
        if self.box_cox is None:
            return f"fit <- forecast({r_call('HoltWinters', Code('y'), **given)}, h = h, level = level)"
        return (
            f"z <- {r_call('BoxCox', Code('y'), self.box_cox)}\n"
            f'power <- structure(attr(z, "lambda"), biasadj = {literal(self.biasadj)})\n'
            f"model <- modifyList({r_call('HoltWinters', Code('z'), **given)}, list(lambda = power))\n"
            'fit <- forecast(model, h = h, level = level, lambda = power, biasadj = attr(power, "biasadj"))'
        )

    def forecast_code(self, history: History) -> str:
        if self.dialect != "stats":
            return super().forecast_code(history)
        return 'fc <- forecast(fit, h = h, level = level, lambda = fit$lambda, biasadj = attr(fit$lambda, "biasadj"))'

    def update_code(self, history: History) -> str:
        return "fit <- update_holt_winters(fit, y, offset)" if self.dialect == "stats" else super().update_code(history)


@dataclass(frozen=True, kw_only=True)
class RNnetar(NnetarSpec, RForecaster):
    """R's nnetar: the average of small networks on lagged values."""

    abilities = Abilities(regressors=True, missing=True, agrees_within=0.02)  # its training magnifies rounding errors
    function = "nnetar"
    mapped = True
    packages = ("forecast", "nnet")  # forecast loads nnet to fit, and not to predict
    r_defaults = True
    update = "forecast::nnetar(y, model = fit, xreg = xreg)"
    words = ("nnetar", "nnetarmodels", "nnet")

    def fit_code(self, history: History) -> str:
        return f"{r_call('set.seed', self.seed)}\n{super().fit_code(history)}"

    def predict(self, state: RState, history: History, future: Future) -> Prediction:
        if np.isnan((prediction := super().predict(state, history, future)).mean).any():
            raise InputError("R's nnetar gives no forecast from a gap among its lags. Fill it, or use nnetar.")
        return prediction

    def one_step(self, state: RState, history: History) -> OneStep:
        # With a Box-Cox power, R's residuals have a column for each network.
        code = "one_step_from(as.numeric(transformed(fitted(fit), fit$lambda)), y, fit$lambda, NULL)"
        return OneStep(**decode(self._run(state, history, None, self._fit_again(state, history), code).value))


@dataclass(frozen=True, kw_only=True)
class RStructTS(RForecaster, BoxCoxOption):
    """R's StructTS: a local level, a local trend, or the basic structural model, which adds a season."""

    abilities = Abilities(missing=True, intervals=True)
    function = "StructTS"
    report = "report_with(forecast(fit, h = 1), coef = fit$coef, loglik = fit$loglik)"

    type: str | None = None  # by default "BSM" for seasonal data, else "trend"
    fixed: tuple[float | None, ...] | None = None  # the variances, with None for those to estimate

    def __post_init__(self) -> None:
        if self.type is not None:
            checks.choice("type", self.type, ("level", "trend", "BSM"))
        if self.fixed is not None:
            if not isinstance(self.fixed, tuple | list):
                raise InputError(f"fixed must list the variances, with None for the free ones, not {self.fixed!r}.")
            self.set_checked(fixed=tuple(None if v is None else checks.number("A variance", v, 0) for v in self.fixed))

    def arguments(self, history: History) -> dict[str, Any]:
        return {"type": self.type, "fixed": self.fixed and [Code("NA") if v is None else v for v in self.fixed]}

    def one_step(self, state: RState, history: History) -> OneStep:
        # R's fitted values are the filtered states, and its residuals are standardised.
        reply = self._run(state, history, None, self.fit_code(history), "one_step_structural(fit, y)")
        return OneStep(**decode(reply.value))


@dataclass(frozen=True, kw_only=True)
class RDshw(BoxCoxInR):
    """R's dshw: Taylor's Holt-Winters method for two nested seasons, by default the first two of the series."""

    abilities = Abilities(fitted_in_hindsight=True)  # its starting states come from the first two cycles
    function = "dshw"
    returns_forecast = True
    update = "fit"  # `restore_code` runs any history
    keep = 'fit[c("method", "period1", "period2", "model")]'
    words = ("DSHW",)
    report = 'report_with(fit, coef = unlist(fit$model[c("alpha", "beta", "gamma", "omega", "phi")]))'

    period1: int | None = None
    period2: int | None = None
    alpha: float | None = None
    beta: float | None = None
    gamma: float | None = None
    omega: float | None = None
    phi: float | None = None
    armethod: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in self.parameters.items():
            if value is not None and name.startswith("period"):
                checks.whole_number(name, value, 1)
            elif value is not None and name in ("alpha", "beta", "gamma", "omega", "phi"):
                checks.number(name, value, -1 if name == "phi" else 0, 1)
        checks.flag("armethod", self.armethod)
        if (self.period1 is None) != (self.period2 is None):
            raise InputError("Give both period1 and period2, or neither.")

    def arguments(self, history: History) -> dict[str, Any]:
        if self.period1 is not None:
            return super().arguments(history)
        if len(history.periods) < 2:
            raise InputError("r.dshw needs two seasons. Give period1 and period2, or frequency=(24, 168) to fit.")
        return super().arguments(history) | dict(zip(("period1", "period2"), history.periods, strict=False))

    def restore_code(self, history: History) -> str:
        return f"fit <- {r_call('dshw', Code('y'), h=Code('h'), model=Code('kept'), **self.arguments(history))}"

    def forecast_code(self, history: History) -> str:
        return "fc <- fit"


@dataclass(frozen=True, kw_only=True)
class RSplinef(BoxCoxInR):
    """R's splinef: the straight line that continues a cubic smoothing spline."""

    function = "splinef"
    returns_forecast = True

    method: str = "gcv"

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("method", self.method, ("gcv", "mle"))


MODELS: dict[str, type[Forecaster]] = {
    "r.croston": RCroston,
    "r.holt_winters": RHoltWintersDialects,
    "r.nnetar": RNnetar,
    "r.struct_ts": RStructTS,
    "r.dshw": RDshw,
    "r.splinef": RSplinef,
}
