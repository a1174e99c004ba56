"""What every Keras model shares: its training options, and how it is given its windows."""

import math
from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tsplug import History, InputError, Layout, Samples, Summary, WindowedForecaster, checks
from tsplug_keras.settings import Shapes, TrainerConfig

if TYPE_CHECKING:
    from tsplug import Fit
    from tsplug_keras.graphs import Graph
    from tsplug_keras.learner import TrainedNetwork
    from tsplug_keras.trainers import Trainer

# These treat each weight by itself, so they can update all of a network's weights as one vector.
OPTIMIZERS = ("adam", "adamw", "rmsprop", "sgd", "nadam", "adamax", "adagrad", "adadelta", "lion")
LOSSES = ("mse", "mae", "huber", "log_cosh")
OPTIMIZER_OPTIONS = ("momentum", "weight_decay", "clipvalue", "global_clipnorm")
MAX_EPOCHS = 1_000_000
MAX_BATCH_VALUES = 200_000_000


@dataclass(frozen=True, kw_only=True)
class Network(WindowedForecaster):
    """A windowed forecaster whose learner is a Keras model. A subclass writes `build`."""

    abilities = replace(WindowedForecaster.abilities, thread_safe=True)
    requires = ("keras", "tensorflow")
    extra = "keras"

    epochs: int | None = None  # by default, enough for about 3,000 steps
    batch_size: int = 32
    steps_per_epoch: int | None = None  # by default, one pass over the windows
    shuffle: bool = True
    loss: Any = "mse"  # a name, or a function of (actual, predicted) as in Keras
    optimizer: str = "adam"
    learning_rate: float = 0.001
    momentum: float | None = None
    weight_decay: float | None = None
    clipvalue: float | None = None
    global_clipnorm: float | None = None
    validation_split: float = 0.1  # the share of the last windows, or a number of last rows
    validation_steps: int | None = None
    patience: int | None = None  # stop after this many epochs with no better loss, and keep the best weights
    plateau_patience: int | None = None  # lower the learning rate after this many
    plateau_factor: float = 0.1
    min_learning_rate: float = 0.0
    progress: bool | None = None  # None shows a bar on a terminal only

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("epochs", "steps_per_epoch", "validation_steps", "patience", "plateau_patience"):
            if (count := getattr(self, name)) is not None:
                self.set_checked(**{name: checks.whole_number(name, count, 1, MAX_EPOCHS)})
        for name, high in {"momentum": 1, "weight_decay": 1e6, "clipvalue": 1e30, "global_clipnorm": 1e30}.items():
            if (size := getattr(self, name)) is not None:
                self.set_checked(**{name: checks.number(name, size, 1e-30 if "clip" in name else 0, high)})
        optimizer = self.optimizer.lower() if isinstance(self.optimizer, str) else self.optimizer
        self.set_checked(
            batch_size=checks.whole_number("batch_size", self.batch_size, 1),
            shuffle=checks.flag("shuffle", self.shuffle),
            loss=self.loss if callable(self.loss) else checks.choice("loss", self.loss, LOSSES),
            optimizer=checks.choice("optimizer", optimizer, OPTIMIZERS),
            learning_rate=checks.number("learning_rate", self.learning_rate, 1e-30, 1e30),
            validation_split=checks.number("validation_split", self.validation_split, 0, checks.MAX_ROWS),
            plateau_factor=checks.number("plateau_factor", self.plateau_factor, 0.001, 0.999),
            min_learning_rate=checks.number("min_learning_rate", self.min_learning_rate, 0),
            progress=None if self.progress is None else checks.flag("progress", self.progress),
        )
        if self.momentum is not None and self.optimizer not in ("sgd", "rmsprop"):
            raise InputError(f"{self.optimizer} takes no momentum. Leave it out, or use 'sgd' or 'rmsprop'.")
        if self.clipvalue and self.global_clipnorm:
            raise InputError("clipvalue and global_clipnorm each clip the gradients. Give one of them.")

    @abstractmethod
    def build(self, shapes: Shapes) -> Any:
        """A new Keras model from (rows, features) to horizon x targets values, in any shape."""

    @property
    def architecture(self) -> Hashable:
        """Equal for descriptions that build the same model, which then share their traced functions."""
        shared = {each.name for each in fields(Network)}
        return type(self), *(value for name, value in self.parameters.items() if name not in shared)

    @property
    def units_per_row(self) -> int:
        """The values that the layers compute for each row of a window, which training must keep."""
        return 0

    @property
    def held_out(self) -> float:
        return self.validation_split

    def input_cells(self, layout: Layout) -> Any:
        return layout.sequence_cells

    def trainer_config(self, batch_size: int) -> TrainerConfig:
        given = tuple((name, getattr(self, name)) for name in OPTIMIZER_OPTIONS if getattr(self, name) is not None)
        return TrainerConfig(self.optimizer, given, self.loss, batch_size)

    def new_trainer(self, graph: Graph, config: TrainerConfig) -> Trainer:
        from tsplug_keras.engine import keras, seeded
        from tsplug_keras.trainers import FlatTrainer, KerasTrainer

        precisions = {keras.config.floatx(), *(layer.dtype_policy.name for layer in graph.model.layers)}
        if precisions == {"float32"} and not callable(self.loss) and self.is_plain(graph.model):
            return FlatTrainer(graph, config)
        with seeded(self.seed):
            return KerasTrainer(graph, config, self.build(graph.shapes))

    def is_plain(self, model: Any) -> bool:
        """Whether the model that `build` made may be trained as one vector, on padded batches."""
        from tsplug_keras.inspection import is_plain_stack

        return is_plain_stack(model)

    def teach(self, training: Samples, validation: Samples) -> TrainedNetwork:
        from tsplug_keras.engine import seeded
        from tsplug_keras.graphs import Weights, graph_for
        from tsplug_keras.inspection import fingerprint
        from tsplug_keras.learner import TrainedNetwork
        from tsplug_keras.training import train

        shapes = Shapes(training.input_cells.shape, training.layout.target_cells.shape)
        rows, features = shapes.inputs
        if (values := min(self.batch_size, len(training)) * rows * (features + self.units_per_row)) > MAX_BATCH_VALUES:
            raise InputError(
                f"A batch has {values:,} values in its windows and layers; the limit is {MAX_BATCH_VALUES:,}. "
                "Lower batch_size or width, or choose smaller layers."
            )
        with seeded(self.seed):
            model = self.build(shapes)
            start, graph = Weights.of(model), graph_for((self.architecture, fingerprint(model)), model, shapes)
        return TrainedNetwork(graph, *train(self, graph, start, training, validation))

    def describe(self, state: Any, history: History) -> Summary:
        summary, learners = super().describe(state, history), state.learners
        first, curves = learners[0], np.vstack([each.curves for each in learners])
        count = sum(math.prod(each.shape) for each in first.graph.model.weights) * len(learners)
        steps = {"step": np.repeat(np.arange(len(learners)) + 1, [len(each.curves) for each in learners])}
        losses = (steps if len(learners) > 1 else {}) | {
            "epoch": np.concatenate([np.arange(len(each.curves)) + 1 for each in learners]),
            **dict(zip(("loss", "val_loss", "learning_rate"), curves.T, strict=True)),
        }
        weights = {
            f"h{step}:" * (len(learners) > 1) + name: value
            for step, learner in enumerate(learners, 1)
            for name, value in learner.named_weights().items()
        }
        layers = first.layer_table()
        return replace(
            summary,
            label=f"{summary.label}, {count:,} parameters",
            text=summary.text if summary.coef else f"{layers}\n\n{self._final_losses(learners)}",
            details={**summary.details, "n_parameters": count, "losses": losses, "weights": weights, "layers": layers},
        )

    def pack_parameters(self) -> dict[str, Any]:
        if callable(self.loss):
            raise InputError(f"A loss of your own is code, and cannot be saved. Use {', '.join(LOSSES)}, or pickle.")
        return self.parameters

    def unpack_learner(self, packed: dict[str, Any]) -> TrainedNetwork:
        from tsplug_keras import storage
        from tsplug_keras.learner import TrainedNetwork

        return TrainedNetwork.of(storage.loads(packed.pop("network")), **packed)

    def _final_losses(self, learners: list[TrainedNetwork]) -> str:
        loss, validation = np.mean([each.curves[each.kept_epoch - 1, :2] for each in learners], axis=0)
        first = learners[0]
        kept = f"Epoch {first.kept_epoch:,} of {len(first.curves):,}"
        which = kept if len(learners) == 1 else f"Mean of {len(learners):,} networks like this, one a step"
        validated = "" if math.isnan(validation) else f", validation loss {validation:.4g}"
        return f"{which}: loss {loss:.4g}{validated}" + " (in scaled units)" * self.scale


def networks(fit: Fit) -> list[Any]:
    """Copies of a fit's Keras models: one, or one for each step of a direct fit. They work in scaled units."""
    if not isinstance(fit.model, Network):
        raise InputError(f"{fit.model.name} is not a keras model. Pass the fit of one.")
    return [learner.copy_of_model() for learner in fit.state.learners]
