"""Makes the forecasts from one origin add up, with their intervals and paths (Panagiotelis et al. 2023)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array
from tsplug.contract.prediction import normal_quantiles
from tsplug.fitting.sampling import Sampling
from tsplug.hierarchy.projection import Covariance, Projection
from tsplug.hierarchy.structure import Structure

LEAST_RECENT_ROWS = 12
MOST_JOINT_ROWS = 256  # the last errors, which say how the series move together


def needs_errors(method: str, levels: tuple[float, ...]) -> bool:
    return bool(levels) or method in ("wls_var", "mint_shrink")


def floor_for(model: Forecaster, histories: Batch, given: float | None) -> float | None:
    """A model that stays at or above zero alone does so in a hierarchy too."""
    if given is None and model.can().non_negative and not histories.holding(histories.panel.rows.values < 0).any():
        return 0
    return given


@dataclass(eq=False)
class Reconciliation:
    """Arrays have a row for each series of the structure."""

    structure: Structure
    method: str
    floor: float | None  # of each bottom series
    histories: Batch
    own: Array  # (series, h): each one's own forecasts, NaN where the model failed
    own_errors: Callable[[], Sequence[Array | None]]  # one step ahead, at each row of each history

    @cached_property
    def failed(self) -> np.ndarray:
        return np.logical_or.reduce(~np.isfinite(self.own), axis=1)

    @cached_property
    def mean(self) -> Array:
        base = self._base if self.floor is None else np.maximum(self._base, self._floors)
        return self._floored(self.structure.summed(self._bottom(base, base)))

    def bounds(self, own: Array, levels: tuple[float, ...]) -> Array:
        """From each series' own bounds; both are (2, levels, series, h)."""
        floor = -np.inf if self.floor is None else self._floors
        return np.maximum(self.mean + self._spread(self._base, own, levels, 1), floor)

    def bounds_of_total(self, own: Array, levels: tuple[float, ...]) -> Array:
        """Likewise for the sum over the horizon, which stands in the place of one step."""
        base, mean, h = self._base.sum(axis=1)[:, None], self.mean.sum(axis=1)[:, None], self.own.shape[1]
        floor = -np.inf if self.floor is None else h * self._floors
        return np.maximum(mean + self._spread(base, own, levels, h), floor)

    def shocks(self, sampling: Sampling, paths: int) -> Array:
        """Innovations of variance one, as (series, paths, h), which move together as the errors did."""
        random, joint = np.random.default_rng(sampling.seed), self._joint_errors
        rows, steps = joint.shape[1], range(self.own.shape[1])
        if not sampling.bootstrap:
            return np.stack([joint @ random.standard_normal((rows, paths)) for _ in steps], axis=2)
        centred = np.sqrt(rows) * (joint - joint.mean(axis=1, keepdims=True))
        return centred[:, random.integers(rows, size=(paths, len(steps)))]

    def paths(self, own: Array, shocks: Array) -> Array:
        """From each series' own paths under those `shocks`; all are (series, paths, h)."""
        paths = np.empty(own.shape)
        for step, (base, mean) in enumerate(zip(self._base.T[..., None], self.mean.T[..., None], strict=True)):
            moves = own[..., step] - base
            moves = np.where(np.isfinite(moves), moves, self._errors[0][:, None] * shocks[..., step])
            paths[..., step] = self._floored(mean + self.structure.summed(self._bottom(moves, base)))
        return paths

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: part for name, part in vars(self).items() if name != "_projection"
        }  # SciPy's factors do not pickle

    @cached_property
    def _base(self) -> Array:
        base = self.own.copy()
        for series in np.flatnonzero(self.failed[: self.structure.bottom]).tolist():
            base[series] = np.nanmean(self._recent(series))
        return self._completed(base)

    def _recent(self, series: int) -> Array:
        """The last whole seasons up to the last known value, which stand in for a model; zero if there is none."""
        history = self.histories[series]
        known, rows = np.flatnonzero(~np.isnan(history.y)), -(-LEAST_RECENT_ROWS // history.period) * history.period
        return history.y[: known[-1] + 1][-rows:] if len(known) else np.zeros(1)

    def _completed(self, values: Array) -> Array:
        """With the sum of its parts for each total that failed."""
        bottom = self.structure.bottom
        if not self.failed[bottom:].any():
            return values
        return np.where(self.failed[:, None], self.structure.summed(values[:bottom]), values)

    def _bottom(self, values: Array, base: Array) -> Array:
        """The method, which is linear in `values`. The `base` forecasts give top-down its proportions."""
        if self.method == "top_down":
            return self.structure.shared_out(self._completed(values), np.abs(base))
        if self.method == "bottom_up" or self.failed[self.structure.bottom :].all():
            return values[: self.structure.bottom]
        return self._projection(values)

    @cached_property
    def _projection(self) -> Projection:
        structure = self.structure
        if self.method == "mint_shrink":
            sd, errors = self._errors
            covariance = Covariance.shrunk(sd, _unit_rows(np.nan_to_num(errors)))
        elif self.method == "wls_var":
            covariance = Covariance.diagonal(self._errors[0] ** 2)
        else:
            covariance = Covariance.diagonal(
                structure.parts if self.method == "wls_struct" else np.ones(structure.size)
            )
        return Projection(structure, structure.bottom + np.flatnonzero(~self.failed[structure.bottom :]), covariance)

    @cached_property
    def _errors(self) -> tuple[Array, Array]:
        """Their root mean squares, and the errors as (series, time), NaN where a series has none."""
        errors = np.full((self.structure.size, self.histories.lengths.max()), np.nan)
        for row, own in zip(errors, self.own_errors(), strict=True):
            if own is not None:
                row[len(row) - len(own) :] = own
        errors[~np.isfinite(errors) | self.failed[:, None]] = np.nan
        unknown = np.isnan(errors).all(axis=1)
        for series in np.flatnonzero(unknown).tolist():
            recent = self._recent(series)
            errors[series, -len(recent) :] = recent - np.nanmean(recent) * (np.count_nonzero(recent == recent) > 1)
        errors = errors[:, ~np.isnan(errors).all(axis=0)]
        return np.sqrt(np.nanmean(errors**2, axis=1)), errors

    @cached_property
    def _joint_errors(self) -> Array:
        """Rows of length one. Where a series has no error, it moves on its own."""
        sd, errors = self._errors
        joint = errors[:, -MOST_JOINT_ROWS:] / np.where(sd > 0, sd, np.nan)[:, None]
        unknown = np.isnan(joint) | ~joint.any(axis=1, keepdims=True)
        joint[unknown] = np.random.default_rng(0).standard_normal(np.count_nonzero(unknown))
        return _unit_rows(joint)

    def _spread(self, base: Array, own: Array, levels: tuple[float, ...], steps: int) -> Array:
        """How far the bounds lie from the mean: the method is applied to errors that are as wide as the `own` ones.

        Each interval keeps its own skew. One that is missing is normal, from the errors of `steps` single steps.
        """
        if not levels:
            return own
        normal = normal_quantiles(levels, 2)
        sds = (own[1] - own[0]) / (2 * normal)
        known = np.isfinite(sds) & ~self.failed[:, None]
        stand_in = np.maximum.accumulate(np.where(known, sds, np.sqrt(steps) * self._errors[0][:, None]), axis=2)
        sds, widths = np.where(known, sds, stand_in), np.empty(sds.shape)
        for place, sd in enumerate(sds):
            same = place and np.allclose(sd, sds[place - 1], rtol=1e-9, atol=0)  # as normal intervals are
            widths[place] = widths[place - 1] if same else self._reconciled_sd(base, sd)
        shapes = np.broadcast_to(np.array([-normal, normal]), own.shape).copy()
        return widths * np.divide(own - base, sds, shapes, where=known & (sds > 0))

    def _reconciled_sd(self, base: Array, sd: Array) -> Array:
        found, bottom = np.empty(sd.shape), self.structure.bottom
        for step in range(sd.shape[1]):
            parts = self._bottom(sd[:, step, None] * self._joint_errors, base[:, step, None])
            found[:bottom, step], found[bottom:, step] = _lengths(parts), _lengths(self.structure.totals @ parts)
        return found

    @property
    def _floors(self) -> Array:
        return (self.floor or 0) * self.structure.parts[:, None]

    def _floored(self, coherent: Array) -> Array:
        """What lifts a part to the floor is taken from the other parts of its total, in proportion, in one pass."""
        if self.floor is None or (coherent >= self._floors).all():
            return coherent
        above = np.maximum(coherent - self._floors, 0)
        return self.structure.summed(self.floor + np.maximum(self.structure.shared_out(above, above), 0))


def _lengths(rows: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def _unit_rows(rows: Array) -> Array:
    lengths = _lengths(rows)
    return rows / np.where(lengths > 0, lengths, 1)[:, None]
