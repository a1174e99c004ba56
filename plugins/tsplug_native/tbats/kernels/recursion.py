"""The innovations of a model (De Livera, Hyndman and Snyder 2011, equations 3 and 4), at four points at once.

A harmonic is carried as its value now and its value next, which takes three products a step where a rotation takes six.
"""

import math

from tsplug import Array
from tsplug.jit import borrowing, inlined, subroutine
from tsplug_native.lanes import QUAD, Lanes, LanesArray, full, load, quad, store
from tsplug_native.tbats.kernels.halves import halves_added, side_by_side
from tsplug_native.tbats.kernels.problem import LEAST_PAIRS, WAVE_PARTS, Problem, Work, smoothing_of

NOW, NEXT, TWICE_COSINE, GAIN_NOW, GAIN_NEXT = range(WAVE_PARTS)
AHEAD, AR, MA = 0, QUAD, 2 * QUAD


@borrowing
@subroutine
def squared_errors(problem: Problem, y: Array, work: Work) -> Lanes:
    """Their sum, for the parameters, series and seeds in `work`. A gap has no innovation."""
    parameters, inputs, waves, seasons, arma = work.parameters, work.inputs, work.waves, work.seasons, work.arma
    rows, lags, order = len(y), problem.lags, max(problem.p, problem.q)
    alpha, phi, beta, first_gamma = smoothing_of(problem, parameters)
    growth: Lanes = phi * load(inputs, rows + 1, 0) if problem.trend else 0.0
    line, line_gain, growth_gain = load(inputs, rows, 0) + growth, alpha + phi * beta, phi * beta
    wave, next_waves, wave_gain = _start_waves(problem, rows, work)
    # The first pairs stay in registers, since a trip through memory takes longer than a step.
    first, second, third = _pair(waves, 0), _pair(waves, WAVE_PARTS), _pair(waves, 2 * WAVE_PARTS)
    _start_seasons(problem, rows, work)
    _start_arma(problem, work)
    expected: Lanes = 0.0
    total: Lanes = 0.0

    for t in range(rows):
        adjusted = load(inputs, t, 0)
        for season in range(len(lags)):
            adjusted -= load(seasons, t, QUAD * season)
        disturbance = expected if math.isnan(y[t]) else adjusted - wave - line
        error = disturbance - expected
        store(work.errors, t, 0, error)
        total += error * error

        growth *= phi
        line = line + growth + line_gain * disturbance
        growth += growth_gain * disturbance
        for season in range(len(lags)):
            updated = load(seasons, t, QUAD * season) + load(parameters, first_gamma + season, 0) * disturbance
            store(seasons, t + lags[season], QUAD * season, updated)
        if len(problem.waves):
            wave = halves_added(next_waves) + wave_gain * disturbance
            twice = side_by_side(disturbance, disturbance)
            first, second, third = _turned(first, twice), _turned(second, twice), _turned(third, twice)
            others = full(0.0)
            for at in range(LEAST_PAIRS * WAVE_PARTS, len(waves), WAVE_PARTS):
                pair = _turned(_pair(waves, at), twice)
                waves[at + NOW], waves[at + NEXT] = pair[NOW], pair[NEXT]
                others += pair[NEXT]
            next_waves = (first[NEXT] + second[NEXT]) + (third[NEXT] + others)
        if order:
            expected = _arma_forecast(arma, 0, disturbance, error)
            for lag in range(1, order):
                store(arma, lag - 1, AHEAD, _arma_forecast(arma, lag, disturbance, error))
    return total


@inlined
def _pair(waves: LanesArray, at: int) -> tuple[Lanes, ...]:
    return waves[at + NOW], waves[at + NEXT], waves[at + TWICE_COSINE], waves[at + GAIN_NOW], waves[at + GAIN_NEXT]


@inlined
def _turned(pair: tuple[Lanes, ...], disturbance: Lanes) -> tuple[Lanes, ...]:
    before, now, twice_cosine, gain_now, gain_next = pair
    now += gain_now * disturbance
    return now, twice_cosine * now + (gain_next * disturbance - before), twice_cosine, gain_now, gain_next


@inlined
def _arma_forecast(arma: Array, lag: int, disturbance: Lanes, error: Lanes) -> Lanes:
    return load(arma, lag, AHEAD) + load(arma, lag, AR) * disturbance + load(arma, lag, MA) * error


@inlined
def _start_waves(problem: Problem, rows: int, work: Work) -> tuple[Lanes, Lanes, Lanes]:
    """Returns the sum of the first values, the second values added up in two halves, and the sum of the first gains."""
    harmonics, waves = problem.waves, work.waves
    first = second = gain = full(0.0)
    for pair in range((len(harmonics) + 1) // 2):
        left = _wave(harmonics, 2 * pair, rows, work)
        right = _wave(harmonics, 2 * pair + 1, rows, work)
        for part in range(WAVE_PARTS):
            waves[WAVE_PARTS * pair + part] = side_by_side(left[part], right[part])
        at = WAVE_PARTS * pair
        first, second, gain = first + waves[at + NOW], second + waves[at + NEXT], gain + waves[at + GAIN_NOW]
    return halves_added(first), second, halves_added(gain)


@inlined
def _wave(harmonics: Array, which: int, rows: int, work: Work) -> tuple[Lanes, ...]:
    """The parts of one harmonic; past the last, of one that stays zero."""
    zero = quad(0, 0, 0, 0)
    if which >= len(harmonics):
        return zero, zero, zero, zero, zero
    cosine, sine = harmonics[which, 0], harmonics[which, 1]
    state = load(work.inputs, rows + int(harmonics[which, 2]), 0)
    conjugate = load(work.inputs, rows + int(harmonics[which, 3]), 0)
    one, two = load(work.parameters, int(harmonics[which, 4]), 0), load(work.parameters, int(harmonics[which, 5]), 0)
    return state, cosine * state + sine * conjugate, zero + 2 * cosine, one, sine * two - cosine * one


@inlined
def _start_seasons(problem: Problem, rows: int, work: Work) -> None:
    last = rows + (1 if problem.trend else 0)
    for season in range(len(problem.lags)):
        last += problem.lags[season]
        for t in range(problem.lags[season]):
            store(work.seasons, t, QUAD * season, load(work.inputs, last - t, 0))


@inlined
def _start_arma(problem: Problem, work: Work) -> None:
    p, q, parameters = problem.p, problem.q, work.parameters
    for lag in range(max(p, q)):
        store(work.arma, lag, AHEAD, 0.0)
        store(work.arma, lag, AR, load(parameters, len(parameters) - q - p + lag, 0) if lag < p else 0.0)
        store(work.arma, lag, MA, load(parameters, len(parameters) - q + lag, 0) if lag < q else 0.0)
