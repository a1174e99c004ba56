"""The parameters that every windowed model has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tsplug import checks
from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError
from tsplug.windows.calendar import CYCLES
from tsplug.windows.strategies import STRATEGIES
from tsplug.windows.window import Names, Window, row_counts


@dataclass(frozen=True, kw_only=True)
class WindowedSpec(Forecaster):
    """Which rows and columns a model learns from, and by which strategy."""

    width: int | None = None  # rows of history; one season by default, and 0 for the regressors alone
    strategy: str = "recursive"
    targets: Names | None = None
    inputs: Names | None = None
    gap: int = 0
    step: int = 1
    stride: int = 1
    scale: bool = True
    seed: int | None = 0
    lags: Any = None  # the rows of history to take, in place of a width; or "auto"
    rolling_means: Any = None  # the numbers of last rows to average; or "auto"
    calendar: Any = None  # what to read from the dates, such as "weekday"; or "auto"
    pooled: bool = False  # one training on all the series of a table

    def __post_init__(self) -> None:
        window = self._window(0 if self.width is None else self.width, 1)
        self.set_checked(
            width=None if self.width is None else window.width,
            strategy=checks.choice("strategy", self.strategy, STRATEGIES),
            scale=checks.flag("scale", self.scale),
            seed=None if self.seed is None else checks.whole_number("seed", self.seed, 0, 2**32 - 1),
            **{name: getattr(window, name) for name in ("targets", "inputs", "gap", "step", "stride")},
            lags=_listed("lags", self.lags, row_counts),
            rolling_means=_listed("rolling_means", self.rolling_means, row_counts),
            calendar=_listed("calendar", self.calendar, _cycles),
            pooled=checks.flag("pooled", self.pooled),
        )
        if isinstance(self.lags, tuple) and self._has_own_rows:
            raise InputError("lags say which rows of history are taken. Leave out width, gap and step.")
        if isinstance(self.rolling_means, tuple) and self.width == 0:
            raise InputError("With width=0 the model reads no history, so it has no rolling_means. Leave out one.")

    @property
    def _has_own_rows(self) -> bool:
        return (self.width, self.gap, self.step) != (None, 0, 1)

    def _window(self, width: int, horizon: int, lags: tuple[int, ...] | None = None) -> Window:
        return Window(width, horizon, self.gap, self.step, self.stride, self.inputs, self.targets, lags)

    @property
    def _smaller(self) -> str:
        return "smaller lags" if self.lags and not self._has_own_rows else "a smaller width"


def _listed(name: str, given: Any, checked: Callable[[str, Any], tuple[Any, ...]]) -> Any:
    """None, "auto", or the checked list."""
    return given if given is None or (isinstance(given, str) and given == "auto") else checked(name, given)


def _cycles(name: str, given: Any) -> tuple[str, ...]:
    listed = given if isinstance(given, list | tuple) else [given]
    return tuple(dict.fromkeys(checks.choice(f"{name} (or 'auto')", each, list(CYCLES)) for each in listed))
