"""The arrays of a backtest: every model's forecasts beside the actual values, for one series or for many."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug.backtesting.plan import Plan, shared_targets
from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array
from tsplug.contract.panel import Panel
from tsplug.errors import FitError, TsplugError
from tsplug.fitting.sampling import Sampling
from tsplug.hierarchy.folds import Summed
from tsplug.hierarchy.reconciliation import needs_errors
from tsplug.running.folds import FoldRun
from tsplug.running.outputs import Forecasts
from tsplug.running.parallel import Workers
from tsplug.running.pools import PooledRun
from tsplug.scoring import scores

NO_FORECAST = "The model gave no forecast for some step: it lacked history or a regressor's value, or it overflowed."


class Failure(NamedTuple):
    model: int
    fold: int
    error: TsplugError


class Outcome:
    """Runs the models over the folds. Values past the end of a series are NaN."""

    def __init__(
        self,
        models: Mapping[Hashable, Forecaster],
        panel: Panel,
        plan: Plan,
        levels: tuple[float, ...],
        workers: Workers,
        floor: float | None = None,
        summed: Summed | None = None,
    ) -> None:
        self._sampling, self._summed = Sampling.checked(floor=floor), summed
        keeps_errors = summed is not None and needs_errors(summed.method, levels)
        panel = replace(panel, rows=replace(panel.rows, horizon=plan.h))
        self.models, self.panel, self.plan, self.levels = list(models), panel, plan, levels
        self.folds = folds = plan.folds
        self.targets = shared_targets(models, panel.rows.columns)
        # A baseline runs without the regressors. If no model takes them, passing them is a mistake, and is refused.
        unable = [name for name, each in models.items() if panel.rows.xreg_names and not each.can().regressors]
        self.without_regressors = unable if len(unable) < len(models) else []
        panels = [panel.without_regressors() if name in self.without_regressors else panel for name in models]
        self._runs = [
            PooledRun(model, own, folds, plan.h, levels, keeps_errors=keeps_errors, pools=plan.pools)
            if plan.pools and model.can().pooled
            else FoldRun(model, own, folds, plan.h, levels, plan.refit == 1, keeps_errors=keeps_errors)
            for model, own in zip(models.values(), panels, strict=True)
        ]
        self._own = [each.forecast(workers, f"Backtesting {name}") for name, each in self._named_runs()]
        self._made = [self._finished(run, own, ()) for run, own in zip(self._runs, self._own, strict=True)]
        observed = summed.observed if summed else panel
        self.actual = observed.steps_after(self.targets, folds.series, folds.origins, plan.h)  # (folds, h, targets)
        self.mean = np.stack([self._scored(made.mean, model) for model, made in enumerate(self._made)])
        self.mean[np.isinf(self.mean)] = np.nan
        self.failures = self._failures()
        self._workers = workers
        if workers.cluster is not None:  # which may be gone by the time that the intervals are read
            self._calibrated  # noqa: B018
            self._workers = replace(workers, cluster=None)

    @property
    def bounds(self) -> list[Array]:
        """Each model's, as (2, levels, folds, h, targets). Conformal ones are calibrated on first use."""
        return [self._scored(made.bounds, model) for model, made in enumerate(self._calibrated)]

    @property
    def shortfalls(self) -> list[dict[float, str]]:
        """For each model, the first reason why a level's bounds are missing."""
        return [
            {level: why for each in reversed(made.shortfalls.values()) for level, why in each.items()}
            for made in self._calibrated
        ]

    @property
    def notes(self) -> list[dict[int, tuple[str, ...]]]:
        """For each model, the notes of its trainings, by fold."""
        return [made.notes for made in self._made]

    def shared(self) -> NDArray[np.bool_]:
        """The points that every model forecast, leaving aside a model that forecast none."""
        made = ~np.isnan(self.actual - self.mean)
        return made[made.any(axis=(1, 2, 3))].all(axis=0) & ~np.isnan(self.actual)

    def points(self, model: int, shared: NDArray[np.bool_]) -> scores.Points:
        series, _, origins, _ = self.folds
        actual = np.where(shared, self.actual, np.nan)
        earlier_errors = scores.lagged(actual - self.mean[model])
        earlier_errors[np.diff(series, prepend=-1) != 0] = np.nan
        previous = self.panel.steps_after(self.targets, series, origins - 1, self.plan.h)
        return scores.Points(actual, self.mean[model], previous, self._scale, earlier_errors)

    @cached_property
    def _scale(self) -> Array:
        """MASE's, from the rows that each fold may train on."""
        return scores.naive_errors(self.panel, self.targets, *self.folds[:3])[:, None]

    @cached_property
    def _calibrated(self) -> list[Forecasts]:
        return [
            self._finished(run, run.with_intervals(own, self._workers, f"Calibrating {name}"), self.levels)
            for (name, run), own in zip(self._named_runs(), self._own, strict=True)
        ]

    def _finished(self, run: FoldRun, own: Forecasts, levels: tuple[float, ...]) -> Forecasts:
        """Reconciled, and above the floor."""
        if self._summed:
            histories = Batch(self.panel, *self.folds[:3])
            return self._summed.reconciled(run.model, histories, own, levels, self._sampling.floor)
        return replace(own, mean=self._sampling.floored(own.mean), bounds=self._sampling.floored(own.bounds))

    def _named_runs(self) -> list[tuple[Hashable, FoldRun]]:
        return list(zip(self.models, self._runs, strict=True))

    def _failures(self) -> list[Failure]:
        failures, unexplained = [], FitError(NO_FORECAST)
        for model, made in enumerate(self._made):
            lacking = np.flatnonzero((np.isnan(self.mean[model]) & ~np.isnan(self.actual)).any(axis=(1, 2)))
            errors = dict.fromkeys(lacking.tolist(), unexplained) | made.failures
            failures += [Failure(model, fold, errors[fold]) for fold in sorted(errors)]
        return failures

    def _scored(self, values: Array, model: int) -> Array:
        own = self._runs[model].model.target_columns(self.panel.rows.columns)
        return values if own == self.targets else values[..., [own.index(target) for target in self.targets]]
