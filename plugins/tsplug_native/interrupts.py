"""Lets Ctrl-C through to a kernel, which Python cannot otherwise stop."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tsplug_native.lanes import intrinsic


@intrinsic
def check_signals(typing: Any) -> Any:
    """Run Python's signal handlers and raise what they raise. It takes the GIL, so call it a few times a second."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        python = context.get_python_api(builder)
        check = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(32), []), "PyErr_CheckSignals"
        )
        gil = python.gil_ensure()
        raised = builder.call(check, [])
        python.gil_release(gil)
        with builder.if_then(cgutils.is_true(builder, raised), likely=False):
            context.call_conv.return_exc(builder)

    return types.void(), lowering
