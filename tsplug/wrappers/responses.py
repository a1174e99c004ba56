"""How a model's forecasts answer a surprise: its psi weights (Box and Jenkins 1970), found by trying it.

They tell how its errors at different steps move together, which intervals alone do not. They are exact for a linear
model. They are taken at the end of the training data, so no later value bears on them.
"""

from dataclasses import replace

import numpy as np

from tsplug.contract.history import Array, Future, History, read_only
from tsplug.fitting.trained import Trained


def responses(trained: Trained, training: History, shocks: Array, h: int) -> Array:
    """The move at each of `h` steps, as (h, targets, shocks), if the first step departs by a column of `shocks`."""
    moves = np.zeros((h, *shocks.shape))
    moves[0] = shocks
    if h == 1:
        return moves
    table, width = np.hstack([training.values, training.xreg]), len(training.columns)
    table = np.vstack([table, np.nan_to_num(table[-1])])
    targets = [training.columns.index(name) for name in trained.targets] if width > 1 else [0]

    def forecast(rows: int, steps: int) -> Array:
        values, xreg = read_only(table[:rows, :width].copy()), read_only(table[:rows, width:].copy())
        future = Future(steps, table[-1:, width:].repeat(steps, axis=0))
        return trained.predict(replace(training, values=values, xreg=xreg), future).mean

    table[-1, targets] = expected = forecast(len(training), 1)[0]
    unshocked = forecast(len(table), h - 1)
    for place, shock in enumerate(shocks.T):
        table[-1, targets] = expected + shock
        moves[1:, :, place] = forecast(len(table), h - 1) - unshocked
    return moves


def own_responses(trained: Trained, training: History, h: int) -> Array:
    """The responses to independent shocks that add up to the model's one-step errors, up to a common factor."""
    actual = trained.actual(training)
    if actual.shape[1] == 1:
        return responses(trained, training, typical_size(actual)[None], h)
    errors = trained.one_step_errors(training)
    errors = errors[~np.isnan(errors).any(axis=1)]
    root = np.asarray(np.linalg.qr(errors, mode="r")).T / np.sqrt(len(errors))  # of their covariance
    return responses(trained, training, root, h)


def typical_size(values: Array) -> Array:
    """A size for a shock to each column: its mean distance from its mean, or 1 if that is 0."""
    size = np.nanmean(np.abs(values - np.nanmean(values, axis=0)), axis=0)
    return np.where(size > 0, size, 1)


def growth(before: Array, after: Array) -> Array:
    """The ratio of the forecast errors' standard deviations under two sets of responses, as (h, targets)."""
    unit = np.abs(before[0]).max(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        old, new = (((each / unit) ** 2).sum(axis=2).cumsum(axis=0) for each in (before, after))
        return np.where(unit.T > 0, np.sqrt(new / old), 1)
