"""A numba type for four floats in one SIMD register.

The smoothing recursion waits on its own last step, so four parameter sets cost no more than one. Arithmetic on
lanes reads like arithmetic on floats, and a float that meets lanes is repeated in each. A product and a sum may be
fused: the search uses a loss only to rank points, so its last digit does not matter.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

from tsplug.jit import subroutine

WIDTH = 4
Lanes = Any  # in annotations: lanes or, in code that serves both, a float

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)


class _LanesType(types.Type):
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Float | types.Integer) else None


_LANES = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _gather(builder: Any, floats: Any) -> Any:
    vector = ir.Constant(_VECTOR, ir.Undefined)
    for lane, value in enumerate(floats):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


@lower_cast(types.Number, _LanesType)
def _repeat(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return _gather(builder, [context.cast(builder, value, source, types.float64)] * WIDTH)


def _define(functions: tuple[Callable, ...], arity: int, emit: Callable) -> None:
    class Template(AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            return _LANES(*[_LANES] * arity) if len(arguments) == arity and _LANES in arguments else None

    for function in functions:
        infer_global(function)(Template)
        lower_builtin(function, *[_LanesType] * arity)(lambda context, builder, _, values: emit(builder, *values))


def _each_lane(builder: Any, name: str, *values: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f64"), values)


_define((operator.add, operator.iadd), 2, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define((operator.sub, operator.isub), 2, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define((operator.mul, operator.imul), 2, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define((operator.truediv,), 2, lambda builder, a, b: builder.fdiv(a, b))
_define((operator.pow,), 2, lambda builder, a, b: _each_lane(builder, "pow", a, b))
_define((abs,), 1, lambda builder, a: _each_lane(builder, "fabs", a))
_define((min,), 2, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))


@intrinsic
def lanes(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Four floats, one in each lane."""
    return _LANES(*[types.float64] * WIDTH), lambda context, builder, _, floats: _gather(builder, floats)


@intrinsic
def lane(typing: Any, values: Any, which: Any) -> Any:
    """The float in one lane."""
    return types.float64(_LANES, types.intp), lambda context, builder, _, given: builder.extract_element(*given)


@intrinsic
def split(typing: Any, values: Any) -> Any:
    """Mantissas from 1 to 2, and exponents of 2, whose products are the absolute values."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        bits = builder.bitcast(_each_lane(builder, "fabs", *given), _BITS)
        mantissa = builder.or_(builder.and_(bits, _BITS([2**52 - 1] * WIDTH)), _BITS([1023 << 52] * WIDTH))
        # As the mantissa of 2 ** 52, the exponent's bits become a float without a conversion.
        shifted = builder.or_(builder.lshr(bits, _BITS([52] * WIDTH)), _BITS([(1023 + 52) << 52] * WIDTH))
        exponent = builder.fsub(builder.bitcast(shifted, _VECTOR), _VECTOR([2.0**52 + 1023] * WIDTH))
        return context.make_tuple(builder, signature.return_type, [builder.bitcast(mantissa, _VECTOR), exponent])

    return types.UniTuple(_LANES, 2)(_LANES), emit


@intrinsic
def any_reaches_zero(typing: Any, values: Any) -> Any:
    """Whether any lane is zero or more."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        flags = builder.fcmp_ordered(">=", given[0], ir.Constant(_VECTOR, [0.0] * WIDTH))
        return cgutils.is_true(builder, builder.bitcast(flags, ir.IntType(WIDTH)))

    return types.boolean(_LANES), emit


def _address(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, given[0])
    first = cgutils.get_item_pointer(
        context, builder, signature.args[0], matrix, given[1:3], boundscheck=context.enable_boundscheck
    )
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Four neighbours in a row of a C-ordered matrix."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, signature, given), align=8)

    return _LANES(matrix, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[3], _address(context, builder, signature, given), align=8)

    return types.void(matrix, types.intp, types.intp, _LANES), emit


def inlined(function):
    made = subroutine(function)
    made.targetoptions["forceinline"] = True
    return made
