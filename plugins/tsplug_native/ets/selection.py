"""Fits each candidate form and keeps the best by an information criterion (Hyndman and Khandakar 2008, section 2.5)."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from tsplug import Array, FitError, InputError
from tsplug.specs import EtsSpec
from tsplug_native.ets.form import CRITERIA, FIXED, LETTERS, LIKELIHOOD, MULTIPLICATIVE, NONE, Form, Problem, Smoothing
from tsplug_native.ets.starts import FIRST_VALUES, Starts
from tsplug_native.ets.state import Smoother

EARLY_GAP = (
    f"As in R, a gap among the first {FIRST_VALUES} values ruled out the models with neither trend nor season. "
    "Name the components to fit one."
)


def best_smoother(spec: EtsSpec, y: Array, period: int, season: str) -> Smoother:
    """The best of the forms that `spec` allows, with `season` in place of its own letter."""
    observed = y[~np.isnan(y)]
    positive = bool(observed.min() > 0)
    problems = _problems(spec, period, season, positive)
    with np.errstate(all="ignore"):
        starts = Starts(y, period)
        smoother = _search(spec, problems, y, starts)
        if smoother is None and len(observed) < len(y):
            smoother = _search(spec, problems, y, Starts(starts.filled, period))
        elif smoother and any(
            np.isnan(starts.of(each.form)[0]) for each in problems[: len(y) - len(observed) and None]
        ):
            smoother.notes += (EARLY_GAP,)
    if smoother is None:
        raise FitError(
            f"{spec.text} cannot be fitted: no form has a finite likelihood at its start. "
            "Free the fixed parameters, allow other components, or rescale the series."
        )
    smoother.sigma2 = smoother.sum_of_squares() / max(len(y) - len(smoother.coef), 1)
    return smoother


def information_criteria(deviance: float, estimated: int, n: int) -> dict[str, float]:
    size = estimated + 1  # with the variance
    aic = deviance + 2 * size
    aicc = aic + 2 * size * (size + 1) / (n - size - 1) if n > size + 1 else math.inf
    return {"aic": aic, "aicc": aicc, "bic": deviance + math.log(n) * size}


def starting_smoothing(given: tuple[float | None, ...], period: int, lower: Smoothing, upper: Smoothing) -> Smoothing:
    """R's first guess of each parameter that is not given."""
    alpha, beta, gamma, phi = given
    if alpha is None:
        alpha = lower.alpha + 0.2 * (upper.alpha - lower.alpha) / period
        alpha = alpha if 0 <= alpha <= 1 else lower.alpha + 2e-3
    if beta is None:
        beta = lower.beta + 0.1 * (min(upper.beta, alpha) - lower.beta)
        beta = beta if 0 <= beta <= alpha else alpha - 1e-3
    if gamma is None:
        gamma = lower.gamma + 0.05 * (min(upper.gamma, 1 - alpha) - lower.gamma)
        gamma = gamma if 0 <= gamma <= 1 - alpha else 1 - alpha - 1e-3
    if phi is None:
        phi = lower.phi + 0.99 * (upper.phi - lower.phi)
        phi = phi if 0 <= phi <= 1 else upper.phi - 1e-3
    return Smoothing(alpha, beta, gamma, phi)


def _search(spec: EtsSpec, problems: tuple[Problem, ...], y: Array, starts: Starts) -> Smoother | None:
    from tsplug_native.ets.kernels.simplex import minimise

    best, lowest = None, math.inf
    for problem in problems:
        estimated = problem.free + (problem.form.trend != NONE) + problem.form.period
        if estimated >= len(y) - 1:
            continue
        point, deviance = minimise(problem, y, starts.of(problem.form))
        if problem.criterion != LIKELIHOOD and deviance < math.inf:
            deviance = _smoother(spec, y, problem, point[:estimated].tolist(), deviance).training_deviance()
        score = information_criteria(deviance, estimated, len(y))[spec.ic]
        if score < lowest:
            best, lowest = (problem, point[:estimated].tolist(), deviance), score
    return best and _smoother(spec, y, *best)


def _smoother(spec: EtsSpec, y: Array, problem: Problem, point: list[float], deviance: float) -> Smoother:
    form, has_trend = problem.form, problem.form.trend != NONE
    free = {name: point[place] for name, place in zip(Smoothing._fields, problem.places, strict=True) if place != FIXED}
    names = ["l", *["b"] * has_trend, *(f"s{lag}" for lag in range(form.period - 1))]
    states = dict(zip(names, point[problem.free :], strict=True))
    fixed = {name: value for name in Smoothing._fields if (value := getattr(spec, name)) is not None}
    seasons = point[problem.free + 1 + has_trend :]
    first_season = form.period * (form.season == MULTIPLICATIVE) - math.fsum(seasons)
    initial = np.array([states["l"], states.get("b", 0.0), first_season, *reversed(seasons)])
    return Smoother(form, problem.start._replace(**free), initial, y, free | states | fixed, len(point), deviance)


@lru_cache(maxsize=256)
def _problems(spec: EtsSpec, period: int, season: str, positive: bool) -> tuple[Problem, ...]:
    forms = list(_forms(spec, period, season))
    if not forms:
        raise InputError(f"No model with the components {spec.components!r} is allowed. Pass restrict=False.")
    forms = [form for form in forms if positive or form.error != MULTIPLICATIVE]
    if not forms:
        raise InputError(
            f"{spec.text} needs positive values, and the series has zero or negative ones. Use additive components."
        )
    return tuple(_problem(spec, form) for form in forms)


def _forms(spec: EtsSpec, period: int, season: str) -> Iterator[Form]:
    """In R's order, which settles ties."""
    every = "AM", "NAM" if spec.allow_multiplicative_trend else "NA", "NAM"
    choices = (
        each if letter == "Z" else letter for letter, each in zip(spec.components[:2] + season, every, strict=True)
    )
    for letters in product(*choices):
        error, trend, seasonal = map(LETTERS.index, letters)
        for damped in (True, False) if spec.damped is None else (spec.damped,):
            if not (damped and trend == NONE) and not spec.objection("".join(letters)):
                yield Form(error, trend, seasonal, damped, 1 if seasonal == NONE else period)


def _problem(spec: EtsSpec, form: Form) -> Problem:
    given = spec.alpha, spec.beta, spec.gamma, spec.phi
    lower, upper = Smoothing(*spec.lower), Smoothing(*spec.upper)
    if spec.alpha is not None:
        upper = upper._replace(beta=min(spec.alpha, upper.beta), gamma=min(1 - spec.alpha, upper.gamma))
    if spec.beta is not None:
        lower = lower._replace(alpha=max(spec.beta, lower.alpha))
    if spec.gamma is not None:
        upper = upper._replace(alpha=min(1 - spec.gamma, upper.alpha))
    if spec.bounds == "admissible":  # the limits then only place the start, close to zero
        lower, upper = Smoothing(0.0, 0.0, 0.0, lower.phi), Smoothing(1e-3, 1e-3, 1e-3, upper.phi)
    guesses = starting_smoothing(given, form.period, lower, upper)
    start = Smoothing(
        **{name: guess for (name, guess), used in zip(guesses._asdict().items(), form.uses, strict=True) if used}
    )
    free = [used and value is None for used, value in zip(form.uses, given, strict=True)]
    places = tuple(sum(free[:which]) if is_free else FIXED for which, is_free in enumerate(free))
    usual, admissible = spec.bounds != "admissible", spec.bounds != "usual"
    return Problem(form, start, places, sum(free), lower, upper, usual, admissible, CRITERIA[spec.opt_crit], spec.nmse)
