"""The parameters of R's `tbats` and `bats`."""

from dataclasses import dataclass
from typing import Any, ClassVar

from tsplug import checks
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import History
from tsplug.errors import InputError

MAX_SEASONS = 10
MAX_SEASONAL_STATES = 1000  # of bats, which has one for each step of each season


@dataclass(frozen=True, kw_only=True)
class TbatsSpec(Forecaster):
    """R's names and defaults. None tries a model with the feature and one without."""

    trigonometric: ClassVar[bool] = True

    seasonal_periods: tuple[float, ...] | None = None  # by default the seasons of the series; 1 for none
    use_box_cox: bool | None = None
    use_trend: bool | None = None
    use_damped_trend: bool | None = None
    use_arma_errors: bool = True
    bc_lower: float = 0
    bc_upper: float = 1
    biasadj: bool = False

    def __post_init__(self) -> None:
        choices = [name for name in ("use_box_cox", "use_trend", "use_damped_trend") if getattr(self, name) is not None]
        self.set_checked(
            **{name: checks.flag(name, getattr(self, name)) for name in (*choices, "use_arma_errors", "biasadj")},
            bc_lower=checks.number("bc_lower", self.bc_lower, -10, 10),
            bc_upper=checks.number("bc_upper", self.bc_upper, -10, 10),
            seasonal_periods=_checked_periods(self.seasonal_periods),
        )
        if self.use_box_cox is not False and self.bc_lower >= self.bc_upper:
            raise InputError(f"bc_lower must be below bc_upper, and they are {self.bc_lower:g} and {self.bc_upper:g}.")

    def periods_for(self, history: History) -> tuple[float, ...]:
        """The seasons to try, increasing."""
        given = history.usable_periods() if self.seasonal_periods is None else self.seasonal_periods
        return tuple(sorted({float(period) for period in given if period >= 2}))

    def cycle_for(self, history: History) -> float:
        """The frequency that the series has in R, which sets the start of the Box-Cox power."""
        periods = self.periods_for(history)
        is_ts = history.frequency > 1 and (self.seasonal_periods is not None or len(periods) < 2)
        return history.frequency if is_ts or not periods else int(periods[-1])


@dataclass(frozen=True, kw_only=True)
class BatsSpec(TbatsSpec):
    """The same, for seasons of a whole number of steps with a state for each."""

    trigonometric: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if (states := sum(map(int, self.seasonal_periods or ()))) > MAX_SEASONAL_STATES:
            raise InputError(
                f"The seasonal_periods of bats may add up to {MAX_SEASONAL_STATES:,}, not {states:,}. Use tbats."
            )

    def periods_for(self, history: History) -> tuple[float, ...]:
        """The whole parts of the periods, without the series' own seasons that are too long for it or for bats."""
        periods = sorted({float(int(period)) for period in super().periods_for(history)})
        if self.seasonal_periods is None:
            while periods and (periods[-1] >= len(history) or sum(periods) > MAX_SEASONAL_STATES):
                periods.pop()
        return tuple(periods)


def _checked_periods(given: Any) -> tuple[float, ...] | None:
    if given is None:
        return None
    listed = checks.listed(given)
    periods = tuple(checks.number("Each seasonal period", each, 1, checks.MAX_FREQUENCY) for each in listed)
    if short := [period for period in periods if 1 < period < 2]:
        raise InputError(f"A seasonal period must be at least 2, or 1 for no season, not {short[0]:g}.")
    if len(periods) > MAX_SEASONS:
        raise InputError(f"seasonal_periods may hold {MAX_SEASONS} periods, not {len(periods):,}.")
    return periods
