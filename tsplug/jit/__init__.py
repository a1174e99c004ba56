"""Compiles numerical kernels with numba: once, cached on disk, with a notice. Import it only on first use."""

from collections.abc import Callable
from typing import Any, cast

import numba

from tsplug.jit.ahead import side_by_side
from tsplug.jit.cache import KernelCache
from tsplug.jit.linking import KernelCompiler, RolledCompiler, SubroutineCompiler

__all__ = ["borrowing", "inlined", "kernel", "rolled", "side_by_side", "subroutine"]


# No fast-math: gaps are NaN, and reordered sums would leave R's optimiser path.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_FOR_SUBROUTINES: dict[str, Any] = {"no_cpython_wrapper": True, "pipeline_class": SubroutineCompiler}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that Python calls. It is cached until its file changes, or one of its package that it imports."""
    dispatcher = cast(Any, numba.njit(**_OPTIONS, pipeline_class=KernelCompiler)(function))
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def rolled[Function: Callable[..., Any]](routine: Function) -> Function:
    """Marks a kernel whose loops gain nothing from being unrolled or vectorised. It then compiles faster."""
    cast(Any, routine)._compiler.pipeline_class = RolledCompiler
    return routine


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only kernels call. It compiles faster, and is cached as part of them."""
    dispatcher = cast(Any, numba.njit(**_OPTIONS, **_FOR_SUBROUTINES)(function))
    compile_for = dispatcher.get_call_template
    # numba would compile it again for each constant that it is passed.
    dispatcher.get_call_template = lambda kinds, named: compile_for(tuple(map(numba.types.unliteral, kinds)), named)
    return cast(Function, dispatcher)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A subroutine that is compiled into each caller, for the innermost loops."""
    dispatcher = cast(Any, subroutine(function))
    dispatcher.targetoptions["forceinline"] = True
    return cast(Function, dispatcher)


def borrowing[Function: Callable[..., Any]](routine: Function) -> Function:
    """Marks a subroutine that makes no array, nor calls one that does. It then counts no references to its arrays."""
    cast(Any, routine).targetoptions["_nrt"] = False
    return routine
