"""What "agrees" and "equivalent" mean, as arithmetic on two answers."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.contract.summary import Departure
from tsplug.crosschecking.answer import Answer
from tsplug.fitting.sampling import root_mean_square

COEFFICIENT = 1e-4
STANDARD_ERROR = 0.01
VARIANCE = 0.002  # what FORECAST allows the square of a half-width
LIKELIHOOD = 0.001
FORECAST = 0.001
RESIDUAL = 0.01
SAME_OPTIMUM = 0.05  # in standard errors
ROUNDING = 1e-12  # of the forecasts' size: all that is allowed where the data have no noise
LARGEST_SLACK = 100  # on the figures that follow from the coefficients, when those are SAME_OPTIMUM apart

TOLERANCES = {
    "model": "the same",
    "coefficients": f"{COEFFICIENT:g} x (1 + |reference|)",
    "standard errors": f"{STANDARD_ERROR:.0%} of the reference",
    "sigma2": f"{VARIANCE:.1%} of the reference",
    "log likelihood": f"{LIKELIHOOD:g}",
    "residuals": f"{RESIDUAL:.0%} of the reference residuals' root mean square",
    "forecasts and 95% bounds": f"{FORECAST:g} x the half-width of the reference's 95% interval",
    "forecasts of nnetar": "2% of the reference; only the model is judged beside them",
}


class Part(NamedTuple):
    """One kind of figure on both sides. A NaN tolerance means that the figure is shown and not judged."""

    names: Sequence[str] | None  # None: by step
    ours: Array
    reference: Array
    tolerance: Array

    @property
    def difference(self) -> Array:
        with np.errstate(invalid="ignore"):
            return np.where(self.ours == self.reference, 0, self.ours - self.reference)

    def missed(self, slack: float = 1) -> NDArray[np.bool_]:
        both_absent = np.isnan(self.ours) & np.isnan(self.reference)
        return ~((np.abs(self.difference) <= slack * self.tolerance) | both_absent | np.isnan(self.tolerance))

    def worst(self) -> int:
        """The flat position of the figure that uses most of its tolerance."""
        with np.errstate(invalid="ignore", divide="ignore"):
            used = np.nan_to_num(np.abs(self.difference) / self.tolerance, nan=-1, posinf=1e300)
        return int(np.argmax(np.where(self.missed() & (used < 0), np.inf, used)))

    def name(self, kind: str, place: int) -> str:
        if self.names is not None:
            return self.names[place]
        step, target = divmod(place, self.ours.shape[1])
        return f"{kind}[{step + 1}]" if self.ours.shape[1] == 1 else f"{kind}[{step + 1},{target + 1}]"


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two answers, figure by figure."""

    ours: Answer
    reference: Answer
    parts: Mapping[str, Part]  # by the field of `Answer`
    judges_model: bool = True

    def excusing(self, figures: Container[str]) -> Comparison:
        """This comparison with `figures`, of `Departure.FIGURES`, shown and not judged."""
        parts = {
            kind: part._replace(tolerance=part.tolerance + np.nan) if _figure(kind) in figures else part
            for kind, part in self.parts.items()
        }
        return Comparison(self.ours, self.reference, parts, "model" not in figures)

    @property
    def missed(self) -> set[str]:
        """Those of `Departure.FIGURES` that are out of tolerance."""
        figures = {_figure(kind) for kind, part in self.parts.items() if part.missed().any()}
        return figures if self.same_model else {"model", *figures}

    @property
    def same_model(self) -> bool:
        """Labels are compared within a family, such as ETS(...); other models may be worded freely."""
        (family, bracket, _), (other, *_) = self.ours.label.partition("("), self.reference.label.partition("(")
        return self.ours.label == self.reference.label or not bracket or family != other or not self.judges_model

    @property
    def agrees(self) -> bool:
        return not self.missed

    @property
    def equivalent(self) -> bool:
        """Whether both sides are at the same optimum. True of answers that agree."""
        if self.agrees:
            return True
        coef = self.parts["coef"]
        se = np.array([self.reference.se.get(name, np.nan) for name in coef.names or ()])
        if not (self.same_model and self.ours.coef and (se > 0).any()):
            return False
        distances = np.abs(coef.difference) / np.where((se > 0) & ~np.isnan(coef.tolerance), se, np.nan)
        if (coef.missed() & ~(distances <= SAME_OPTIMUM)).any():
            return False
        if "loglik" in self.missed and self.ours.loglik < self.reference.loglik:
            return False
        # The same coefficients with other forecasts are a fault, not another optimiser.
        slack = 1 + LARGEST_SLACK * min(np.nanmax(distances, initial=0) / SAME_OPTIMUM, 1)
        following = ("sigma2", "residuals", "mean", "lower95", "upper95")
        return not any(self.parts[kind].missed(slack).any() for kind in following)

    @property
    def misses(self) -> list[str]:
        """A line for the model if it differs, and one for the worst figure of each kind that is out of tolerance."""
        lines = [] if self.same_model else [f"model: {self.ours.label} against {self.reference.label}"]
        for kind, part in self.parts.items():
            if part.missed().any():
                place = part.worst()
                ours, reference, tolerance = (each.flat[place] for each in part[1:])
                lines.append(f"{part.name(kind, place)}: {ours:.8g} against {reference:.8g}, allowed {tolerance:.2g}")
        return lines

    @property
    def unreported(self) -> list[str]:
        """The kinds of figure that only one side gives, and that are therefore not compared."""
        return [
            kind
            for kind, part in self.parts.items()
            if np.isnan(part.tolerance).all() and np.isnan(part.ours).all() != np.isnan(part.reference).all()
        ]

    def rows(self, brief: Container[str] = ()) -> Iterator[tuple[Any, ...]]:
        """Each figure's name, two values, difference, tolerance, and whether it is within that; None if not judged.

        Of the kinds in `brief`, only the farthest apart and, but for the residuals, the first.
        """
        for kind, part in self.parts.items():
            columns = [each.ravel() for each in (part.ours, part.reference, part.difference, part.tolerance)]
            missed, places = part.missed().ravel(), list(range(part.ours.size))
            if kind in brief and places:
                places = [part.worst()] if kind == "residuals" else sorted({0, part.worst()})
            for place in places:
                ours, reference, _, tolerance = row = [column[place] for column in columns]
                if not (np.isnan(ours) and np.isnan(reference)):
                    yield part.name(kind, place), *row, None if np.isnan(tolerance) else not missed[place]


