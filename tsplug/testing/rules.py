"""The rules of the conformance kit. Each raises `ConformanceError` with the fault and its remedy."""

import copy
import tempfile
from annotationlib import Format, get_annotations
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import History
from tsplug.contract.prediction import Prediction
from tsplug.contract.summary import Departure
from tsplug.data.series import checked
from tsplug.errors import InputError
from tsplug.fitting.trained import Trained
from tsplug.plugin_system import registry
from tsplug.storage import load
from tsplug.testing.subject import HORIZON, LEVELS, Subject

EXACT = 1e-9
BATCHED = 1e-4  # a batch may round otherwise than its rows do, and networks work in single precision


class ConformanceError(AssertionError):
    """A model breaks a rule that the core relies on."""


def description(subject: Subject) -> None:
    model = subject.model
    declared = {each.name for each in fields(model)}
    for name, annotation in get_annotations(type(model), format=Format.STRING).items():
        parameter = not any(marker in annotation for marker in ("ClassVar", "KW_ONLY"))
        _require(name in declared or not parameter, f"{name} is no parameter. Add @dataclass(frozen=True).")
    rebuilt = type(model)(**model.parameters)
    _require(rebuilt.text == model.text, f"Rebuilt from its own parameters, it becomes {rebuilt.text}.")


def shapes(subject: Subject) -> None:
    fit, trained = subject.fit, subject.fit.trained
    targets = len(trained.targets)
    for h in (1, HORIZON):
        # The core would take a transposed array of the right size, so look at what the plugin itself returns.
        raw = subject.model.predict(fit.state, trained._as_seen(fit.history), subject.future(fit, h))
        for name, part in asdict(raw if isinstance(raw, Prediction) else Prediction(raw)).items():
            wanted = (len(LEVELS), h) if name in ("lower", "upper") else (h,)
            shape = np.shape(part)
            right = part is None or shape == (*wanted, targets) or (targets == 1 and shape == wanted)
            squeezed = [size for size in shape if size > 1] == [size for size in (*wanted, targets) if size > 1]
            _require(right or squeezed, f"For h={h}, predict's {name} has the shape {shape}, not {(*wanted, targets)}.")
    _require(subject.prediction.mean.shape == (HORIZON, targets), "predict gives no forecast.")
    _require(np.isfinite(fit.one_step[0]).any(), "It has no fitted value. Check predict on a shorter history.")
    _require(isinstance(fit.label, str) and fit.label in str(fit), "describe gives no label.")
    _require(set(fit.se.index) <= set(fit.coef.index), "describe gives a standard error that has no coefficient.")


def dates(subject: Subject) -> None:
    fit, whole = subject.fit, subject.whole
    for each, rows in ((fit, len(subject.y)), (fit.apply(whole.iloc[3:-HORIZON], subject.xreg), len(whole) - HORIZON)):
        forecast, expected = each.forecast(HORIZON, subject.xreg, level=None), whole.index[rows : rows + HORIZON]
        continues = (
            np.allclose(forecast.index, expected) if expected.dtype == float else forecast.index.equals(expected)
        )
        _require(continues, f"The forecast starts at {forecast.index[0]}, not {expected[0]}. Leave `fit` to the core.")
    _require(fit.residuals.index.equals(subject.y.index), "The residuals lack the series' dates.")


def repeatability(subject: Subject) -> None:
    first = copy.deepcopy(subject.prediction)
    _require(_same(first, subject.predict(subject.fit)), "One fit gives two forecasts. predict must change nothing.")
    subject.predict(subject.fitted_to(subject.jumped))
    _require(_same(first, subject.predict(subject.fit)), "A later fit changes an earlier one. Share no state.")
    again = subject.predict(subject.fitted_to(subject.y))
    _require(_same(first, again), "Two fits to the same data differ. Draw random numbers from a `seed` parameter.")


def input_unchanged(subject: Subject) -> None:
    y, parameters = subject.y.copy(), subject.model.text
    fit = subject.fitted_to(y)
    future = subject.future(fit)
    fit.trained.predict(fit.history, future)
    fit.trained.one_step(fit.history)
    fresh, _ = checked(subject.y, subject.xreg)
    pairs = (fit.history.values, fresh.values), (fit.history.xreg, fresh.xreg), (future.xreg, subject.future(fit).xreg)
    intact = y.equals(subject.y) and all(np.array_equal(*pair, equal_nan=True) for pair in pairs)
    _require(intact, "It writes to the data that it is given. Work on a copy.")
    _require(subject.model.text == parameters, "Fitting changes its parameters. Return what is learned as the state.")


def new_history(subject: Subject) -> None:
    own, remedy = subject.prediction, "predict must start from the end of the history that it is handed."
    _require(_same(own, subject.predict_from(subject.y)), "apply on the training data changes the forecast.")
    longer = subject.predict_from(subject.whole.iloc[: -HORIZON - 2])
    level = not np.ptp(own.mean, axis=0).any()
    _require(level or not _same(own, longer), f"Three more rows leave the forecast as it was. {remedy}")
    if level and _same(own, subject.predict_from(subject.jumped)):
        # A mean may ignore new rows, but not a model whose forecast follows the last row of its training data.
        follows = np.abs(subject.jumped_prediction.mean - own.mean).max() > subject.jump.max() / 2
        _require(not follows, f"The forecast follows the last training row, and not a new one. {remedy}")
    _require(_same(own, subject.predict(subject.fit)), "Forecasting from a new history changes the fit.")


