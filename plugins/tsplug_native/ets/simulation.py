"""Intervals from simulated futures, for the forms whose variance has no formula. They equal R's after `set.seed`."""

import math
from collections.abc import Iterable

import numpy as np

from tsplug import Array, InputError
from tsplug_native.ets.form import Form, Smoothing

MAX_SIMULATED = 20_000_000
DISCARDED = 51  # words of the seeding generator that R uses up first
STATE_WORDS = 624


def normal_innovations(sigma2: float, npaths: int, h: int, seed: int) -> Array:
    """R's `rnorm` as (npaths, h): the Mersenne Twister (Matsumoto and Nishimura 1998), inverted at 59 bits."""
    from scipy.special import ndtri

    if npaths * h > MAX_SIMULATED:
        raise InputError(
            f"This model's intervals are simulated, and npaths times h may be {MAX_SIMULATED:,} at most, "
            f"not {npaths * h:,}. Lower either, or pass level=None."
        )
    words = []
    for _ in range(DISCARDED + STATE_WORDS):
        seed = (69069 * seed + 1) % 2**32
        words.append(seed)
    twister = np.random.MT19937(0)
    key = np.array(words[DISCARDED:], np.uint32)
    twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": STATE_WORDS}}
    high, low = np.asarray(twister.random_raw((npaths * h, 2))).T
    return math.sqrt(sigma2) * ndtri(((high >> 5) + np.maximum(low, 0.5) / 2**32) / 2**27).reshape(npaths, h)


def simulated_bounds(
    form: Form, smoothing: Smoothing, origins: Iterable[Array], innovations: Array, levels: tuple[float, ...]
) -> Array:
    """The lower and upper bounds as (2, levels, origins, h), from the states at each origin."""
    from tsplug_native.ets.kernels.recursion import sample_paths

    shares, bounds = 0.5 + np.outer([-1, 1], levels) / 200, []
    for states in origins:
        paths = innovations.copy()
        sample_paths(form, smoothing, states, paths)
        # A path ends in NaN once its multiplicative growth turns negative.
        lost = np.isnan(paths[:, -1])
        quantile = np.nanquantile if lost.any() and not lost.all() else np.quantile
        with np.errstate(invalid="ignore"):
            bounds.append(quantile(paths, shares, axis=0, method="median_unbiased"))
    return np.stack(bounds, axis=2)
