"""What `forecast_many` returns for a hierarchy."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.summary import Summary
from tsplug.errors import FitError
from tsplug.fitting.distribution import level_bounded_at
from tsplug.fitting.sampling import Sampling
from tsplug.hierarchy.folds import blank_like, keep_reconciled, kept_errors
from tsplug.hierarchy.reconciliation import Reconciliation
from tsplug.many import overview
from tsplug.many.each import OneSeries, failures_among
from tsplug.many.results import ManyForecasts, Source, quantiles_of, total_of
from tsplug.many.totals import SummedTable
from tsplug.many.trainings import train
from tsplug.running.outputs import Forecasts

NARROWEST_LEVEL = 1  # the middle of this interval is the median


class ReconciledForecasts(ManyForecasts):
    """Every series has a forecast, and they add up. `fit` and `fits` are those of each series alone."""

    def __init__(self, table: SummedTable, source: Source, own: Forecasts, floor: float | None) -> None:
        """`own` has each series' own forecasts, with no floor."""
        self.hierarchy, self.reconcile = table.hierarchy
        folds = np.arange(len(source.histories))
        errors = partial(kept_errors, own, folds) if own.errors else partial(_errors, source)
        self._origin = Reconciliation(
            table.structure, self.reconcile, floor, source.histories, own.mean[..., 0], errors
        )
        if self._origin.failed.all():
            error = next(iter(own.failures.values()), FitError("The model gave no forecast."))
            raise type(error)(f"Every series failed. {error}")
        keep_reconciled(made := blank_like(own), self._origin, own, folds, source.levels)
        if made.summaries:
            made.summaries = dict.fromkeys(folds.tolist(), Summary("")) | made.summaries
        super().__init__(table, source, made, {})

    @property
    def title(self) -> str:
        return f"{super().title}, reconciled by {self.reconcile}"

    def summary(self) -> pd.DataFrame:
        """As for any table. A `share` is of the bottom series' forecasts."""
        summary = super().summary()
        return summary.assign(share=100 * summary["share"] / summary["share"][: self._origin.structure.bottom].sum())

    def summed(self, history: int) -> tuple[pd.Series, pd.Series, int]:
        table, series, target, mean = self._first_target
        return *overview.summed(table, series[-1:], target, mean[-1:], history)[:2], self._origin.structure.bottom

    def _quantiles(self, probabilities: tuple[float, ...]) -> Array:
        wanted = [max(NARROWEST_LEVEL, level_bounded_at(each)) for each in probabilities]
        levels = tuple(sorted(set(wanted)))
        sides = tuple(0.5 + sign * level / 200 for sign in (-1, 1) for level in levels)
        own = self._own(self._source, partial(quantiles_of, self.h, self._source.sampling, sides), (len(sides), self.h))
        lower, upper = self._origin.bounds(own.swapaxes(0, 1).reshape(2, len(levels), -1, self.h), levels)
        rows = [levels.index(level) for level in wanted]
        shares = 0.5 + (100 * np.subtract(probabilities, 0.5) / wanted).round(9)[:, None, None]
        return ((1 - shares) * lower[rows] + shares * upper[rows]).swapaxes(0, 1)

    def _totals(self) -> Array:
        levels, source = self.levels, self._source
        own = self._own(source, partial(total_of, self.h, levels, source.sampling), (1 + 2 * len(levels),))
        bounds = self._origin.bounds_of_total(own[:, 1:].reshape(len(self), -1, 2).T[..., None], levels)
        return np.column_stack([self._origin.mean.sum(axis=1), bounds.T.reshape(len(self), -1)])

    def _paths(self, sampling: Sampling, count: int) -> Array:
        source, shocks = self._source, self._origin.shocks(sampling, count)
        # The paths are drawn here, since the shocks are too large to send to each worker.
        trainings = source.trainings or train(self.model, self._table.panel, source.workers)
        trainings.calibrate(source.workers)
        here = source._replace(trainings=trainings, workers=replace(source.workers, n_jobs=1))
        return self._origin.paths(self._own(here, partial(_paths_after, shocks), (count, self.h)), shocks)

    def _own(self, source: Source, work: Callable[[OneSeries], Array], shape: tuple[int, ...]) -> Array:
        """Of each series alone; NaN where it has none."""
        results, values = source.each(work, "Reconciling"), np.full((len(self), *shape), np.nan)
        for place in np.delete(np.arange(len(self)), list(failures_among(results))).tolist():
            values[place] = results[place][..., 0]
        return values


def _errors(source: Source) -> list[Array | None]:
    here = source._replace(workers=replace(source.workers, cluster=None))  # which may be gone by now
    results = here.each(OneSeries.errors, "Reconciling", calibrated=False)
    return [each if isinstance(each, np.ndarray) else None for each in results]


@dataclass(frozen=True)
class _GivenShocks(Sampling):
    shocks: Array = field(kw_only=True)  # (paths, h), of variance one

    def innovations(self, residuals: Array, sd: Array, h: int) -> Array:
        return self.shocks[..., None] * sd


def _paths_after(shocks: Array, series: OneSeries) -> Array:
    return series.distribution(shocks.shape[2], (), _GivenShocks(shocks=shocks[series.number])).paths
