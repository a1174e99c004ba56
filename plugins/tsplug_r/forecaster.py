"""The base of every model that runs in R."""

import hashlib
import sys
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any, ClassVar

import numpy as np

from tsplug import (
    Abilities,
    Array,
    BoxCoxOption,
    Forecaster,
    Future,
    History,
    InputError,
    OneStep,
    Prediction,
    Summary,
    boxcox,
    checks,
    spelling,
)
from tsplug_r import environment, session
from tsplug_r.source import Code, literal, r_call
from tsplug_r.values import Encoded, Matrix, Ts, decode, inert, members

FIGURES = ("sigma2", "loglik", "aic", "aicc", "bic")
COMMON_WORDS = ("fc_model", "ts", "msts", "mts", "matrix", "array")


@dataclass(frozen=True)
class RState:
    kept: Any  # the numbers of the fitted R object
    report: dict[str, Any]  # the fields of the summary
    training: str  # a digest of the data that it was fitted to
    periods: tuple[float, ...] = ()  # as at training, since another history's length may imply others


@dataclass(frozen=True)
class RForecaster(Forecaster):
    """Wraps an R function: name it in `function`, and its arguments are the fields that are not None.

    The R code below runs among the variables y, xreg, newxreg, h, level and offset. Without `update`, the function is
    run again on each new history. With it, the fitted object is kept, as numbers, and keeps its parameters.
    """

    abilities = Abilities(intervals=True)
    function: ClassVar[str]
    packages: ClassVar[tuple[str, ...]] = ("forecast",)
    mapped: ClassVar[bool] = False  # the function's `RFunction` spells the arguments, as it reads them for `from_r`
    r_defaults: ClassVar[bool] = False  # the fields' defaults are R's own, so the call leaves those out
    returns_forecast: ClassVar[bool] = False  # the function takes h and level itself, as `thetaf` does
    update: ClassVar[str | None] = None  # an expression that gives `fit` on the history `y`, with no new estimates
    words: ClassVar[tuple[str, ...]] = ()  # the class names and other text that the kept object needs
    keep: ClassVar[str] = "model_of(fit)"
    report: ClassVar[str] = "report(fit)"  # a list with the fields of Summary

    @classmethod
    def unavailable(cls) -> str | None:
        return environment.unavailable()

    def can(self) -> Abilities:
        # A function that is run again on each history draws its fitted values from all of it.
        in_hindsight = self.abilities.fitted_in_hindsight or self.update is None
        return replace(super().can(), slow=True, fitted_in_hindsight=in_hindsight)

    def arguments(self, history: History) -> dict[str, Any]:
        """The arguments of `function` after the series, by R's names; `r_call` turns underscores into dots."""
        usual = {
            each.name
            for each in fields(self)
            if self.r_defaults and literal(getattr(self, each.name)) == _literal_default(each.default)
        }
        if self.mapped:
            function = spelling.r_function(self.function)
            spelt = function.to_arguments(self, history)
            given = {name: value for name, value in spelt.items() if function.parameter(name) not in usual}
        else:
            own = {each.name: getattr(self, each.name) for each in fields(self) if each.name not in usual}
            given = {"lambda" if name == "box_cox" else name: value for name, value in own.items()}
        return given | {"xreg": Code("xreg") if history.xreg_names else None}

    def periods(self, history: History) -> tuple[float, ...]:
        """The seasons with which `y` reaches R as an `msts`, if there are several. By default it is a plain `ts`."""
        return ()

    def fit_code(self, history: History) -> str:
        """R code that assigns `fit`."""
        asked = {"h": Code("h"), "level": Code("level") if self.can().intervals else None}
        call = r_call(self.function, Code("y"), **self.arguments(history), **(asked if self.returns_forecast else {}))
        return f"fit <- {call}"

    def forecast_code(self, history: History) -> str:
        """R code that assigns `fc`, which has a `mean` and may have `lower`, `upper` and `se`."""
        level = Code("level") if self.can().intervals else None
        xreg = Code("newxreg") if history.xreg_names else None
        return f"fc <- {r_call('forecast', Code('fit'), h=Code('h'), level=level, xreg=xreg)}"

    def restore_code(self, history: History) -> str:
        """R code that assigns `fit`, given what `keep` kept."""
        return "fit <- kept"

    def update_code(self, history: History) -> str:
        """R code that moves `fit` to a new history; for an `update` that depends on the parameters."""
        return f"fit <- {self.update}"

    def learn(self, history: History) -> RState:
        kept = self.keep if self.update else "NULL"
        blank = RState(None, {}, _digest(history), self.periods(history))
        reply = self._run(blank, history, None, self.fit_code(history), f"list(kept = {kept}, report = {self.report})")
        parts = members(reply.value)
        report = _plain_report(decode(parts["report"]), self.name)
        report["notes"] = [f"R warned: {message}" for message in reply.warnings]
        return replace(blank, kept=inert(parts["kept"], COMMON_WORDS + self.words), report=report)

    def describe(self, state: RState, history: History) -> Summary:
        notes = tuple(state.report["notes"])
        if self.update is None and (state.report["coef"] or not np.isnan(state.report["sigma2"])):
            notes += (f"On a new history, as in apply, R's {self.function} estimates its parameters again.",)
        return replace(Summary(**state.report), notes=notes)

    def predict(self, state: RState, history: History, future: Future) -> Prediction:
        ready = self.returns_forecast and not self.update
        steps = self._fit_again(state, history), "fc <- fit" if ready else self.forecast_code(history)
        found = decode(self._run(state, history, future, *steps, "forecast_parts(fc)").value)
        if found["lower"] is None or not future.levels:
            return Prediction(found["mean"], found["se"])
        lower, upper = (found[side].reshape(future.h, -1).T for side in ("lower", "upper"))
        # Past the range of a negative Box-Cox power, R has NA for a bound that is infinite.
        return Prediction(
            found["mean"], found["se"], lower, np.where(np.isnan(upper) & ~np.isnan(lower), np.inf, upper)
        )

    def one_step(self, state: RState, history: History) -> OneStep:
        reply = self._run(state, history, None, self._fit_again(state, history), "one_step(fit, y)")
        return OneStep(**decode(reply.value))

    def r_code(self, history: History, future: Future) -> str | None:
        if isinstance(self, BoxCoxOption) and self.box_cox is not None:
            return None  # that step runs in Python
        inputs = _inputs(history, future, self.periods(history))
        inputs["offset"] = 0 if "offset" in self.forecast_code(history) else None
        data = [f"{name} <- {literal(value)}" for name, value in inputs.items() if value is not None]
        forecast = "fc <- fit" if self.returns_forecast else self.forecast_code(history)
        shown = "print(fit$model)" if self.returns_forecast else "print(fit)"
        steps = self.fit_code(history), forecast, "options(digits = 10)", shown, "print(fc)"
        return "\n".join([*(f"library({package})" for package in self.packages), *data, *steps, ""])

    def r_versions(self) -> dict[str, str]:
        """The versions of R and its packages, for the record of a cross-check."""
        return dict(session.versions())

    def unpack(self, packed: Any) -> RState:
        state = super().unpack(packed)
        try:
            periods = tuple(map(float, state.periods))
            return replace(state, kept=inert(state.kept, COMMON_WORDS + self.words), periods=periods)
        except KeyError, TypeError, ValueError, AttributeError:
            raise InputError(f"The saved state of {self.name} is damaged. Fit and save the model again.") from None

    def _fit_again(self, state: RState, history: History) -> str:
        if self.update is None:
            return self.fit_code(history)
        restored = self.restore_code(history)
        return restored if _digest(history) == state.training else f"{restored}\n{self.update_code(history)}"

    def _run(self, state: RState, history: History, future: Future | None, *steps: str) -> session.Reply:
        inputs = _inputs(history, future or history.future_from(len(history), 1), state.periods)
        variables = inputs | {"offset": history.offset, "kept": Encoded(state.kept)}
        # Standard output is for results, which may be JSON, and R prints remarks of its own as it fits.
        return session.evaluate("\n".join([r_call("attach_packages", self.packages), *steps]), variables, sys.stderr)


