"""Any forecaster of sktime as a tsplug model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tsplug import (
    Abilities,
    FitError,
    Forecaster,
    Future,
    History,
    InputError,
    OneStep,
    PluginError,
    Prediction,
    Summary,
    checks,
)

if TYPE_CHECKING:
    import pandas as pd

MONTHS_OR_LONGER = ("M", "Q", "Y")  # steps on which some of sktime's forecasters need periods
NUMBERED = "sktime takes no dates with holidays or an uneven step, so the forecaster was given row numbers."


class Fitted(NamedTuple):
    forecaster: Any
    history: History


@dataclass(frozen=True)
class Custom(Forecaster):
    """Any sktime forecaster that you pass as `forecaster`, such as Prophet."""

    requires = ("sktime",)
    extra = "sktime"
    abilities = Abilities(regressors=True, missing=True, intervals=True, residuals_unlike_r=True)

    forecaster: Any = field(hash=False)
    seed: int = 1  # for each random_state that is None

    def __post_init__(self) -> None:
        if reason := self.unavailable():
            raise PluginError(f"sktime.custom cannot run. {reason}")
        from sktime.forecasting.base import BaseForecaster

        if not isinstance(self.forecaster, BaseForecaster):
            raise InputError(
                f"forecaster must be an sktime forecaster, such as ThetaForecaster(sp=12), not {self.forecaster!r:.80}."
            )
        self.set_checked(forecaster=self.forecaster.clone(), seed=checks.seed(self.seed))

    def can(self) -> Abilities:
        tag = self.forecaster.get_tag
        return Abilities(
            multivariate=tag("capability:multivariate"),
            regressors=tag("capability:exogenous"),
            missing=tag("capability:missing_values"),
            needs_horizon=tag("requires-fh-in-fit"),
            intervals=tag("capability:pred_int"),
            fitted_in_hindsight=True,
            residuals_unlike_r=True,  # each library has its own rule for the first rows
            slow=True,
        )

    def learn(self, history: History) -> Fitted:
        forecaster, index = self.forecaster.clone(), _index(history)
        parameters = forecaster.get_params()
        unseeded = [name for name, value in parameters.items() if name.endswith("random_state") and value is None]
        forecaster.set_params(**dict.fromkeys(unseeded, self.seed))
        y, xreg = _table(history.values, index, history.columns), _table(history.xreg, index, history.xreg_names)
        with self._blamed("be fitted"):
            return Fitted(forecaster.fit(y.squeeze("columns"), xreg, self._fixed_steps(history)), history)

    def predict(self, state: Fitted, history: History, future: Future) -> Prediction:
        from sktime.forecasting.base import ForecastingHorizon

        forecaster, (h, xreg, levels) = self._at(state, history), future
        steps = self._fixed_steps(state.history) or list(range(1, h + 1))
        if h > len(steps):
            raise InputError(f"{self._label} was fitted for {len(steps)} steps. Fit it again with h={h}.")
        # A forecaster that is tied to its horizon is asked for all of it, and the later steps are dropped.
        times = ForecastingHorizon(steps, freq=forecaster.cutoff).to_absolute_index(forecaster.cutoff)
        ahead = _table(xreg[np.minimum(np.arange(len(steps)), h - 1)], times, history.xreg_names)
        with self._blamed("forecast"):
            mean = np.asarray(forecaster.predict(steps, ahead), float)[:h]
            if not (levels and self.can().intervals):
                return Prediction(mean)
            table = forecaster.predict_interval(steps, ahead, [level / 100 for level in levels])
        lower, upper = table.to_numpy(float)[:h].reshape(h, -1, len(levels), 2).transpose(3, 2, 0, 1)
        return Prediction(mean, None, lower, upper)

    def one_step(self, state: Fitted, history: History) -> OneStep:
        """sktime's in-sample forecasts; NaN where it gives none."""
        if self.can().needs_horizon or not self.forecaster.get_tag("capability:insample"):
            return OneStep(np.full(history.values.shape, np.nan))
        forecaster, xreg = self._at(state, history), _table(history.xreg, _index(history), history.xreg_names)
        with self._blamed("give fitted values"):
            return OneStep(np.asarray(forecaster.predict(list(range(1 - len(history), 1)), xreg), float))

    def describe(self, state: Fitted, history: History) -> Summary:
        loses_dates = history.times is not None and _index(history).dtype.kind == "i"
        return Summary(self._label, notes=(NUMBERED,) * loses_dates, text=repr(self.forecaster))

    def pack_parameters(self) -> dict[str, Any]:
        raise PluginError(
            f"A fit of {self._label} cannot be saved: sktime stores forecasters only as pickles, which run code when "
            "they are read. Fit it again where it is needed or, for a file that only you can write to, use pickle."
        )

    def pack(self, state: Fitted) -> Any:
        return self.pack_parameters()

    @classmethod
    def unpack_parameters(cls, packed: Any) -> Any:
        raise ValueError("no fit of sktime is ever saved")

    @property
    def _label(self) -> str:
        return type(self.forecaster).__name__

    def _fixed_steps(self, history: History) -> list[int] | None:
        return list(range(1, history.horizon + 1)) if history.horizon and self.can().needs_horizon else None

    def _at(self, state: Fitted, history: History) -> Any:
        """The forecaster at the end of `history`. Without a refit, sktime's `update` may only move the clock on."""
        known = state.history
        pairs = (known.values, history.values), (known.xreg, history.xreg)
        same = known.offset == history.offset and all(np.array_equal(*pair, equal_nan=True) for pair in pairs)
        return (state if same else self.learn(replace(history, horizon=known.horizon))).forecaster

    @contextmanager
    def _blamed(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each library behind sktime has errors of its own
            raise FitError(f"{self._label} could not {action}: {type(error).__name__}: {error}") from error


def _index(history: History) -> pd.Index:
    """The dates where they have a step that pandas knows; else row numbers."""
    import pandas as pd

    times, later = history.times, history.times_ahead(3)
    if times is not None and later is not None and (step := pd.DatetimeIndex(times.append(later), freq="infer").freq):
        dates = pd.DatetimeIndex(times, freq=step)
        return dates.to_period() if step.freqstr.startswith(MONTHS_OR_LONGER) else dates
    return pd.RangeIndex(len(history))


def _table(values: Any, index: pd.Index, names: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(values, index, list(names), copy=True) if names else None
