"""The one forecaster behind every model that learns from windows."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, get_type_hints

import numpy as np

from tsplug import checks
from tsplug.contract.abilities import Abilities
from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History
from tsplug.contract.prediction import OneStep, Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import InputError
from tsplug.plugin_system import registry
from tsplug.windows.coefficients import linear_summary
from tsplug.windows.learners import Learner
from tsplug.windows.samples import Layout, Samples, standardisation, without_gaps
from tsplug.windows.strategies import MAX_DIRECT_MODELS, STRATEGIES, Stage, WindowedState
from tsplug.windows.window import Indices, Names, Window, positions, rows_held_out

LEAST_DEFAULT_WIDTH = 3


@dataclass(frozen=True, kw_only=True)
class WindowedForecaster(Forecaster):
    """Cuts a series into windows, scales them, and turns what is learned from them into forecasts.

    A plugin writes `teach`. The columns of y that are not `targets` are known only in the past; xreg is known ahead.
    """

    abilities: ClassVar[Abilities] = Abilities(multivariate=True, regressors=True, missing=True)

    width: int | None = None  # rows of history; one season by default, and 0 for the regressors alone
    strategy: str = "recursive"
    targets: Names | None = None
    inputs: Names | None = None
    gap: int = 0
    step: int = 1
    stride: int = 1
    scale: bool = True
    seed: int | None = 0

    def __post_init__(self) -> None:
        window = self._window(0 if self.width is None else self.width, 1)
        self.set_checked(
            width=None if self.width is None else window.width,
            strategy=checks.choice("strategy", self.strategy, STRATEGIES),
            scale=checks.flag("scale", self.scale),
            seed=None if self.seed is None else checks.whole_number("seed", self.seed, 0, 2**32 - 1),
            **{name: getattr(window, name) for name in ("targets", "inputs", "gap", "step", "stride")},
        )

    @abstractmethod
    def teach(self, training: Samples, validation: Samples) -> Learner:
        """Train one learner. The validation samples follow the training samples, and are none unless `held_out`."""

    def input_cells(self, layout: Layout) -> Indices:
        """What the learner is given of each window, and in what shape."""
        return layout.flat_cells

    def unpack_learner(self, packed: dict[str, Any]) -> Learner:
        """The learner that was packed: by default, of the class that `teach` is annotated to return."""
        return get_type_hints(self.teach)["return"](**packed)

    @property
    def held_out(self) -> float:
        """The share of the windows, or the number of last rows, kept for validation."""
        return 0

    @property
    def centred(self) -> bool:
        """Whether scaling subtracts the mean, which would give a constant term to a model that must have none."""
        return True

    def can(self) -> Abilities:
        return replace(self.abilities, needs_horizon=self.strategy != "recursive", needs_recent_values=True)

    def target_columns(self, columns: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
        return tuple(columns[place] for place in positions(self.targets, columns))

    def twin(self) -> Forecaster | None:
        """R's conditional-sum-of-squares autoregression, for the linear models that name it as their `r_twin`."""
        if self.r_twin is None or not self.width or (self.strategy, self.gap, self.step) != ("recursive", 0, 1):
            return None
        return registry.model(self.r_twin, order=(self.width, 0, 0), include_mean=self.centred, method="CSS")

    def learn(self, history: History) -> WindowedState:
        layout = self._layout(history)
        self._refuse_unreachable(layout, history, history.horizon or 1)
        stages = self._stages(layout)
        table = np.ascontiguousarray(np.hstack([history.values, history.xreg]))
        origins, skipped = self._complete_origins(table, layout, stages)
        training, validation = self._split(origins, len(table), layout.window.horizon)
        centre, spread = np.zeros(layout.columns), np.ones(layout.columns)
        if self.scale:
            centre, spread = standardisation(table[: validation[0]] if len(validation) else table, self.centred)
            table -= centre
            table /= spread
        learners = [
            self.teach(*(Samples(table, part + ahead, cells, own_layout) for part in (training, validation)))
            for ahead, own_layout, cells in stages
        ]
        return WindowedState(layout, stages, learners, centre, spread, len(training), len(validation), skipped)

    def predict(self, state: WindowedState, history: History, future: Future) -> Array:
        self._refuse_unreachable(state.layout, history, future.h)
        reach = state.layout.window.reach
        if len(history) < reach:
            raise InputError(
                f"The series is too short: {self.text} looks back {reach:,} rows and has {len(history):,}. "
                "Give more history."
            )
        horizon = state.layout.window.horizon
        if self.strategy == "vector" and history.xreg_names and future.h < horizon:
            raise InputError(
                f"{self.text} reads the regressors of all its {horizon:,} steps at once. Forecast {horizon:,} steps, "
                f"or fit it with h={future.h}."
            )
        forecast = state.forecasts(Batch.of_end(history, future), future.h)[0]
        if np.isnan(forecast).any():
            _refuse_recent_gap(history.rows(len(history) - reach, len(history)), state.layout)
        return forecast

    def predict_batch(self, state: WindowedState, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        self._refuse_unreachable(state.layout, histories.panel.rows, h)
        return Prediction(state.forecasts(histories, h))

    def simulate(self, state: WindowedState, history: History, future: Future, innovations: Array) -> Array | None:
        if self.strategy != "recursive" or not set(state.layout.inputs) <= set(state.layout.targets):
            return None
        copies = Batch.of_end(history, future).take(np.zeros(len(innovations), np.intp))
        return state.forecasts(copies, future.h, np.atleast_3d(innovations))

    def one_step(self, state: WindowedState, history: History) -> OneStep:
        return OneStep(state.forecasts(Batch.of_origins(history, range(len(history))), 1)[:, 0])

    def notes(self, state: WindowedState, history: History) -> tuple[str, ...]:
        had = "1 window has a gap and was" if state.skipped == 1 else f"{state.skipped:,} windows have gaps and were"
        return (f"{had} skipped in training.",) if state.skipped else ()

    def describe(self, state: WindowedState, history: History) -> Summary:
        window = state.layout.window
        label = f"{self.name}, width {window.width}, {self.strategy}"
        label += f" for {window.horizon} steps" * (window.horizon > 1)
        maps = [linear for learner in state.learners if (linear := learner.linear()) is not None]
        summary = linear_summary(label, state, maps, history) if maps else Summary(label)
        names = [*map(str, history.columns), *history.xreg_names]
        return replace(
            summary,
            notes=self.notes(state, history),
            details={
                "n_windows": state.windows,
                "n_validation_windows": state.held_out,
                "centre": dict(zip(names, state.centre.tolist(), strict=True)),
                "spread": dict(zip(names, state.spread.tolist(), strict=True)),
            },
        )

    def pack(self, state: WindowedState) -> dict[str, Any]:
        layout = state.layout
        return {
            "size": (layout.window.width, layout.window.horizon),
            "columns": (layout.inputs, layout.targets, layout.regressors, layout.columns),
            "learners": [learner.pack() for learner in state.learners],
            "scaling": (state.centre, state.spread),
            "counts": (state.windows, state.held_out, state.skipped),
        }

    def unpack(self, packed: Any) -> WindowedState:
        layout = Layout(self._window(*packed["size"]), *packed["columns"])
        learners = [self.unpack_learner(each) for each in packed["learners"]]
        return WindowedState(layout, self._stages(layout), learners, *packed["scaling"], *packed["counts"])

    def _window(self, width: int, horizon: int) -> Window:
        return Window(width, horizon, self.gap, self.step, self.stride, self.inputs, self.targets)

    def _layout(self, history: History) -> Layout:
        width = self.width
        if width is None:
            width = max(LEAST_DEFAULT_WIDTH, min(history.period, len(history) // 3))
        if width == 0 and not history.xreg_names:
            raise InputError("With width=0 there is nothing to learn from. Pass regressors as xreg, or a larger width.")
        observed, columns = len(history.columns), len(history.columns) + len(history.xreg_names)
        return Layout(
            self._window(width, 1 if self.strategy == "recursive" else history.horizon or 1),
            tuple(positions(self.inputs, history.columns)) if width else (),
            tuple(positions(self.targets, history.columns)),
            tuple(range(observed, columns)),
            columns,
        )

    def _stages(self, layout: Layout) -> list[Stage]:
        layouts = [layout]
        if self.strategy == "direct":
            steps = checks.whole_number("The direct strategy's h", layout.window.horizon, 1, MAX_DIRECT_MODELS)
            layouts = [layout.single_step(ahead) for ahead in range(steps)]
        return [Stage(ahead, each, self.input_cells(each)) for ahead, each in enumerate(layouts)]

    def _complete_origins(self, table: Array, layout: Layout, stages: list[Stage]) -> tuple[Indices, int]:
        """The origins whose windows have no gap, and the number that have one."""
        window = layout.window
        if len(table) <= window.span:
            raise InputError(
                f"The series is too short: {self.text} needs at least {window.span + 1:,} values and has "
                f"{len(table):,}. Give more data or choose a smaller width."
            )
        origins = window.origins(len(table))
        read = [stage.input_cells.ravel() + stage.ahead * layout.columns for stage in stages]
        complete = origins[without_gaps(table, origins, np.concatenate([*read, layout.target_cells.ravel()]))]
        if len(complete) == 0:
            raise InputError(
                f"Every window of {window.span:,} rows has a missing value. Fill the gaps, or choose a smaller width."
            )
        return complete, len(origins) - len(complete)

    def _split(self, origins: Indices, rows: int, horizon: int) -> tuple[Indices, Indices]:
        """Training and validation origins. No training target lies in the validation period."""
        size = rows_held_out("validation_split", self.held_out, len(origins))
        if size == 0:
            return origins, origins[:0]
        start = origins[-size] if self.held_out < 1 else rows - size
        training, validation = origins[origins + horizon <= start], origins[origins >= start]
        if len(training) == 0 or len(validation) == 0:
            raise InputError(
                f"validation_split={self.held_out:g} leaves {len(training):,} windows to train on and "
                f"{len(validation):,} to validate on. Change it, or give more data."
            )
        return training, validation

    def _refuse_unreachable(self, layout: Layout, history: History, h: int) -> None:
        if self.strategy != "recursive":
            if h > layout.window.horizon:
                raise InputError(
                    f"{self.text} was fitted for a horizon of {layout.window.horizon:,} and cannot forecast {h:,} "
                    f"steps. Fit it with h={h}, or use strategy='recursive'."
                )
        elif h > self.gap + 1 and (past := [history.columns[at] for at in layout.inputs if at not in layout.targets]):
            raise InputError(
                f"The recursive strategy feeds its forecasts back, so every input must be a target or known in "
                f"advance, and {', '.join(map(repr, past))} is neither. Add it to targets, pass it as xreg, or use "
                "strategy='vector' or 'direct'."
            )


def _refuse_recent_gap(recent: History, layout: Layout) -> None:
    names, read = (*recent.columns, *recent.xreg_names), [*layout.inputs, *layout.regressors]
    gaps = np.argwhere(np.isnan(np.hstack([recent.values, recent.xreg])[:, read]))
    if len(gaps):
        row, column = gaps[-1]
        raise InputError(
            f"The forecast reads the last {len(recent):,} rows, and {names[read[column]]!r} is missing in row "
            f"{len(recent) - row:,} from the end. Fill the gap, as interpolate() does, or choose a smaller width."
        )
