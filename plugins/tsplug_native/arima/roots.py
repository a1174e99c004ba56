"""Where the roots of one AR or MA polynomial lie, and how to move them."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import subroutine


@subroutine
def partial_autocorrelations(coefficients: Array, sign: float, radius: float) -> Array:
    """Those of 1 - sign * sum c[j] (radius z)^j. All are inside (-1, 1) just if no root is within `radius`."""
    ar = np.empty(len(coefficients))
    weight = sign
    for lag in range(len(ar)):
        weight *= radius
        ar[lag] = weight * coefficients[lag]
    for order in range(len(ar) - 1, 0, -1):
        partial = ar[order]
        for low in range((order + 1) // 2):
            high, scale = order - 1 - low, 1 - partial * partial
            ar[low], ar[high] = (ar[low] + partial * ar[high]) / scale, (ar[high] + partial * ar[low]) / scale
    return ar


@subroutine
def roots_outside(coefficients: Array, sign: float, radius: float) -> bool:
    """The test of Schur and Cohn. `sign` is 1 for an AR polynomial and -1 for an MA."""
    outside = True
    for partial in partial_autocorrelations(coefficients, sign, radius):
        outside &= abs(partial) < 1
    return outside


@subroutine
def make_invertible(ma: Array) -> None:
    """Reflect the roots that are inside the unit circle, which keeps the autocorrelations."""
    if roots_outside(ma, -1.0, 1.0):
        return
    order = len(ma)
    # The inverse roots, all at once by Weierstrass's iteration (Kerner 1966).
    inverse = np.empty(order, np.complex128)
    for i in range(order):
        angle = 2 * math.pi * i / order + 0.4
        inverse[i] = complex(math.cos(angle), math.sin(angle))
    for _ in range(500):
        largest_move = 0.0
        for i in range(order):
            value = others = complex(1.0, 0.0)
            for j in range(order):
                value = value * inverse[i] + ma[j]
                if j != i:
                    others *= inverse[i] - inverse[j]
            move = value * others.conjugate() * (1 / (others.real * others.real + others.imag * others.imag))
            inverse[i] -= move
            largest_move = max(largest_move, abs(move.real) + abs(move.imag))
        if not largest_move > 1e-14:
            break
    product = np.empty(order + 1, np.complex128)
    product[0] = 1.0
    for i in range(order):
        reflected = inverse[i] * (1 / max(1.0, inverse[i].real * inverse[i].real + inverse[i].imag * inverse[i].imag))
        product[i + 1] = 0.0
        for j in range(i + 1, 0, -1):
            product[j] -= reflected * product[j - 1]
    for i in range(order):
        ma[i] = product[i + 1].real
