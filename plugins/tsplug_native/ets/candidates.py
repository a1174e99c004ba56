"""The forms that a description allows, each with R's region and first guess of its smoothing parameters."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from tsplug import InputError
from tsplug.specs import EtsSpec
from tsplug_native.ets.form import CRITERIA, FIXED, LETTERS, MULTIPLICATIVE, NONE, Form, Problem, Smoothing


@lru_cache(maxsize=256)
def candidates(spec: EtsSpec, period: int, season: str, positive: bool) -> tuple[Problem, ...]:
    """In R's order, which settles ties. `season` stands in for the description's own letter."""
    forms = list(_forms(spec, period, season))
    if not forms:
        raise InputError(f"No model with the components {spec.components!r} is allowed. Pass restrict=False.")
    problems = [_problem(spec, form) for form in forms if positive or form.error != MULTIPLICATIVE]
    if not problems:
        raise not_positive()
    return tuple([problem for problem in problems if not _barred_by_unused(spec, problem)] or problems)


def not_positive() -> InputError:
    return InputError(
        "Multiplicative components need positive values, and the series has zero or negative ones. Use additive ones."
    )


def starting_smoothing(given: tuple[float | None, ...], form: Form, lower: Smoothing, upper: Smoothing) -> Smoothing:
    """The `given` parameters that `form` has, and R's first guess of its others."""
    alpha, beta, gamma, phi = given
    if alpha is None:
        alpha = lower.alpha + 0.2 * (upper.alpha - lower.alpha) / form.period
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
    guesses = Smoothing(alpha, beta, gamma, phi)
    return Smoothing(**{name: getattr(guesses, name) for name in form.parameters})


def _forms(spec: EtsSpec, period: int, season: str) -> Iterator[Form]:
    every = "AM", "NAM" if spec.allow_multiplicative_trend else "NA", "NAM"
    asked = spec.components[:2] + season
    for letters in product(*(each if letter == "Z" else letter for letter, each in zip(asked, every, strict=True))):
        error, trend, seasonal = map(LETTERS.index, letters)
        for damped in (True, False) if spec.damped is None else (spec.damped,):
            if not (damped and trend == NONE) and not spec.objection("".join(letters)):
                yield Form(error, trend, seasonal, damped, 1 if seasonal == NONE else period)


def _problem(spec: EtsSpec, form: Form) -> Problem:
    lower, upper = Smoothing(*spec.lower), Smoothing(*spec.upper)
    if spec.alpha is not None:
        upper = upper._replace(beta=min(spec.alpha, upper.beta), gamma=min(1 - spec.alpha, upper.gamma))
    if spec.beta is not None:
        lower = lower._replace(alpha=max(spec.beta, lower.alpha))
    if spec.gamma is not None:
        upper = upper._replace(alpha=min(1 - spec.gamma, upper.alpha))
    if spec.bounds == "admissible":  # the limits then only place the start, close to zero
        lower, upper = Smoothing(0.0, 0.0, 0.0, lower.phi), Smoothing(1e-3, 1e-3, 1e-3, upper.phi)
    free = [name for name in form.parameters if getattr(spec, name) is None]
    return Problem(
        form,
        tuple(starting_smoothing(spec.given, form, lower, upper)),
        places=tuple(free.index(name) if name in free else FIXED for name in Smoothing._fields),
        free=len(free),
        size=len(free) + (form.trend != NONE) + form.period,
        lower=tuple(lower),
        upper=tuple(upper),
        usual=spec.bounds != "admissible",
        admissible=spec.bounds != "usual",
        criterion=CRITERIA[spec.opt_crit],
        steps=spec.nmse if spec.opt_crit == "amse" else 1,
    )


def _barred_by_unused(spec: EtsSpec, problem: Problem) -> bool:
    """R tests a seasonal form's start with the fixed beta, even if the form has no trend."""
    if spec.beta is None or problem.form.trend != NONE or problem.form.season == NONE or not problem.admissible:
        return False
    from tsplug_native.ets.kernels.region import is_stable

    start = Smoothing(*problem.start)._replace(beta=spec.beta, phi=1.0 if spec.phi is None else spec.phi)
    return not is_stable(start, problem.form.period)
