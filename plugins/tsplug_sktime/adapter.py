"""Any tsplug model as a forecaster of sktime."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sktime.datatypes import update_data
from sktime.forecasting.base import BaseForecaster, ForecastingHorizon

import tsplug


class TsplugForecaster(BaseForecaster):
    """A tsplug model, for sktime's pipelines, tuning and evaluation.

    Parameters
    ----------
    model : str or tsplug.Forecaster
        A model's name, or what ``tsplug.model`` returns.
    sp : float or tuple of float, optional
        The lengths of the seasons: tsplug's ``frequency``. By default, those that the dates imply.
    params : dict, optional
        Parameters that replace the model's own, for a search to vary.

    Attributes
    ----------
    fit_ : tsplug.Fit

    Examples
    --------
    >>> from sktime.datasets import load_airline
    >>> from tsplug_sktime.adapter import TsplugForecaster
    >>> forecaster = TsplugForecaster("ets").fit(load_airline())
    >>> intervals = forecaster.predict_interval([1, 2, 3])
    """

    _tags: ClassVar[dict[str, Any]] = {
        "authors": "tsplug",
        "maintainers": "tsplug",
        "capability:pred_int": True,  # conformal, where the model has none
        "capability:pred_int:insample": False,
        "capability:non_contiguous_X": False,
        "capability:update": True,
    }

    def __init__(self, model: Any = "auto_arima", sp: Any = None, params: dict[str, Any] | None = None) -> None:
        self.model = model
        self.sp = sp
        self.params = params
        super().__init__()
        can = self._described().can()
        self.set_tags(
            **{
                "capability:exogenous": can.regressors,
                "capability:missing_values": can.missing,
                "requires-fh-in-fit": can.needs_horizon,
            }
        )

    def _fit(self, y: pd.Series, X: pd.DataFrame | None, fh: Any) -> TsplugForecaster:
        self._series, self._regressors = y, X
        h = None if fh is None else max(self._steps(fh).max(), 1)
        self.fit_ = self._described().fit(*self._history(), self.sp, h)
        return self

    def _update(self, y: pd.Series, X: pd.DataFrame | None = None, update_params: bool = True) -> TsplugForecaster:
        self._series = update_data(self._series, y).loc[: y.index[-1]]
        if self._regressors is not None:
            self._regressors = update_data(self._regressors, X)
        if update_params:
            return self._fit(self._series, self._regressors, self._fh)
        self.fit_ = self.fit_.apply(*self._history())
        return self

    def _predict(self, fh: Any, X: pd.DataFrame | None) -> pd.Series:
        steps = self._steps(fh)
        past = self.fit_.fitted if steps.min() < 1 else []
        ahead = self._forecast(steps, X, None).mean if steps.max() > 0 else []
        by_step = pd.Series([*past, *ahead], range(1 - len(past), 1 + len(ahead)), float)
        return pd.Series(by_step.reindex(steps).to_numpy(), fh.to_absolute_index(self.cutoff), name=self._series.name)

    def _predict_quantiles(self, fh: Any, X: pd.DataFrame | None, alpha: list[float]) -> pd.DataFrame:
        steps = self._steps(fh)
        quantiles = self._forecast(steps, X, 95).quantiles(alpha).to_numpy()[steps - 1]
        columns = self._get_columns("predict_quantiles", alpha=alpha)
        return pd.DataFrame(quantiles, fh.to_absolute_index(self.cutoff), columns)

    def _get_fitted_params(self) -> dict[str, Any]:
        return {**self.fit_.coef, "label": self.fit_.label, "sigma2": self.fit_.sigma2}

    def _described(self) -> tsplug.Forecaster:
        if not isinstance(self.model, tsplug.Forecaster):
            return tsplug.model(self.model, **self.params or {})
        return replace(self.model, **self.params or {})

    def _steps(self, fh: Any) -> np.ndarray:
        return fh.to_relative(self.cutoff).to_numpy()

    def _history(self) -> tuple[Any, Any]:
        """To sktime, whole numbers only count the rows."""
        y = self._series
        return y.to_numpy() if y.index.dtype.kind == "i" else y, self._rows_of(self._regressors, y.index)

    def _forecast(self, steps: np.ndarray, X: pd.DataFrame | None, level: float | None) -> tsplug.Forecast:
        h = int(steps.max())
        times = ForecastingHorizon(range(1, h + 1), freq=self.cutoff).to_absolute_index(self.cutoff)
        return self.fit_.forecast(h, self._rows_of(X, times), level)

    def _rows_of(self, X: pd.DataFrame | None, times: pd.Index) -> Any:
        used = X is not None and self._regressors is not None and self.get_tag("capability:exogenous")
        return X.reindex(times).rename(columns=str).to_dict("list") if X is not None and used else None

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """The instances on which sktime's `check_estimator` runs."""
        return [{"model": "arima", "params": {"order": (1, 1, 0)}}, {"model": tsplug.model("ses"), "sp": 1}]
