"""Normal sampling theory that the baselines and the regression share."""

import math
from functools import lru_cache

import numpy as np

from tsplug import Array, Prediction

TOO_SHORT_FOR_INTERVALS = "The series is too short to estimate a variance, so the intervals are NaN."


def mean_and_variance(sample: Array) -> tuple[float, float]:
    """The unbiased estimates. One value has no variance."""
    mean = float(sample.sum()) / len(sample)
    deviations = sample - mean
    return mean, float(deviations.dot(deviations)) / (len(sample) - 1) if len(sample) > 1 else math.nan


def student_intervals(mean: Array, scale: Array, degrees_of_freedom: int, levels: tuple[float, ...]) -> Prediction:
    """Forecasts whose errors, divided by `scale`, follow Student's t."""
    if not levels:
        return Prediction(mean)
    half_width = np.multiply.outer(_student_quantiles(degrees_of_freedom, levels), scale)
    return Prediction(mean, None, mean - half_width, mean + half_width)


@lru_cache(maxsize=4096)
def _student_quantiles(degrees_of_freedom: int, levels: tuple[float, ...]) -> Array:
    from scipy.special import stdtrit

    return stdtrit(degrees_of_freedom, 0.5 + np.array(levels) / 200)