def no_look_ahead(subject: Subject) -> None:
    trained, history = subject.fit.trained, subject.fit.history
    origin = len(history) - HORIZON - 2
    later = np.arange(len(history))[:, None] >= origin
    altered = history.with_values(history.values + 3 * later * subject.jump)
    origins = [origin - 1, origin]
    batch, batch_altered = (trained.predict_origins(each, origins, HORIZON, LEVELS) for each in (history, altered))
    _require(_same(batch, batch_altered, BATCHED), f"The forecast after {origin} rows depends on the rows after them.")
    for row, each in enumerate(origins):
        alone = subject.predict_from(subject.y.iloc[:each]).mean
        _require(_close(batch.mean[row], alone, BATCHED), f"predict_batch and predict differ after {each} rows.")
    if not subject.model.can().fitted_in_hindsight:
        fitted, fitted_altered = (trained.one_step(each)[0][:origin] for each in (history, altered))
        fault = "Fitted values depend on later rows. If they are meant to, declare Abilities(fitted_in_hindsight=True)."
        _require(_close(fitted, fitted_altered, BATCHED), fault)


def intervals(subject: Subject) -> None:
    lower, upper = subject.prediction.lower, subject.prediction.upper
    if not subject.model.can().intervals:
        _require(lower is None, "It gives intervals. Declare Abilities(intervals=True).")
    elif lower is None or upper is None:
        raise ConformanceError("It declares intervals, but predict returns neither `sd` nor bounds.")
    else:
        nested = (np.diff([lower[1], lower[0], upper[0], upper[1]], axis=0) >= 0).all()
        _require(nested, "The 80% interval is not inside the 95% one, or a bound is missing or on the wrong side.")


def regressors(subject: Subject) -> None:
    if not subject.model.can().regressors:
        return
    fit, xreg = subject.fit, subject.xreg
    if xreg is None:
        xreg = pd.DataFrame(np.random.default_rng(1).random((len(subject.whole), 2)), subject.whole.index, ["a", "b"])
        effect = 2 * subject.jump.min() * (xreg["a"] + xreg["b"] / 2)
        fit = subject.fitted_to(subject.y.add(effect.iloc[: len(subject.y)], axis=0), xreg)
    changed = not _same(subject.predict(fit, xreg), subject.predict(fit, xreg + xreg.std()))
    _require(changed, "It declares regressors, but their future values do not change its forecast.")


