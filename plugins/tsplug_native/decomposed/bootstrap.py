"""Bootstrapped series (Bergmeir, Hyndman and Benitez 2016), as R's `bld.mbb.bootstrap` after `set.seed`."""

from collections import deque

import numpy as np

import tsplug
from tsplug import Array, History, InputError, RRandom, boxcox

SMALLEST_TRANSFORMED = 1e-6
LONGEST_PLAIN_BLOCK = 8
NEIGHBOURS = 6
FEWEST_CELLS = 200
MARGIN = 0.005


def bootstrapped(history: History, count: int, block_size: int | None, seed: int) -> Array:
    """`count` series as rows: the series itself, and then its trend and season plus resampled blocks of the rest."""
    n, frequency = len(history), history.frequency
    seasonal = frequency >= 2 and n > 2 * frequency
    block_size = block_size or (2 * history.period if seasonal else min(LONGEST_PLAIN_BLOCK, n // 2))
    if block_size > n:
        raise InputError(f"block_size is {block_size:,}, and the series has {n:,} values. Choose shorter blocks.")
    y = tsplug.diagnostics.interpolate(history.y, frequency).to_numpy()
    power = boxcox.guerrero(y, frequency, 0, 1) if y.min() > SMALLEST_TRANSFORMED else None
    z = y if power is None else boxcox.box_cox(y, power)
    if seasonal:
        parts = tsplug.diagnostics.stl(z, frequency=frequency)
        signal, remainder = (parts.trend + parts.seasonal).to_numpy(), parts.remainder.to_numpy()
    else:
        signal = interpolated_loess(z)
        remainder = z - signal
    random = RRandom(seed)
    series = np.empty((count, n))
    series[0] = y
    for row in series[1:]:
        drawn = signal + remainder[moving_blocks(n, block_size, random)]
        row[:] = drawn if power is None else boxcox.inverse_box_cox(drawn, power)
    series[:, np.isnan(history.y)] = np.nan
    return series


def moving_blocks(n: int, size: int, random: RRandom) -> np.ndarray:
    """`n` rows in blocks of successive ones (Kunsch 1989), beginning anywhere in the first block."""
    rows = np.add.outer(random.sample(n - size + 1, n // size + 2), np.arange(size)).ravel()
    return rows[random.sample(size, 1)[0] :][:n]


def interpolated_loess(y: Array) -> Array:
    """Local lines at the vertices of a k-d tree, joined by cubics (Cleveland and Grosse 1991)."""
    from scipy.interpolate import CubicHermiteSpline

    n = len(y)
    width, vertices = min(NEIGHBOURS, n), np.array([-MARGIN * (n - 1), *_cuts(n), (1 + MARGIN) * (n - 1)])
    rows = np.clip(vertices.astype(int) - width // 2, 0, n - width)[:, None] + np.arange(width)
    distances = rows - vertices[:, None]
    radii = np.abs(distances).max(axis=1, keepdims=True) * np.sqrt(NEIGHBOURS / width)
    weights = (1 - np.abs(distances / radii) ** 3) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centres, means = (weights * distances).sum(axis=1), (weights * y[rows]).sum(axis=1)
    distances -= centres[:, None]
    slopes = (weights * distances * y[rows]).sum(axis=1) / (weights * distances**2).sum(axis=1)
    return CubicHermiteSpline(vertices, means - slopes * centres, slopes)(np.arange(n))


def _cuts(n: int) -> list[int]:
    """The rows at which cells are halved, the largest cells first, until R's `loess` has no room for more."""
    cuts: list[int] = []
    cells = deque([(0, n - 1)])
    while cells and len(cuts) < (max(n, FEWEST_CELLS) - 1) // 2:
        first, last = cells.popleft()
        if first < last:
            cuts.append(middle := (first + last) // 2)
            cells += [(first, middle), (middle + 1, last)]
    return sorted(cuts)
