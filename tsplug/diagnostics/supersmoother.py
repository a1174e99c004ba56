"""Friedman's (1984) super smoother, as R's `supsmu`, for values that are evenly spaced."""

import numpy as np

from tsplug.contract.history import Array

SPANS = SHORT, MIDDLE, LONG = 0.05, 0.2, 0.5


def supersmoother(y: Array) -> Array:
    """Running lines, whose span is chosen at each point by local cross-validation."""
    if len(y) < 3:
        return y.copy()
    level = y[0] / 2 + y[-1] / 2  # taken out, so that the running totals keep their digits
    y = y - level
    fits, leverages = zip(*(running_lines(y, span) for span in SPANS), strict=True)
    errors = [running_lines(each, MIDDLE)[0] for each in np.abs(y - fits) / (1 - np.array(leverages))]
    spans = running_lines(np.take(SPANS, np.argmin(errors, axis=0)), MIDDLE)[0]
    blend = (np.array([np.interp(spans, SPANS, corner) for corner in np.eye(3)]) * fits).sum(axis=0)
    return level + running_lines(blend, SHORT)[0]


def running_lines(y: Array, span: float) -> tuple[Array, Array]:
    """At each point, the least squares line through the nearest `span` of all points, and the point's leverage."""
    n, time = len(y), np.arange(len(y))
    half = max(int(0.5 * span * n + 0.5), 2)
    width = min(2 * half + 1, n)
    left = np.clip(time - half, 0, n - width)
    centre, spread = left + (width - 1) / 2, width * (width**2 - 1) / 12
    total, moment = (each[left + width] - each[left] for each in np.pad([y, y * time], ((0, 0), (1, 0))).cumsum(axis=1))
    distance = time - centre
    return total / width + distance * (moment - centre * total) / spread, 1 / width + distance**2 / spread
