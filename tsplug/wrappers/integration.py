"""From forecasts of differences back to forecasts of the series."""

from dataclasses import dataclass

import numpy as np

from tsplug.contract.history import Array, History
from tsplug.contract.prediction import Prediction
from tsplug.fitting.trained import Trained
from tsplug.wrappers.parts import predict_after, stretched
from tsplug.wrappers.responses import growth, own_responses


@dataclass(frozen=True)
class Integration:
    """Undoes the differencing of one history."""

    inner: Trained  # the model of the differences
    history: History
    changes: History  # its differences

    @property
    def lag(self) -> int:
        return len(self.history) - len(self.changes)

    def undo(self, prediction: Prediction, rows: np.ndarray, training: History) -> Prediction:
        """`prediction` is of the differences at `rows`, (..., h). The model learned from `training`."""
        h, lag = rows.shape[-1], self.lag
        anchors = rows[..., :1] - lag + np.arange(h) % lag
        levels, ages = self.anchors(anchors)
        mean = levels + summed(prediction.mean, lag, axis=-2)
        if prediction.lower is None:
            return Prediction(mean)
        # To build on a value that was itself forecast is to forecast that much further.
        ahead = np.arange(h)[:, None] + ages
        own = own_responses(self.inner, training, int(ahead.max()) + 1)
        return stretched(prediction, mean, growth(own, summed(own, lag, axis=0))[ahead, np.arange(mean.shape[-1])])

    def anchors(self, rows: np.ndarray) -> tuple[Array, np.ndarray]:
        """The targets at `rows`, a gap bridged by forecasts of its differences, and the steps that were bridged."""
        actual, lag = self.inner.actual(self.history), self.lag
        levels = np.where(rows[..., None] < 0, np.nan, actual[rows.clip(0)])
        if not np.isnan(levels[rows >= 0]).any():
            return levels, np.zeros(levels.shape, dtype=int)
        gaps, time = np.isnan(actual), np.arange(len(actual))[:, None]
        at = np.flatnonzero(gaps.any(axis=1))
        steps = np.zeros(actual.shape)
        steps[at] = np.nan_to_num(predict_after(self.inner, self.changes, lag, at.tolist(), 1, ()).mean[:, 0])
        totals = summed(steps, lag, axis=0)
        known = _along_cycles(np.maximum, np.where(gaps, time % lag, time), lag, axis=0)[rows.clip(0)]
        columns = np.arange(actual.shape[1])
        bridged = actual[known, columns] + (totals[rows.clip(0)] - totals[known, columns])
        return np.where(rows[..., None] < 0, np.nan, bridged), rows.clip(0)[..., None] - known


def summed(values: Array, lag: int, axis: int) -> Array:
    """The running sums of every `lag`-th value: the inverse of differencing."""
    return _along_cycles(np.add, values, lag, axis)


def _along_cycles(operation: np.ufunc, values: np.ndarray, lag: int, axis: int) -> np.ndarray:
    length = values.shape[axis]
    if length <= lag:
        return values
    values = values.swapaxes(0, axis)
    cycles = np.concatenate([values, values[: -length % lag]]).reshape(-1, lag, *values.shape[1:])
    return operation.accumulate(cycles).reshape(-1, *values.shape[1:])[:length].swapaxes(0, axis)
