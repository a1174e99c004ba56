"""A fitted model, with the history that it forecasts from."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from tsplug import checks
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History
from tsplug.data.series import Frequency, checked, checked_like, labelled
from tsplug.data.time.timeline import Timeline
from tsplug.data.updating import updated
from tsplug.data.xreg import horizon_of, regressors_ahead
from tsplug.errors import InputError
from tsplug.fitting import inference, printing
from tsplug.fitting.conformal import Calibration
from tsplug.fitting.distribution import Distribution
from tsplug.fitting.forecast import Forecast
from tsplug.fitting.sampling import Sampling
from tsplug.fitting.trained import Trained

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Fit:
    """What `model.fit` returns. The estimates describe the training data; residuals and forecasts, the history."""

    def __init__(self, trained: Trained, history: History, timeline: Timeline, source: Fit | None = None) -> None:
        self.trained = trained
        self.history = history
        self.timeline = timeline
        self._source = source  # the fit on the training data, if this one came from `apply` or `update`

    @classmethod
    def of(cls, model: Forecaster, y: Any, xreg: Any, frequency: Frequency | None, h: int | None) -> Fit:
        history, timeline = checked(y, xreg, frequency, h)
        return cls(model.train(history), history, timeline)

    def forecast(
        self,
        h: int | None = None,
        xreg: Any = None,
        level: float | Iterable[float] | None = (80, 95),
        *,
        bootstrap: bool = False,
        floor: float | None = None,
        paths: int | None = None,
        seed: int | None = 1,
    ) -> Forecast:
        """Forecast `h` steps: by default the `h` given to `fit`, else those of `xreg`, else R's two cycles or ten.

        `bootstrap` takes the intervals from `paths` futures that resample the residuals. No forecast, bound or path
        lies below `floor`.
        """
        sampling = Sampling.checked(bootstrap, floor, paths, seed)
        history, levels = self.history, checks.levels(level)
        if h is None:
            h = history.horizon or horizon_of(xreg, history, self.timeline) or default_horizon(history)
        h = checks.horizon(h)
        future = Future(h, regressors_ahead(xreg, history, self.timeline, h), levels)
        return Forecast(self, Distribution(self.trained, history, future, self._calibration, sampling))

    def simulate(
        self,
        h: int | None = None,
        paths: int = 1000,
        seed: int | None = 1,
        bootstrap: bool = False,
        xreg: Any = None,
        floor: float | None = None,
    ) -> pd.DataFrame:
        """Possible futures: a row a time, and a column a path. `seed` is as in R's `set.seed`; None draws afresh."""
        return self.forecast(h, xreg, None, bootstrap=bootstrap, floor=floor, paths=paths, seed=seed).paths()

    def apply(self, y: Any, xreg: Any = None) -> Fit:
        """The same parameters on a new history, without a refit. Data with no times start where training did."""
        known = self.history
        if isinstance(y, pd.DataFrame) and len(known.columns) > 1:
            if absent := [name for name in known.columns if name not in y.columns]:
                raise InputError(f"y lacks the column {absent[0]!r}. Pass the columns that the model was fitted on.")
            y = y[list(known.columns)]
        history, timeline = checked_like(known, self.timeline, y, xreg, self.trained.origin)
        self.trained.check(history)
        return Fit(self.trained, history, timeline, self._source or self)

    def update(self, new_rows: Any, xreg: Any = None, refit: bool = False) -> Fit:
        """A new fit, on the history with these rows appended or revised. Only `refit` changes the estimates.

        Rows with no times follow the last one. `xreg` must have the regressors of the times that are new.
        """
        history, timeline = updated(self.history, self.timeline, new_rows, xreg, checks.flag("refit", refit))
        if refit:
            history = replace(history, offset=0)
            return Fit(self.model.train(history), history, timeline)
        self.trained.check(history)
        return Fit(self.trained, history, timeline, self._source or self)

    def confint(self, level: float | Iterable[float] = 95) -> pd.DataFrame:
        """R's `confint()`: intervals for the estimated coefficients."""
        return inference.confidence_intervals(self.trained.summary, checks.levels(level))

    def fitted_ahead(self, h: int) -> Any:
        """R's `fitted(fit, h = )`: each row's forecast from `h` steps before it, with the fit's parameters."""
        h = checks.horizon(h)
        return self.fitted if h == 1 else self._labelled(inference.fitted_ahead(self.trained, self.history, h))

    def accuracy(self) -> pd.DataFrame:
        """R's `accuracy()` of the one-step forecasts of the history."""
        from tsplug.scoring.assessment import accuracy

        return accuracy(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fit to one file, which `tsplug.load` reads."""
        from tsplug.storage import save

        save(self, path)

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """The fitted values over the actual ones."""
        from tsplug.plots import fitted_over_actual

        return fitted_over_actual(self, ax=ax, **options)

    def summary(self) -> str:
        """The fit as it prints."""
        return printing.as_text(self)

    @property
    def model(self) -> Forecaster:
        return self.trained.model

    @property
    def state(self) -> Any:
        """What the plugin learned."""
        return self.trained.state

    @property
    def frequency(self) -> float:
        return self.history.frequency

    @property
    def periods(self) -> tuple[float, ...]:
        """The lengths of all the seasons, increasing."""
        return self.history.periods

    @property
    def y(self) -> Any:
        """The history of the targets."""
        return self._labelled(self.trained.actual(self.history))

    @property
    def label(self) -> str:
        return self.trained.summary.label

    @property
    def coef(self) -> pd.Series:
        return _named(self.trained.summary.coef)

    @property
    def se(self) -> pd.Series:
        """Standard errors of the estimated coefficients; NaN where one does not exist."""
        return _named(self.trained.summary.se)

    @property
    def vcov(self) -> pd.DataFrame:
        """The covariance of the estimated coefficients."""
        return inference.covariance(self.trained.summary)

    @property
    def sigma2(self) -> float:
        return self.trained.summary.sigma2

    @property
    def loglik(self) -> float:
        return self.trained.summary.loglik

    @property
    def aic(self) -> float:
        return self.trained.summary.aic

    @property
    def aicc(self) -> float:
        return self.trained.summary.aicc

    @property
    def bic(self) -> float:
        return self.trained.summary.bic

    @property
    def notes(self) -> list[str]:
        """What was done about the data, and where the fit departs from R on purpose."""
        return [*self.timeline.notes, *self.trained.summary.notes]

    @property
    def fitted(self) -> Any:
        """One-step forecasts of the history."""
        return self._labelled(self.one_step[0])

    @property
    def residuals(self) -> Any:
        """As R's `residuals()`: on the Box-Cox scale if there is one."""
        return self._labelled(self.one_step[1])

    @cached_property
    def one_step(self) -> tuple[Array, Array]:
        """`fitted` and `residuals` as arrays."""
        return self.trained.one_step(self.history)

    @cached_property
    def calibration(self) -> Calibration:
        """The source of intervals for a model that has none. It costs a second training."""
        return Calibration.of(self.model, self.history) if self._source is None else self._source.calibration

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.trained.summary.details]

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and not hasattr(Fit, name) and "trained" in vars(self):
            details = self.trained.summary.details
            if name in details:
                return details[name]
            if name == "predict":
                raise AttributeError("A fit has no predict. Call fit.forecast(h, xreg=...), or read fit.fitted.")
        return object.__getattribute__(self, name)

    def __repr__(self) -> str:
        return printing.as_text(self)

    def _repr_html_(self) -> str:
        return printing.as_html(self)

    def _calibration(self) -> Calibration:
        return self.calibration

    def _labelled(self, values: Array) -> Any:
        return labelled(values, self.timeline.index, self.trained.targets)


def default_horizon(history: History) -> int:
    """The `h` given to `fit`, else R's two cycles or ten steps."""
    return history.horizon or (2 * history.period if history.period > 1 else 10)


def _named(values: Mapping[str, float]) -> pd.Series:
    return pd.Series(list(values.values()), list(values), float)
