"""Which rows each fold trains on, and where it forecasts from. An origin is the number of rows known at it."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.backtesting.dates import Date, rows_known, steps_in
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.panel import Indices, positions_within
from tsplug.data.spans import Spans
from tsplug.errors import InputError
from tsplug.plugin_system import registry
from tsplug.running.outputs import Folds
from tsplug.running.pools import Pool

MOST_FOLDS_BY_DEFAULT = 100
MAX_FORECASTS = 100_000_000  # origins times steps
NO_CUTOFF_INSIDE = "No cut-off has some of the series' {:,} rows before it and some after."


class Schedule(NamedTuple):
    """The arguments of a backtest that say when it forecasts, as the user gave them."""

    h: Any
    initial: Any
    step: Any
    folds: Any
    cutoffs: Any
    window: Any
    refit: Any


@dataclass(frozen=True, eq=False)
class Plan:
    h: int
    folds: Folds  # of the series that have any
    refit: int  # origins from one training to the next
    too_short: str  # why a series has no fold, with a place for its length
    notes: tuple[str, ...]
    pools: list[Pool]  # the trainings of a pooled model

    @classmethod
    def of(cls, given: Schedule, spans: Spans, pooled: bool = False) -> Plan:
        """For `pooled` models or a hierarchy, rows are counted on the table's times, which cuts all series alike."""
        starting = [name for name in ("initial", "folds", "cutoffs") if getattr(given, name) is not None]
        if len(starting) > 1:
            raise InputError(f"{' and '.join(starting)} each say where the backtest starts. Give one of them.")
        h, window = checks.horizon(steps_in(spans, "The horizon h", given.h)), _window(given.window, spans)
        step = checks.whole_number("step", steps_in(spans, "step", given.step), 1)
        refit = _refit(given.refit)
        known = None
        if given.cutoffs is not None:
            known = _rows_at(given.cutoffs, spans)
        elif pooled:
            table = spans.as_one()
            lasts = _evenly_spaced(given, table, h, step, window).rows - 1
            _refuse_too_many(len(lasts) * len(spans.lengths), 1)
            known = np.array([spans.rows_through(table.time_of(0, row)) for row in lasts.tolist()], np.intp)
            known = known.reshape(len(lasts), len(spans.lengths)).T
        if known is None:
            origins = _evenly_spaced(given, spans, h, step, window)
        else:
            # Several cut-offs can fall within one step of a series, and then make one fold.
            fits = (known > 0) & (known < spans.lengths[:, None]) & (np.diff(known, prepend=0) != 0)
            origins = _Origins(np.nonzero(fits)[0], known[fits], NO_CUTOFF_INSIDE)
        series, rows, notes = origins.series, origins.rows, origins.notes
        if 0 < (reach := int((spans.lengths[series] - rows).max(initial=0))) < h:
            notes += (f"The data end {reach:,} steps after the first origin, so h is {reach:,}, not {h:,}.",)
            h = reach
        _refuse_too_many(len(rows), h)
        number = positions_within(np.bincount(series))
        named = {"expanding": rows, "sliding": rows[np.arange(len(rows)) - number]}
        span = named[window] if isinstance(window, str) else window
        folds = Folds(series, np.maximum(0, rows - span), rows, number % refit == 0)
        pools = _pools(known, np.nonzero(fits)[1], spans.lengths, window, refit) if pooled and known is not None else []
        return cls(h, folds, refit, origins.too_short, notes, pools)


class _Origins(NamedTuple):
    series: Indices
    rows: Indices
    too_short: str  # with a place for the length of the series
    notes: tuple[str, ...] = ()


