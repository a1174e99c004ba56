"""Reconciles what a model made of its folds. Each origin has only the series and the errors that are known at it."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array
from tsplug.contract.panel import Indices, Panel, groups_of
from tsplug.hierarchy.reconciliation import Reconciliation, floor_for
from tsplug.hierarchy.structure import Structure
from tsplug.running.outputs import Forecasts

STAND_INS = ("the sum of its parts", "the mean of its last values")


class Summed(NamedTuple):
    """The hierarchy of a backtest."""

    structure: Structure
    method: str
    observed: Panel  # to score against: a total that lacks a part is missing

    def reconciled(
        self, model: Forecaster, histories: Batch, own: Forecasts, levels: tuple[float, ...], floor: float | None
    ) -> Forecasts:
        """The bounds are reconciled only if there are `levels`."""
        made, steps_left = blank_like(own), histories.panel.lengths[histories.series] - histories.origins
        for folds in groups_of(steps_left):
            known, errors = histories.take(folds), partial(kept_errors, own, folds)
            structure, least = self.structure.among(known.series), floor_for(model, known, floor)
            origin = Reconciliation(structure, self.method, least, known, own.mean[folds, :, 0], errors)
            keep_reconciled(made, origin, own, folds, levels)
        return made


def blank_like(own: Forecasts) -> Forecasts:
    arrays = {"mean": own.mean.copy(), "bounds": own.bounds.copy()}
    return replace(own, **arrays, failures={}, shortfalls={}, notes=dict(own.notes), errors={})  # type: ignore[arg-type]


def kept_errors(own: Forecasts, folds: Indices) -> list[Array | None]:
    return [own.errors.get(fold) for fold in folds.tolist()]


def keep_reconciled(
    made: Forecasts, origin: Reconciliation, own: Forecasts, folds: Indices, levels: tuple[float, ...]
) -> None:
    """A series that failed gets a note in place of its failure, unless all did."""
    if origin.failed.all():
        made.failures |= {fold: own.failures[fold] for fold in folds.tolist() if fold in own.failures}
        return
    made.mean[folds, :, 0], notes = origin.mean, {}
    if levels:
        bounds = own.bounds[..., 0][:, :, folds]
        made.bounds[..., 0][:, :, folds] = origin.bounds(bounds, levels)
        lacking = folds[~np.isfinite(bounds).all(axis=(0, 1, 3))].tolist()
        notes = dict.fromkeys(lacking, "It lacks a finite interval of its own, so its one-step errors stood in.")
    for place in np.flatnonzero(origin.failed).tolist():
        stand_in, reason = STAND_INS[place < origin.structure.bottom], own.failures.get(folds.item(place), "")
        notes[folds.item(place)] = f"It has no forecast of its own, so {stand_in} stood in. {reason}".strip()
    made.notes |= {fold: (*made.notes.get(fold, ()), note) for fold, note in notes.items()}
