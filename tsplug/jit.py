"""Compiles numerical kernels with numba: once, cached on disk, with a notice. Import it only on first use."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math: gaps are NaN, and reordered sums would leave R's optimiser path.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A function that Python calls. It is cached until any file in its package changes."""
    dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
    # numba watches only the function's own file, and would miss a change to a subroutine or constant in another.
    if folders := getattr(sys.modules[function.__module__.partition(".")[0]], "__path__", None):
        dispatcher._cache._cache_file._source_stamp = _digest(*folders)
    _NOTICE.kernels.add(dispatcher)
    return cast(Function, dispatcher)


def subroutine(function: Function) -> Function:
    """A function that only kernels call. It compiles faster, and is cached as part of them."""
    return cast(Function, numba.njit(**_OPTIONS, **_NO_WRAPPERS)(function))


def inlined(function: Function) -> Function:
    """A subroutine that is compiled into each caller, for the innermost loops."""
    dispatcher = cast(Any, subroutine(function))
    dispatcher.targetoptions["forceinline"] = True
    return cast(Function, dispatcher)


@cache
def _digest(*folders: str) -> str:
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


class _CompileNotice(event.Listener):
    def __init__(self) -> None:
        self.kernels: set[Any] = set()
        self.shown = False

    def on_start(self, started: Any) -> None:
        if not self.shown and started.data["dispatcher"] in self.kernels:
            self.shown = True
            print("tsplug: compiling kernels for this machine; this happens once.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


_NOTICE = _CompileNotice()
event.register("numba:compile", _NOTICE)
