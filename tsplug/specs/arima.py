"""The parameters of R's `arima` and `Arima`, and R's names for what they describe."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tsplug import boxcox, checks
from tsplug.contract.history import Array, History
from tsplug.errors import InputError, unknown_name
from tsplug.specs.seasons import MaybeSeasonal

METHODS = ("CSS-ML", "ML", "CSS")
MAX_ORDER = 100
MAX_DIFFERENCES = 5
MAX_LAG = 2_000


class ArimaOrders(NamedTuple):
    p: int
    d: int
    q: int
    P: int
    D: int
    Q: int
    period: int

    @property
    def lost(self) -> int:
        """The observations that differencing uses up."""
        return self.d + self.D * self.period

    @property
    def arma_states(self) -> int:
        """The size of the state of the ARMA part."""
        return max(self.p + self.P * self.period, self.q + self.Q * self.period + 1)

    @property
    def arma_names(self) -> list[str]:
        counts = {"ar": self.p, "ma": self.q, "sar": self.P, "sma": self.Q}
        return [f"{part}{lag + 1}" for part, count in counts.items() for lag in range(count)]

    def label(self, terms: Iterable[str]) -> str:
        """R's wording, given the names of the regression terms."""
        terms = set(terms)
        text = f"ARIMA({self.p},{self.d},{self.q})"
        if self.P or self.D or self.Q:
            text += f"({self.P},{self.D},{self.Q})[{self.period}]"
        if terms - {"intercept", "drift"}:
            return f"Regression with {text} errors"
        if "drift" in terms:
            return f"{text} with drift"
        if "intercept" in terms:
            return f"{text} with non-zero mean"
        return text if self.lost else f"{text} with zero mean"


