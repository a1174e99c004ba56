"""What a backtest returns: its errors, forecasts, scores and failures as tables."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.backtesting import scoring
from tsplug.backtesting.comparison import DieboldMariano, diebold_mariano
from tsplug.backtesting.notes import by_kind
from tsplug.backtesting.outcome import Outcome
from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.data.series import labelled
from tsplug.errors import InputError, warn
from tsplug.fitting.forecast import forecast_columns
from tsplug.fitting.printing import paragraphs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PLOTS = {"horizon": "backtest_horizons", "forecasts": "backtest_forecasts", "scores": "backtest_scores"}


class FailureWarning(UserWarning):
    """Some folds or series failed. The result's `failures` lists them."""


class SeriesLabels(NamedTuple):
    """The labels of the series that were tested."""

    times: Callable[[Indices, Indices], pd.Index]  # of the given rows of the given series
    ids: pd.DataFrame | None = None  # a row for each of many series
    refused: pd.DataFrame | None = None  # the id and reason of each series that had no fold
    notes: tuple[str, ...] = ()


class Backtest:
    """The result of `backtest` or `backtest_many`. Models are scored on the forecasts that all of them made."""

    def __init__(self, outcome: Outcome, labelled: SeriesLabels, compared: bool) -> None:
        self.models, self.targets = outcome.models, outcome.targets
        self.h, self.levels = outcome.plan.h, outcome.levels
        self._outcome, self._folds, self._labelled = outcome, outcome.folds, labelled
        # Tables leave out the levels that could have only one value.
        self._implied = ["model"] * (not compared) + ["target"] * (len(self.targets) == 1)
        if outcome.failures and np.isnan(outcome.mean).all():
            error = outcome.failures[-1].error
            raise type(error)(f"Every fold failed. {error}")
        for note in self.failure_notes:
            warn(note, FailureWarning)

    @property
    def y(self) -> Any:
        """The series, or None for many."""
        if self._labelled.ids is not None:
            return None
        values = self._outcome.panel.rows.select(self.targets)
        steps = np.arange(len(values))
        return labelled(values, self._labelled.times(np.zeros_like(steps), steps), self.targets)

    @cached_property
    def errors(self) -> pd.DataFrame:
        """Actual minus forecast, origins by horizons. An origin is the time of the last row that was known."""
        outcome = self._outcome
        values = (outcome.actual - outcome.mean).transpose(1, 0, 3, 2).reshape(len(outcome.actual), -1)
        keys = self._fold_keys(np.arange(len(values)))
        index = pd.MultiIndex.from_arrays(list(keys.values()), names=list(keys)) if len(keys) > 1 else keys["origin"]
        return pd.DataFrame(values, index, self._index(self._implied, horizon=range(1, self.h + 1)))

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """Every forecast with its bounds, beside the actual value: a row for each model, origin, horizon and target."""
        outcome, (series, _, origins, _) = self._outcome, self._folds
        left = (outcome.panel.lengths[series] - origins)[:, None, None]
        inside = np.broadcast_to(np.arange(self.h)[:, None] < left, outcome.actual.shape)
        fold, step, target = np.nonzero(inside)
        times = self._labelled.times(series[fold], origins[fold] + step)
        shared = {**self._fold_keys(fold), "horizon": step + 1, "time": times}
        if len(self.targets) > 1:
            shared["target"] = _labels(self.targets).take(target)
        shared["actual"] = outcome.actual[inside]
        tables = [
            pd.DataFrame(shared | forecast_columns(mean[inside], lower[:, inside], upper[:, inside], self.levels))
            for mean, (lower, upper) in zip(outcome.mean, outcome.bounds, strict=True)
        ]
        table = pd.concat(tables, ignore_index=True)
        table.insert(0, "model", _labels(self.models).repeat(len(fold)))
        return table

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The model, origin and reason of each fold that failed. A series with no fold has only a reason."""
        failures = self._outcome.failures
        model, fold = (np.array([each[part] for each in failures], np.intp) for part in (0, 1))
        reasons = pd.Index([str(each.error) for each in failures], dtype=str)
        table = pd.DataFrame({"model": _labels(self.models).take(model), **self._fold_keys(fold), "reason": reasons})
        refused = self._labelled.refused
        return table if refused is None or refused.empty else pd.concat([table, refused], ignore_index=True)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each model: the measures, the forecasts scored (`n`), and the folds that `failed`."""
        table = _table(scoring.over_series(self._measures), self._by_model)
        failed = np.bincount([each.model for each in self._outcome.failures], minlength=len(self.models))
        return table.assign(failed=failed.repeat(len(self.targets)))

    @cached_property
    def scores_by_horizon(self) -> pd.DataFrame:
        measures = scoring.over_series(scoring.measured(self._outcome, by_horizon=True))
        return _table(measures, self._index(self._implied, horizon=range(1, self.h + 1)))

    @cached_property
    def scores_by_series(self) -> pd.DataFrame:
        """For `backtest_many`: the scores that `scores` is the mean of."""
        if self._labelled.ids is None:
            raise InputError("This backtest has one series. Read .scores, or use backtest_many.")
        keys = self._index([], series=np.unique(self._folds.series)).to_frame(index=False)
        ids = self._labelled.ids.take(keys.pop("series").to_numpy()).reset_index(drop=True)
        keys = pd.concat([keys.drop(columns=self._implied), ids], axis=1)
        return _table(self._measures, keys.set_index(list(keys)).index)

    @cached_property
    def series_counted(self) -> pd.DataFrame:
        """How many series each of `scores` is the mean of."""
        counts = {name: scoring.counted(each).sum(axis=2) for name, each in self._measures.items() if name != "n"}
        return _table(counts, self._by_model)

    @property
    def notes(self) -> list[str]:
        """What was done about the data, what failed, what the models noted, and which intervals had too little data."""
        shortfalls = [
            f"{name}, in some folds: {note}"
            for name, by_level in zip(self.models, self._outcome.shortfalls, strict=True)
            for note in by_level.values()
        ]
        unaided = [f"{name} takes no regressors, and ran without them." for name in self._outcome.without_regressors]
        given = [*self._labelled.notes, *self._outcome.plan.notes, *unaided]
        return [*given, *self.failure_notes, *self._model_notes, *shortfalls, *self._count_notes]

    def leaderboard(self, by: str = "RMSE") -> pd.DataFrame:
        """`scores` with the best model first, for each target."""
        return scoring.ranked(self.scores, checks.choice("score", by, list(self.scores.columns)))

    def diebold_mariano(
        self, first: Hashable, second: Hashable, horizon: int = 1, target: Hashable = None, **options: Any
    ) -> DieboldMariano:
        """Whether two models are equally accurate at one horizon. `options` are those of `tsplug.diebold_mariano`."""
        if self._labelled.ids is not None:
            raise InputError("The Diebold-Mariano test compares errors on one series. Run backtest on that series.")
        horizon, origins = checks.whole_number("horizon", horizon, 1, self.h), self._folds.origins
        column = (
            0 if target is None and len(self.targets) == 1 else checks.position("target", target, list(self.targets))
        )
        errors = (self._outcome.actual - self._outcome.mean)[:, :, horizon - 1, column]
        # Errors overlap only while their origins are less than the horizon apart.
        overlap = -(-horizon // int(np.diff(origins).min())) if len(origins) > 1 else 1
        pair = (errors[checks.position("model", name, self.models)] for name in (first, second))
        return diebold_mariano(next(pair), next(pair), overlap, **options)

    def plot(self, kind: str = "horizon", ax: Axes | None = None, **options: Any) -> Axes:
        """A score by "horizon", the "forecasts" over the series, or the "scores" as bars."""
        from tsplug import plots

        return getattr(plots, PLOTS[checks.choice("kind", kind, list(PLOTS))])(self, ax=ax, **options)

    def __repr__(self) -> str:
        return "\n".join([self.title, self._brief.to_string(line_width=120), *self.notes])

    def _repr_html_(self) -> str:
        return paragraphs([self.title], heading=True) + self._brief.to_html() + paragraphs(self.notes)

    @property
    def title(self) -> str:
        series = "" if self._labelled.ids is None else f" in {len(np.unique(self._folds.series)):,} series"
        return f"Backtest with h = {self.h:,} from {len(self._folds.origins):,} origins{series}"

    @property
    def _brief(self) -> pd.DataFrame:
        return self.leaderboard().filter(regex=r"^(?!pinball_)")

    @property
    def failure_notes(self) -> list[str]:
        """Those of `notes` that point to `failures`."""
        failures, refused, notes = self._outcome.failures, self._labelled.refused, []
        if failures:
            notes.append(
                f"{len(failures):,} of {len(self.models) * len(self._folds.origins):,} folds failed and are left out "
                f"of the scores; see .failures. The first, of {self.models[failures[0].model]}: {failures[0].error}"
            )
        if refused is not None and len(refused):
            notes.append(f"{len(refused):,} series have no fold; see .failures. The first: {refused['reason'].iloc[0]}")
        return notes

    @property
    def _model_notes(self) -> list[str]:
        many, series = self._labelled.ids is not None, self._folds.series
        total = f"{len(np.unique(series)):,} series" if many else f"{np.count_nonzero(self._folds.trains):,} trainings"
        return [
            f"{name}, in {len(owners):,} of {total}: {note}"
            for name, notes in zip(self.models, self._outcome.notes, strict=True)
            for note, owners in by_kind(
                (series.item(fold) if many else fold, note) for fold, own in notes.items() for note in own
            )
        ]

    @property
    def _count_notes(self) -> list[str]:
        """The scores that leave out series. One that counts none is NaN, which says so itself."""
        tested = len(np.unique(self._folds.series))
        if tested == 1:
            return []
        fewest = self.series_counted.where(lambda counts: counts > 0).min().loc[lambda counts: counts < tested]
        listed = [f"{count:,.0f} for {', '.join(each.index)}" for count, each in fewest.groupby(fewest)]
        text = f"Scores leave out the series on which they are infinite or undefined. Of {tested:,} series, they count"
        return [f"{text} {'; '.join(listed)}."] if listed else []

    @cached_property
    def _measures(self) -> dict[str, Array]:
        return scoring.measured(self._outcome, by_horizon=False)

    @property
    def _by_model(self) -> pd.Index:
        return self._index([level for level in self._implied if level == "target"])

    def _fold_keys(self, folds: Indices) -> dict[Any, Any]:
        series, ids = self._folds.series[folds], self._labelled.ids
        keys = {} if ids is None else {name: ids[name].array.take(series) for name in ids}
        return keys | {"origin": self._labelled.times(series, self._folds.origins[folds] - 1).rename("origin")}

    def _index(self, implied: list[str], **inner: Any) -> pd.Index:
        levels = {"model": _labels(self.models), "target": _labels(self.targets), **inner}
        index = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
        return index.droplevel(implied)


def _table(measures: dict[str, np.ndarray], index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame({name: each.ravel() for name, each in measures.items()}, index)


def _labels(names: Any) -> pd.Index:
    return pd.Index(list(names), tupleize_cols=False)
