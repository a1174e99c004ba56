"""Where the roots of four polynomials lie. Each test may overwrite its input, and is positive if they pass."""

from tsplug import Array
from tsplug.jit import inlined
from tsplug_native.lanes import Lanes, load, store, where_less


@inlined
def schur_cohn(polynomial: Array, degree: int) -> Lanes:
    """Whether all roots are in the unit disc (Jury 1964). The highest power comes first."""
    slack: Lanes = 1.0
    for last in range(degree, 0, -1):
        reflection = load(polynomial, last, 0) / load(polynomial, 0, 0)
        slack = min(slack, 1 - abs(reflection))
        for power in range(last // 2 + 1):
            high, low = load(polynomial, power, 0), load(polynomial, last - power, 0)
            store(polynomial, power, 0, high - reflection * low)
            store(polynomial, last - power, 0, low - reflection * high)
    return slack


@inlined
def routh_hurwitz(polynomial: Array, degree: int) -> Lanes:
    """Whether all coefficients are positive and all roots in the left half-plane (Routh 1877)."""
    slack = min(load(polynomial, 0, 0), load(polynomial, degree, 0))
    for first in range(degree - 1):
        pivot = load(polynomial, first + 1, 0)
        slack, ratio = min(slack, pivot), load(polynomial, first, 0) / pivot
        for power in range(first + 2, degree, 2):
            store(polynomial, power, 0, load(polynomial, power, 0) - ratio * load(polynomial, power + 1, 0))
    return slack


@inlined
def nyquist(values: Array, points: int) -> Lanes:
    """Whether a real function that is 1 at infinity has no root outside a circle round its poles (Nyquist 1932).

    `values` holds its real and imaginary parts in turn, at `points` along the upper half of the circle.
    """
    turns: Lanes = 0.0
    for at in range(0, 2 * points - 2, 2):
        x, y = load(values, at, 0), load(values, at + 1, 0)
        next_x, next_y = load(values, at + 2, 0), load(values, at + 3, 0)
        downwards = where_less(next_y, 0.0, 1.0, 0.0) - where_less(y, 0.0, 1.0, 0.0)
        turns += where_less(0.0, downwards * (x * next_y - y * next_x), downwards, 0.0)  # across the negative axis
    return min(0.5 - abs(turns), min(load(values, 0, 0), load(values, 2 * points - 2, 0)))
