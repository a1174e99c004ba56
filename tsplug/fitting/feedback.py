"""Sample paths of any model: each one-step forecast, plus an innovation, becomes the next row of the history."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.history import Array, Future, History
from tsplug.contract.panel import Panel

MOST_VALUES = 2**22  # in the copies of the history that are held at once
TRIAL_PATHS = 4
LINEAR_WITHIN = 1e-6  # of the paths' size

OneStepAhead = Callable[[Batch], Array]  # gives (histories, targets)


def deviations(ahead: OneStepAhead, history: History, future: Future, innovations: Array, linear: bool) -> Array:
    """How far each path lies from the one with no innovations, as (paths, h, columns).

    A linear model's paths are sums of its responses to single innovations, so only those are fed back. A model counts
    as linear if the caller says so, or if those sums give its first paths.
    """
    _, h, columns = innovations.shape
    size = np.abs(innovations).mean(axis=(0, 1))
    size = np.where(size > 0, size, 1)
    impulses = np.zeros((1 + columns, h, columns))
    impulses[1:, 0] = np.diag(size)
    tried = innovations[: 0 if linear else TRIAL_PATHS]
    calm, *moved = fed_back(ahead, history, future, np.concatenate([impulses, tried]))
    responses = np.stack(moved[:columns], axis=-1) - calm[..., None]
    summed = convolved(responses / size, innovations[..., None])[..., 0]
    if linear or np.allclose(moved[columns:] - calm, summed[: len(tried)], rtol=0, atol=LINEAR_WITHIN * size):
        return summed
    return fed_back(ahead, history, future, innovations) - calm


def fed_back(ahead: OneStepAhead, history: History, future: Future, innovations: Array) -> Array:
    """The paths, as (paths, h, columns)."""
    rows, h, paths = len(history), future.h, np.empty(innovations.shape)
    xreg = np.vstack([history.xreg, future.xreg])
    most = max(1, MOST_VALUES // ((rows + h) * (history.values.shape[1] + xreg.shape[1])))
    for first in range(0, len(paths), most):
        own = innovations[first : first + most]
        values = np.full((len(own), rows + h, history.values.shape[1]), np.nan)
        values[:, :rows] = history.values
        series = np.arange(len(own))
        batch = Batch(Panel.of_copies(history, values, xreg), series, 0 * series, 0 * series, history.offset)
        for step in range(h):
            values[:, rows + step] = ahead(replace(batch, origins=batch.firsts + rows + step)) + own[:, step]
        paths[first : first + most] = values[:, rows:]
    return paths


def convolved(weights: Array, inputs: Array) -> Array:
    """The sum over j of weights[j] @ inputs[t - j], for inputs of shape (..., h, targets, any)."""
    h = len(weights)
    if h == 1:
        return weights @ inputs
    spectra = np.fft.rfft(weights, 2 * h, axis=0), np.fft.rfft(np.nan_to_num(inputs), 2 * h, axis=-3)
    spectrum = np.multiply(*spectra) if weights.shape[1:] == (1, 1) else np.matmul(*spectra)
    unknown = np.logical_or.accumulate(np.isnan(inputs), axis=-3)
    return np.where(unknown, np.nan, np.fft.irfft(spectrum, 2 * h, axis=-3)[..., :h, :, :])


def correlated_scores(innovations: Array, response: Array) -> Array:
    """Standard normal scores whose steps are tied as by an impulse response: the paths of a Gaussian copula.

    The innovations are (paths, h) or (paths, h, targets), with a variance of one. The response is like one path.
    """
    by_target = response.reshape(len(response), -1)
    weights = by_target[..., None] * np.eye(by_target.shape[1])
    errors = convolved(weights, np.atleast_3d(innovations)[..., None]).reshape(-1, *response.shape)
    return errors / np.sqrt(np.cumsum(response**2, axis=0))
