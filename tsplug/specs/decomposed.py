"""The parameters of R's `thetaf`, `stlf` and `baggedETS`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tsplug import boxcox, checks
from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError
from tsplug.specs.ets import EtsSpec

METHODS = ("ets", "arima", "naive", "rwdrift")
ETS_MODELS = tuple(f"{error}{trend}N" for error in "AMZ" for trend in "NAMZ")
MAX_MEMBERS = 10_000


@dataclass(frozen=True, kw_only=True)
class AdjustedSpec(Forecaster):
    """A model that takes the season out of the series, after the Box-Cox step."""

    box_cox: float | str | None = None
    biasadj: bool = False

    def __post_init__(self) -> None:
        self.set_checked(box_cox=boxcox.checked_power(self.box_cox), biasadj=checks.flag("biasadj", self.biasadj))


@dataclass(frozen=True)
class ThetafSpec(AdjustedSpec):
    """The parameters of R's `thetaf`."""


@dataclass(frozen=True)
class StlfSpec(AdjustedSpec):
    """The parameters of R's `stlf` and `stlm`. `s_window` is one window, or one for each season, shortest first.

    `method` is one of R's names, or any model, as R's `modelfunction`.
    """

    s_window: Any = None  # 11, 15, 19, ...
    t_window: int | None = None
    robust: bool = False
    method: str | Forecaster = "ets"
    etsmodel: str = "ZZN"
    damped: bool | None = None
    allow_multiplicative_trend: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.method, Forecaster):
            checks.choice("method", self.method, METHODS)
        self.set_checked(
            s_window=None if self.s_window is None else _season_windows(self.s_window),
            t_window=None if self.t_window is None else checks.whole_number("t_window", self.t_window, 3),
            robust=checks.flag("robust", self.robust),
            etsmodel=checks.choice("etsmodel", self.etsmodel, ETS_MODELS),
            damped=None if self.damped is None else checks.flag("damped", self.damped),
            allow_multiplicative_trend=checks.flag("allow_multiplicative_trend", self.allow_multiplicative_trend),
        )
        if self.damped is not None and self.method != "ets":
            raise InputError("damped applies to method='ets' only. Leave out one or the other.")
        if self.damped and self.etsmodel[1] == "N":
            raise InputError(f"damped=True needs a trend, and {self.etsmodel!r} has none. Change one or the other.")


@dataclass(frozen=True, kw_only=True)
class BaggedEtsSpec(EtsSpec):
    """The parameters of R's `baggedETS`: those of `bld.mbb.bootstrap`, and those of `ets` for each member."""

    num: int = 100  # the series itself, and `num - 1` bootstrapped ones
    block_size: int | None = None  # two cycles or, without a season, 8 at most
    member_range: bool = False  # R's bounds, at every level: the lowest and the highest member's point forecast

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(
            num=checks.whole_number("num", self.num, 2, MAX_MEMBERS),
            block_size=None if self.block_size is None else checks.whole_number("block_size", self.block_size, 1),
            member_range=checks.flag("member_range", self.member_range),
        )


def _season_windows(given: Any) -> str | int | tuple[int, ...]:
    if isinstance(given, str):
        return checks.choice("s_window (or a number)", given, ["periodic"])
    if isinstance(given, Iterable):
        return tuple(checks.whole_number("Each s_window", each, 3) for each in given)
    return checks.whole_number("s_window (or 'periodic')", given, 3)
