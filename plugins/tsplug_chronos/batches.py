"""Feeds many histories to the network, in groups of like length and of bounded size."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tsplug import Array, Batch
from tsplug_chronos.engine import Network

FEWEST_VALUES = 2  # one value has no scale
MOST_SERIES = 128  # Chronos-2's time grows with the square of the series in a call, regressors included
MOST_VALUES = 2**16


def quantiles_by_group(
    network: Network, histories: Batch, h: int, context: int
) -> Iterator[tuple[NDArray[np.intp], Array]]:
    """Places in the batch, and their quantiles as (quantiles, histories, h, columns); NaN after too few values."""
    lengths, first = np.clip(histories.lengths, 1, context), histories[0]
    order, width = np.argsort(-lengths, kind="stable"), len(first.columns) + len(first.xreg_names)
    while len(order):
        longest = lengths.item(order[0])
        places, order = np.split(order, [max(1, min(MOST_SERIES, MOST_VALUES // (longest + h)) // width)])
        yield places, _quantiles(network, histories.take(places), h, longest)


def _quantiles(network: Network, group: Batch, h: int, rows: int) -> Array:
    """The network standardises too, but in single precision, which loses small changes of a large level."""
    steps = np.arange(-rows, 0)
    values, xreg = group.values_at(steps), np.empty((len(group), rows + h, 0))
    if group[0].xreg_names:
        past, ahead = group.xreg_at(steps), [group.future(place, h).xreg for place in range(len(group))]
        xreg = _standardised(np.concatenate([past, ahead], axis=1), *_mean_and_sd(past))
    mean, sd = _mean_and_sd(values)
    found = network.quantiles(_standardised(values, mean, sd), xreg, h).swapaxes(0, 1) * sd + mean
    return np.where(np.count_nonzero(values == values, axis=1, keepdims=True) < FEWEST_VALUES, np.nan, found)


def _mean_and_sd(values: Array) -> tuple[Array, Array]:
    """Of the known values along time. Measuring from the largest leaves a constant series no rounding error."""
    largest = np.fmax.reduce(values, axis=1, keepdims=True)
    known = np.maximum(np.count_nonzero(values == values, axis=1, keepdims=True), 1)
    mean = largest + np.nansum(values - largest, axis=1, keepdims=True) / known
    return mean, np.hypot.reduce(np.nan_to_num(values - mean), axis=1, keepdims=True, initial=0) / np.sqrt(known)


def _standardised(values: Array, mean: Array, sd: Array) -> Array:
    """What never varied is zero throughout: nothing shows what a new value of such a regressor would do."""
    return (values - mean) / np.where(sd > 0, sd, np.inf)
