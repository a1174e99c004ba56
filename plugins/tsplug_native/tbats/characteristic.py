"""The characteristic polynomial of the discount matrix F - g w', whose roots say whether a model forgets its start.

The matrix differs from a fixed one by rank one, so the polynomial is a weighted sum of a few fixed ones. With u = z - 1
and a seasonal response of sum(gamma N) / Q, it is

    (u^2 + (1 - phi + alpha + phi beta) u + alpha (1 - phi) + phi beta) Q + (u + 1 - phi) sum(gamma u N).

That replaces an eigenvalue problem at each point of the search.
"""

from functools import lru_cache, reduce

import numpy as np

from tsplug import Array
from tsplug_native.tbats.form import rotation

RADIUS = 1.01  # R admits roots up to here


@lru_cache(maxsize=256)
def characteristic_terms(periods: tuple[float, ...], harmonics: tuple[int, ...]) -> Array:
    """The coefficients of u^2 Q, u Q and Q, and then of u^2 N and u N for each gamma, a polynomial a row."""
    return np.array(_in_half_plane(periods, harmonics) if harmonics else _in_disc(periods))


def _in_disc(periods: tuple[float, ...]) -> list[Array]:
    """For BATS, in z / RADIUS with the highest power first. Each season's own root at 1 is divided out."""
    sums = [RADIUS ** np.arange(period - 1, -1, -1) for period in periods]  # (z^m - 1) / (z - 1)
    u, whole = np.array([RADIUS, -1]), _product(*sums)
    terms = [_product(u, u, whole), _product(u, whole), whole]
    for season in range(len(sums)):
        others = _product(*sums[:season], *sums[season + 1 :])
        terms += [_product(u, others), others]
    return [np.pad(term, (len(whole) + 2 - len(term), 0)) for term in terms]


def _in_half_plane(periods: tuple[float, ...], harmonics: tuple[int, ...]) -> list[Array]:
    """For TBATS, in s with z = RADIUS (1 + s) / (1 - s), times the power of 1 - s that clears the fractions.

    The roots of a long season crowd round z = 1, where coefficients in z could not tell them apart.
    """
    one, u = np.array([1.0, -1.0]), np.array([RADIUS - 1, RADIUS + 1])
    squares = uu, u_one, one_one = np.array([_product(u, u), _product(u, one), _product(one, one)])
    whole, numerators = np.ones(1), np.zeros((2, len(periods), 1))
    for season, (period, count) in enumerate(zip(periods, harmonics, strict=True)):
        for cosine, sine in zip(*rotation(period, count), strict=True):
            denominator = uu + 2 * (1 - cosine) * (u_one + one_one)
            numerators = np.apply_along_axis(np.convolve, 2, numerators, denominator)
            numerators[0, season] += _product(whole, u_one + (1 - cosine) * one_one)
            numerators[1, season] += _product(whole, sine * one_one)
            whole = _product(whole, denominator)
    terms = [_product(square, whole) for square in squares]
    return terms + [_product(square, each) for each in np.concatenate(numerators) for square in (uu, u_one)]


def _product(*polynomials: Array) -> Array:
    return reduce(np.convolve, polynomials, np.ones(1))
