"""Which rows each fold trains on, and where it forecasts from. An origin is the number of rows known at it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from tsplug import checks
from tsplug.errors import InputError, PluginError
from tsplug.forecaster import Forecaster

MOST_FOLDS_BY_DEFAULT = 100
MAX_FORECASTS = 100_000_000  # origins times steps, for one series


@dataclass(frozen=True)
class Plan:
    h: int
    initial: int | None
    step: int
    folds: int | None
    window: int | str  # rows, "expanding" or "sliding"
    refit: int  # origins from one training to the next
    levels: tuple[float, ...]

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

    def origins(self, rows: int) -> range:
        if self.folds is None:
            default = self.window if isinstance(self.window, int) else self._default_initial(rows)
            origins = range(self.initial or default, rows, self.step)
            if not origins:
                raise InputError(
                    f"The series is too short: the first fold trains on {origins.start:,} rows, which leaves none of "
                    f"its {rows:,} to forecast. Lower initial, or give more data."
                )
        else:
            origins = range(rows - self.h - (self.folds - 1) * self.step, rows - self.h + 1, self.step)
            if origins.start < 1:
                raise InputError(
                    f"The series is too short: {self.folds:,} folds of {self.h:,} steps, {self.step:,} apart, leave "
                    f"none of its {rows:,} rows to train on. Ask for fewer folds, or give more data."
                )
        if len(origins) * self.h > MAX_FORECASTS:
            raise InputError(
                f"{len(origins):,} origins of {self.h:,} steps pass the limit of {MAX_FORECASTS:,} forecasts. "
                "Raise step or initial, or lower h."
            )
        return origins

    def span(self, origins: range) -> int:
        """The most rows that a fold trains on."""
        if isinstance(self.window, int):
            return self.window
        return origins.start if self.window == "sliding" else origins.stop

    def _default_initial(self, rows: int) -> int:
        return max((rows + 1) // 2, rows - MOST_FOLDS_BY_DEFAULT * self.step)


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
    if not isinstance(model, Forecaster):
        raise InputError(
            f'A model is needed, such as tsplug.model("ets"), not the {type(model).__name__} {model!r:.60}.'
        )
    if reason := model.unavailable():
        raise PluginError(f"{model.name} cannot run. {reason}")
    return model


def shared_targets(models: Mapping[Hashable, Forecaster], columns: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
    """The columns that every model forecasts, which are those that are scored."""
    first, *others = (model.target_columns(columns) for model in models.values())
    if shared := tuple(column for column in first if all(column in each for each in others)):
        return shared
    raise InputError("The models have no target column in common. Give them the same targets.")
