"""The one training loop. TensorFlow runs many steps at a call; progress, stopping and Ctrl-C come between calls."""

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug import Array, FitError, Samples, progress_bar
from tsplug_keras.graphs import Graph, Weights
from tsplug_keras.trainers import Trainer

if TYPE_CHECKING:
    from tsplug_keras.forecaster import Network

Indices = NDArray[np.int64]

STEPS_BY_DEFAULT = 3_000
EPOCHS_BY_DEFAULT = (10, 1_000)
MAX_STEPS_IN_A_CALL = 500
WORK_IN_A_CALL = 2_000_000_000  # weights times rows of input: a few tenths of a second
VALUES_IN_A_CALL = 1_000_000
PROBED_WINDOWS = 256
DIVERGED = 100  # times the loss of the untrained network
PLATEAU_MIN_DELTA = 1e-4  # as in Keras's ReduceLROnPlateau


class TrainingResult(NamedTuple):
    weights: Weights
    curves: Array  # (epochs, 3): loss, validation loss and learning rate
    kept_epoch: int


def train(options: Network, graph: Graph, start: Weights, training: Samples, validation: Samples) -> TrainingResult:
    batches, name = Batches(options, graph, training, len(validation)), options.text
    epochs = options.epochs or int(np.clip(math.ceil(STEPS_BY_DEFAULT / batches.steps), *EPOCHS_BY_DEFAULT))
    most_validated = (options.validation_steps or len(validation)) * options.batch_size
    validate = _scorer(graph, validation, most_validated, batches.size)
    probe = _scorer(graph, training, PROBED_WINDOWS, batches.size)
    stopping, plateau = Patience(options.patience, 0), Patience(options.plateau_patience, PLATEAU_MIN_DELTA)
    config, rate, curves, best = options.trainer_config(batches.size), options.learning_rate, [], None
    with (
        graph.trainer(config, lambda: options.new_trainer(graph, config)) as trainer,
        progress_bar(f"Training {options.name}", epochs * batches.steps, options.progress) as advance,
    ):
        trainer.restart(start)
        untrained = probe(trainer)
        trainer.restart(start)  # a layer may draw random numbers outside training too
        if not trainer.own_rate:
            trainer.optimizer.learning_rate = rate
        for epoch in range(1, epochs + 1):
            loss = batches.run_epoch(trainer, advance)
            rate = float(trainer.optimizer.learning_rate) if trainer.own_rate else rate
            curves.append((loss, validate(trainer) if len(validation) else math.nan, rate))
            watched = curves[-1][1 if len(validation) else 0]
            if not math.isfinite(loss + watched):
                raise _diverged(name, f"is {loss + watched} in epoch {epoch:,}")
            if plateau.runs_out(watched) and rate > options.min_learning_rate:
                trainer.optimizer.learning_rate = rate = max(rate * options.plateau_factor, options.min_learning_rate)
            if stopping.runs_out(watched):
                break
            if options.patience and stopping.waited == 0:
                best = trainer.weights, epoch
        weights, kept_epoch = best or (trainer.final_weights(), epochs)
        trainer.restart(weights)
        if not (trained := probe(trainer)) <= DIVERGED * abs(untrained):
            raise _diverged(name, f"rose from {untrained:.3g} to {trained:.3g}")
    return TrainingResult(weights, np.array(curves), kept_epoch)


class Patience:
    """Counts the epochs since a loss last fell, as Keras's callbacks do."""

    def __init__(self, limit: int | None, min_delta: float) -> None:
        self._limit, self._min_delta = limit, min_delta
        self._best, self.waited = math.inf, 0

    def runs_out(self, loss: float) -> bool:
        self.waited += 1
        if loss < self._best - self._min_delta:
            self._best, self.waited = loss, 0
        elif self.waited == self._limit:
            self.waited = 0
            return True
        return False


class Batches:
    """The training samples in batches, gathered from the series a few at a time."""

    def __init__(self, options: Network, graph: Graph, samples: Samples, held_out: int) -> None:
        count, shape = len(samples), graph.shapes.inputs
        # Rounding up lets series of similar lengths share a traced step.
        self.size = min(options.batch_size, 2 ** math.ceil(math.log2(max(count, held_out))))
        self.steps = options.steps_per_epoch or math.ceil(count / self.size)
        self._samples, self._graph = samples, graph
        self._each_epoch = self.steps * self.size if options.steps_per_epoch else count
        self._passes, self._waiting = _passes(count, options.shuffle, options.seed), np.empty(0, np.int64)
        by_work = WORK_IN_A_CALL // (self.size * shape[0] * sum(graph.sizes))
        by_memory = VALUES_IN_A_CALL // (self.size * (math.prod(shape) + math.prod(graph.shapes.outputs)))
        self._each_call = self.size * max(1, min(MAX_STEPS_IN_A_CALL, by_work, by_memory))

    def run_epoch(self, trainer: Trainer, advance: Callable[[int], None]) -> float:
        """The mean loss of the epoch's samples, each as it was when its batch was taken."""
        total = 0.0
        for first in range(0, self._each_epoch, self._each_call):
            indices = self._next(min(self._each_call, self._each_epoch - first))
            total += trainer.train(*_take(self._graph, self._samples, indices))
            advance(math.ceil(len(indices) / self.size))
            if not math.isfinite(total):
                break
        return total / self._each_epoch

    def _next(self, count: int) -> Indices:
        while len(self._waiting) < count:
            self._waiting = np.concatenate([self._waiting, next(self._passes)])
        indices, self._waiting = self._waiting[:count], self._waiting[count:]
        return indices


def _passes(count: int, shuffle: bool, seed: int | None) -> Iterator[Indices]:
    random = np.random.default_rng(seed)
    while True:
        yield random.permutation(count) if shuffle else np.arange(count)


def _take(graph: Graph, samples: Samples, indices: Indices) -> tuple[Array, Array]:
    inputs, targets = samples.take(indices, graph.dtype)
    return inputs.reshape(-1, *graph.shapes.inputs), targets


def _scorer(graph: Graph, samples: Samples, most: int, batch_size: int) -> Callable[[Trainer], float]:
    """The mean loss of the samples, or of the same `most` of them each time."""
    indices, size = np.arange(len(samples)), batch_size * max(1, graph.batch_to_predict // batch_size)
    if most < len(indices):
        indices = np.sort(np.random.default_rng(0).choice(len(indices), most, replace=False))
    chunks = np.split(indices, range(size, len(indices), size))
    return lambda trainer: sum(trainer.evaluate(*_take(graph, samples, chunk)) for chunk in chunks) / len(indices)


def _diverged(name: str, what: str) -> FitError:
    return FitError(
        f"Training {name} diverged: the loss {what}. Lower learning_rate, set clipvalue, or keep scale=True."
    )
