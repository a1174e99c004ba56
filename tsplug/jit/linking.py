"""Optimises and emits a kernel's code once. This builds on numba's internals, so pyproject.toml bounds its version.

numba does both for each function, and again inside each of its callers, so a chain of subroutines costs its square.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite.binding import Linkage
from numba.core import codegen, compiler


class _SubroutineCode(codegen.JITCodeLibrary):
    """Stays in LLVM's intermediate form, for kernels to link in."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # there is no machine code to give one to

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelCode(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal  # so that unused arguments and copies can go
        super()._optimize_final_module()


def _compiler_into(code: type[codegen.JITCodeLibrary]) -> type[compiler.Compiler]:
    class Compiler(compiler.Compiler):
        def compile_extra(self, function: Any) -> Any:
            self.state.library = code(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return Compiler


SubroutineCompiler, KernelCompiler = _compiler_into(_SubroutineCode), _compiler_into(_KernelCode)
