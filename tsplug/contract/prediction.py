"""What a plugin forecasts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tsplug.contract.history import Array


@dataclass(slots=True, eq=False)
class Prediction:
    """A forecast's distribution at each step: its centre and, if the model has them, a normal `sd` or bounds.

    `mean` and `sd` are (h, targets), and the bounds (levels, h, targets). A plugin may leave out the last axis for
    one target. The forecasts of a batch have an axis for its histories just before h.
    """

    mean: Array
    sd: Array | None = None
    lower: Array | None = None
    upper: Array | None = None

    @classmethod
    def of_paths(cls, mean: Array, paths: Array, levels: tuple[float, ...]) -> Prediction:
        """`mean`, with the bounds of `paths`, which lie along the first axis. A path counts until it turns NaN.

        The quantiles are median-unbiased, as in R's forecast package: type 8 of Hyndman and Fan (1996).
        """
        shares = (0.5 + np.outer([-1, 1], levels) / 200).reshape(2, -1, *[1] * (paths.ndim - 1))
        ordered = np.sort(np.moveaxis(paths, 0, -1).copy())  # which is quickest along the last axis
        counts = np.count_nonzero(~np.isnan(ordered), axis=-1)
        ranks = np.clip((counts + 1 / 3) * shares + 1 / 3, 1, np.maximum(counts, 1))
        lower, upper = (order_statistics(np.moveaxis(ordered, -1, 0), side) for side in ranks)
        return cls(mean, None, lower, upper)

    @classmethod
    def joined(cls, parts: Sequence[Prediction], shapes: Sequence[tuple[int, ...]]) -> Prediction:
        """Forecasts of batches as one, given the shape of each mean. A part that only some have is NaN in others."""

        def join(arrays: Sequence[Array | None], leading: tuple[int, ...]) -> Array | None:
            if all(each is None for each in arrays):
                return None
            filled = [
                np.full(leading + shape, np.nan) if each is None else each.reshape(leading + shape)
                for each, shape in zip(arrays, shapes, strict=True)
            ]
            return np.concatenate(filled, axis=len(leading))

        levels = next(((len(each.lower),) for each in parts if each.lower is not None), ())
        return cls(
            np.asarray(join([each.mean for each in parts], ())),
            join([each.sd for each in parts], ()),
            join([each.lower for each in parts], levels),
            join([each.upper for each in parts], levels),
        )

    def map(self, function: Callable[[Array], Array]) -> Prediction:
        """Each array through `function`, such as one that picks some steps."""
        spread = (None if part is None else function(part) for part in (self.sd, self.lower, self.upper))
        return Prediction(function(self.mean), *spread)

    def transformed(self, increasing: Callable[[Array], Array]) -> Prediction:
        """The distribution of an increasing function of the values. Its centre is then a median."""
        if self.lower is None or self.upper is None:
            return Prediction(increasing(self.mean))
        return Prediction(increasing(self.mean), None, increasing(self.lower), increasing(self.upper))

    def with_bounds(self, levels: tuple[float, ...]) -> Prediction:
        """With normal bounds, if it has an `sd` and no others."""
        if self.lower is not None or self.sd is None or not levels:
            return self
        half_width = normal_quantiles(levels, self.sd.ndim) * self.sd
        return Prediction(self.mean, self.sd, self.mean - half_width, self.mean + half_width)


class OneStep(NamedTuple):
    """In-sample one-step forecasts, (time, targets), NaN where there is none."""

    fitted: Array
    residuals: Array | None = None  # only where they are not `y - fitted`
    sd: Array | float | None = None  # of the residuals, only where it is not the root of the summary's `sigma2`


@lru_cache(maxsize=64)
def normal_quantiles(levels: tuple[float, ...], trailing_axes: int = 0) -> Array:
    """The half-widths of a standard normal variable's intervals."""
    quantiles = np.array([NormalDist().inv_cdf(0.5 + level / 200) for level in levels])
    return quantiles.reshape(-1, *[1] * trailing_axes)


def order_statistics(ordered: Array, ranks: Array) -> Array:
    """The values of rank `ranks`, from 1, along the first axis of both. A fraction lies between its neighbours."""
    below, above = (
        np.take_along_axis(ordered, np.minimum(whole, len(ordered)).astype(np.intp) - 1, axis=0)
        for whole in (np.floor(ranks), np.ceil(ranks))
    )
    with np.errstate(invalid="ignore"):  # the values of a model that explodes
        return np.where(above > below, below + ranks % 1 * (above - below), above)
