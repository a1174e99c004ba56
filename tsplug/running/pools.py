"""Runs a pooled model, whose one training takes every series up to one time, so that none lends it the future."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, History
from tsplug.contract.panel import Indices, positions_within, weighted_median_place
from tsplug.data.factors import Design, Numbered, recoded
from tsplug.data.spans import Spans
from tsplug.data.time.timeline import spell
from tsplug.errors import InputError, PluginError, TsplugError
from tsplug.fitting.conformal import Calibration, held_out_rows
from tsplug.fitting.gate import refusals
from tsplug.fitting.trained import Trained
from tsplug.running.folds import RECALIBRATE_AFTER, FoldRun
from tsplug.running.outputs import Folds, Forecasts
from tsplug.running.parallel import Job, Workers, as_failure

ENOUGH_OWN_ROWS = 60  # held out


class Pool(NamedTuple):
    """One training, and the folds that it forecasts. Each fold of a run is in one pool."""

    training: Folds  # the rows of every series up to one cut-off time
    folds: Indices


def train_pooled(model: Forecaster, histories: Batch) -> Trained:
    """One training on the histories that the model does not refuse."""
    refused = refusals(model, histories)
    if len(refused) == len(histories):
        raise next(iter(refused.values()), InputError("No series has a row to train on."))
    histories = histories.take(np.delete(np.arange(len(histories)), list(refused)))
    panel, rows = histories.panel, histories.panel.rows
    if not isinstance(rows.xreg_names, Design):
        return Trained.of_many(model, histories)
    lengths = histories.lengths
    seen = (panel.edges[histories.series] + histories.firsts).repeat(lengths) + positions_within(lengths)
    design = Numbered.of_coded(rows.xreg, rows.xreg_names).names_in_use(seen)
    rows = replace(rows, xreg=recoded(rows.xreg, rows.xreg_names, design), xreg_names=design)
    return replace(Trained.of_many(model, replace(histories, panel=replace(panel, rows=rows))), design=design)


class EarlyTraining(NamedTuple):
    """A second pooled training, on every series up to one time. Its errors after that calibrate the intervals."""

    trained: Trained | str  # or why it failed
    cutoff: Any

    @classmethod
    def of(cls, model: Forecaster, histories: Batch) -> EarlyTraining:
        """As many rows are held out as of a typical series alone, before the median of the series' ends."""
        spans, lengths = Spans.of(histories.panel), histories.lengths
        sample = np.unique(np.linspace(0, len(histories) - 1, 101).astype(np.intp)).tolist()
        lasts = {histories.series.item(k): histories.origins.item(k) - 1 for k in sample}
        usual = held_out_rows(_typical(lengths))
        for held in (usual, usual // 2):
            cutoff = sorted(spans.time_of(series, last - held) for series, last in lasts.items())[(len(lasts) - 1) // 2]
            origins = np.minimum(spans.rows_through(cutoff)[histories.series], histories.origins)
            try:
                early = replace(histories, origins=origins).take(np.flatnonzero(origins > histories.firsts))
                return cls(train_pooled(model, early), cutoff)
            except PluginError:
                raise
            except Exception as error:  # a model that took all the rows can fail on fewer in any way
                reason = f"the model could not be trained on the rows up to {spell(cutoff)}. {error}"
        return cls(reason, cutoff)


class Calibrations:
    """Each series' calibration from one early training.

    A series with too few rows after the cut-off, such as a new one, takes those of the series that is nearest in size
    among `histories`, scaled to its own.
    """

    def __init__(self, early: EarlyTraining, histories: Batch) -> None:
        self._early, self._histories = early.trained, histories
        self._trained_rows = Spans.of(histories.panel).rows_through(early.cutoff)
        held = histories.origins - np.maximum(self._trained_rows[histories.series], histories.firsts + 1)
        self._enough = min(ENOUGH_OWN_ROWS, _typical(held))
        self._lenders = np.flatnonzero(held.clip(0) >= self._enough)

    def borrows(self, series: int, history: History) -> bool:
        return len(history) - self._split(series, history) < self._enough

    def of(self, series: int, history: History) -> Calibration:
        if self.borrows(series, history):
            size = _size(history)
            nearest = np.abs(np.log(self._sizes) - np.log(size)).argmin()
            lender = self._histories[place := self._lenders.item(nearest)]
            series, history = (
                self._histories.series.item(place),
                lender.with_values(lender.values * (size / self._sizes[nearest])),
            )
        return Calibration(self._early, history, self._split(series, history))

    def _split(self, series: int, history: History) -> int:
        return min(max(1, self._trained_rows.item(series) - history.offset), len(history))

    @cached_property
    def _sizes(self) -> Array:
        return np.array([_size(self._histories[place]) for place in self._lenders.tolist()])


def _typical(counts: Indices) -> int:
    return max(0, counts.item(weighted_median_place(counts.clip(0))))


def _size(history: History) -> float:
    """The mean absolute value. Zeros alone count as if one of them were 1."""
    return float(np.nanmean(np.abs(history.y))) or 1 / len(history)


@dataclass(frozen=True, eq=False)
class PooledRun(FoldRun):
    pools: Sequence[Pool] = ()
    trained: Trained | None = None  # to use in place of training
    calibrations: Callable[[], Calibrations] | None = None  # likewise

    def forecast(self, workers: Workers, title: str) -> Forecasts:
        return self._share(self.pools, workers, title, lambda pool: partial(self._forecast_pool, pool))

    def _calibrated(self, needy: Indices, mean: Array, workers: Workers, title: str) -> Forecasts:
        """A calibration serves the later pools until enough of their training data is new."""
        merged: list[Pool] = []
        for training, folds in self.pools:
            places = np.searchsorted(needy, folds[np.isin(folds, needy)])
            if merged and _new_share(merged[-1].training, training) <= RECALIBRATE_AFTER:
                merged[-1] = merged[-1]._replace(folds=np.union1d(merged[-1].folds, places))
            elif len(places):
                merged.append(Pool(training, places))
        run = replace(self, folds=self.folds.take(needy), pools=())
        return run._share(merged, workers, title, lambda pool: partial(run._calibrate_pool, pool, mean[pool.folds]))

    def _share(
        self, pools: Sequence[Pool], workers: Workers, title: str, work: Callable[[Pool], Callable[[], Forecasts]]
    ) -> Forecasts:
        def lost(pool: int, error: TsplugError) -> Forecasts:
            return self._failed(len(pools[pool].folds), error)

        def batch(first: int, stop: int) -> Callable[[], Forecasts]:
            return partial(_joined, [work(pool) for pool in pools[first:stop]])

        made = Forecasts.joined(workers.run(Job(len(pools), batch, lost, self.model.can().thread_safe), title))
        return made.placed(np.concatenate([pool.folds for pool in pools]))

    def _forecast_pool(self, pool: Pool) -> Forecasts:
        """A series that the model refuses is left out, and the others go on."""
        own = replace(self, folds=self.folds.take(pool.folds))
        made, histories = self.blank(len(pool.folds)), Batch(self.panel, *own.folds[:3])
        made.failures = refusals(self.model, histories)
        sound = np.delete(np.arange(len(histories)), list(made.failures))
        if not len(sound):
            return made
        try:
            trained = self.trained or train_pooled(self.model, Batch(self.panel, *pool.training[:3]))
            self._describe(trained, sound.tolist(), made)
            made.keep(sound, trained.predict_batch(histories.take(sound), self.h, self.levels))
        except Exception as error:
            return self._failed(len(pool.folds), as_failure(error))
        for fold in sound[~np.isfinite(made.mean[sound]).all(axis=(1, 2))].tolist():  # alone, the model says why
            own._predict(trained, histories.series.item(fold), histories.firsts.item(fold), range(fold, fold + 1), made)
        own._keep_errors(trained, sound.tolist(), made)
        return made

    def _calibrate_pool(self, pool: Pool, mean: Array) -> Forecasts:
        if self.calibrations:
            calibrations = self.calibrations()
        else:
            training = Batch(self.panel, *pool.training[:3])
            calibrations = Calibrations(EarlyTraining.of(self.model, training), training)
        folds = self.folds.take(pool.folds)
        own = replace(self, folds=folds._replace(trains=np.diff(folds.series, prepend=-1) != 0))
        return own._calibrate_here(mean, calibrations.of)


def _new_share(earlier: Folds, later: Folds) -> float:
    return (later.origins.sum() - earlier.origins.sum()) / (later.origins - later.firsts).sum()


def _joined(works: list[Callable[[], Forecasts]]) -> Forecasts:
    return Forecasts.joined([work() for work in works])
