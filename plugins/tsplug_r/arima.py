"""R's `arima`, `Arima` and `auto.arima`."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from tsplug import Abilities, History, Summary
from tsplug.specs import ArimaSpec, AutoArimaSpec
from tsplug_r.forecaster import RForecaster, RState
from tsplug_r.source import Code, literal, r_call

ARIMA_WORDS = ("forecast_ARIMA", "ARIMA", "Arima")


@dataclass(frozen=True)
class ArimaInR(RForecaster):
    abilities = Abilities(regressors=True, missing=True, intervals=True)
    mapped = True
    update = "update_arima"
    words = ARIMA_WORDS
    keep = "keep_arima(fit, y)"
    report = "report_arima(fit)"
    exact_start: ClassVar[bool] = False  # set on the copy that `mended` returns

    def mended(self) -> tuple[Self, str]:
        """This model without R's known fault, and the fault in words, for a cross-check to confirm that it struck."""
        model = copy(self)
        model.set_checked(exact_start=True)
        return model, "R's starting covariance (SSinit='Gardner1980') loses its digits here"

    def fit_code(self, history: History) -> str:
        code = self.plain_fit_code(history)
        return f"with_exact_start({{{code}}})" if self.exact_start else code

    def plain_fit_code(self, history: History) -> str:
        return super().fit_code(history)

    def update_code(self, history: History) -> str:
        return f"fit <- update_arima(fit, y, xreg, offset, css = {literal(self.parameters['method'] == 'CSS')})"


@dataclass(frozen=True)
class RArima(ArimaInR, ArimaSpec):
    """ARIMA in R: stats::arima with predict, or forecast::Arima with forecast."""

    @property
    def function(self) -> str:  # type: ignore[override]
        return "arima" if self.dialect == "stats" else "Arima"

    @property
    def packages(self) -> tuple[str, ...]:  # type: ignore[override]
        return () if self.dialect == "stats" and self.box_cox is None else ("forecast",)

    def arguments(self, history: History) -> dict[str, Any]:
        given = super().arguments(history)
        if self.dialect == "stats":
            given["xreg"] = self._regressors(history, "seq_along(y)", "xreg")
        return given

    def plain_fit_code(self, history: History) -> str:
        if self.dialect == "forecast" or self.box_cox is None:
            return super().plain_fit_code(history)
        return (
            f"z <- BoxCox(y, {literal(self.box_cox)})\n"
            f"fit <- {r_call('arima', Code('z'), **self.arguments(history))}\n"
            f'fit$lambda <- structure(attr(z, "lambda"), biasadj = {literal(self.biasadj)})'
        )

    def forecast_code(self, history: History) -> str:
        if self.dialect == "forecast":
            return super().forecast_code(history)
        newxreg = self._regressors(history, "length(y) + seq_len(h)", "newxreg")
        code = (
            f"ahead <- {r_call('predict', Code('fit'), n_ahead=Code('h'), newxreg=newxreg)}\n"
            "centre <- c(ahead$pred)\n"
            "width <- outer(c(ahead$se), qnorm(0.5 + level / 200))\n"
        )
        if self.box_cox is None:
            return code + "fc <- list(mean = centre, se = c(ahead$se), lower = centre - width, upper = centre + width)"
        return code + (
            "fc <- list(\n"
            f"  mean = InvBoxCox(centre, fit$lambda, biasadj = {literal(self.biasadj)}, fvar = c(ahead$se)^2),\n"
            "  lower = InvBoxCox(centre - width, fit$lambda, biasadj = FALSE),\n"
            "  upper = InvBoxCox(centre + width, fit$lambda, biasadj = FALSE)\n"
            ")"
        )

    def describe(self, state: RState, history: History) -> Summary:
        summary = super().describe(state, history)
        if self.dialect == "forecast":
            return summary
        # stats::arima has no label.
        return replace(summary, label=self.orders(history).label([*self.constants, *history.xreg_names]))

    def _regressors(self, history: History, steps: str, given: str) -> Code | None:
        """stats::arima has no drift, so the step number serves as a regressor."""
        if "drift" in self.constants:
            return Code(f"cbind(drift = {steps}, {given})" if history.xreg_names else f"cbind(drift = {steps})")
        return Code(given) if history.xreg_names else None


@dataclass(frozen=True)
class RAutoArima(ArimaInR, AutoArimaSpec):
    """R's auto.arima: the ARIMA order chosen by tests and an information criterion."""

    function = "auto.arima"
    r_defaults = True
