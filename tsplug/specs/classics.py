"""Croston's method, classical Holt-Winters and the autoregressive network: the parameters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from tsplug import boxcox, checks
from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError
from tsplug.specs.ets import HoltWintersSpec

OPTIM_START = {"alpha": 0.3, "beta": 0.1, "gamma": 0.1}
ONLY_IN = {
    "stats": ("start_periods", "l_start", "b_start", "s_start", "optim_start"),
    "forecast": ("damped", "exponential", "phi", "initial", "npaths", "seed"),
}


@dataclass(frozen=True, kw_only=True)
class CrostonSpec(Forecaster):
    """The parameters of R's `croston`."""

    alpha: float = 0.1
    type: str = "croston"

    def __post_init__(self) -> None:
        self.set_checked(alpha=checks.number("alpha", self.alpha, 0, 1))
        checks.choice("type", self.type, ("croston", "sba", "sbj"))


@dataclass(frozen=True, kw_only=True)
class HoltWintersDialectsSpec(HoltWintersSpec):
    """Those of `forecast::hw` or, with dialect="stats", of `stats::HoltWinters`, where False leaves a part out."""

    dialect: str = "forecast"
    start_periods: int = 2
    l_start: float | None = None
    b_start: float | None = None
    s_start: tuple[float, ...] | None = None
    optim_start: tuple[float, ...] | None = None  # alpha, beta and gamma; by default 0.3, 0.1 and 0.1

    def __post_init__(self) -> None:
        other = "forecast" if checks.choice("dialect", self.dialect, tuple(ONLY_IN)) == "stats" else "stats"
        for each in fields(self):
            value = getattr(self, each.name)
            if each.name in ONLY_IN[other] and repr(value) != repr(each.default):
                raise InputError(f"{each.name} belongs to dialect={other!r}. Pass that, or leave {each.name} out.")
        left_out = {name: False for name in ("beta", "gamma") if getattr(self, name) is False}
        if left_out and self.dialect != "stats":
            raise InputError("beta=False and gamma=False belong to dialect='stats'. Pass that, or use ses or holt.")
        self.set_checked(**dict.fromkeys(left_out))
        super().__post_init__()
        if self.dialect == "stats":
            self._check_stats()
        self.set_checked(**left_out)

    def _check_stats(self) -> None:
        for name, limits in (dict.fromkeys(OPTIM_START, (0, 1)) | {"l_start": (), "b_start": ()}).items():
            if (value := getattr(self, name)) is not None:
                self.set_checked(**{name: checks.number(name, value, *limits)})
        if self.alpha == 0:
            raise InputError("alpha must be above 0, since the model needs a level. Give more, or leave it out.")
        self.set_checked(start_periods=checks.whole_number("start_periods", self.start_periods, 2))
        if self.s_start is not None:
            self.set_checked(s_start=_numbers("s_start", self.s_start))
        if (start := self.optim_start) is not None:
            listed = (OPTIM_START | dict(start)).values() if isinstance(start, Mapping) else start
            if len(start := _numbers("optim_start", listed, 0, 1)) != len(OPTIM_START):
                raise InputError(f"optim_start must hold alpha, beta and gamma, not {self.optim_start!r}.")
            self.set_checked(optim_start=start)


@dataclass(frozen=True, kw_only=True)
class NnetarSpec(Forecaster):
    """The parameters of R's `nnetar`, with `decay` and `maxit` of its networks."""

    p: int | None = None  # by default the best order of a linear autoregression
    P: int = 1
    size: int | None = None  # by default half the inputs
    repeats: int = 20
    decay: float = 0
    maxit: int = 100
    scale_inputs: bool = True
    box_cox: float | str | None = None
    seed: int = 1  # as in R's set.seed

    def __post_init__(self) -> None:
        self.set_checked(
            p=None if self.p is None else checks.whole_number("p", self.p, 0, 1000),
            P=checks.whole_number("P", self.P, 0, 100),
            size=None if self.size is None else checks.whole_number("size", self.size, 1, 1000),
            repeats=checks.whole_number("repeats", self.repeats, 1, 10_000),
            decay=checks.number("decay", self.decay, 0),
            maxit=checks.whole_number("maxit", self.maxit, 1, 10**6),
            scale_inputs=checks.flag("scale_inputs", self.scale_inputs),
            box_cox=boxcox.checked_power(self.box_cox),
            seed=checks.seed(self.seed),
        )


def _numbers(name: str, given: Any, *limits: float) -> tuple[float, ...]:
    if not isinstance(given, Iterable) or isinstance(given, str):
        raise InputError(f"{name} must be a list of numbers, not {given!r}.")
    return tuple(checks.number(f"Each value of {name}", each, *limits) for each in given)
