"""Counts and zeros: times that are always closed, and intermittent demand, which follows no bell curve."""

import numpy as np

from tsplug import Array
from tsplug_native.auto.cleaning import mostly_demands

LONGEST_RUN = 8  # of demands, on average; longer ones belong to a series that started late, or stopped
RECENT_SIZES = 200
CLOSED_CYCLES, FEWEST_CLOSED_CYCLES = 20, 4
SMALL_COUNT = 10


def are_small_counts(y: Array) -> bool:
    """Whether the values are whole numbers that come down to single figures."""
    known = y[y == y]
    return bool(known.min() < SMALL_COUNT and not (known % 1).any())


def closed_steps(y: Array, periods: tuple[int, ...], h: int) -> np.ndarray:
    """Which of the next `h` steps were zero in all the recent cycles of some season, as a shop's Sundays are."""
    closed = np.zeros(h, bool)
    for period in periods:
        cycles = min(len(y) // period, CLOSED_CYCLES)
        recent = y[len(y) - cycles * period :].reshape(cycles, period)
        zeros = np.count_nonzero(recent == 0, axis=0)
        closed |= np.resize((zeros >= FEWEST_CLOSED_CYCLES) & (zeros == np.count_nonzero(recent == recent, axis=0)), h)
    return closed


def intermittent_sizes(y: Array) -> Array:
    """The latest demands, sorted, if they are scattered among many zeros; else none."""
    known = y[y == y]
    demands = known[known > 0]
    scattered = LONGEST_RUN * np.count_nonzero(np.diff(known > 0)) >= 2 * len(demands)
    return np.sort(demands[-RECENT_SIZES:] if known.min() == 0 and scattered and not mostly_demands(y) else [])


def demand_at(scores: Array, rate: Array, sizes: Array) -> Array:
    """The quantiles at normal `scores`, where demands come so often, and if need be so large, as to average `rate`."""
    from scipy.special import ndtr

    chance = np.maximum(rate, 0) / sizes.mean()
    with np.errstate(divide="ignore", invalid="ignore"):
        from_top = np.nan_to_num(ndtr(-scores) / np.minimum(chance, 1), nan=1).clip(0, 1)
    return np.append(sizes[::-1], 0)[(from_top * len(sizes)).astype(np.intp)] * np.maximum(chance, 1)


def normal_scores(y: Array) -> Array:
    """The inverse, by the ranks of the values. Ties are broken at random, with a fixed seed (Dunn and Smyth 1996)."""
    from scipy.special import ndtri

    ranks = np.lexsort([np.random.default_rng(0).random(len(y)), y]).argsort()
    return np.where(y == y, ndtri((ranks + 0.5) / np.count_nonzero(y == y)), np.nan)
