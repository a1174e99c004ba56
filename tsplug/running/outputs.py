"""Folds, and the arrays of what a model made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.contract.prediction import Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import TsplugError

BY_FOLD = ("failures", "shortfalls", "summaries", "notes", "errors")


class Folds(NamedTuple):
    """In order of series, then of origin. An origin is the number of its series' rows that are known at it."""

    series: Indices
    firsts: Indices  # the row that a training at this origin starts from
    origins: Indices
    trains: NDArray[np.bool_]  # False where the last training serves again

    def take(self, which: slice | Indices) -> Folds:
        return Folds(self.series[which], self.firsts[which], self.origins[which], self.trains[which])


@dataclass(eq=False)
class Forecasts:
    """What a model made of its folds. The arrays are NaN where it made nothing, and the dicts are by fold."""

    mean: Array  # (folds, h, targets)
    bounds: Array  # (2, levels, folds, h, targets)
    bounded: NDArray[np.bool_]  # (folds,): whether the model gave bounds of its own
    failures: dict[int, TsplugError] = field(default_factory=dict)
    shortfalls: dict[int, dict[float, str]] = field(default_factory=dict)  # of the calibration made at the fold
    summaries: dict[int, Summary] = field(default_factory=dict)
    notes: dict[int, tuple[str, ...]] = field(default_factory=dict)  # of the training made at the fold, if it has any
    errors: dict[int, Array] = field(default_factory=dict)  # one step ahead, at each row that the fold knows

    @classmethod
    def joined(cls, parts: Sequence[Forecasts]) -> Forecasts:
        whole = cls(
            np.concatenate([part.mean for part in parts]),
            np.concatenate([part.bounds for part in parts], axis=2),
            np.concatenate([part.bounded for part in parts]),
        )
        offset = 0
        for part in parts:
            for name in BY_FOLD:
                getattr(whole, name).update((offset + fold, each) for fold, each in getattr(part, name).items())
            offset += len(part.mean)
        return whole

    def placed(self, folds: Indices) -> Forecasts:
        """The same forecasts, which are those of `folds`, in order of fold."""
        order = np.argsort(folds)
        whole = Forecasts(self.mean[order], self.bounds[:, :, order], self.bounded[order])
        for name in BY_FOLD:
            getattr(whole, name).update((folds.item(place), each) for place, each in getattr(self, name).items())
        return whole

    def keep(self, folds: int | slice | Indices, prediction: Prediction) -> None:
        self.mean[folds] = prediction.mean
        if prediction.lower is not None:
            self.bounds[0][:, folds], self.bounds[1][:, folds] = prediction.lower, prediction.upper
            self.bounded[folds] = True
