"""R's least-squares models: `tslm` and `ar.ols`."""

from dataclasses import dataclass, replace

from tsplug import Abilities, BoxCoxOption, History, checks
from tsplug.specs import AutoRegSpec
from tsplug_r.baselines import with_period
from tsplug_r.forecaster import BoxCoxInR, RForecaster
from tsplug_r.source import Code, r_call

VECTOR_FORECAST = """\
# predict gives no standard errors for several series, so they come from the moving-average weights.
psi <- list(diag(ncol(y)))
for (i in seq_len(h - 1)) {
  terms <- lapply(seq_len(min(i, fit$order)), function(j) fit$ar[j, , ] %*% psi[[i + 1 - j]])
  psi[[i + 1]] <- Reduce(`+`, terms, 0 * psi[[1]])
}
variances <- Reduce(`+`, lapply(psi, function(p) diag(p %*% fit$var.pred %*% t(p))), accumulate = TRUE)
fc <- list(mean = predict(fit, y, n.ahead = h, se.fit = FALSE), se = sqrt(do.call(rbind, variances)))"""


@dataclass(frozen=True)
class RTslm(BoxCoxInR):
    """R's tslm: linear regression on trend, season and regressors."""

    abilities = Abilities(regressors=True, missing=True, intervals=True)
    function = "tslm"
    update = "update_tslm(fit, y, xreg, offset)"
    keep = "list(y = y, xreg = xreg)"  # the fitted object holds a formula, which is code
    report = "report_tslm(fit, colnames(xreg))"

    trend: bool = True
    season: bool | None = None  # None: where the data have a season
    period: int | None = None  # by default the frequency

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.flag("trend", self.trend)
        if self.season is not None:
            checks.flag("season", self.season)
        if self.period is not None:
            self.set_checked(period=checks.whole_number("period", self.period, 1, checks.MAX_FREQUENCY))

    def can(self) -> Abilities:
        return replace(super().can(), period=self.period, seasonal=self.season is not False)

    def fit_code(self, history: History) -> str:
        trend = self.trend and "trend" not in history.xreg_names
        season = (self.period or history.period) > 1 if self.season is None else self.season
        terms = ["trend"] * trend + ["season"] * season + _stand_ins(history)
        options = {"data": _frame("xreg", history), "lambda": self.box_cox, "biasadj": self.biasadj or None}
        call = r_call("tslm", Code("y ~ " + (" + ".join(terms) or "1")), **options)
        return f"{with_period(self.period, history)}fit <- {call}"

    def update_code(self, history: History) -> str:
        return with_period(self.period, history, "offset") + super().update_code(history)

    def restore_code(self, history: History) -> str:
        return f"fit <- with(kept, {{{self.fit_code(history)}}})"

    def forecast_code(self, history: History) -> str:
        return (
            with_period(self.period, history, "offset")
            + f"newdata <- {r_call('data.frame', trend=Code('offset + length(y) + seq_len(h)'))}\n"
            "newdata$season <- factor((cycle(y)[length(y)] + seq_len(h) - 1) %% frequency(y) + 1)\n"
            + (f"newdata[{r_call('c', *_stand_ins(history))}] <- data.frame(newxreg)\n" if history.xreg_names else "")
            + "fc <- forecast(fit, newdata = newdata, level = level)"
        )


@dataclass(frozen=True)
class RArOls(RForecaster, AutoRegSpec, BoxCoxOption):
    """R's ar.ols: an autoregression of one series or several, of a given order or the best by AIC."""

    abilities = Abilities(multivariate=True, intervals=True)
    function = "ar.ols"
    mapped = True
    packages = ()
    update = "update_ar(fit, y)"
    words = ("ar",)
    keep = "update_ar(fit, y)"
    report = "report_ar(fit, colnames(y))"

    def forecast_code(self, history: History) -> str:
        if len(history.columns) > 1:
            return VECTOR_FORECAST
        return 'fc <- setNames(predict(fit, y, n.ahead = h), c("mean", "se"))'


def _stand_ins(history: History) -> list[str]:
    """Names for the regressors in the formula, where the user's own would be read as code."""
    return [f"x{place + 1}" for place in range(len(history.xreg_names))]


def _frame(matrix: str, history: History) -> Code | None:
    if not history.xreg_names:
        return None
    return Code(r_call("setNames", Code(f"data.frame({matrix})"), _stand_ins(history)))