@dataclass(frozen=True)
class ArimaSpec(MaybeSeasonal):
    """The parameters of every ARIMA of a given order. Mix in `BoxCoxOption` to have the core do the Box-Cox step."""

    order: tuple[int, int, int] = (0, 0, 0)
    seasonal: tuple[int, int, int] = (0, 0, 0)
    _: KW_ONLY
    period: int | None = None  # the seasonal lag, if it is not the frequency
    include_mean: bool = True
    include_drift: bool = False
    include_constant: bool | None = None  # a mean or a drift, whichever the differencing allows
    method: str = "CSS-ML"
    fixed: Mapping[str, float] | None = field(default=None, hash=False)
    transform_pars: bool = True
    box_cox: float | str | None = None
    biasadj: bool = False
    dialect: str = "stats"

    def __post_init__(self) -> None:
        self.set_checked(
            order=_three_orders("order", "pdq", self.order),
            seasonal=_three_orders("seasonal", "PDQ", self.seasonal),
            period=None if self.period is None else checks.whole_number("period", self.period, 2, MAX_LAG),
            include_mean=checks.flag("include_mean", self.include_mean),
            include_drift=checks.flag("include_drift", self.include_drift),
            method=checks.choice("method", self.method, METHODS),
            fixed=_fixed_values(self.fixed),
            transform_pars=checks.flag("transform_pars", self.transform_pars),
            box_cox=boxcox.checked_power(self.box_cox),
            biasadj=checks.flag("biasadj", self.biasadj),
            dialect=checks.choice("dialect", self.dialect, ("stats", "forecast")),
        )
        if self.include_constant is not None:
            checks.flag("include_constant", self.include_constant)

    @property
    def may_be_seasonal(self) -> bool:
        return any(self.seasonal)

    def orders(self, history: History) -> ArimaOrders:
        period = self.period or history.period
        if period == 1 and any(self.seasonal):
            raise InputError(
                f"seasonal={self.seasonal} needs a season, but the series has frequency 1. "
                "Pass frequency= to fit, or give the series dates."
            )
        orders = ArimaOrders(*self.order, *self.seasonal, period)
        self.refuse_absurd_orders(orders)
        return orders

    @property
    def constants(self) -> tuple[str, ...]:
        """Which of "intercept" and "drift" the model has. As in R, differencing removes first one, then both."""
        differences = self.order[1] + self.seasonal[1]
        mean, drift = self.include_mean, self.include_drift
        if self.include_constant is not None:
            mean, drift = self.include_constant, self.include_constant and (drift or differences == 1)
        return ("intercept",) * (mean and differences == 0) + ("drift",) * (drift and differences <= 1)

    def coefficient_names(self, history: History) -> list[str]:
        """R's names in R's order, after checking them against `fixed` and the length of the series."""
        orders = self.orders(history)
        self.refuse_reserved_names(history.xreg_names)
        names = [*orders.arma_names, *self.constants, *history.xreg_names]
        for name in self.fixed or ():
            if name not in names:
                raise unknown_name("fixed coefficient", name, names)
        conditioned = orders.p + orders.P * orders.period if self.method == "CSS" else 0
        self.require_rows(history, orders.lost + conditioned + max(1, len(names) - len(self.fixed or ())))
        return names

    @staticmethod
    def refuse_absurd_orders(orders: ArimaOrders) -> None:
        p, d, q, P, D, Q, period = orders
        if max(p, q, P, Q) > MAX_ORDER or max(d, D) > MAX_DIFFERENCES or period < 1:
            raise InputError(f"The orders {tuple(orders)} are past the limits.")
        if max(orders.P + orders.D, orders.Q) * orders.period > MAX_LAG:
            raise InputError(
                f"The seasonal order ({orders.P},{orders.D},{orders.Q}) at period {orders.period:,} passes the limit "
                f"of {MAX_LAG:,} lags. Leave the season out of the model, and pass Fourier terms as regressors."
            )

    @staticmethod
    def refuse_reserved_names(regressors: Iterable[str]) -> None:
        for name in regressors:
            if re.fullmatch(r"intercept|drift|s?(ar|ma)[1-9]", name):
                raise InputError(f"The regressor {name!r} has the name of an ARIMA coefficient. Rename it.")

    @staticmethod
    def design(constants: Iterable[str], xreg: Array, offset: int) -> Array:
        """The regression columns for rows that begin `offset` steps after the first training row."""
        constants = list(constants)
        columns = np.empty((len(xreg), len(constants) + xreg.shape[1]))
        for place, name in enumerate(constants):
            columns[:, place] = 1 if name == "intercept" else np.arange(offset + 1, offset + 1 + len(xreg))
        columns[:, len(constants) :] = xreg
        return columns

    @staticmethod
    def criteria(loglik: float, estimated: int, observations: float) -> tuple[float, float, float]:
        """AIC, AICc and BIC, counting the variance beside the `estimated` coefficients."""
        k = estimated + 1
        aic = 2 * k - 2 * loglik
        spare = observations - k - 1
        return aic, aic + 2 * k * (k + 1) / spare if spare else math.inf, aic + k * (math.log(observations) - 2)


def _three_orders(name: str, letters: str, value: Any) -> tuple[int, ...]:
    if not isinstance(value, tuple | list | np.ndarray) or len(value) != 3:
        hint = " The period comes from the frequency, or from period=." if name == "seasonal" else ""
        raise InputError(f"{name} must be three whole numbers ({', '.join(letters)}), not {value!r}.{hint}")
    limits = (MAX_ORDER, MAX_DIFFERENCES, MAX_ORDER)
    return tuple(
        checks.whole_number(f"{letter} in {name}", each, 0, limit)
        for letter, each, limit in zip(letters, value, limits, strict=True)
    )


def _fixed_values(fixed: Any) -> dict[str, float] | None:
    if fixed is None:
        return None
    if not isinstance(fixed, Mapping):
        raise InputError(f"fixed must give values by name, such as {{'ar3': 0}}, not {fixed!r}.")
    return {str(name): checks.number(f"fixed[{name!r}]", value) for name, value in fixed.items()}
