"""Normal sampling theory that the baselines and the regression share.

Samples lie along the last axis. No BLAS is used, so a sample has the same digits alone and in a stack.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tsplug import Array, Batch, Departure, InputError, Prediction

TOO_SHORT_FOR_INTERVALS = "The series is too short to estimate a variance, so the intervals are NaN."
CONSTANT = 1.5e-8  # the relative range within which R takes a series for a constant

Statistic = Any  # a float, or one for each sample of a stack


def fraction_notes(frequency: float, period: int) -> tuple[str, ...]:
    """For a model whose season R misplaces when the frequency is not whole."""
    note = f"Unlike R, which slips on the frequency {frequency:g}, the season repeats every {period} steps."
    return (Departure(note, Departure.NUMBERS),) if abs(frequency - period) > 1e-4 and frequency > 1 else ()


def mean_square(samples: Array, lost: int = 0) -> Statistic:
    """The sum of squares over the degrees of freedom, of which `lost` are spent. NaN if none is left."""
    left = samples.shape[-1] - lost
    return np.einsum("...t,...t->...", samples, samples) / (left if left > 0 else math.nan)


def mean_and_variance(samples: Array, work: Array | None = None) -> tuple[Statistic, Statistic]:
    """The unbiased estimates. `work` may be the samples themselves, which saves a copy."""
    mean = np.add.reduce(samples, axis=-1) / samples.shape[-1]
    return mean, mean_square(np.subtract(samples, mean[..., None], out=work), lost=1)


def information_criteria(deviance: float, estimated: int, n: int) -> dict[str, float]:
    """AIC, AICc (Hurvich and Tsai 1989) and BIC, counting the variance beside the `estimated` parameters."""
    size = estimated + 1
    aic = deviance + 2 * size
    aicc = aic + 2 * size * (size + 1) / (n - size - 1) if n > size + 1 else math.inf
    return {"aic": aic, "aicc": aicc, "bic": deviance + math.log(n) * size}


def of_each(
    histories: Batch, sampled: Callable[[Array], Array], statistics: Callable[[Array], Sequence[Statistic]], count: int
) -> list[Array]:
    """`count` statistics of the known values `sampled` from each history, as (histories, 1); NaN for fewer than two."""
    found = np.full((count, len(histories), 1), np.nan)
    for places, stack in histories.stacks():
        for rows, samples in _without_gaps(sampled(stack)):
            for column, each in zip(found, statistics(samples[:, None]) if samples.shape[1] > 1 else (), strict=False):
                column[places[rows]] = each
    return list(found)


def _without_gaps(stack: Array) -> Iterator[tuple[Any, Array]]:
    """Groups of the rows that know equally many values, each with those values."""
    known = stack == stack
    if known.all():
        yield slice(None), stack
        return
    sizes = known.sum(axis=1)
    for size in set(sizes.tolist()):
        rows = sizes == size
        yield rows, stack[rows][known[rows]].reshape(np.count_nonzero(rows), size)


def spans(histories: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Where each history starts and stops among the rows of its panel."""
    edges = histories.panel.edges[histories.series]
    return edges + histories.firsts, edges + histories.origins


def with_estimation_error(innovations: Array, loadings: Array) -> Array:
    """The innovations (paths, h), plus the errors that estimated parameters add to all the steps alike.

    Their covariance grows by the factor I + loadings @ loadings.T, through its symmetric square root.
    """
    if not np.isfinite(loadings).all():
        raise InputError("The series is too short to show how large the errors are. Give more data.")
    directions, sizes, _ = np.linalg.svd(loadings, full_matrices=False)
    return innovations + innovations @ directions * (np.hypot(1, sizes) - 1) @ directions.T


def student_intervals(mean: Array, scale: Array, freedom: Statistic, levels: tuple[float, ...]) -> Prediction:
    """Forecasts whose errors, divided by `scale`, follow Student's t. `scale` has as many axes as `mean`."""
    if not levels:
        return Prediction(mean)
    if isinstance(freedom, np.ndarray):
        distinct, places = np.unique(freedom, return_inverse=True)
        half_width = np.array([_student_quantiles(each, levels) for each in distinct.tolist()]).T[:, places] * scale
    else:
        half_width = np.multiply.outer(_student_quantiles(freedom, levels), scale)
    return Prediction(mean, None, mean - half_width, mean + half_width)


@lru_cache(maxsize=4096)
def _student_quantiles(degrees_of_freedom: int, levels: tuple[float, ...]) -> Array:
    from scipy.special import stdtrit

    return stdtrit(degrees_of_freedom, 0.5 + np.array(levels) / 200)
