"""Intervals from simulated futures, for the forms whose variance has no formula. They equal R's after `set.seed`."""

import math
from collections.abc import Iterable

import numpy as np

from tsplug import Array, InputError, RRandom
from tsplug_native.ets.form import Form, Smoothing

MAX_SIMULATED = 20_000_000


def simulated_bounds(
    form: Form,
    smoothing: Smoothing,
    origins: Iterable[Array],
    variances: Array,
    h: int,
    levels: tuple[float, ...],
    npaths: int,
    seed: int,
) -> Array:
    """The lower and upper bounds as (2, levels, origins, h), from the states and the variance at each origin."""
    from tsplug_native.ets.kernels.recursion import sample_paths

    if npaths * h > MAX_SIMULATED:
        raise InputError(
            f"This model's intervals are simulated, and npaths times h may be {MAX_SIMULATED:,} at most, "
            f"not {npaths * h:,}. Lower either, or pass level=None."
        )
    normal = RRandom(seed).rnorm(npaths * h).reshape(npaths, h)
    shares, bounds = 0.5 + np.outer([-1, 1], levels) / 200, []
    for states, variance in zip(origins, variances, strict=True):
        paths = math.sqrt(variance) * normal
        sample_paths(form, smoothing, states, paths)
        # A path ends in NaN once its multiplicative growth turns negative.
        lost = np.isnan(paths[:, -1])
        quantile = np.nanquantile if lost.any() and not lost.all() else np.quantile
        with np.errstate(invalid="ignore"):
            bounds.append(quantile(paths, shares, axis=0, method="median_unbiased"))
    return np.stack(bounds, axis=2)
