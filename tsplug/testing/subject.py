"""The model under test, with its data and the fits that several rules share."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future
from tsplug.contract.panel import Panel
from tsplug.contract.prediction import Prediction
from tsplug.data.series import checked, labelled
from tsplug.data.time.timeline import spell
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit

HORIZON = 5
LEVELS = (80, 95)
MONTHS = 120
FEWEST_ROWS = 30


class Subject:
    def __init__(self, model: Forecaster, y: Any, xreg: Any) -> None:
        self.model = model
        history, timeline = checked(_monthly() if y is None else y, xreg)
        if len(history) < FEWEST_ROWS:
            raise InputError(f"The checks need {FEWEST_ROWS} rows, and y has {len(history)}. Pass a longer series.")
        self.whole = labelled(history.values, timeline.index, history.columns)
        self.xreg = None if xreg is None else pd.DataFrame(history.xreg, timeline.index, list(history.xreg_names))
        self.y = self.whole.iloc[: -2 * HORIZON]
        self.fed = ""  # the last data that the model was handed, in words

    @cached_property
    def fit(self) -> Fit:
        return self.fitted_to(self.y)

    @cached_property
    def prediction(self) -> Prediction:
        return self.predict(self.fit)

    @cached_property
    def jump(self) -> Array:
        return np.nanstd(self.fit.history.values, axis=0)

    @cached_property
    def jumped(self) -> Any:
        """The training data with its last row raised by `jump`."""
        return self.y + np.outer(np.arange(len(self.y)) == len(self.y) - 1, self.jump).reshape(self.y.shape)

    @cached_property
    def jumped_prediction(self) -> Prediction:
        return self.predict(self.fitted_to(self.jumped))

    def fitted_to(self, y: Any, xreg: pd.DataFrame | None = None) -> Fit:
        h = HORIZON if self.model.can().needs_horizon else None
        xreg = self.xreg if xreg is None else xreg
        self.fed = f"fitted to {_spelt(y, xreg)}"
        return self.model.fit(y, xreg, h=h)

    def batch(self, later: float = 0) -> Batch:
        """Histories of three lengths, from two series. The rows after them are raised by `later` jumps."""
        history, rows = self.fit.history, len(self.y)
        whole = self.fit.apply(self.whole, self.xreg).history
        values = np.stack([whole.values, whole.values + self.jump * np.linspace(0, 1, len(whole))[:, None]])
        values[0, rows:] += later * self.jump
        values[1, rows - 3 :] += later * self.jump
        origins = np.array([rows - 1, rows, rows - 3])
        self.fed = f"given a batch of {rows - 1} and {rows} rows of one series, and {rows - 3} of another"
        panel = Panel.of_copies(history, values, whole.xreg)
        return Batch(panel, np.array([0, 0, 1]), 0 * origins, origins)

    def future(self, fit: Fit, h: int = HORIZON, xreg: pd.DataFrame | None = None) -> Future:
        xreg = self.xreg if xreg is None else xreg
        if xreg is None:
            return Future(h, np.empty((h, 0)), LEVELS)
        return Future(h, xreg.loc[fit.timeline.index[-1] :].to_numpy(copy=True)[1 : 1 + h], LEVELS)

    def predict(self, fit: Fit, xreg: pd.DataFrame | None = None) -> Prediction:
        """The model's own forecast, without the second training that conformal intervals cost."""
        return fit.trained.predict(fit.history, self.future(fit, HORIZON, xreg))

    def predict_from(self, y: Any, fit: Fit | None = None) -> Prediction:
        fit = fit or self.fit
        self.fed = f"fitted to {_spelt(fit.y, self.xreg)}, then applied to {_spelt(y, None)}"
        return self.predict(fit.apply(y, self.xreg))

    def start_rule(self) -> None:
        self.fed = f"fitted to {_spelt(self.y, self.xreg)}"


def _spelt(y: Any, xreg: pd.DataFrame | None) -> str:
    values = y.to_numpy()
    gaps = np.count_nonzero(np.isnan(values))
    extras = [f"{values.shape[-1]} columns"] * (y.ndim > 1) + [f"{gaps} missing"] * bool(gaps)
    extras += [] if xreg is None else [f"the regressors {', '.join(map(str, xreg.columns))}"]
    span = f"{len(y)} rows from {spell(y.index[0])}, between {np.nanmin(values):.4g} and {np.nanmax(values):.4g}"
    return span + (f", with {' and '.join(extras)}" if extras else "")


def _monthly() -> pd.Series:
    steps, noise = np.arange(MONTHS), np.random.default_rng(0).normal(0, 2, MONTHS)
    values = 100 + 0.3 * steps + 12 * np.sin(2 * np.pi * steps / 12) + noise + 0.5 * noise.cumsum()
    return pd.Series(values, pd.date_range("2015-01-01", periods=MONTHS, freq="MS"), name="y")
