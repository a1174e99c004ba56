"""The parameters of R's `ets`, and of its presets `ses`, `holt` and `hw`."""

import re
from dataclasses import dataclass
from typing import Any

from tsplug import boxcox, checks
from tsplug.contract.summary import Summary
from tsplug.errors import InputError
from tsplug.specs.seasons import MaybeSeasonal

SMOOTHING = ("alpha", "beta", "gamma", "phi")
CRITERIA = ("lik", "amse", "mse", "sigma", "mae")
BOUNDS = ("both", "usual", "admissible")
MAX_PATHS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class SmoothingSpec(MaybeSeasonal):
    """What `ets` and its presets share. `npaths` and `seed` serve the models whose intervals R simulates."""

    box_cox: float | str | None = None
    biasadj: bool = False
    npaths: int = 5000
    seed: int = 1  # as in R's set.seed

    def __post_init__(self) -> None:
        given = vars(self)
        self.set_checked(
            **{name: checks.number(name, given[name], -10, 10) for name in SMOOTHING if given.get(name) is not None},
            box_cox=boxcox.checked_power(self.box_cox),
            biasadj=checks.flag("biasadj", self.biasadj),
            npaths=checks.whole_number("npaths", self.npaths, 2, MAX_PATHS),
            seed=checks.seed(self.seed),
        )

    @property
    def given(self) -> tuple[float | None, ...]:
        """The fixed alpha, beta, gamma and phi."""
        return tuple(getattr(self, name, None) for name in SMOOTHING)


@dataclass(frozen=True)
class EtsSpec(SmoothingSpec):
    """R's names and defaults; `components` is R's `model`. None leaves a parameter to be chosen or estimated.

    As in R, `components` may be an earlier fit: its form and parameters are kept, and its first states estimated anew.
    """

    components: str = "ZZZ"
    damped: bool | None = None
    alpha: float | None = None
    beta: float | None = None
    gamma: float | None = None
    phi: float | None = None
    additive_only: bool = False
    lower: tuple[float, ...] = (1e-4, 1e-4, 1e-4, 0.8)
    upper: tuple[float, ...] = (0.9999, 0.9999, 0.9999, 0.98)
    opt_crit: str = "lik"
    nmse: int = 3
    bounds: str = "both"
    ic: str = "aicc"
    restrict: bool = True
    allow_multiplicative_trend: bool = False

    def __post_init__(self) -> None:
        if earlier := getattr(self.components, "trained", None):
            self.set_checked(**_form_and_parameters(earlier.summary, self.box_cox))
        super().__post_init__()
        if not isinstance(self.components, str) or not re.fullmatch("[AMZ][NAMZ][NAMZ]", self.components):
            raise InputError(
                "components must be three capitals, for the error (A, M or Z), the trend and the season "
                f"(N, A, M or Z), such as 'MAM', not {self.components!r}. For a damped trend, add damped=True."
            )
        self.set_checked(
            damped=None if self.damped is None else checks.flag("damped", self.damped),
            additive_only=checks.flag("additive_only", self.additive_only),
            lower=_four_limits("lower", self.lower),
            upper=_four_limits("upper", self.upper),
            opt_crit=checks.choice("opt_crit", self.opt_crit, CRITERIA),
            nmse=checks.whole_number("nmse", self.nmse, 1, 30),
            bounds=checks.choice("bounds", self.bounds, BOUNDS),
            ic=checks.choice("ic", self.ic, ("aicc", "aic", "bic")),
            restrict=checks.flag("restrict", self.restrict),
            allow_multiplicative_trend=checks.flag("allow_multiplicative_trend", self.allow_multiplicative_trend),
        )
        for name, low, high in zip(SMOOTHING, self.lower, self.upper, strict=True):
            if low > high:
                raise InputError(f"The lower limit of {name}, {low:g}, exceeds its upper limit, {high:g}. Swap them.")
        if self.damped and self.components[1] == "N":
            raise InputError(f"damped=True needs a trend, and {self.components!r} has none. Change one or the other.")
        if reason := self.objection(self.components):
            raise InputError(f"The components {self.components!r} are ruled out: {reason}.")

    @property
    def may_be_seasonal(self) -> bool:
        return self.components[2] != "N"

    def objection(self, components: str) -> str | None:
        """Why R's `restrict` rules out these components, if it does."""
        if not self.restrict or "M" not in components:
            return None
        if self.additive_only or self.box_cox is not None:
            return "additive_only and box_cox allow no multiplicative part. Use A in place of M"
        if components[0] == "A" or components == "MMA":
            return "their forecasts have infinite variance. Choose others, or pass restrict=False"
        return None


@dataclass(frozen=True, kw_only=True)
class PresetSpec(SmoothingSpec):
    """A classical method. `initial="simple"` takes the starting states from the first values."""

    initial: str = "optimal"
    alpha: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("initial", self.initial, ("optimal", "simple"))

    @property
    def may_be_seasonal(self) -> bool:
        return isinstance(self, HoltWintersSpec)


@dataclass(frozen=True, kw_only=True)
class SesSpec(PresetSpec):
    """The parameters of R's `ses`."""


@dataclass(frozen=True, kw_only=True)
class HoltSpec(PresetSpec):
    """The parameters of R's `holt`."""

    damped: bool = False
    exponential: bool = False
    beta: float | None = None
    phi: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(
            damped=checks.flag("damped", self.damped), exponential=checks.flag("exponential", self.exponential)
        )


@dataclass(frozen=True, kw_only=True)
class HoltWintersSpec(HoltSpec):
    """The parameters of R's `hw`."""

    seasonal: str = "additive"
    gamma: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("seasonal", self.seasonal, ("additive", "multiplicative"))
        if self.exponential and self.seasonal == "additive":
            raise InputError("An exponential trend needs seasonal='multiplicative'. Pass that, or exponential=False.")


def _form_and_parameters(summary: Summary, box_cox: float | str | None) -> dict[str, Any]:
    if not (form := re.fullmatch(r"ETS\((.),(.)(d?),(.)\)", summary.label)):
        raise InputError(f"components takes letters or a fit of ets, and not a fit of {summary.label}.")
    error, trend, damped, season = form.groups()
    return {name: summary.coef.get(name) for name in SMOOTHING} | {
        "components": error + trend + season,
        "damped": bool(damped),
        "box_cox": summary.details.get("box_cox") if box_cox is None else box_cox,
    }


def _four_limits(name: str, limits: Any) -> tuple[float, ...]:
    listed = checks.listed(limits)
    if len(listed) != len(SMOOTHING):
        raise InputError(f"{name} must hold four numbers, for alpha, beta, gamma and phi, not {limits!r}.")
    return tuple(checks.number(name, limit) for limit in listed)
