"""Tunes a classical method by least squares, from given states."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import kernel, subroutine
from tsplug_native import lanes, lbfgsb
from tsplug_native.ets.form import Form
from tsplug_native.ets.kernels.recursion import scaled, update
from tsplug_native.lanes import Lanes, LanesArray


@subroutine
def _squared_errors(problem: tuple[Form, float, Array, Array], gains: LanesArray) -> Lanes:
    form, phi, initial, y = problem
    smoothing = gains[0], gains[0] * gains[1], gains[2], phi  # Holt's beta acts on the change of level
    seasons, total = lanes.zeros(form.period), lanes.full(0.0)
    for t in range(form.period):
        seasons[t] = initial[2 + t]
    level, coming = lanes.full(initial[0]), scaled(form, lanes.full(initial[1]), phi)
    for t in range(len(y)):
        now = t % form.period
        forecast, level, _, coming, seasons[now] = update(form, smoothing, y[t], level, coming, seasons[now])
        if not math.isnan(y[t]):
            total += (y[t] - forecast) * (y[t] - forecast)
    return total


_minimise = lbfgsb.minimiser(_squared_errors)


@kernel
def tune(form: Form, phi: float, initial: Array, y: Array, gains: Array, free: np.ndarray) -> None:
    """Move those of alpha, beta and gamma in `gains` that are at the places `free`."""
    _minimise((form, phi, initial, y), gains, free)