def compare(ours: Answer, reference: Answer) -> Comparison:
    """Hold `ours` to the tolerances around `reference`."""
    with np.errstate(invalid="ignore", over="ignore"):
        comparison = Comparison(ours, reference, dict(_parts(ours, reference)))
        if reference.within is None:
            return comparison
        size = np.fmax(np.abs(reference.mean), _root_mean_square(reference.residuals))  # a forecast may be near zero
    mean = _by_step(ours.mean, reference.mean, reference.within * size)
    return Comparison(ours, reference, {**comparison.excusing(Departure.NUMBERS).parts, "mean": mean})


def _figure(kind: str) -> str:
    return "intervals" if kind in ("lower95", "upper95") else kind


def _parts(ours: Answer, reference: Answer) -> Iterator[tuple[str, Part]]:
    rounding = ROUNDING * np.nanmax(np.abs(reference.mean), initial=0)
    noiseless = all((_root_mean_square(side.residuals) <= rounding).all() for side in (ours, reference))

    names, mine, theirs = _aligned(ours.coef, reference.coef)
    tolerance = COEFFICIENT * (1 + np.abs(np.nan_to_num(theirs)))
    yield "coef", Part(names, mine, theirs, tolerance + (0 if ours.coef and reference.coef else np.nan))

    # R has no standard error where its Hessian gives a negative variance, and ours may then be a number.
    names, mine, theirs = _aligned(ours.se, reference.se)
    tolerance = STANDARD_ERROR * theirs + (rounding if noiseless else 0) + (0 if ours.se else np.nan)
    yield "se", Part([f"s.e. {name}" for name in names], mine, theirs, tolerance)

    yield "sigma2", _single("sigma2", ours.sigma2, reference.sigma2, VARIANCE * reference.sigma2 + rounding**2)
    yield "loglik", _single("loglik", ours.loglik, reference.loglik, np.nan if noiseless else LIKELIHOOD)

    # The reference may have no residual in a row, and R's CSS fills the rows that it conditions on with zeros.
    absent = np.isnan(reference.residuals) | np.logical_and.accumulate(reference.residuals == 0)
    tolerance = np.where(absent, np.nan, RESIDUAL * _root_mean_square(reference.residuals) + rounding)
    yield "residuals", _by_step(ours.residuals, reference.residuals, tolerance)

    tolerance = FORECAST * _half_width(reference) + rounding
    for kind in ("mean", "lower95", "upper95"):
        yield kind, _by_step(getattr(ours, kind), getattr(reference, kind), tolerance)


def _aligned(ours: Mapping[str, float], reference: Mapping[str, float]) -> tuple[list[str], Array, Array]:
    names = list({**reference, **ours})
    mine, theirs = (np.array([side.get(name, np.nan) for name in names], dtype=float) for side in (ours, reference))
    return names, mine, theirs


def _single(name: str, ours: float, reference: float, tolerance: float) -> Part:
    judged = not (np.isnan(ours) or np.isnan(reference))
    return Part([name], np.array([ours]), np.array([reference]), np.array([tolerance if judged else np.nan]))


def _by_step(ours: Array, reference: Array, tolerance: Array) -> Part:
    if ours.shape == reference.shape == tolerance.shape:
        return Part(None, ours, reference, tolerance)
    if ours.size and reference.size:
        return Part(["number of values"], np.array([float(ours.size)]), np.array([float(reference.size)]), np.zeros(1))
    absent = np.full((ours if ours.size else reference).shape, np.nan)
    return Part(None, ours if ours.size else absent, reference if reference.size else absent, absent)


def _half_width(reference: Answer) -> Array:
    """Where the interval is unbounded above, its lower half; where there is none, a tenth of the forecasts' size."""
    mean, lower, upper = reference.mean, reference.lower95, reference.upper95
    fallback = np.abs(mean).max(axis=0, initial=0) * (COEFFICIENT / FORECAST) + np.zeros_like(mean)
    if not lower.shape == upper.shape == mean.shape:
        return fallback
    width = np.abs(np.where(np.isfinite(upper), (upper - lower) / 2, mean - lower))
    return np.where(np.isfinite(width), width, fallback)


def _root_mean_square(residuals: Array) -> Array:
    return root_mean_square(np.where(np.isfinite(residuals), residuals, np.nan))