@dataclass(frozen=True, kw_only=True)
class BoxCoxInR(RForecaster):
    """For an R function that takes `lambda` and `biasadj`, and so does its own Box-Cox step."""

    r_defaults = True

    box_cox: float | str | None = None
    biasadj: bool = False

    def __post_init__(self) -> None:
        self.set_checked(box_cox=boxcox.checked_power(self.box_cox), biasadj=checks.flag("biasadj", self.biasadj))


def _inputs(history: History, future: Future, periods: tuple[float, ...]) -> dict[str, Any]:
    def regressors(values: Array) -> Matrix | None:
        return Matrix(values, history.xreg_names) if history.xreg_names else None

    several = len(history.columns) > 1
    values = Matrix(history.values, list(map(str, history.columns))) if several else history.y
    y = Ts(values, history.frequency, history.start, periods)
    if len(periods) > 1 and (longest := int(max(periods))) != history.frequency:
        y = Ts(values, longest, 1 + history.offset / longest, periods)
    return {
        "y": y,
        "xreg": regressors(history.xreg),
        "newxreg": regressors(future.xreg),
        "h": future.h,
        "level": future.levels or (95,),
    }


def _literal_default(default: Any) -> str | None:
    return None if default is MISSING else literal(default)


def _digest(history: History) -> str:
    return hashlib.sha256(history.values.tobytes() + history.xreg.tobytes() + b"%d" % history.offset).hexdigest()


def _plain_report(found: dict[str, Any], name: str) -> dict[str, Any]:
    def named(numbers: Any) -> dict[str, float]:
        return {key: float(value) for key, value in numbers.items()} if isinstance(numbers, dict) else {}

    def single(numbers: Any) -> float:
        return float(numbers[0]) if numbers is not None and len(numbers) == 1 else np.nan

    power = single(found.get("lambda"))
    return {
        "label": (found.get("label") or [name])[0],
        "coef": named(found.get("coef")),
        "se": named(found.get("se")),
        **{figure: single(found.get(figure)) for figure in FIGURES},
        "details": {} if np.isnan(power) else {"box_cox": power},
        "vcov": found.get("vcov"),
        "residual_df": np.inf if found.get("residual_df") is None else single(found["residual_df"]),
    }
