"""Optimises and emits a kernel's code once. This builds on numba's internals, so pyproject.toml bounds its version.

numba does both for each function, and again inside each of its callers, so a chain of subroutines costs its square.
"""

import gc
from types import SimpleNamespace
from typing import Any

from llvmlite import binding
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
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.internal  # so that unused arguments and copies can go
        self._run_passes()

    def _run_passes(self) -> None:
        super()._optimize_final_module()


class _RolledCode(_KernelCode):
    def _run_passes(self) -> None:
        tuning = binding.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


def _compiler_into(code: type[codegen.JITCodeLibrary]) -> type[compiler.Compiler]:
    class Compiler(compiler.Compiler):
        def compile_extra(self, function: Any) -> Any:
            self.state.library = code(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            collecting = gc.isenabled()
            gc.disable()  # the compiler makes millions of objects, and keeps most
            try:
                return super().compile_extra(function)
            finally:
                if collecting:
                    gc.enable()

    return Compiler


SubroutineCompiler, KernelCompiler, RolledCompiler = map(_compiler_into, (_SubroutineCode, _KernelCode, _RolledCode))
