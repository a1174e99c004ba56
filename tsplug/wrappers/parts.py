"""What the wrappers do with the models inside them."""

from collections.abc import Sequence

import numpy as np

from tsplug.contract.history import Array, History
from tsplug.contract.prediction import Prediction
from tsplug.fitting.trained import Trained


def predict_after(
    trained: Trained, history: History, lost: int, origins: Sequence[int], h: int, levels: tuple[float, ...]
) -> Prediction:
    """`predict_origins` for a history that lacks the first `lost` rows, and NaN at the origins that see no others."""
    later = [origin - lost for origin in origins if origin > lost]
    if not later:
        return Prediction(np.full((len(origins), h, len(trained.targets)), np.nan))
    prediction = trained.predict_origins(history, later, h, levels)
    return prediction.map(lambda part: padded(part, len(origins), -3))


def padded(values: Array, length: int, axis: int = 0) -> Array:
    """`values` after as many NaN as bring `axis` to `length`."""
    shape = list(values.shape)
    shape[axis] = length - shape[axis]
    return np.concatenate([np.full(shape, np.nan), values], axis) if shape[axis] else values


def stretched(prediction: Prediction, mean: Array, factor: Array) -> Prediction:
    """`prediction` moved to `mean`, with its spread multiplied by `factor`."""
    old, sd, lower, upper = prediction.mean, prediction.sd, prediction.lower, prediction.upper
    if lower is None or upper is None:
        return Prediction(mean)
    return Prediction(
        mean, None if sd is None else sd * factor, mean + (lower - old) * factor, mean + (upper - old) * factor
    )
