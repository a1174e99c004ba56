"""Fits each candidate form and keeps the best by an information criterion (Hyndman and Khandakar 2008, section 2.5)."""

import math
import sys
from typing import NamedTuple

import numpy as np

from tsplug import Array, Departure, FitError
from tsplug.specs import EtsSpec
from tsplug_native.ets.candidates import candidates
from tsplug_native.ets.form import FIXED, MULTIPLICATIVE, NONE, PERFECT_FIT, Problem, Smoothing
from tsplug_native.ets.starts import FIRST_VALUES, filled, starts
from tsplug_native.ets.state import Smoother
from tsplug_native.sampling import information_criteria

# Below the first size R takes any series for a constant, and above the second its search never leaves the start.
SMALLEST_IN_R, LARGEST_IN_R = 1.5e-8, 1e30
RESCALED = Departure(
    "Unlike R, which fails on values of this size, the model was fitted in ordinary units and scaled back.",
    Departure.FIGURES,
)
EARLY_GAP = (
    f"As in R, a gap among the first {FIRST_VALUES} values ruled out the models with neither trend nor season. "
    "Name the components to fit one."
)
FILLED_START = Departure("Unlike R, which finds no start among these gaps, the search began from interpolated values.")
GAPS_IN_CRITERION = Departure("Unlike R, which fails on gaps under this opt_crit, the criterion passed over them.")
UNUSED_GAMMA = Departure(
    "Unlike R, a fixed gamma did not lift the admissible bounds from the models that have no season.", Departure.FIGURES
)
OUTSIDE_LIMITS = Departure(
    "Unlike R, which refuses fixed parameters outside their limits, this keeps to the models that do not use those."
)


class Optimum(NamedTuple):
    problem: Problem
    point: Array
    deviance: float
    sum_of_squares: float


def best_smoother(spec: EtsSpec, y: Array, observed: Array, period: int, season: str) -> Smoother:
    """The best of the forms that `spec` allows, with `season` in place of its own letter."""
    problems = candidates(spec, period, season, bool(observed.min() > 0))
    size = float(np.abs(observed / len(observed)).sum())
    unit = 1.0 if SMALLEST_IN_R < size < LARGEST_IN_R or not size else _unit(size)
    notes: list[str] = [RESCALED] * (unit != 1)
    if spec.gamma is not None and spec.bounds == "admissible" and season in "NZ":
        notes.append(UNUSED_GAMMA)
    if spec.bounds != "admissible" and _outside_limits(spec, problems[0]):
        notes.append(OUTSIDE_LIMITS)

    scaled = y if unit == 1 else y / unit
    complete = scaled if len(observed) == len(y) else filled(scaled, period)
    best = _best(spec, problems, scaled, starts(scaled, complete, period, problems))
    if len(observed) < len(y):
        if spec.opt_crit in ("sigma", "mae"):
            notes.append(GAPS_IN_CRITERION)
        if best is None:
            best = _best(spec, problems, scaled, starts(complete, complete, period, problems))
            notes.append(FILLED_START)
        elif np.isnan(y[:FIRST_VALUES]).any() and problems[0].form.trend == problems[0].form.season == NONE:
            notes.append(EARLY_GAP)
    if best is None:
        raise FitError(
            f"{spec.text} cannot be fitted: no form has a start within the bounds and with a finite likelihood. "
            "Free the fixed parameters, widen the bounds, or allow other components."
        )
    return _smoother(spec, y, best, unit, tuple(notes))


def _outside_limits(spec: EtsSpec, problem: Problem) -> bool:
    """Whether R refuses the fixed parameters, as it does even for a form that lacks them."""
    if spec.alpha is spec.beta is spec.gamma is spec.phi is None:
        return False
    limits = zip(spec.given, problem.lower, problem.upper, strict=True)
    return any(low > high or (given is not None and not low <= given <= high) for given, low, high in limits)


def _unit(size: float) -> float:
    """The power of ten that brings `size` into the hundreds."""
    return 10.0 ** max(math.floor(math.log10(size)) - 2, sys.float_info.min_10_exp)


def _best(
    spec: EtsSpec, problems: tuple[Problem, ...], y: Array, by_season: dict[int, tuple[Array, Array]]
) -> Optimum | None:
    from tsplug_native.ets.kernels.simplex import minimise, minimise_general

    best, lowest = None, math.inf
    for problem in problems:
        if problem.size < len(y) - 1:
            search = minimise if problem.is_usual else minimise_general
            point, deviance, sum_of_squares = search(tuple(problem), y, *by_season[problem.form.season])
            deviance = deviance if deviance > PERFECT_FIT else -math.inf
            if (score := information_criteria(deviance, problem.size, len(y))[spec.ic]) < lowest:
                best, lowest = Optimum(problem, point, deviance, sum_of_squares), score
    return best


def _smoother(spec: EtsSpec, y: Array, optimum: Optimum, unit: float, notes: tuple[str, ...]) -> Smoother:
    problem, point, form = optimum.problem, optimum.point.tolist(), optimum.problem.form
    free = {name: point[place] for name, place in zip(Smoothing._fields, problem.places, strict=True) if place != FIXED}
    fixed = {name: value for name, value in zip(Smoothing._fields, spec.given, strict=True) if value is not None}
    error_unit, growth_unit, season_unit = (1.0 if kind == MULTIPLICATIVE else unit for kind in form[:3])

    states = {"l": point[problem.free] * unit}
    if form.trend != NONE:
        states["b"] = point[problem.free + 1] * growth_unit
    seasons = [value * season_unit for value in point[problem.free + len(states) :]]
    first_season = form.period * (form.season == MULTIPLICATIVE) - math.fsum(seasons)
    initial = np.array([states["l"], states.get("b", 0.0), first_season, *reversed(seasons)])

    coef = free | states | {f"s{lag}": value for lag, value in enumerate(seasons)} | fixed
    deviance = optimum.deviance + 2 * len(y) * math.log(unit)
    # As in R, the fixed parameters count as estimated.
    sigma2 = optimum.sum_of_squares * error_unit * error_unit / max(len(y) - len(coef), 1)
    smoothing = Smoothing(*problem.start)._replace(**free)
    return Smoother(form, smoothing, initial, y, coef, problem.size, deviance, sigma2, "", notes)
