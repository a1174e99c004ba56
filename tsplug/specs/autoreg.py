"""The parameters of R's `ar.ols`."""

from dataclasses import dataclass

from tsplug import checks
from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError

MAX_ORDER = 2_000


@dataclass(frozen=True)
class AutoRegSpec(Forecaster):
    """The parameters of every autoregression by least squares."""

    order: int | None = None  # None: the best by AIC
    max_order: int | None = None  # by default 10 log10(n)
    include_mean: bool = True

    def __post_init__(self) -> None:
        given = {name: value for name in ("order", "max_order") if (value := getattr(self, name)) is not None}
        self.set_checked(**{name: checks.whole_number(name, value, 0, MAX_ORDER) for name, value in given.items()})
        self.set_checked(include_mean=checks.flag("include_mean", self.include_mean))
        if len(given) == 2:
            raise InputError("order fixes the order and max_order limits a search for it. Pass only one of them.")
