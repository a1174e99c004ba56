"""Compiles numerical kernels with numba: once, cached on disk, with a notice. Import it only on first use."""

from collections.abc import Callable
from typing import Any, cast

import numba

from tsplug.jit.ahead import side_by_side
from tsplug.jit.cache import KernelCache

__all__ = ["borrowing", "inlined", "kernel", "side_by_side", "subroutine"]


# No fast-math: gaps are NaN, and reordered sums would leave R's optimiser path.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that Python calls. It is cached until its file changes, or one of its package that it imports."""
    dispatcher = cast(Any, numba.njit(**_OPTIONS)(function))
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only kernels call. It compiles faster, and is cached as part of them."""
    return cast(Function, numba.njit(**_OPTIONS, **_NO_WRAPPERS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A subroutine that is compiled into each caller, for the innermost loops."""
    dispatcher = cast(Any, subroutine(function))
    dispatcher.targetoptions["forceinline"] = True
    return cast(Function, dispatcher)


def borrowing[Function: Callable[..., Any]](routine: Function) -> Function:
    """Marks a subroutine that makes no array, nor calls one that does. It then counts no references to its arrays."""
    cast(Any, routine).targetoptions["_nrt"] = False
    return routine
