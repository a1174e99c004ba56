"""The numbers of one fit that a cross-check compares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tsplug import checks
from tsplug.contract.history import Array, Future, History
from tsplug.data.xreg import horizon_of, regressors_ahead
from tsplug.fitting.fit import Fit
from tsplug.fitting.trained import Trained

DEFAULT_HORIZON = 12
LEVELS = (95,)


@dataclass(eq=False)
class Answer:
    """A fit's estimates and forecasts. It also takes them as JSON records them, with lists and with None for NA.

    The arrays are (steps, targets). One that the model does not give is empty.
    """

    label: str = ""
    coef: Mapping[str, float] = field(default_factory=dict)
    se: Mapping[str, float] = field(default_factory=dict)
    sigma2: float = np.nan
    loglik: float = np.nan
    mean: Any = None
    lower95: Any = None
    upper95: Any = None
    residuals: Any = None
    within: float | None = None  # where training magnifies rounding, only the forecasts are judged, to this share

    def __post_init__(self) -> None:
        self.label = " ".join(self.label.split())
        self.coef, self.se = _by_name(self.coef), _by_name(self.se)
        self.sigma2, self.loglik = _number(self.sigma2), _number(self.loglik)
        self.mean, self.lower95, self.upper95, self.residuals = map(
            _by_step, (self.mean, self.lower95, self.upper95, self.residuals)
        )

    @classmethod
    def of(cls, fit: Fit, h: int | None = None, newxreg: Any = None) -> Answer:
        """The answer of a fit, forecasting `h` steps."""
        return cls.of_trained(fit.trained, fit.history, future_of(fit, h, newxreg))

    @classmethod
    def of_trained(cls, trained: Trained, history: History, future: Future) -> Answer:
        summary, prediction = trained.summary, trained.predict(history, future)
        mean, lower, upper = prediction.mean, prediction.lower, prediction.upper
        bounds: tuple[Any, Any] = (None, None) if lower is None or upper is None else (lower[0], upper[0])
        can = trained.model.can()
        residuals = None if can.residuals_unlike_r else trained.one_step(history)[1]
        estimates = summary.label, summary.coef, summary.se, summary.sigma2, summary.loglik
        return cls(*estimates, mean, *bounds, residuals, can.agrees_within)


def future_of(fit: Fit, h: int | None, newxreg: Any) -> Future:
    """What both sides are asked. Without `newxreg`, each regressor keeps its last known value."""
    history = fit.history
    h = checks.horizon(
        history.horizon or horizon_of(newxreg, history, fit.timeline) or DEFAULT_HORIZON if h is None else h
    )
    if newxreg is None:
        last = [column[~np.isnan(column)][-1] for column in history.xreg.T]
        return Future(h, np.tile(last, (h, 1)), LEVELS)
    return Future(h, regressors_ahead(newxreg, history, fit.timeline, h), LEVELS)


def _number(value: float | None) -> float:
    return np.nan if value is None else float(value)


def _by_name(values: Mapping[str, float] | None) -> dict[str, float]:
    return {name: _number(value) for name, value in dict(values or {}).items()}


def _by_step(values: Any) -> Array:
    array = np.array([] if values is None else values, dtype=float, ndmin=1)
    return array[:, None] if array.ndim == 1 else array
