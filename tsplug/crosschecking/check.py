"""Fits a model and its reference to the same data, and gives the verdict."""

from __future__ import annotations

from typing import Any

from tsplug import registry
from tsplug.crosschecking.answer import Answer, future_of, horizon_for
from tsplug.crosschecking.comparison import compare
from tsplug.crosschecking.result import CrossCheck, RunsInR
from tsplug.crosschecking.stability import Repeats
from tsplug.errors import FitError, InputError
from tsplug.fit import Fit
from tsplug.forecaster import Forecaster

FAULT_IN_R = "Unlike R, "


def crosscheck(
    model: Forecaster | str,
    y: Any,
    xreg: Any = None,
    frequency: float | None = None,
    h: int | None = None,
    newxreg: Any = None,
    against: Forecaster | str | None = None,
) -> CrossCheck:
    """Fit `model` and its twin in R, or the model `against`, and compare their estimates and `h` forecasts.

    `h` is by default the length of `newxreg`, else 12. Without `newxreg`, the regressors keep their last values.
    """
    model = registry.described(model)
    reference_for(model, against)  # before a fit that may be slow
    fit = model.fit(y, xreg, frequency, horizon_for(newxreg) if h is None else h)
    return crosscheck_fit(fit, newxreg=newxreg, against=against)


def crosscheck_fit(
    fit: Fit, h: int | None = None, newxreg: Any = None, against: Forecaster | str | None = None
) -> CrossCheck:
    """`crosscheck` for a model that is already fitted to its history."""
    reference, history, future = reference_for(fit.model, against), fit.history, future_of(fit, h, newxreg)
    ours = Answer.of_trained(fit.trained, history, future)
    notes = fit.notes
    if history.xreg_names and newxreg is None:
        notes.append("No newxreg was given, so both forecasts hold each regressor at its last value.")
    in_r = against is None or isinstance(reference, RunsInR)
    try:
        trained = reference.train(history)
        theirs = Answer.of_trained(trained, history, future)
    except (FitError, InputError) as error:
        if not in_r:
            raise
        return CrossCheck("r-fails", str(error), fit, reference, future, compare(ours, Answer()), notes)
    notes += [note for note in trained.summary.notes if note.startswith("R warned")]
    comparison = compare(ours, theirs)

    def result(verdict: str, reason: str, repeats: Repeats | None = None) -> CrossCheck:
        return CrossCheck(verdict, reason, fit, reference, future, comparison, notes, repeats)

    if comparison.agrees:
        return result("agree", "Every figure is within its tolerance.")
    if in_r and (faults := [note for note in notes if note.startswith(FAULT_IN_R)]):
        return result("r-fails", " ".join(faults))
    misses = f"Out of tolerance: {'; '.join(comparison.misses)}."
    if comparison.equivalent:
        return result("equivalent", f"Another optimiser reached the same optimum. {misses}")
    repeats = Repeats(reference, history, future, theirs)
    if in_r and (change := repeats.first_change()):
        return result("r-unstable", f"Given the series times 1 + 1e-15 * noise, R {change}. {misses}", repeats)
    return result("differ", misses)


def reference_for(model: Forecaster, against: Forecaster | str | None) -> Forecaster:
    """The model to compare with, which must be able to run."""
    reference = model.twin() if against is None else registry.described(against)
    if reference is None:
        raise InputError(f"{model.text} has no twin in R. Name the model to compare it with, as in against='r.ets'.")
    registry.require_engine(reference)
    return reference