def _evenly_spaced(given: Schedule, spans: Spans, h: int, step: int, window: int | str) -> _Origins:
    lengths, stops, folds = spans.lengths, spans.lengths, None
    if given.folds is not None:
        folds, stops = checks.whole_number("folds", given.folds, 1), lengths - h + 1
        starts = lengths - h - (folds - 1) * step
        too_short = (
            f"The series is too short: {folds:,} folds of {h:,} steps, {step:,} apart, leave none of "
            "its {:,} rows to train on. Ask for fewer folds, or give more data."
        )
    elif isinstance(given.initial, Date):
        starts, too_short = rows_known(spans, "initial", given.initial), NO_CUTOFF_INSIDE
    elif given.initial is not None or isinstance(window, int):
        initial = checks.whole_number("initial", window if given.initial is None else given.initial, 1)
        starts = np.full_like(lengths, initial)
        too_short = (
            f"The series is too short: the first fold trains on {initial:,} rows, "
            "which leaves none of its {:,} to forecast. Lower initial, or give more data."
        )
    else:
        starts = np.maximum((lengths + 1) // 2, lengths - MOST_FOLDS_BY_DEFAULT * step)
        too_short = "The series is too short: it has {:,} row. Give more data."
    starts = np.where(starts > 0, starts, (starts - 1) % step + 1)  # a short or late series has the origins that fit
    counts, notes = np.maximum(0, -((starts - stops) // step)), []
    if folds and (fewer := np.count_nonzero((counts > 0) & (counts < folds))):
        if len(lengths) == 1:
            raise InputError(too_short.format(lengths.item()))
        notes.append(f"{fewer:,} series are too short for {folds:,} folds, and have those that fit.")
    _refuse_too_many(int(counts.sum()), 1)
    series = np.arange(len(lengths)).repeat(counts)
    return _Origins(series, starts[series] + positions_within(counts) * step, too_short, tuple(notes))


def _rows_at(cutoffs: Any, spans: Spans) -> Indices:
    """The rows that are known, as (series, cut-offs in order)."""
    listed = list(cutoffs) if pd.api.types.is_list_like(cutoffs) else [cutoffs]
    if not listed:
        raise InputError("cutoffs is empty. Give the last time that each fold may train on.")
    _refuse_too_many(len(listed) * len(spans.lengths), 1)
    return np.sort(np.column_stack([rows_known(spans, "A cut-off", each) for each in listed]))


def _pools(known: Indices, cutoff_of_fold: Indices, lengths: Indices, window: int | str, refit: int) -> list[Pool]:
    """A training at every `refit`-th cut-off, on each series that has rows by then, whether or not it has a fold."""
    named = {"expanding": checks.MAX_ROWS, "sliding": int(known[:, :1].max(initial=1))}
    span = named[window] if isinstance(window, str) else window
    pools = []
    for cutoff in np.unique(pool_of_fold := cutoff_of_fold // refit * refit).tolist():
        firsts, origins = np.maximum(0, known[:, cutoff] - span), np.minimum(known[:, cutoff], lengths)
        series = np.flatnonzero(origins > firsts)
        training = Folds(series, firsts[series], origins[series], np.ones(len(series), bool))
        pools.append(Pool(training, np.flatnonzero(pool_of_fold == cutoff)))
    return pools


def _window(window: Any, spans: Spans) -> int | str:
    if window is None or (isinstance(window, str) and not window[:1].isdigit()):
        return checks.choice("window (or a number of rows)", window or "expanding", ("expanding", "sliding"))
    return checks.whole_number("window", steps_in(spans, "window", window), 1)


def _refit(refit: Any) -> int:
    if isinstance(refit, str):
        refit = checks.choice("refit (or a number of origins)", refit, ("always", "never")) == "always"
    return checks.whole_number("refit", int(refit) if isinstance(refit, bool) else refit) or checks.MAX_ROWS


def _refuse_too_many(origins: int, h: int) -> None:
    if origins * h > MAX_FORECASTS:
        raise InputError(
            f"The forecasts from {origins:,} origins pass the limit of {MAX_FORECASTS:,}. "
            "Raise step or initial, ask for a few folds, or lower h."
        )


def named_models(model: Any) -> dict[Hashable, Forecaster]:
    """One model, a list or a dict of them, by the names that the results will show."""
    if isinstance(model, Mapping):
        named = dict(model)
    else:
        listed = list(model) if isinstance(model, list | tuple) else [model]
        texts = [usable_model(each).text.removesuffix("()") for each in listed]
        if repeated := [text for text, count in Counter(texts).items() if count > 1]:
            raise InputError(f"The model {repeated[0]} is listed twice. Pass a dict, with a name for each.")
        named = dict(zip(texts, listed, strict=True))
    if not named:
        raise InputError("There is no model to backtest. Pass at least one.")
    return {name: usable_model(each) for name, each in named.items()}


def usable_model(model: Any) -> Forecaster:
    """Refuse at once what would fail on every fold or series."""
    model = registry.described(model)
    registry.require_engine(model)
    return model


def shared_targets(models: Mapping[Hashable, Forecaster], columns: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
    """The columns that every model forecasts, which are those that are scored."""
    first, *others = (model.target_columns(columns) for model in models.values())
    if shared := tuple(column for column in first if all(column in each for each in others)):
        return shared
    raise InputError("The models have no target column in common. Give them the same targets.")
