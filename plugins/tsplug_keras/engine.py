"""TensorFlow and Keras, imported without their start-up messages. Only first use imports this module."""

import os

from tsplug import PluginError

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN announces itself at any log level, and is slower on networks of this size.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")

import keras
import tensorflow as tf

if keras.backend.backend() != "tensorflow":
    raise PluginError(
        f"The keras models run on TensorFlow, but this process uses Keras on {keras.backend.backend()}. "
        "Set KERAS_BACKEND=tensorflow before Keras is imported."
    )

__all__ = ["keras", "tf"]
