"""For each series, the model that wins a backtest on its own training data (Tashman 2000)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

import tsplug
from tsplug import Array, Batch, Forecaster, Future, History, InputError, OneStep, Prediction, Summary, Trained
from tsplug_native.members import (
    OfMembers,
    batch_forecast,
    failure,
    for_model,
    forecast_or_error,
    inputs,
    short_name,
    trained_or_error,
)

POWERS = {"RMSE": 2, "MAE": 1}
STEPS_WITHOUT_SEASON = 10


class Choice(NamedTuple):
    member: Trained
    place: int  # of the member among the models
    scores: Array  # of each model; NaN where it has none
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Best(OfMembers):
    """Backtests any models on the training data, and forecasts with the winner. If it fails, the next serves."""

    h: int | None = None  # the steps of each fold: by default two seasons, or ten steps
    folds: int = 3  # which follow one another at the end of the series, and take at most half of it
    by: str = "RMSE"  # or "MAE"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_checked(
            h=None if self.h is None else tsplug.checks.horizon(self.h),
            folds=tsplug.checks.whole_number("folds", self.folds, 1),
            by=tsplug.checks.choice("by", self.by, tuple(POWERS)),
        )
        if any(model.can().pooled for model in self.models):
            raise InputError("best trains on each series alone, so it takes no pooled model. Use backtest_many.")

    def learn(self, history: History) -> Choice:
        scores, unscored = self._backtest(history)
        errors: list[tuple[Forecaster, Exception]] = []
        for place in np.argsort(scores, kind="stable").tolist():
            model = self.models[place]
            if isinstance(member := trained_or_error(model, history), Exception):
                errors.append((model, member))
                continue
            why = f"by the {self.by} of its backtest" if scores[place] >= 0 else "the first to fit, without a backtest"
            left_out = {**unscored, **{short_name(each): failure(each, error) for each, error in errors}}
            notes = [
                f"Left out of the choice, as {text}" for name, text in left_out.items() if name != short_name(model)
            ]
            return Choice(member, place, scores, (f"Picked {short_name(model)}, {why}.", *notes))
        raise self.none_serves(errors)

    def predict(self, state: Choice, history: History, future: Future) -> Prediction:
        """A history that the winner cannot take trains the next."""
        errors: list[tuple[Forecaster, Exception]] = []
        others = [self.models[k] for k in np.argsort(state.scores, kind="stable").tolist() if k != state.place]
        for model in (state.member.model, *others):
            member = trained_or_error(model, history) if errors else state.member
            result = member if isinstance(member, Exception) else forecast_or_error(member, history, future)
            if isinstance(result, Prediction):
                self.warn_of(errors)
                return self._declared(result)
            errors.append((model, result))
        raise self.none_serves(errors)

    def predict_batch(self, state: Choice, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction | None:
        prediction = batch_forecast(state.member, histories, h, levels)
        return prediction and self._declared(prediction)

    def simulate(self, state: Choice, history: History, future: Future, innovations: Array) -> Array | None:
        return state.member.simulate(*inputs(state.member, history, future), np.atleast_3d(innovations))

    def one_step(self, state: Choice, history: History) -> OneStep:
        return OneStep(*state.member.one_step_with_sd(for_model(state.member.model, history)))

    def notes(self, state: Choice, history: History) -> tuple[str, ...] | None:
        return None if state.member.notes else state.notes

    def describe(self, state: Choice, history: History) -> Summary:
        """The winner's own summary."""
        own, scores = state.member.summary, dict(zip(map(short_name, self.models), state.scores.tolist(), strict=True))
        details = {**own.details, "picked": short_name(state.member.model), "scores": scores}
        return replace(own, notes=(*state.notes, *own.labelled_notes), details=details)

    def _declared(self, prediction: Prediction) -> Prediction:
        return prediction if self.can().intervals else Prediction(prediction.mean)

    def _backtest(self, history: History) -> tuple[Array, dict[str, str]]:
        """The scores on the points that all the models forecast, and why some forecast none."""
        rows, usual = len(history), 2 * history.period if history.period > 1 else STEPS_WITHOUT_SEASON
        folds = min(self.folds, rows // 2)
        h = min(self.h or usual, rows // max(1, 2 * folds))
        actual = history.select(self.target_columns(history.columns))[rows - folds * h :]
        errors, reasons = np.full((len(self.models), *actual.shape), np.nan), {}
        for place, model in enumerate(self.models):
            seen = replace(for_model(model, history), horizon=h)
            for first in range(0, len(actual), h or 1):
                origin, steps = rows - len(actual) + first, slice(first, first + h)
                known = seen.rows(0, origin)
                try:
                    errors[place, steps] = (
                        actual[steps] - model.train(known).predict(known, seen.future_from(origin, h)).mean
                    )
                except Exception as error:
                    reasons[place] = failure(model, error)
        scored = np.isfinite(errors).any(axis=(1, 2))
        shared, scores = np.isfinite(errors[scored]).all(axis=0), np.full(len(self.models), np.nan)
        if shared.any():
            power = POWERS[self.by]
            scores[scored] = (np.abs(errors[scored][:, shared]) ** power).mean(axis=1) ** (1 / power)
        return scores, {short_name(self.models[k]): reason for k, reason in reasons.items() if not scored[k]}
