"""A model with its learned state, on arrays. Every call into a plugin goes through here."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

import tsplug
from tsplug import boxcox, checks
from tsplug.contract.history import Array, Future, History
from tsplug.contract.prediction import OneStep, Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import FitError, InputError, PluginError
from tsplug.plugin_system import registry

if TYPE_CHECKING:
    from tsplug.contract.forecaster import Forecaster


@dataclass(eq=False)
class Trained:
    """Checks what goes into a model and what comes out, and applies and undoes its Box-Cox option.

    Predictions always have a last axis for the targets. A model with intervals gives `lower` and `upper`.
    """

    model: Forecaster
    state: Any
    targets: tuple[Hashable, ...]
    power: float | None  # of the Box-Cox transformation
    origin: int  # the offset of the first training row
    report: Summary | History  # the training data as the model saw it, until the summary is asked for

    @classmethod
    def of(cls, model: Forecaster, history: History) -> Trained:
        registry.require_engine(model)
        refuse_misuse(model, history)
        _refuse_unobserved(history)
        power = None if getattr(model, "box_cox", None) is None else _power(model, history)
        trained = cls(model, None, model.target_columns(history.columns), power, history.offset, history)
        trained.report = seen = trained._as_seen(history)
        trained.state = model.learn(seen)
        return trained

    @staticmethod
    def stacks(model: Forecaster, history: History) -> bool:
        """Whether `forecast_stack` may be tried on series with the columns of this one."""
        plain = len(history.columns) == 1 and not history.xreg_names and getattr(model, "box_cox", None) is None
        return plain and type(model).forecast_stack is not tsplug.Forecaster.forecast_stack

    @classmethod
    def forecast_stack(cls, model: Forecaster, stack: Array, frequency: float, future: Future) -> Prediction | None:
        """Each row's own forecast, as (series, h, 1). After None, a loop over the rows finds which are at fault."""
        try:
            raw = model.forecast_stack(stack, frequency, future)
        except Exception:
            return None
        stateless = cls(model, None, ("y",), None, 0, Summary(""))
        return None if raw is None else stateless._finish(raw, (len(stack), future.h), future.levels)

    @property
    def summary(self) -> Summary:
        report = self.report
        if isinstance(report, History):
            report = self.model.describe(self.state, report)
            if self.power is not None:
                report = replace(report, details={**report.details, "box_cox": self.power})
            self.report = report
        return report

    def check(self, history: History) -> None:
        """Refuse a new history that the model cannot take."""
        refuse_misuse(self.model, history)
        self._as_seen(history)

    def predict(self, history: History, future: Future) -> Prediction:
        """Forecast from the end of `history`."""
        h, _, levels = future
        asked = future if levels else Future(h, future.xreg, self._levels_to_ask(levels))
        prediction = self._finish(self.model.predict(self.state, self._as_seen(history), asked), (h,), levels)
        finite = np.isfinite(prediction.mean)
        if np.count_nonzero(finite) < finite.size:
            raise FitError(
                f"{self.model.text} gives no finite forecast at step {np.argmin(finite.all(axis=1)) + 1}. "
                "Choose a shorter horizon or another model."
            )
        return prediction

    def predict_origins(
        self, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...] = ()
    ) -> Prediction:
        """Forecasts after the first `origin` rows for each of the rising `origins`, as (origins, h, targets).

        A forecast that the model cannot make, for want of history or of a regressor's value, is NaN.
        """
        seen, asked = self._as_seen(history), self._levels_to_ask(levels)
        raw = self.model.predict_origins(self.state, seen, origins, h, asked)
        if raw is None:
            raw = self._loop_over_origins(seen, origins, h, asked)
        return self._finish(raw, (len(origins), h), levels)

    def one_step(self, history: History) -> tuple[Array, Array]:
        """Fitted values in the user's units, and residuals in the model's, as (time, targets)."""
        seen = self._as_seen(history)
        step = self.model.one_step(self.state, seen) or self._one_step_by_forecasts(seen)
        fitted = self._shaped(step.fitted, (len(history),))
        if step.residuals is None:
            residuals = self.actual(seen) - fitted
        else:
            residuals = self._shaped(step.residuals, (len(history),))
        if self.power is not None:
            variance = self.summary.sigma2 if self._adjusts_bias else np.nan
            fitted = boxcox.inverse_box_cox(fitted, self.power, None if np.isnan(variance) else variance)
        return fitted, residuals

    def actual(self, history: History) -> Array:
        """The target columns of `history`."""
        return history.select(self.targets)

    @property
    def _adjusts_bias(self) -> bool:
        return self.power is not None and isinstance(self.model, boxcox.BoxCoxOption) and self.model.biasadj

    def _levels_to_ask(self, levels: tuple[float, ...]) -> tuple[float, ...]:
        # The bias adjustment needs the spread even when the caller wants no intervals.
        return levels or ((95,) if self._adjusts_bias else ())

    def _as_seen(self, history: History) -> History:
        if self.origin:
            history = history.rows(0, len(history))
            history.offset -= self.origin
        return history if self.power is None else history.with_values(boxcox.box_cox(history.values, self.power))

    def _loop_over_origins(
        self, seen: History, origins: Sequence[int], h: int, levels: tuple[float, ...], from_start: bool = False
    ) -> Prediction:
        """`from_start`: the first origins have less history than any training had, so a model may fail in any way."""
        shape = (len(origins), h, len(self.targets))
        parts: list[Array | None] = [np.full(shape, np.nan), None, None, None]
        for row, origin in enumerate(origins):
            try:
                raw = self.model.predict(self.state, seen.rows(0, origin), seen.future_from(origin, h, levels))
            except (InputError, IndexError):
                continue  # too little history at this origin
            except Exception:
                if from_start and origin != origins[-1]:
                    continue
                raise
            from_start = False
            for which, part in enumerate(self._with_axes(raw, (h,), levels)):
                if part is not None:
                    whole = parts[which]
                    if whole is None:
                        whole = parts[which] = np.full(part.shape[:-2] + shape, np.nan)
                    whole[..., row, :, :] = part
        return Prediction(*parts)  # type: ignore[arg-type]

    def _one_step_by_forecasts(self, seen: History) -> OneStep:
        origins = range(1, len(seen))
        raw = self.model.predict_origins(self.state, seen, origins, 1, ()) if origins else None
        ahead = (raw or self._loop_over_origins(seen, origins, 1, (), from_start=True)).mean
        return OneStep(np.vstack([np.full((1, len(self.targets)), np.nan), self._shaped(ahead, (len(origins),))]))

    def _shaped(self, values: Any, shape: tuple[int, ...]) -> Array:
        """`values` with the axes `shape` and one for the targets. Only axes of length one may be absent or extra."""
        try:
            array, wanted = np.asarray(values, dtype=float), (*shape, len(self.targets))
        except (TypeError, ValueError):
            raise PluginError(f"{self.model.name} returned a {type(values).__name__}, not numbers.") from None
        if array.shape == wanted:
            return array
        if (array.shape == shape and wanted[-1] == 1) or array.squeeze().shape == tuple(n for n in wanted if n != 1):
            return array.reshape(wanted)
        raise PluginError(f"{self.model.name} returned an array of shape {array.shape}, not {wanted}.")

    def _with_axes(self, raw: Prediction | Array, shape: tuple[int, ...], levels: tuple[float, ...]) -> Prediction:
        if not isinstance(raw, Prediction):
            return Prediction(self._shaped(raw, shape))
        mean, sd = self._shaped(raw.mean, shape), raw.sd
        if sd is not None:
            sd = np.full(mean.shape, sd, float) if isinstance(sd, float | int | np.number) else self._shaped(sd, shape)
        if raw.lower is None or not levels:
            return Prediction(mean, sd)
        by_level = (len(levels), *shape)
        return Prediction(mean, sd, self._shaped(raw.lower, by_level), self._shaped(raw.upper, by_level))

    def _finish(self, raw: Prediction | Array, shape: tuple[int, ...], levels: tuple[float, ...]) -> Prediction:
        asked = self._levels_to_ask(levels)
        mean, sd, lower, upper = self._with_axes(raw, shape, asked)
        if lower is None and sd is not None and asked:
            half_width = _normal_quantiles(asked, sd.ndim) * sd
            lower, upper = mean - half_width, mean + half_width
        if self.power is not None:
            variance = None
            if self._adjusts_bias and lower is not None and upper is not None:
                variance = ((upper[-1] - lower[-1]) / (2 * _normal_quantiles(asked, 0)[-1])) ** 2
            mean, sd = boxcox.inverse_box_cox(mean, self.power, variance), None
            if lower is not None and upper is not None:
                lower, upper = boxcox.inverse_box_cox(lower, self.power), boxcox.inverse_box_cox(upper, self.power)
        return Prediction(mean, sd, lower, upper) if levels else Prediction(mean, sd)


