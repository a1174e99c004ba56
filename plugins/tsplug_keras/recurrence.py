"""Faster loops through time for Keras's recurrent layers, in place of a graph loop of a dozen operations a step."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tsplug_keras.engine import keras, record, tf

Floats = NDArray[np.float32]

MOST_UNROLLED_STEPS = 6
LANES = 32
PRODUCTS_IN_A_THREAD = 10_000_000


@contextmanager
def accelerated(model: Any, runs: list[LstmRun] | None) -> Iterator[None]:
    """While `model` is traced, its recurrent layers unroll short sequences, and an LSTM runs long ones in a kernel.

    A training step passes `runs`, which collects the holders of its working memory.
    """
    layers = {layer for layer in layers_of(model) if isinstance(layer, keras.layers.RNN)}
    for layer in layers:
        vars(layer)["inner_loop"] = partial(_inner_loop, layer, runs)
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["inner_loop"]


def layers_of(model: Any) -> Iterator[Any]:
    """The layers of a model and of the models inside it."""
    for layer in model.layers:
        yield from layers_of(layer) if isinstance(layer, keras.Model) else [layer]


def _inner_loop(
    layer: Any, runs: list[LstmRun] | None, sequences: Any, initial_state: Any, mask: Any, **options: Any
) -> Any:
    short = keras.tree.flatten(sequences)[0].shape[1] <= MOST_UNROLLED_STEPS
    if not short and mask is None and _is_plain_lstm(layer):
        return _fused_lstm(layer, runs, sequences, initial_state)
    unroll, layer.unroll = layer.unroll, layer.unroll or short
    try:
        return type(layer).inner_loop(layer, sequences, initial_state, mask, **options)
    finally:
        layer.unroll = unroll


def _is_plain_lstm(layer: Any) -> bool:
    activations = keras.activations
    return (
        type(layer) is keras.layers.LSTM
        and layer.activation in (activations.tanh, activations.relu)
        and layer.recurrent_activation is activations.sigmoid
        and layer.use_bias
        and layer.compute_dtype == "float32"
        and not (layer.dropout or layer.recurrent_dropout or layer.go_backwards)
    )


def _fused_lstm(layer: Any, runs: list[LstmRun] | None, sequences: Any, initial_state: Any) -> Any:
    cell, steps = layer.cell, sequences.shape[1] if layer.return_sequences else 1
    new_run = partial(LstmRun, layer.activation is keras.activations.relu, layer.return_sequences)
    weights = tf.concat([cell.kernel.value, cell.bias.value[None], cell.recurrent_kernel.value], axis=0)
    given = [weights, sequences, *initial_state]
    shapes = [(sequences.shape[0], steps, cell.units), (sequences.shape[0], cell.units)]
    if runs is None:  # many threads may predict at once, so each call has its own memory
        outputs, memory = _call_back(lambda *arrays: new_run(learning=False).forward(*arrays), given, shapes)
    else:
        runs.append(run := new_run(learning=True))
        outputs, memory = _call_back(run.forward, given, shapes)

        def gradient(by_outputs: Any, by_memory: Any) -> list[Any]:
            return _call_back(run.backward, [weights, by_outputs, by_memory], [each.shape for each in given])

        # tf.custom_gradient would keep the whole graph in a global registry for good.
        record.record_operation("FusedLstm", [outputs, memory], given, gradient)
    last = outputs[:, -1]
    return last, outputs, [last, memory]


def _call_back(function: Callable[..., Any], given: list[Any], shapes: list[Any]) -> list[Any]:
    with record.stop_recording():
        results = tf.numpy_function(function, given, [tf.float32] * len(shapes))
    for result, shape in zip(results, shapes, strict=True):
        result.set_shape(shape)
    return results


class LstmRun:
    """One pass of an LSTM over a batch, and what its gradient needs. Arguments and results have samples first."""

    def __init__(self, relu: bool, whole_sequence: bool, learning: bool) -> None:
        from tsplug_keras.kernels import lstm

        self._kernels, self._relu, self._learning = lstm, relu, learning
        self._shown = slice(1 if whole_sequence else -1, None)
        self.release()

    def release(self) -> None:
        self._allocate((0, 0, 0), 0)

    def forward(self, weights: Floats, inputs: Floats, output: Floats, memory: Floats) -> tuple[Floats, Floats]:
        (samples, _, features), units = inputs.shape, memory.shape[1]
        if inputs.shape != self._shape:
            self._allocate(inputs.shape, units)
        stacked, gates, cells = self._stacked, self._gates, self._cells
        stacked[:, :-1, :features], stacked[:, 0, -units:], cells[:, 0] = map(_in_blocks, (inputs, output, memory))
        by_rows = np.ascontiguousarray(weights.T)
        self._spread(lambda at: self._kernels.forward(by_rows, stacked[at], gates[at], cells[at], self._relu))
        return _by_sample(stacked[:, self._shown, -units:], samples), _by_sample(cells[:, -1], samples)

    def backward(self, weights: Floats, by_outputs: Floats, by_memory: Floats) -> list[Floats]:
        (samples, _, features), units = self._shape, by_memory.shape[1]
        stacked, gates, cells, by_stacked = self._stacked, self._gates, self._cells, self._by_stacked
        by_stacked.fill(0)
        by_stacked[:, self._shown, -units:] = _in_blocks(by_outputs)
        by_cell, weights = _in_blocks(by_memory).copy(), weights.copy()
        by_weights = np.zeros((len(gates), *weights.T.shape), np.float32)
        self._spread(
            lambda at: self._kernels.backward(
                weights, stacked[at], gates[at], cells[at], self._relu, by_stacked[at], by_cell[at], by_weights[at]
            )
        )
        by_given = by_stacked[:, :-1, :features], by_stacked[:, 0, -units:], by_cell
        return [by_weights.sum(axis=0).T.copy(), *(_by_sample(each, samples) for each in by_given)]

    def _allocate(self, shape: tuple[int, ...], units: int) -> None:
        (samples, steps, features), self._shape = shape, shape
        blocks = -(-samples // LANES)
        kept = steps if self._learning else 0
        self._stacked = np.ones((blocks, steps + 1, features + 1 + units, LANES), np.float32)
        self._by_stacked = np.empty_like(self._stacked)
        self._gates = np.empty((blocks, max(kept, 1), 4 * units, LANES), np.float32)
        self._cells = np.empty((blocks, kept + 1, units, LANES), np.float32)

    def _spread(self, job: Callable[[slice], None]) -> None:
        """Blocks do not depend on each other, so the number of threads changes no digit."""
        blocks = len(self._gates)
        wanted = min(blocks, self._stacked.size * self._gates.shape[2] // PRODUCTS_IN_A_THREAD)
        threads = min(wanted, _cores()) if wanted > 1 else 1
        own, *rest = (slice(part * blocks // threads, (part + 1) * blocks // threads) for part in range(threads))
        others = [_pool().submit(job, part) for part in rest]
        try:
            job(own)
        finally:
            for other in others:
                other.result()


def _in_blocks(values: Floats) -> Floats:
    """From (samples, ...) to (blocks, ..., lanes), with zeros in the spare lanes."""
    if spare := -len(values) % LANES:
        values = np.concatenate([values, np.zeros((spare, *values.shape[1:]), np.float32)])
    return values.reshape(-1, LANES, *values.shape[1:]).transpose(0, *range(2, values.ndim + 1), 1)


def _by_sample(blocks: Floats, samples: int) -> Floats:
    """The inverse of `_in_blocks`, always as a copy, because TensorFlow may keep the memory."""
    return blocks.transpose(0, -1, *range(1, blocks.ndim - 1)).copy().reshape(-1, *blocks.shape[1:-1])[:samples]


@cache
def _cores() -> int:
    import joblib

    return tf.config.threading.get_intra_op_parallelism_threads() or joblib.cpu_count()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_cores(), "tsplug-lstm")
