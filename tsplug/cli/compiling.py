"""`tsplug compile`."""

from tsplug.cli import console
from tsplug.errors import InputError
from tsplug.plugin_system import registry


def compile() -> None:
    """Compile every kernel now, so that no later run waits.

    The result serves this kind of processor. NUMBA_CACHE_DIR chooses its folder.

    \b
    Example, in a Dockerfile:
      RUN tsplug compile
    """
    from tsplug.jit import ahead, cache

    if not cache.KernelCache(compile).writable():
        raise InputError("No folder for the kernels can be written to. Set NUMBA_CACHE_DIR to one that can.")
    ahead.warm(list(registry.current().claims("warm_ups")))
    console.say("The kernels are compiled.")
