"""The parameters of R's `auto.arima`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tsplug import boxcox, checks
from tsplug.errors import InputError
from tsplug.specs.arima import MAX_DIFFERENCES, MAX_ORDER, METHODS
from tsplug.specs.seasons import MaybeSeasonal

_ORDERS = ("max_p", "max_q", "max_P", "max_Q", "max_order", "start_p", "start_q", "start_P", "start_Q")
_FLAGS = ("stationary", "seasonal", "stepwise", "trace", "allowdrift", "allowmean", "biasadj")


@dataclass(frozen=True, kw_only=True)
class AutoArimaSpec(MaybeSeasonal):
    """R's names and defaults. None leaves the choice to R's rule."""

    d: int | None = None
    D: int | None = None
    max_p: int = 5
    max_q: int = 5
    max_P: int = 2
    max_Q: int = 2
    max_order: int = 5
    max_d: int = 2
    max_D: int = 1
    start_p: int = 2
    start_q: int = 2
    start_P: int = 1
    start_Q: int = 1
    stationary: bool = False
    seasonal: bool = True
    ic: str = "aicc"
    stepwise: bool = True
    nmodels: int = 94
    trace: bool = False
    approximation: bool | None = None
    method: str | None = None
    truncate: int | None = None
    test: str = "kpss"
    test_args: Mapping[str, Any] | None = field(default=None, hash=False)
    seasonal_test: str = "seas"
    seasonal_test_args: Mapping[str, Any] | None = field(default=None, hash=False)
    allowdrift: bool = True
    allowmean: bool = True
    box_cox: float | str | None = None
    biasadj: bool = False

    def __post_init__(self) -> None:
        given = vars(self)
        self.set_checked(
            **{name: checks.whole_number(name, given[name], 0, MAX_ORDER) for name in _ORDERS},
            **{name: checks.flag(name, given[name]) for name in _FLAGS},
            **{
                name: checks.whole_number(name, given[name], 0, MAX_DIFFERENCES)
                for name in ("d", "D", "max_d", "max_D")
                if given[name] is not None or name.startswith("max")
            },
            ic=checks.choice("ic", self.ic, ("aicc", "aic", "bic")),
            nmodels=checks.whole_number("nmodels", self.nmodels, 1, 100_000),
            truncate=None if self.truncate is None else checks.whole_number("truncate", self.truncate, 1),
            test=checks.choice("test", self.test, ("kpss", "adf", "pp")),
            seasonal_test=checks.choice("seasonal_test", self.seasonal_test, ("seas", "ocsb")),
            box_cox=boxcox.checked_power(self.box_cox),
        )
        if self.approximation is not None:
            checks.flag("approximation", self.approximation)
        if self.method is not None:
            checks.choice("method", self.method, METHODS)
        for name in ("test_args", "seasonal_test_args"):
            if not isinstance(given[name], Mapping | None):
                raise InputError(f"{name} must be a dict, such as {{'alpha': 0.01}}, not {given[name]!r}.")

    @property
    def may_be_seasonal(self) -> bool:
        return self.seasonal
