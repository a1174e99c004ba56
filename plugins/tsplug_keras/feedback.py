"""Networks that are trained through their own fed-back predictions, with the same layers at every step."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from tsplug import InputError, Layout, checks
from tsplug_keras.feedforward import Conv
from tsplug_keras.forecaster import Network
from tsplug_keras.recurrent import NEEDS_HORIZON, Recurrent
from tsplug_keras.settings import MAX_UNROLLED_STEPS, Shapes

MAX_FED_BACK_STEPS = 200


@dataclass(frozen=True, kw_only=True)
class Feedback(Network):
    """Its input is the window, then a row for each step but the last, whose targets it replaces by its predictions."""

    abilities = NEEDS_HORIZON

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.gap, self.step) != (0, 1) or self.width == 0:
            raise InputError(
                f"{self.name} appends each prediction to its window, so it needs gap=0, step=1 and a width."
            )
        if self.lags or self.rolling_means:
            raise InputError(
                f"{self.name} appends each prediction to its window, so it takes no lags or rolling_means."
            )

    def input_cells(self, layout: Layout) -> Any:
        if set(layout.inputs) != set(layout.targets):
            raise InputError(
                f"{self.name} feeds its predictions back, so its inputs must be its targets. Make the two the same, "
                "and pass what is known in advance as xreg."
            )
        horizon = checks.whole_number(f"For {self.name}, h", layout.window.horizon, 1, MAX_FED_BACK_STEPS)
        window = replace(layout, inputs=layout.targets, window=replace(layout.window, horizon=1)).sequence_cells
        last_known = np.tile(window[-1, : len(layout.targets)], (horizon - 1, 1))
        return np.vstack([window, np.hstack([last_known, layout.cells(np.arange(1, horizon), layout.regressors)])])

    def build(self, shapes: Shapes) -> Any:
        from tsplug_keras.engine import keras

        (rows, features), (horizon, targets) = shapes
        given, width = keras.Input(shapes.inputs, name="window"), rows - horizon + 1
        predict = self.next_row(Shapes((width, features), (1, targets)), horizon)
        steps = [predict(given[:, :width])]
        for row in range(width, rows):
            fed = keras.ops.expand_dims(steps[-1], 1)
            steps.append(predict(keras.ops.concatenate([fed, given[:, row : row + 1, targets:]], -1)))
        return keras.Model(given, keras.ops.stack(steps, 1), name="network")

    def is_plain(self, model: Any) -> bool:
        return True

    @abstractmethod
    def next_row(self, shapes: Shapes, horizon: int) -> Any:
        """A function from the rows that are new, which at first are the whole window, to the next row's targets."""


@dataclass(frozen=True, kw_only=True)
class FeedbackConv(Feedback, Conv):
    """A convolutional network trained through its own predictions, each of which joins its window."""

    strategy: str = "vector"

    def next_row(self, shapes: Shapes, horizon: int) -> Any:
        from tsplug_keras.engine import keras

        stack, window = self.stack(shapes), None

        def predict(new_rows: Any) -> Any:
            nonlocal window
            window = new_rows if window is None else keras.ops.concatenate([window[:, 1:], new_rows], 1)
            return _through(stack, window)

        return predict


@dataclass(frozen=True, kw_only=True)
class FeedbackLstm(Feedback, Recurrent):
    """An LSTM trained through its own predictions, which it reads while carrying its state."""

    strategy: str = "vector"

    def next_row(self, shapes: Shapes, horizon: int) -> Any:
        before, after = self.before(), self.after(shapes.outputs[1])
        unroll = shapes.inputs[0] <= MAX_UNROLLED_STEPS * horizon  # or each step ahead is a loop of its own
        states = dict.fromkeys(self.recurrent_layers("lstm", whole_output=False, return_state=True, unroll=unroll))

        def predict(new_rows: Any) -> Any:
            values = _through(before, new_rows)
            for layer, state in states.items():
                values, *states[layer] = layer(values, initial_state=state)
            return _through(after, values)

        return predict


def _through(layers: list[Any], values: Any) -> Any:
    return reduce(lambda passed, layer: layer(passed), layers, values)
