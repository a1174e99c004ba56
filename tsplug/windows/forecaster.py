"""The one forecaster behind every model that learns from windows."""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import astuple, dataclass, replace
from typing import Any, ClassVar, get_type_hints

import numpy as np

from tsplug import checks
from tsplug.contract.abilities import Abilities
from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History
from tsplug.contract.panel import Indices, weighted_median_place
from tsplug.contract.prediction import OneStep, Prediction
from tsplug.contract.summary import Summary
from tsplug.errors import InputError
from tsplug.plugin_system import registry
from tsplug.windows.calendar import usual_cycles
from tsplug.windows.coefficients import linear_summary
from tsplug.windows.features import Features, usual_lags, usual_means, usual_width
from tsplug.windows.learners import Learner
from tsplug.windows.origins import Origins, training_origins
from tsplug.windows.parameters import WindowedSpec
from tsplug.windows.samples import Layout, Samples
from tsplug.windows.strategies import MAX_DIRECT_MODELS, Stage, WindowedState
from tsplug.windows.tables import TrainingTable, pooled_table, scaled_alone, unscaled_table
from tsplug.windows.window import positions


@dataclass(frozen=True, kw_only=True)
class WindowedForecaster(WindowedSpec):
    """Cuts a series into windows, scales them, and turns what is learned from them into forecasts.

    A plugin writes `teach`. The columns of y that are not `targets` are known only in the past; xreg is known ahead.
    """

    abilities: ClassVar[Abilities] = Abilities(multivariate=True, regressors=True, missing=True)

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

    @property
    def tree_based(self) -> bool:
        """Whether the learner only compares inputs with thresholds, so that a weekday can be one number."""
        return False

    def can(self) -> Abilities:
        needs_horizon = self.strategy != "recursive"
        return replace(self.abilities, needs_horizon=needs_horizon, needs_recent_values=True, pooled=self.pooled)

    def target_columns(self, columns: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
        return tuple(columns[place] for place in positions(self.targets, columns))

    def twin(self) -> Forecaster | None:
        """R's conditional-sum-of-squares autoregression, for the linear models that name it as their `r_twin`."""
        if self.r_twin is None or not self.width or (self.strategy, self.gap, self.step) != ("recursive", 0, 1):
            return None
        if self.pooled or self.rolling_means or self.calendar:
            return None
        return registry.model(self.r_twin, order=(self.width, 0, 0), include_mean=self.centred, method="CSS")

    def learn(self, history: History) -> WindowedState:
        if self.pooled:
            return self.learn_many(Batch.of_origins(history, [len(history)]))
        layout, features, stages = self._plan(history)
        values = unscaled_table(history, layout, features)
        origins = self._origins(values, np.array([0, len(values)]), layout, stages)
        rows = origins.validation[0] if len(origins.validation) else len(values)
        table = scaled_alone(values, layout, features, rows if self.scale else None)
        return self._trained(table, origins, layout, features, stages)

    def learn_many(self, histories: Batch) -> WindowedState:
        """The series of the frequency that has most rows. In the others, a lag would mean something else."""
        frequencies, kinds = np.unique(histories.frequencies, return_inverse=True)
        usual = frequencies[np.bincount(kinds, histories.lengths).argmax()]
        histories = histories.take(np.flatnonzero(histories.frequencies == usual))
        layout, features, stages = self._plan(histories[weighted_median_place(histories.lengths)])
        table = pooled_table(histories, layout, features)
        return self._trained(table, self._origins(table.values, table.edges, layout, stages), layout, features, stages)

    def predict(self, state: WindowedState, history: History, future: Future) -> Array:
        self._refuse_unreachable(state.layout, history, future.h)
        if (frequency := state.features.pooled_frequency) and history.frequency != frequency:
            raise InputError(
                f"The series has the frequency {history.frequency:g}, and {self.text} was trained on series of "
                f"{frequency:g}. Forecast each kind apart, or give them all one frequency=."
            )
        reach = state.layout.window.reach
        if len(history) < reach and not self.pooled:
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
            _refuse_recent_gap(history.rows(max(0, len(history) - reach), len(history)), state.layout, self._smaller)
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
        short = (
            f"{state.short:,} of the {state.series:,} series gave no window to train on. Their forecasts come from "
            "what the others taught."
        )
        return (f"{had} skipped in training.",) * bool(state.skipped) + (short,) * bool(state.short)

    def describe(self, state: WindowedState, history: History) -> Summary:
        window = state.layout.window
        rows = f"{len(window.lags)} lags up to {window.width}" if window.lags else f"width {window.width}"
        label = f"{self.name}, {rows}, {self.strategy}"
        label += f" for {window.horizon} steps" * (window.horizon > 1)
        label += f", pooled over {state.series:,} series" * self.pooled
        maps = [linear for learner in state.learners if (linear := learner.linear()) is not None]
        summary = linear_summary(label, state, maps, history) if maps else Summary(label)
        names = state.features.names(history, state.layout.targets)
        return replace(
            summary,
            notes=self.notes(state, history),
            details={
                "n_windows": state.windows,
                "n_validation_windows": state.held_out,
                "lags": (-window.input_rows[::-1]).tolist(),
                "rolling_means": list(state.features.rolling_means),
                "calendar": list(state.features.calendar),
                "centre": dict(zip(names, state.centre.tolist(), strict=True)),
                "spread": dict(zip(names, state.spread.tolist(), strict=True)),
            },
        )

    def pack(self, state: WindowedState) -> dict[str, Any]:
        layout = state.layout
        return {
            "size": (layout.window.width, layout.window.horizon, layout.window.lags),
            "columns": (layout.inputs, layout.targets, layout.regressors, layout.columns, layout.means),
            "learners": [learner.pack() for learner in state.learners],
            "scaling": (state.centre, state.spread),
            "counts": (state.windows, state.held_out, state.skipped),
            "features": astuple(state.features),
            "series": (state.series, state.short),
        }

    def unpack(self, packed: Any) -> WindowedState:
        layout = Layout(self._window(*packed["size"]), *packed["columns"])
        learners = [self.unpack_learner(each) for each in packed["learners"]]
        added = Features(*packed.get("features", ())), *packed.get("series", ())
        return WindowedState(layout, self._stages(layout), learners, *packed["scaling"], *packed["counts"], *added)

    def _plan(self, history: History) -> tuple[Layout, Features, list[Stage]]:
        """What is left to "auto" is chosen for `history`."""
        lags = self.lags if self.lags != "auto" else None if self._has_own_rows else usual_lags(history)
        width = lags[-1] if lags else usual_width(history) if self.width is None else self.width
        features = Features(
            (usual_means(history) if self.rolling_means == "auto" else self.rolling_means or ()) if width else (),
            usual_cycles(history) if self.calendar == "auto" else self.calendar or (),
            self.tree_based,
            self.pooled and self.scale,
            self.centred,
            history.frequency if self.pooled else None,
        )
        if width == 0 and not (history.xreg_names or features.calendar):
            raise InputError("With width=0 there is nothing to learn from. Pass regressors as xreg, or a larger width.")
        observed, targets = len(history.columns), tuple(positions(self.targets, history.columns))
        known = observed + len(history.xreg_names) + len(features.known_ahead())
        columns = known + len(targets) * len(features.rolling_means)
        layout = Layout(
            self._window(width, 1 if self.strategy == "recursive" else history.horizon or 1, lags),
            tuple(positions(self.inputs, history.columns)) if width else (),
            targets,
            tuple(range(observed, known)),
            columns,
            tuple(range(known, columns)),
        )
        self._refuse_unreachable(layout, history, history.horizon or 1)
        return layout, features, self._stages(layout)

    def _stages(self, layout: Layout) -> list[Stage]:
        layouts = [layout]
        if self.strategy == "direct":
            steps = checks.whole_number("The direct strategy's h", layout.window.horizon, 1, MAX_DIRECT_MODELS)
            layouts = [layout.single_step(ahead) for ahead in range(steps)]
        return [Stage(ahead, each, self.input_cells(each)) for ahead, each in enumerate(layouts)]

    def _origins(self, table: Array, edges: Indices, layout: Layout, stages: list[Stage]) -> Origins:
        span, longest = layout.window.span, int(np.diff(edges).max())
        if longest <= span and (len(edges) == 2 or longest < span):
            raise InputError(
                f"The {'series' if len(edges) == 2 else 'longest series'} is too short: {self.text} needs at least "
                f"{span + 1:,} values and has {longest:,}. Give more data or choose {self._smaller}."
            )
        read = [stage.input_cells.ravel() + stage.ahead * layout.columns for stage in stages]
        cells = np.concatenate([*read, layout.target_cells.ravel()])
        return training_origins(table, edges, layout.window, cells, self.held_out)

    def _trained(
        self, table: TrainingTable, origins: Origins, layout: Layout, features: Features, stages: list[Stage]
    ) -> WindowedState:
        parts, own = (origins.training, origins.validation), (table.edges, table.own_spreads)
        learners = [
            self.teach(*(Samples(table.values, part + ahead if ahead else part, cells, each, *own) for part in parts))
            for ahead, each, cells in stages
        ]
        counts = (
            len(origins.training),
            len(origins.validation),
            origins.skipped,
            features,
            len(table.edges) - 1,
            origins.short,
        )
        return WindowedState(layout, stages, learners, table.centre, table.spread, *counts)

    def _refuse_unreachable(self, layout: Layout, history: History, h: int) -> None:
        if self.strategy != "recursive":
            if h > layout.window.horizon:
                raise InputError(
                    f"{self.text} was fitted for a horizon of {layout.window.horizon:,} and cannot forecast {h:,} "
                    f"steps. Fit it with h={h}, or use strategy='recursive'."
                )
        elif h > self.gap + (layout.window.lags or (1,))[0] and (
            past := [history.columns[at] for at in layout.inputs if at not in layout.targets]
        ):
            raise InputError(
                f"The recursive strategy feeds its forecasts back, so every input must be a target or known in "
                f"advance, and {', '.join(map(repr, past))} is neither. Add it to targets, pass it as xreg, or use "
                "strategy='vector' or 'direct'."
            )


def _refuse_recent_gap(recent: History, layout: Layout, smaller: str) -> None:
    names = (*recent.columns, *recent.xreg_names)
    read = [*layout.inputs, *range(len(recent.columns), len(names))]
    gaps = np.argwhere(np.isnan(np.hstack([recent.values, recent.xreg])[:, read]))
    if len(gaps):
        row, column = gaps[-1]
        raise InputError(
            f"The forecast reads the last {len(recent):,} rows, and {names[read[column]]!r} is missing in row "
            f"{len(recent) - row:,} from the end. Fill the gap, as interpolate() does, or choose {smaller}."
        )
