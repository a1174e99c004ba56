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
MOST_CROWDED = 24  # harmonics of a season whose roots the coefficients can still place
CIRCLE_POINTS = 4096  # they place a root to about 1e-5
IN_DISC, IN_HALF_PLANE, ON_CIRCLE = range(3)


@lru_cache(maxsize=64)
def characteristic_terms(periods: tuple[float, ...], harmonics: tuple[int, ...]) -> tuple[int, Array]:
    """How the polynomials are written; and a row for each of u^2 Q, u Q, Q, and then u^2 N and u N for each gamma."""
    if not harmonics:
        return IN_DISC, np.array(_in_disc(periods))
    if max(harmonics) <= MOST_CROWDED:
        return IN_HALF_PLANE, np.array(_in_half_plane(periods, harmonics))
    return ON_CIRCLE, np.array(_on_circle(periods, harmonics)).view(float)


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


def _on_circle(periods: tuple[float, ...], harmonics: tuple[int, ...]) -> list[np.ndarray]:
    """For many harmonics, the values over z^2 Q along the upper half of the circle, which no crowding can spoil."""
    z = RADIUS * np.exp(1j * np.linspace(0, np.pi, CIRCLE_POINTS))
    ones, twos = np.zeros((2, len(periods), len(z)), complex)
    for season, (period, count) in enumerate(zip(periods, harmonics, strict=True)):
        for cosine, sine in zip(*rotation(period, count), strict=True):
            response = 1 / ((z - cosine) ** 2 + sine**2)
            ones[season] += (z - cosine) * response
            twos[season] += sine * response
    powers = [(z - 1) ** power / z**2 for power in (2, 1, 0)]
    return powers + [power * each for each in (*ones, *twos) for power in powers[:2]]


def _product(*polynomials: Array) -> Array:
    return reduce(np.convolve, polynomials, np.ones(1))
