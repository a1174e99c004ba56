"""Fits a model and its reference to the same data, and gives the verdict."""

from contextlib import suppress
from typing import Any

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.summary import Departure
from tsplug.crosschecking.answer import DEFAULT_HORIZON, Answer, future_of
from tsplug.crosschecking.comparison import Comparison, compare
from tsplug.crosschecking.references import RunsInR, mended, models_within, reference_for
from tsplug.crosschecking.result import CrossCheck
from tsplug.crosschecking.saved import Reference, opened, saved_answer
from tsplug.crosschecking.stability import Repeats
from tsplug.data.series import checked
from tsplug.data.xreg import horizon_of
from tsplug.errors import FitError, InputError
from tsplug.fitting.fit import Fit
from tsplug.plugin_system import registry

MISSES_NAMED = 3
BIAS_BELOW_ZERO = Departure(
    "Unlike R, whose bias adjustment has the wrong sign or no value below zero, this mirrors that above zero.", "mean"
)


def crosscheck(
    model: Forecaster | str,
    y: Any,
    xreg: Any = None,
    frequency: float | None = None,
    h: int | None = None,
    newxreg: Any = None,
    against: Reference | None = None,
) -> CrossCheck:
    """Fit `model` and its twin in R, or the model `against`, and compare their estimates and `h` forecasts.

    `against` may also be a fit that R saved on the same data, or the path of one.
    `h` is by default as far as `newxreg` reaches, else 12. Without `newxreg`, the regressors keep their last values.
    """
    model, against = registry.described(model), opened(against)
    reference_for(model, against.model if isinstance(against, Fit) else against)  # before a fit that may be slow
    if h is None:
        h = DEFAULT_HORIZON if newxreg is None else horizon_of(newxreg, *checked(y, xreg))
    fit = model.fit(y, xreg, frequency, h)
    return crosscheck_fit(fit, newxreg=newxreg, against=against)


def crosscheck_fit(fit: Fit, h: int | None = None, newxreg: Any = None, against: Reference | None = None) -> CrossCheck:
    """`crosscheck` for a model that is already fitted to its history."""
    against, history, future = opened(against), fit.history, future_of(fit, h, newxreg)
    ours = Answer.of_trained(fit.trained, history, future)
    notes = fit.notes
    if history.xreg_names and newxreg is None:
        notes.append("No newxreg was given, so both forecasts hold each regressor at its last value.")
    if isinstance(against, Fit):
        theirs, remarks = saved_answer(against, history, future)
        comparison = compare(ours, theirs)
        return CrossCheck(*judge(fit, comparison), fit, against.model, future, comparison, notes + remarks)
    reference = reference_for(fit.model, against)
    in_r = against is None or any(isinstance(each, RunsInR) for each in models_within(reference))
    if in_r:
        notes += _bias_notes(fit, ours)
    try:
        trained = reference.train(history)
        theirs = Answer.of_trained(trained, history, future)
    except (FitError, InputError) as error:
        if not in_r or (against is not None and isinstance(error, InputError)):  # an ill-chosen reference
            raise
        return CrossCheck("r-fails", str(error), fit, reference, future, compare(ours, Answer()), notes)
    notes += [note for note in trained.summary.notes if note.startswith("R warned")]
    comparison = compare(ours, theirs)
    repeats = Repeats(reference, history, future, theirs) if in_r else None
    departures = [note for note in notes if in_r and isinstance(note, Departure)]
    return CrossCheck(*_verdict(comparison, departures, repeats), fit, reference, future, comparison, notes, repeats)


def judge(fit: Fit, comparison: Comparison, *departures: Departure) -> tuple[str, str]:
    """The verdict and its reason, against an answer that R gave earlier. R is not run, so it is never r-unstable."""
    notes = () if comparison.agrees else (*fit.notes, *_bias_notes(fit, comparison.ours), *departures)
    return _verdict(comparison, [note for note in notes if isinstance(note, Departure)], None)


def _bias_notes(fit: Fit, ours: Answer) -> list[Departure]:
    return [BIAS_BELOW_ZERO] if fit.trained.scale.adjusts_bias and (ours.mean < 0).any() else []


def _verdict(comparison: Comparison, departures: list[Departure], repeats: Repeats | None) -> tuple[str, str]:
    if comparison.agrees:
        return "agree", "Every figure is within its tolerance."
    excused = {figure for note in departures for figure in note.figures}
    departures = [note for note in departures if comparison.missed.intersection(note.figures)]
    comparison = comparison.excusing(excused)
    if departures and comparison.equivalent:
        return "r-fails", " ".join(departures)
    misses = comparison.misses
    where = f"Out of tolerance: {'; '.join(misses[:MISSES_NAMED])}{'; and more' * (len(misses) > MISSES_NAMED)}."
    if comparison.equivalent:
        return "equivalent", f"Another optimiser reached the same optimum. {where}"
    if repeats and (change := repeats.first_change()):
        return "r-unstable", f"Given the series times 1 + 1e-15 * noise, R {change}."
    if repeats and (fault := _confirmed_fault(comparison.ours, excused, repeats)):
        return "r-fails", " ".join([f"{fault}. Run again without that fault, R gives tsplug's answer.", *departures])
    return "differ", where


def _confirmed_fault(ours: Answer, excused: set[str], repeats: Repeats) -> str | None:
    """The known faults of the reference, if it gives our answer once they are mended."""
    faults: set[str] = set()
    reference = mended(repeats.reference, faults)
    with suppress(FitError):
        if faults:
            theirs = Answer.of_trained(reference.train(repeats.history), repeats.history, repeats.future)
            if compare(ours, theirs).excusing(excused).equivalent:
                return "; ".join(sorted(faults))
    return None
