"""Autoregressions by least squares, of one series or several, as R's `ar.ols`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tsplug import (
    Abilities,
    Array,
    Batch,
    BoxCoxOption,
    Departure,
    Forecaster,
    Future,
    History,
    InputError,
    Prediction,
    Summary,
    checks,
)
from tsplug.linalg import least_squares
from tsplug.specs import AutoRegSpec
from tsplug_statsmodels import kalman

MAX_TERMS = 2_000  # lags times columns
BIC_MAX_ORDER = 10  # the default of vars::VARselect
ROWS_PER_TERM = 3  # kept by the order search where R's limit would leave none to spare


@dataclass(frozen=True)
class AutoRegState:
    """The fit to (y - centre) / scale. A row of `coef` holds a constant, then the weights by lag and source."""

    centre: Array
    scale: Array
    coef: Array
    se: Array
    covariance: Array
    rows: int
    notes: list[str]

    def __post_init__(self) -> None:
        k = len(self.centre)
        shapes = [each.shape for each in (self.centre, self.scale, self.coef, self.se, self.covariance)]
        if shapes != [(k,), (k,), (k, 1 + k * self.order), self.coef.shape, (k, k)] or k * self.order > MAX_TERMS:
            raise ValueError("The arrays of the autoregression do not match.")

    @property
    def order(self) -> int:
        return (self.coef.shape[1] - 1) // len(self.coef)

    def system(self) -> kalman.System:
        """The state is a 1, the present row, and the rows before it that the next one depends on."""
        k = len(self.coef)
        size = 1 + k * max(self.order, 1)
        transition, shocks = np.eye(size, k=-k), np.zeros((size, size))
        transition[: 1 + k] = 0
        transition[0, 0], transition[1 : 1 + k, : self.coef.shape[1]] = 1, self.coef
        shocks[1 : 1 + k, 1 : 1 + k] = self.covariance
        return kalman.System(np.eye(k, size, 1), transition, shocks)

    def project(self, pasts: Array, h: int) -> tuple[Array, Array]:
        """The means and variances that follow each row of `pasts`, which is laid out like a row of `coef`."""
        system = self.system()
        return kalman.project(system, pasts @ system.transition[:, : pasts.shape[1]].T, system.shocks[None], h)

    def in_units(self, mean: Array, variance: Array) -> Prediction:
        return Prediction(self.centre + self.scale * mean, self.scale * np.sqrt(variance))


@dataclass(frozen=True)
class AutoReg(AutoRegSpec, BoxCoxOption):
    """An autoregression by least squares, of a given order or the best by AIC or BIC."""

    abilities = Abilities(missing=True, intervals=True)
    requires = ("statsmodels",)
    r_twin = "r.ar_ols"

    ic: str = field(default="aic", kw_only=True)  # "bic" chooses as vars::VARselect does

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("ic", self.ic, ("aic", "bic"))

    def twin(self) -> Forecaster | None:
        return super().twin() if self.ic == "aic" or self.order is not None else None  # ar.ols has no BIC

    def learn(self, history: History) -> AutoRegState:
        from tsplug_statsmodels import lags

        depth, k = lags.depths(history.values), len(history.columns)
        self.require_rows(history, 2 + (k + 1) * (self.order or 0) - (not self.include_mean))
        centre, scale = self._standardisation(
            history, history.values if depth[-1] == len(depth) - 1 else history.values[depth >= 0]
        )
        values, order = (history.values - centre) / scale, self.order
        notes: list[str] = []
        if order is None:
            order = self._best_order(values, depth, self._limit(depth, k, notes))
        checks.whole_number("The order times the number of columns", order * k, 0, MAX_TERMS)
        rows = np.flatnonzero(depth >= order)
        if len(rows) <= k * order + self.include_mean:
            raise InputError(f"The gaps leave too few runs of {order + 1} values. Fill them, or choose a lower order.")
        if skipped := len(history) - order - len(rows):
            notes.append(f"Left out for gaps in them or in their lags: {skipped:,} of {len(history) - order:,} rows.")
        return AutoRegState(centre, scale, *lags.regress(values, rows, order, self.include_mean), len(rows), notes)

    def describe(self, state: AutoRegState, history: History) -> Summary:
        k, order, scale = len(state.coef), state.order, state.scale
        columns = [""] if k == 1 else [f"[{column}]" for column in history.columns]
        pairs = [""] if k == 1 else [f"[{to},{source}]" for to in history.columns for source in history.columns]
        names = [f"ar{lag + 1}{pair}" for lag in range(order) for pair in pairs]
        weights, se = (each[:, 1:].reshape(k, order, k).swapaxes(0, 1) for each in (state.coef, state.se))
        units = scale[:, None] / scale
        coef = dict(zip(names, (weights * units).ravel().tolist(), strict=True))
        if self.include_mean:
            # R's arima calls the mean "intercept"; the regression's own constant is another number.
            shift = least_squares(np.eye(k) - weights.sum(axis=0), state.coef[:, 0]).coef
            coef |= {f"intercept{name}": mean for name, mean in zip(columns, state.centre + scale * shift, strict=True)}
        covariance = state.covariance * np.outer(scale, scale)
        return Summary(
            f"{'AR' if k == 1 else 'VAR'}({order})",
            coef,
            dict(zip(names, (se * units).ravel().tolist(), strict=True)),
            float(covariance[0, 0]) if k == 1 else np.nan,
            notes=tuple(state.notes),
            text=None if k == 1 else _equations(history, weights * units, list(coef.values())[len(names) :]),
            details={"order": order, "ar": weights * units, "covariance": covariance},
        )

    def predict(self, state: AutoRegState, history: History, future: Future) -> Prediction:
        self.require_rows(history, state.order)
        recent = (history.values[len(history) - state.order :][::-1] - state.centre) / state.scale
        if np.isnan(recent).any():
            found = self._from_origins(state, history, [len(history)], future.h)
        else:
            found = state.in_units(*state.project(np.append(1, recent)[None], future.h))
        if np.isnan(found.mean[0, 0]).any():
            raise InputError(f"The series has no run of {state.order} values to forecast from. Fill its gaps.")
        return found.map(lambda part: part[0])

    def predict_batch(self, state: AutoRegState, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return histories.by_series(h, lambda history, origins: self._from_origins(state, history, origins, h))

    def _from_origins(self, state: AutoRegState, history: History, origins: Sequence[int], h: int) -> Prediction:
        from tsplug_statsmodels import lags

        values, at = (history.values - state.centre) / state.scale, np.asarray(origins)
        # An origin is filtered up to from the last one at which the whole state was observed.
        known = np.concatenate([[0], lags.depths(values) + 1]) >= state.order
        starts = np.maximum.accumulate(np.where(known, np.arange(len(known)), -1))[at]
        pasts = lags.past(values, starts, state.order)
        mean, variance = state.project(pasts, h)
        variance = variance.repeat(len(at), axis=0)
        mean[starts < 0] = np.nan
        system = state.system()
        for start in np.unique(starts[(starts >= 0) & (starts < at)]):
            run = slice(*np.searchsorted(starts, [start, start + 1]))
            first = kalman.Start(system.transition[:, : pasts.shape[1]] @ pasts[run.start], system.shocks)
            mean[run], variance[run] = kalman.forecasts(system, first, values[start:], at[run] - start, h)
        return state.in_units(mean, variance)

    def _standardisation(self, history: History, complete: Array) -> tuple[Array, Array]:
        if len(complete) < 2:
            raise InputError(f"{self.text} needs two complete rows, and y has {len(complete)}. Fill the gaps.")
        spans = np.ptp(complete, axis=0)
        if len(spans) > 1 and not spans.all():
            raise InputError(f"The column {history.columns[int(spans.argmin())]!r} is constant. Leave it out.")
        centre = complete.mean(axis=0)
        scale = np.ones(1)
        if spans.all():
            scale = spans * np.linalg.norm((complete - centre) / spans, axis=0) / math.sqrt(len(complete) - 1)
        return centre * self.include_mean, scale

    def _best_order(self, values: Array, depth: np.ndarray, limit: int) -> int:
        from tsplug_statsmodels import lags

        if self.ic == "aic" or not limit:
            return int(lags.aic_by_order(values, depth, limit, self.include_mean).argmin())
        # Schwarz's (1978) criterion, for the orders from 1 up, all on the rows that the highest can use.
        shared = depth >= limit
        aic = lags.aic_by_order(values, np.where(shared, depth, -1), limit, self.include_mean)
        bic = aic + (math.log(shared.sum()) - 2) * values.shape[1] ** 2 * np.arange(limit + 1)
        return 1 + int(bic[1:].argmin())

    def _limit(self, depth: np.ndarray, k: int, notes: list[str]) -> int:
        """The highest order to try."""
        usual = int(10 * math.log10(len(depth))) if self.ic == "aic" else BIC_MAX_ORDER
        wanted = usual if self.max_order is None else self.max_order
        rows = np.bincount(depth.clip(-1, wanted) + 1, minlength=wanted + 2)[:0:-1].cumsum()[::-1]
        terms = k * np.arange(wanted + 1) + self.include_mean
        if rows[-1] >= terms[-1] + k and terms[-1] <= MAX_TERMS + 1:
            return wanted
        limit = max(int(np.count_nonzero((rows >= ROWS_PER_TERM * terms) & (terms <= MAX_TERMS))) - 1, 0)
        text = f"Unlike R, which tries orders up to {wanted} and so can fit the rows exactly, this stops at {limit}."
        notes.append(Departure(text, Departure.FIGURES))
        return limit


@dataclass(frozen=True)
class Var(AutoReg):
    """A vector autoregression by least squares, of a given order or the best by AIC or BIC."""

    abilities = replace(AutoReg.abilities, multivariate=True)


def _equations(history: History, weights: Array, means: list[float]) -> str:
    """One column for each equation, and one row for each lagged series."""
    import pandas as pd

    order, k, _ = weights.shape
    rows = [f"{source}[t-{lag + 1}]" for lag in range(order) for source in history.columns] + ["mean"] * bool(means)
    cells = np.concatenate([weights.swapaxes(1, 2).ravel(), means]).reshape(-1, k)
    return "Coefficients:\n" + pd.DataFrame(cells, rows, list(history.columns)).to_string(float_format="{:.4f}".format)
