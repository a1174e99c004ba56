"""Which rows each fold trains on, and where it forecasts from. An origin is the number of rows known at it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsplug import checks
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.panel import Indices, positions_within
from tsplug.errors import InputError
from tsplug.plugin_system import registry
from tsplug.running.folds import Folds

MOST_FOLDS_BY_DEFAULT = 100
MAX_FORECASTS = 100_000_000  # origins times steps


@dataclass(frozen=True)
class Plan:
    h: int
    initial: int | None
    step: int
    folds: int | None
    window: int | str  # rows, "expanding" or "sliding"
    refit: int  # origins from one training to the next
    levels: tuple[float, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, h: Any, initial: Any, step: Any, folds: Any, window: Any, refit: Any, level: Any) -> Plan:
        if initial is not None and folds is not None:
            raise InputError("initial and folds each say where the backtest starts. Give one of them.")
        if window is None or isinstance(window, str):
            window = checks.choice("window (or a number of rows)", window or "expanding", ("expanding", "sliding"))
        else:
            window = checks.whole_number("window", window, 1)
        if isinstance(refit, str):
            refit = checks.choice("refit (or a number of origins)", refit, ("always", "never")) == "always"
        return cls(
            checks.horizon(h),
            None if initial is None else checks.whole_number("initial", initial, 1),
            checks.whole_number("step", step, 1),
            None if folds is None else checks.whole_number("folds", folds, 1),
            window,
            checks.whole_number("refit", int(refit) if isinstance(refit, bool) else refit) or checks.MAX_ROWS,
            checks.levels(level),
        )

    def within(self, lengths: Indices) -> Plan:
        """The plan without the steps that lie past the end of the series from every origin."""
        starts, counts = self._first_origins(lengths)
        reach = int((lengths - starts).max(where=counts > 0, initial=0))
        if not 0 < reach < self.h:
            return self
        note = f"The data end {reach:,} steps after the first origin, so h is {reach:,}, not {self.h:,}."
        return replace(self, h=reach, notes=(note,))

    def folds_of(self, lengths: Indices) -> Folds:
        """The folds of series of these lengths. One that is too short has none."""
        starts, counts = self._first_origins(lengths)
        if (total := int(counts.sum())) * self.h > MAX_FORECASTS:
            raise InputError(
                f"{total:,} origins of {self.h:,} steps pass the limit of {MAX_FORECASTS:,} forecasts. "
                "Raise step or initial, ask for a few folds, or lower h."
            )
        series, number = np.arange(len(lengths)).repeat(counts), positions_within(counts)
        origins = starts[series] + number * self.step
        named = {"expanding": origins, "sliding": starts[series]}
        span = named[self.window] if isinstance(self.window, str) else self.window
        return Folds(series, np.maximum(0, origins - span), origins, number % self.refit == 0)

    def too_short(self, rows: int) -> str:
        """Why a series of that length has no fold."""
        if self.folds is None:
            return (
                f"The series is too short: the first fold trains on {self._first_origins(np.array(rows))[0]:,} rows, "
                f"which leaves none of its {rows:,} to forecast. Lower initial, or give more data."
            )
        return (
            f"The series is too short: {self.folds:,} folds of {self.h:,} steps, {self.step:,} apart, leave none of "
            f"its {rows:,} rows to train on. Ask for fewer folds, or give more data."
        )

    def _first_origins(self, lengths: Indices) -> tuple[Indices, Indices]:
        """Each series' first origin, and its number of origins."""
        if self.folds is not None:
            starts = lengths - self.h - (self.folds - 1) * self.step
            return starts, np.where(starts > 0, self.folds, 0)
        if initial := self.initial or (isinstance(self.window, int) and self.window):
            starts = np.full_like(lengths, initial)
        else:
            starts = np.maximum((lengths + 1) // 2, lengths - MOST_FOLDS_BY_DEFAULT * self.step)
        return starts, np.maximum(0, -((starts - lengths) // self.step))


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
