"""Functions of tensors that are cheap to call."""

from collections.abc import Callable
from typing import Any

from tsplug import FitError, InputError
from tsplug_keras.engine import KERAS_LOCK, tf

# The default executor hands each operation to a thread pool, which costs more than a small operation does.
EXECUTOR = "SINGLE_THREADED_EXECUTOR"

# Rewriting a graph of small operations takes longer than it saves.
_config = tf.compat.v1.ConfigProto()
_config.graph_options.rewrite_options.disable_meta_optimizer = True
AS_TRACED = _config.SerializeToString()

UNSET_SEED = 87654321  # what TensorFlow reports while it has no global seed


def free_kernels() -> None:
    """Free what dropped functions left in TensorFlow's kernel cache, a few megabytes each.

    Setting the global seed is the one public call that empties it, so a user's seed leaves it as it is.
    """
    if tf.compat.v1.get_seed(1)[0] == UNSET_SEED:
        tf.random.set_seed(None)


class Traced:
    """A function of tensors, traced on first use, and run on arrays in the calling thread."""

    def __init__(self, function: Callable[..., Any], *signature: Any) -> None:
        self._python, self._signature, self._concrete = function, signature, None

    @property
    def function(self) -> Any:
        if self._concrete is None:
            with KERAS_LOCK, tf.device("CPU"), tf.experimental.function_executor_type(EXECUTOR):
                traced = tf.function(self._python, autograph=False)
                try:
                    self._concrete = self._concrete or traced.get_concrete_function(*self._signature)
                except InputError:
                    raise
                except (ValueError, TypeError, NotImplementedError, AttributeError) as error:
                    raise FitError(f"TensorFlow could not trace the network and its loss: {error}") from error
        return self._concrete

    def __call__(self, *arrays: Any) -> list[Any]:
        """Arguments and results are flat lists. Calling `function` would spend half a millisecond on matching them."""
        function = self.function
        try:
            results = tf.raw_ops.StatefulPartitionedCall(
                args=[*arrays, *function.captured_inputs],
                Tout=[result.dtype for result in function.outputs],
                f=function,
                config_proto=AS_TRACED,
                executor_type=EXECUTOR,
            )
        except tf.errors.OpError as error:
            raise FitError(f"TensorFlow could not run the network: {error.message}") from error
        return [result.numpy() for result in results]
