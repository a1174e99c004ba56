"""Where the roots of four polynomials lie. Each test overwrites their coefficients, and is positive if they pass."""

from tsplug import Array
from tsplug.jit import inlined
from tsplug_native.lanes import Lanes, load, store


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
