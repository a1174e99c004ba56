"""TensorFlow and Keras, with the settings that the user gave them. Only first use imports this module."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import keras

from tsplug import PluginError

if keras.backend.backend() != "tensorflow":
    raise PluginError(
        f"The keras models run on TensorFlow, but this process uses Keras on {keras.backend.backend()}. "
        "Set KERAS_BACKEND=tensorflow before Keras is imported."
    )

import tensorflow as tf

# Keras seeds its layers from Python's one generator, and a layer keeps notes on itself while it is called.
KERAS_LOCK = threading.RLock()

__all__ = ["KERAS_LOCK", "keras", "seeded", "tf"]


@contextmanager
def seeded(seed: int | None) -> Iterator[None]:
    """Layers are made as after `keras.utils.set_random_seed(seed)`, and the user's generators stay as they were."""
    with KERAS_LOCK, tf.device("CPU"):
        state = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(state)
