"""R's mean, naive, seasonal naive and drift forecasts."""

from dataclasses import dataclass, replace
from typing import Any

from tsplug import Abilities, History, checks
from tsplug_r.forecaster import BoxCoxInR
from tsplug_r.source import Code, r_call

NON_SEASONAL_WIDTH = 3


def with_period(period: int | None, history: History, offset: str = "0") -> str:
    """R code that gives `y` another season than its frequency, counted from the first training row."""
    if period in (None, history.frequency):
        return ""
    return f"y <- ts(as.numeric(y), start = c(1, 1 + {offset}), frequency = {period})\n"


@dataclass(frozen=True)
class RMean(BoxCoxInR):
    """R's meanf: the mean of the training data."""

    abilities = Abilities(missing=True, intervals=True, seasonal=False)
    function = "meanf"
    returns_forecast = True
    update = "update_mean(fit, y)"
    words = ("mean_model",)
    report = "report_mean(fit)"

    def arguments(self, history: History) -> dict[str, Any]:
        # meanf stops on "auto", and for a window the power must come from the whole series.
        power = Code('attr(BoxCox(y, "auto"), "lambda")') if self.box_cox == "auto" else self.box_cox
        return {"lambda": power, "biasadj": self.biasadj or None}


@dataclass(frozen=True)
class RWindowMean(RMean):
    """R's meanf of the last `width` observed values: by default one cycle, or three if there is no season."""

    update = "update_window_mean(fit, y)"
    keep = "update_window_mean(fit$model, y)"
    report = "list(label = paste('Mean of the last', length(fit$x), 'values'), lambda = as.numeric(fit$lambda))"

    width: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width is not None:
            self.set_checked(width=checks.whole_number("width", self.width, 2))

    def fit_code(self, history: History) -> str:
        width = self.width or (history.period if history.period > 1 else NON_SEASONAL_WIDTH)
        self.require_rows(history, width)
        options = self.arguments(history) | {"h": Code("h"), "level": Code("level")}
        return f"fit <- {r_call('meanf', Code(f'tail(y[!is.na(y)], {width})'), **options)}"


@dataclass(frozen=True)
class WalkInR(BoxCoxInR):
    abilities = Abilities(missing=True, intervals=True, seasonal=False)
    mapped = True
    returns_forecast = True
    update = "update_walk(fit, y)"
    words = ("rw_model",)
    report = "report_walk(fit)"

    def forecast_code(self, history: History) -> str:
        return f"fc <- {r_call('forecast', Code('fit'), h=Code('h'), level=Code('level'), biasadj=self.biasadj)}"


@dataclass(frozen=True)
class RNaive(WalkInR):
    """R's naive: the last value."""

    function = "naive"


@dataclass(frozen=True)
class RSeasonalNaive(WalkInR):
    """R's snaive: the last value of the same season."""

    abilities = Abilities(missing=True, intervals=True)
    function = "snaive"

    period: int | None = None  # by default the frequency

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.period is not None:
            self.set_checked(period=checks.whole_number("period", self.period, 1, checks.MAX_FREQUENCY))

    def can(self) -> Abilities:
        return replace(super().can(), period=self.period)

    def fit_code(self, history: History) -> str:
        return with_period(self.period, history) + super().fit_code(history)


@dataclass(frozen=True)
class RDrift(WalkInR):
    """R's rwf with drift: the last value plus the average step."""

    function = "rwf"

    def arguments(self, history: History) -> dict[str, Any]:
        return super().arguments(history) | {"drift": True}