def missing_values(subject: Subject) -> None:
    if subject.model.can().missing:
        y = subject.y.copy()
        y.iloc[[len(y) // 4, len(y) // 3, len(y) // 3 + 1]] = np.nan
        fit = subject.fitted_to(y)
        subject.predict(fit)  # the core refuses a forecast that is not finite
        y.iloc[-1] = np.nan
        with suppress(InputError):  # a model may refuse, clearly, to forecast from a gap
            subject.predict_from(y, fit)


def several_columns(subject: Subject) -> None:
    if not subject.model.can().multivariate or subject.y.ndim > 1:
        return
    noise = np.random.default_rng(2).normal(0, subject.jump[0] / 4, len(subject.y))
    far = subject.y + noise + 1000 * subject.jump[0]
    fit = subject.fitted_to(pd.DataFrame({subject.y.name: subject.y, "far": far}))
    last = fit.trained.actual(fit.history)[-1]
    near = (np.abs(subject.predict(fit).mean - last) < 500 * subject.jump[0]).all()
    _require(near, "The columns of the forecast are mixed up. Return an array of shape (h, targets).")


def threads(subject: Subject) -> None:
    if subject.model.can().thread_safe:
        expected = [subject.prediction, subject.jumped_prediction] * 4
        with ThreadPoolExecutor(8) as pool:
            found = pool.map(lambda y: subject.predict(subject.fitted_to(y)), [subject.y, subject.jumped] * 4)
        _require(
            all(map(_same, expected, found, strict=True)),
            "It declares thread_safe, but fits in threads affect each other.",
        )


def batches(subject: Subject) -> None:
    if subject.model.can().slow:
        return
    trained, histories = subject.fit.trained, subject.batch()
    together = trained.predict_batch(histories, HORIZON, LEVELS)
    for place, history in enumerate(histories):
        alone = trained.predict(history, histories.future(place, HORIZON, LEVELS))
        fault = f"predict_batch and predict differ on history {place + 1} of {len(histories)}."
        _require(_same(alone, _one_of(together, place), BATCHED), fault)


def many_series(subject: Subject) -> None:
    model, can = subject.model, subject.model.can()
    if not (can.pooled or can.vectorized):
        own = "learn_many" in vars(type(model)) and "can" not in vars(type(model))
        _require(not own, "It has learn_many, which is never called. Declare Abilities(pooled=True), or vectorized.")
        return
    histories = subject.batch()
    if not (can.pooled or Trained.in_batches(model, histories[0])):
        return
    trained = Trained.of_many(model, histories)
    together = trained.predict_batch(histories, HORIZON, LEVELS)
    answered = [k for k in range(len(histories)) if can.pooled or not np.isnan(together.mean[k]).all()]
    _require(answered, "learn_many and predict_batch leave every history to learn. Do not declare vectorized.")
    for place in answered:
        history = histories[place]
        alone = (trained if can.pooled else model.train(history)).predict(
            history, histories.future(place, HORIZON, LEVELS)
        )
        other = "predict" if can.pooled else "learn and predict"
        fault = f"learn_many and predict_batch differ from {other} on history {place + 1} of {len(histories)}."
        _require(_same(alone, _one_of(together, place), BATCHED if can.pooled or can.slow else EXACT), fault)
    if not can.pooled:
        kinds = {model.train(histories[place]).notes for place in answered} | _notes_at_a_gap(model, histories[0])
        _require(len(kinds) == 1, "Series of one frequency share their notes in a batch, but its notes differ.")
    hidden = subject.batch(later=3)
    again = Trained.of_many(model, hidden).predict_batch(hidden, HORIZON, LEVELS)
    _require(_same(together, again), "learn_many reads rows after the ends of its histories.")


def paths(subject: Subject) -> None:
    fit, trained = subject.fit, subject.fit.trained
    if subject.model.can().slow:
        return
    future, sd = subject.future(fit), np.nan_to_num(trained.one_step_with_sd(fit.history)[2])
    innovations = np.zeros((3, HORIZON, len(sd)))
    innovations[1, 0] = innovations[2, -1] = sd
    given = innovations.copy()
    if (found := trained.simulate(fit.history, future, given)) is None:
        return
    _require(np.array_equal(given, innovations), "simulate writes to the innovations. Work on a copy.")
    calm, early, late = found
    near = np.abs(calm[0] - subject.prediction.mean[0]) <= np.abs(early[0] - calm[0]) / 2 + BATCHED * subject.jump.max()
    _require(near.all(), "With no innovations, simulate does not start at the forecast of predict.")
    raised = ((early[0] > calm[0]) & (late[-1] > calm[-1])) | (sd < BATCHED * subject.jump.min())
    _require(raised.all(), "A positive innovation does not raise its own step of a simulated path.")


def notes(subject: Subject) -> None:
    trained = subject.fitted_to(subject.y).trained
    alone, described = trained.notes, trained.summary.notes
    _require(all(isinstance(note, str) for note in described), "describe gives a note that is not text.")
    _require(set(alone) <= set(described), "notes gives a note that describe does not.")
    untyped = [note for note in described if note.startswith("Unlike R") and not isinstance(note, Departure)]
    _require(not untyped, "A note on a departure from R is plain text. Name its figures with tsplug.Departure.")


def saving(subject: Subject) -> None:
    with tempfile.TemporaryDirectory() as folder, registry.registered_for_now(type(subject.model)):
        subject.fit.save(Path(folder, "fit.tsplug"))
        loaded = load(Path(folder, "fit.tsplug"))
    _require(_same(subject.prediction, subject.predict(loaded)), "Saving and loading changes the forecast.")
    same = _same(subject.predict_from(subject.jumped), subject.predict_from(subject.jumped, loaded))
    _require(same, "Saving and loading changes the forecast from a new history.")


RULES = (
    description,
    shapes,
    dates,
    repeatability,
    input_unchanged,
    new_history,
    no_look_ahead,
    intervals,
    regressors,
    missing_values,
    several_columns,
    threads,
    batches,
    many_series,
    paths,
    notes,
    saving,
)


def _notes_at_a_gap(model: Forecaster, history: History) -> set[tuple[str, ...]]:
    """The notes for a history that ends in a gap, if the model forecasts that in a batch."""
    gappy = history.with_values(np.append(history.y[:-1], np.nan))
    batch = Batch.of_origins(gappy, [len(gappy)])
    if model.can().missing and np.isfinite(Trained.of_many(model, batch).predict_batch(batch, HORIZON).mean).all():
        return {model.train(gappy).notes}
    return set()


def _require(condition: Any, fault: str) -> None:
    if not condition:
        raise ConformanceError(fault)


def _same(one: Prediction, other: Prediction, tolerance: float = EXACT) -> bool:
    return all(_close(getattr(one, part.name), getattr(other, part.name), tolerance) for part in fields(Prediction))


def _one_of(batch: Prediction, place: int) -> Prediction:
    return batch.map(lambda part: part[..., place, :, :])


def _close(one: Any, other: Any, tolerance: float) -> bool:
    if one is None or other is None:
        return one is other
    size = np.abs(one[np.isfinite(one)]).max(initial=0)
    return one.shape == other.shape and np.allclose(one, other, 0, tolerance * size, equal_nan=True)
