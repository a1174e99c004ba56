"""The seasons that a series really has: of those that its times imply, or else of any length."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tsplug import Array
from tsplug_native.auto.cleaning import mostly_demands, without_outliers
from tsplug_native.auto.cycles import ROUNDING, by_cycle, interpolated, mean_known, mean_season, moving_mean

YEAR, YEAR_WITHIN = 365.25, 0.03  # days; a few smooth cycles show their length no more exactly
# A frequency that is one of these seasons suggests the others.
CALENDARS = ((7, YEAR), (5, 260.89), *((day, 7 * day, YEAR * day) for day in (24, 48, 96, 144, 288, 1440)))
FEWEST_CYCLES, FEWEST_PAIRS = 1.5, 6
FEWEST_RECENT_ROWS, RECENT_CYCLES = 2000, 12
# The evidence, in standard errors, for a season that the times imply, for a year, and for a season found by search.
EXPECTED, YEARLY, SEARCHED = 2.0, 2.5, 4.5
MANY_CYCLES, AFTER_MANY_CYCLES = 50, 3.5  # by then a real season has had the time to show clearly
SEARCHED_CYCLES = 8
SMOOTH = 0.5  # the share of the variance that a mean over one cycle may keep
FEWEST_TO_OVERRULE = 200  # rows, to search for a season where the times imply others


class Seasons(NamedTuple):
    periods: tuple[int, ...] = ()  # that the members model, increasing
    year: float = 0.0  # in steps, where a yearly swing lies above the weeks; else 0
    week: int = 0  # in steps, where there is a `year`

    @property
    def longest(self) -> int:
        return max(self.periods, default=1)


def recent_rows(period: int) -> int:
    """The rows that say enough about a season. Older ones cost time, and show a pattern that may have changed."""
    return max(FEWEST_RECENT_ROWS, RECENT_CYCLES * period)


def find_seasons(y: Array, implied: Sequence[float], dated: bool) -> Seasons:
    candidates = list(implied) if dated else _with_related(implied)
    periods = _confirmed(y, candidates)
    if not periods and (not implied or len(y) >= FEWEST_TO_OVERRULE) and (found := _searched(y)):
        found = [YEAR if abs(each / YEAR - 1) < YEAR_WITHIN and not dated else each for each in found]
        candidates = [*candidates, *found] if dated else _with_related([*candidates, *found])
        periods = _confirmed(y, candidates)
    for year in candidates:
        if (week := _week_of(year, candidates)) and len(y) >= FEWEST_CYCLES * year:
            seasons = Seasons(tuple(each for each in periods if each < year / 2), year, week)
            if _evidence(weekly_levels(y, seasons), round(year / week)) > YEARLY:
                return seasons
    return Seasons(periods)


def weekly_levels(y: Array, seasons: Seasons) -> Array:
    """The mean of each week, without outliers, and without the jumps of level that no other year has."""
    y = without_outliers(y, seasons.periods) if mostly_demands(y) else y
    weeks = mean_known(by_cycle(y - mean_season(y, seasons.longest), seasons.week), 1)
    changes = without_outliers(np.diff(interpolated(weeks)), (round(seasons.year / seasons.week),))
    return np.where(weeks == weeks, np.cumsum(np.append(0, interpolated(changes))), np.nan)


def _with_related(periods: Sequence[float]) -> list[float]:
    def near(one: float, others: Sequence[float]) -> bool:
        return any(abs(one / other - 1) < 0.004 for other in others)

    related = [each for family in CALENDARS if any(near(own, family) for own in periods) for each in family]
    return sorted({*related, *(each for each in periods if not near(each, related))})


def _week_of(period: float, candidates: Sequence[float]) -> int:
    """The steps in a week if `period` is a year, and else 0."""
    return next((round(each) for each in candidates if each >= 2 and 50 <= period / each <= 53), 0)


def _confirmed(y: Array, candidates: Sequence[float]) -> tuple[int, ...]:
    """Each season must show once the shorter ones are taken out. Chance clusters of demands pass a mild test."""
    found, dense = list[int](), mostly_demands(y)
    for period in sorted({round(each) for each in candidates if not _week_of(each, candidates)} - {0, 1}):
        recent = y[-recent_rows(period) :]
        recent = without_outliers(recent, (*found, period)) if dense else recent
        evidence = _evidence(recent - mean_season(recent, max(found, default=1)), period, _range(recent))
        expected = AFTER_MANY_CYCLES if len(recent) > MANY_CYCLES * period else EXPECTED
        if evidence > (expected if dense else SEARCHED):
            found.append(period)
    return tuple(found)


def _searched(y: Array) -> list[float]:
    """Up to two seasons, each the one whose cycles correlate most beyond their half cycles."""
    y, found = y[-5 * FEWEST_RECENT_ROWS :], list[int]()
    periods, size = np.arange(2, len(y) // 3 + 1), _range(y)
    while len(found) < 2 and len(periods):
        lags, candidates = periods[:, None] * np.arange(1, SEARCHED_CYCLES + 1), set()
        for x in (interpolated(y), np.diff(interpolated(y))):
            correlations = np.pad(_autocorrelations(_clipped(x)), (0, lags.item(-1)))
            contrasts = (correlations[lags] - correlations[lags - periods[:, None] // 2]).sum(axis=1)
            candidates.add(periods.item(contrasts.argmax()))
        evidence, period = max((_evidence(y, each, size), each) for each in candidates)
        if not evidence > SEARCHED or period in found:
            break
        found.append(period)
        y = y - mean_season(y, period)
    # Half or a third of a season is only a wave of it.
    return [each for each in found if 2 * each not in found and 3 * each not in found]


def _evidence(y: Array, period: int, size: float | None = None) -> float:
    """How many standard errors the correlation of each cycle with the last lies above zero, by Fisher's z.

    The larger counts, of the detrended values and, past the shortest seasons, of their changes. With no season, they
    are all but uncorrelated a cycle apart. The standard error allows for autocorrelated noise (Bartlett 1946).
    """
    if np.count_nonzero(y == y) < FEWEST_PAIRS or len(y) < max(FEWEST_CYCLES * period, period + FEWEST_PAIRS):
        return 0.0
    detrended, best = y - moving_mean(interpolated(y), period), 0.0
    for x in map(_clipped, (detrended, np.diff(detrended))[: 1 + (period > 3)]):
        pairs = np.stack([x[period:], x[:-period]])
        known = ~np.isnan(pairs).any(axis=0)
        if (count := int(np.count_nonzero(known))) < FEWEST_PAIRS:
            continue
        pairs = np.where(known, pairs - pairs[:, known].mean(axis=1, keepdims=True), 0) / (size or _range(y))
        squares = (pairs**2).sum(axis=1)
        if squares.min() <= count * ROUNDING**2:
            continue
        if count >= 2 * period and by_cycle(pairs[0], period)[:-1].mean(axis=1).var() > SMOOTH * pairs[0].var():
            continue  # a season would cancel over a cycle, so this is a bend of the trend
        correlation = min(float(pairs[0] @ pairs[1]) / math.sqrt(squares.prod()), 1 - 1e-12)
        noise = _autocorrelations(pairs[0] - pairs[1])[1 : min(period // 2, count // 4) + 1]
        independent = count / (1 + 2 * float(noise @ noise))
        best = max(best, math.atanh(max(correlation, 0)) * math.sqrt(max(independent - 3, 0.25)))
    return best


def _range(y: Array) -> float:
    return float(np.fmax.reduce(y) - np.fmin.reduce(y)) or 1.0


def _clipped(x: Array) -> Array:
    """So that a few outliers neither hide a season nor make one."""
    ordered = np.sort(x[x == x])
    outer = max(1, len(ordered) // 100)
    return x.clip(ordered[outer], ordered[-1 - outer]) if len(ordered) > 2 * outer else x


def _autocorrelations(x: Array) -> Array:
    centred = (x - x.mean()) / _range(x)
    length = 1 << (2 * len(x) - 1).bit_length()
    products = np.fft.irfft(np.abs(np.fft.rfft(centred, length)) ** 2, length)[: len(x)]
    return products / (products[0] or 1)
