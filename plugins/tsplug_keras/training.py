"""The one training loop. TensorFlow runs many steps at a call; progress, stopping and Ctrl-C come between calls."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug import Array, FitError, Samples, progress_bar
from tsplug_keras.graphs import Graph, Stepper, Weights

if TYPE_CHECKING:
    from tsplug_keras.forecaster import Network

Picks = NDArray[np.int64]

STEPS_BY_DEFAULT = 3_000
EPOCHS_BY_DEFAULT = (10, 1_000)
MOST_STEPS_IN_A_CALL = 500
WORK_IN_A_CALL = 2_000_000_000  # weights times rows of input: a few tenths of a second
VALUES_IN_A_CALL = 1_000_000
PROBED_WINDOWS = 256
DIVERGED = 100  # times the loss of the untrained network
LEAST_GAIN_ON_A_PLATEAU = 1e-4  # as in Keras's ReduceLROnPlateau


class Outcome(NamedTuple):
    weights: Weights
    curves: Array  # (epochs, 3): loss, validation loss and learning rate
    kept_epoch: int


def train(options: Network, graph: Graph, start: Weights, training: Samples, validation: Samples) -> Outcome:
    batches, name = Batches(options, graph, training), options.text
    epochs = options.epochs or int(np.clip(math.ceil(STEPS_BY_DEFAULT / batches.steps), *EPOCHS_BY_DEFAULT))
    validate = _scorer(graph, validation, (options.validation_steps or len(validation)) * options.batch_size)
    probe = _scorer(graph, training, PROBED_WINDOWS)
    stopping, plateau = Patience(options.patience, 0), Patience(options.plateau_patience, LEAST_GAIN_ON_A_PLATEAU)
    rate, curves, best = options.learning_rate, [], None
    with (
        graph.stepper(options.descent(batches.size), start) as stepper,
        progress_bar(f"Training {options.name}", epochs * batches.steps, options.progress) as advance,
    ):
        untrained, stepper.optimizer.learning_rate = probe(stepper), rate
        for epoch in range(1, epochs + 1):
            loss = batches.run_epoch(stepper, advance)
            curves.append((loss, validate(stepper) if len(validation) else math.nan, rate))
            watched = curves[-1][1 if len(validation) else 0]
            if not math.isfinite(loss + watched):
                raise _diverged(name, f"is {loss + watched} in epoch {epoch:,}")
            if plateau.runs_out(watched) and rate > options.min_learning_rate:
                stepper.optimizer.learning_rate = rate = max(rate * options.plateau_factor, options.min_learning_rate)
            if stopping.runs_out(watched):
                break
            if options.patience and stopping.waited == 0:
                best = stepper.weights, epoch
        weights, kept_epoch = best or (stepper.weights, epochs)
        stepper.restart(weights)
        if not (trained := probe(stepper)) <= DIVERGED * untrained:
            raise _diverged(name, f"rose from {untrained:.3g} to {trained:.3g}")
    return Outcome(weights, np.array(curves), kept_epoch)


class Patience:
    """Counts the epochs since a loss last fell, as Keras's callbacks do."""

    def __init__(self, limit: int | None, least_gain: float) -> None:
        self._limit, self._least_gain = limit, least_gain
        self._best, self.waited = math.inf, 0

    def runs_out(self, loss: float) -> bool:
        self.waited += 1
        if loss < self._best - self._least_gain:
            self._best, self.waited = loss, 0
        elif self.waited == self._limit:
            self.waited = 0
            return True
        return False


class Batches:
    """The training samples in batches of one size, gathered from the series a few at a time."""

    def __init__(self, options: Network, graph: Graph, samples: Samples) -> None:
        count, shape = len(samples), graph.shapes.inputs
        # Rounding up lets series of similar lengths share a traced step.
        self.size = min(options.batch_size, 2 ** math.ceil(math.log2(count)))
        self.steps = options.steps_per_epoch or math.ceil(count / self.size)
        self._samples, self._shape = samples, shape
        self._each_epoch = self.steps * self.size if options.steps_per_epoch else count
        self._passes, self._waiting = _passes(count, options.shuffle, options.seed), np.empty(0, np.int64)
        by_work = WORK_IN_A_CALL // (self.size * shape[0] * sum(graph.sizes))
        by_memory = VALUES_IN_A_CALL // (self.size * (math.prod(shape) + math.prod(graph.shapes.outputs)))
        self._each_call = self.size * max(1, min(MOST_STEPS_IN_A_CALL, by_work, by_memory))

    def run_epoch(self, stepper: Stepper, advance: Callable[[int], None]) -> float:
        """The mean loss of the epoch's samples, each as it was when its batch was taken."""
        total = 0.0
        for first in range(0, self._each_epoch, self._each_call):
            picks, shares = self._filled(self._next(min(self._each_call, self._each_epoch - first)))
            inputs, targets = self._samples.take(picks, np.float32)
            total += stepper.run(
                inputs.reshape(*shares.shape, *self._shape), targets.reshape(*shares.shape, -1), shares
            )[0]
            advance(len(shares))
            if not math.isfinite(total):
                break
        return float(total) / self._each_epoch

    def _next(self, count: int) -> Picks:
        while len(self._waiting) < count:
            self._waiting = np.concatenate([self._waiting, next(self._passes)])
        picks, self._waiting = self._waiting[:count], self._waiting[count:]
        return picks

    def _filled(self, picks: Picks) -> tuple[Picks, NDArray[np.float32]]:
        """Whole batches, and each sample's share of its batch's loss. Repeats with no share fill up the last."""
        shares = np.full((math.ceil(len(picks) / self.size), self.size), 1 / self.size, np.float32)
        if last := len(picks) % self.size:
            shares[-1, :last], shares[-1, last:] = 1 / last, 0
            picks = np.concatenate([picks, picks[-last:].take(np.arange(self.size - last), mode="wrap")])
        return picks, shares


def _passes(count: int, shuffle: bool, seed: int | None) -> Iterator[Picks]:
    random = np.random.default_rng(seed)
    while True:
        yield random.permutation(count) if shuffle else np.arange(count)


def _scorer(graph: Graph, samples: Samples, most: int) -> Callable[[Stepper], float]:
    """The mean loss of the samples, or of the same `most` of them each time."""
    picks, size = np.arange(len(samples)), graph.batch_to_predict
    if most < len(picks):
        picks = np.sort(np.random.default_rng(0).choice(len(picks), most, replace=False))

    def score(stepper: Stepper) -> float:
        total = 0.0
        for first in range(0, len(picks), size):
            inputs, targets = samples.take(picks[first : first + size], np.float32)
            total += float(stepper.score(inputs.reshape(-1, *graph.shapes.inputs), targets.reshape(len(inputs), -1))[0])
        return total / len(picks)

    return score


def _diverged(name: str, what: str) -> FitError:
    return FitError(
        f"Training {name} diverged: the loss {what}. Lower learning_rate, set clipvalue, or keep scale=True."
    )