@lru_cache(maxsize=64)
def _normal_quantiles(levels: tuple[float, ...], trailing_axes: int) -> Array:
    quantiles = np.array([NormalDist().inv_cdf(0.5 + level / 200) for level in levels])
    return quantiles.reshape(-1, *[1] * trailing_axes)


def _power(model: Forecaster, history: History) -> float | None:
    if not isinstance(model, boxcox.BoxCoxOption) or model.box_cox is None:
        return None
    checks.flag("biasadj", model.biasadj)
    power = boxcox.checked_power(model.box_cox)
    return boxcox.guerrero(history.y, history.frequency) if isinstance(power, str) else power


def refuse_misuse(model: Forecaster, history: History) -> None:
    can = model.can()
    if len(history.columns) > 1 and not can.multivariate:
        raise InputError(
            f"{model.name} takes one series, but y has the columns {', '.join(map(str, history.columns))}. "
            "Pick one column, pass the others as xreg, or use forecast_many."
        )
    if history.xreg_names and not can.regressors:
        raise InputError(f"{model.name} takes no regressors. Leave out xreg, or use a model that does, such as arima.")
    if can.needs_horizon and history.horizon is None:
        raise InputError(f"{model.text} must know the horizon to fit. Pass it, as in fit(y, h=12).")
    if not can.missing and (gaps := np.count_nonzero(np.isnan(history.values)) + _gaps_in_regressors(history)):
        raise InputError(
            f"{model.name} takes no missing values, and the data have {gaps:,}. "
            "Fill them, or use a model that takes gaps, such as arima."
        )


def _refuse_unobserved(history: History) -> None:
    """A series that has values can still have none in a fold, or in the part that a calibration trains on."""
    values = history.values
    if len(values) and any(map(math.isnan, values[0].tolist())) and np.isnan(values).all(axis=0).any():
        raise InputError(f"A series has only missing values in the {len(values):,} rows to train on. Train on more.")


def _gaps_in_regressors(history: History) -> int:
    return int(np.count_nonzero(np.isnan(history.xreg))) if history.xreg_names else 0
