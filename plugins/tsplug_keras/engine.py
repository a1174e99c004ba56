"""TensorFlow and Keras, imported without their start-up messages. Only first use imports this module."""

import os
import threading

from tsplug import PluginError

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN announces itself at any log level, and is slower on networks of this size.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")

import keras
import tensorflow as tf
from tensorflow.python.eager import context, record

if keras.backend.backend() != "tensorflow":
    raise PluginError(
        f"The keras models run on TensorFlow, but this process uses Keras on {keras.backend.backend()}. "
        "Set KERAS_BACKEND=tensorflow before Keras is imported."
    )

# Keras seeds its layers from Python's one generator, and a layer keeps notes on itself while it is called.
KERAS_LOCK = threading.RLock()

__all__ = ["KERAS_LOCK", "context", "keras", "record", "tf"]
