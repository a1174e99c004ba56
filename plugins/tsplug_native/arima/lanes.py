"""A number that is eight numbers: kernels written for one parameter vector run on eight at once, in SIMD lanes.

Arithmetic on it reads like arithmetic on floats, and a float stands for itself in every lane.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable

from tsplug.jit import subroutine

WIDTH = 8
Lanes = Any
LanesArray = Any

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_BYTES = 8 * WIDTH


class _LanesType(types.Type):
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Float) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Float) else None


class _LanesArrayType(types.Array):
    """A flat array whose indices do not wrap around, which would cost more than the arithmetic."""


_lanes = _LanesType("lanes")
_lanes_array = _LanesArrayType(_lanes, 1, "C", name="lanes array")
register_model(_LanesArrayType)(models.ArrayModel)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))


@lower_cast(types.Float, _LanesType)
def _from_float(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return _broadcast(builder, value)


def _define_arithmetic(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def typing(context: Any) -> Any:
        return lambda left, right: _lanes(_lanes, _lanes) if _lanes in (left, right) else None

    @lower_builtin(function, _LanesType, _LanesType)
    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=("contract",))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_arithmetic(getattr(operator, _name), _instruction)
    _define_arithmetic(getattr(operator, f"i{_name}"), _instruction)


def _address(context: Any, builder: Any, array: Any, index: Any) -> Any:
    parts = context.make_array(_lanes_array)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, parts.nitems)
        with builder.if_then(cgutils.is_neg_int(builder, index)):
            context.call_conv.return_user_exc(builder, IndexError, ("negative index",))
    return builder.gep(parts.data, [index], inbounds=True)


@lower_builtin(operator.getitem, _LanesArrayType, types.Integer)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, *arguments))


@lower_builtin(operator.setitem, _LanesArrayType, types.Integer, types.Any)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    array, index, value = arguments
    builder.store(context.cast(builder, value, signature.args[2], _lanes), _address(context, builder, array, index))


@intrinsic
def zeros(typing: Any, length: Any) -> Any:
    """An array of `length` zeros."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (count,) = arguments
        size = builder.mul(count, count.type(_BYTES))
        memory = context.nrt.meminfo_alloc_aligned(builder, size, _BYTES)
        data = context.nrt.meminfo_data(builder, memory)
        cgutils.memset(builder, data, size, 0)
        array = context.make_array(_lanes_array)(context, builder)
        stride = count.type(_BYTES)
        start = builder.bitcast(data, array.data.type)
        context.populate_array(array, data=start, shape=[count], strides=[stride], itemsize=stride, meminfo=memory)
        return array._getvalue()

    return _lanes_array(types.intp), lowering


@intrinsic
def full(typing: Any, value: Any) -> Any:
    """One float in every lane."""
    return _lanes(_lanes), lambda context, builder, _, arguments: arguments[0]


@intrinsic
def lane(typing: Any, values: Any, index: Any) -> Any:
    """The float in one lane."""
    return types.float64(_lanes, types.intp), lambda context, builder, _, arguments: builder.extract_element(*arguments)


@intrinsic
def with_lane(typing: Any, values: Any, index: Any, value: Any) -> Any:
    """`values` with one lane replaced. An index outside the lanes changes nothing."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, index, value = arguments
        numbers = ir.VectorType(index.type, WIDTH)(list(range(WIDTH)))
        return builder.select(builder.icmp_signed("==", numbers, _broadcast(builder, index)), value, values)

    return _lanes(_lanes, types.intp, _lanes), lowering


@intrinsic
def where_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if left < right else otherwise`."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), lowering


@intrinsic
def any_less(typing: Any, left: Any, right: Any) -> Any:
    """Whether `left < right` in some lane."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(_lanes, _lanes), lowering


@subroutine
def log(values: Lanes) -> Lanes:
    for index in range(WIDTH):
        values = with_lane(values, index, math.log(lane(values, index)))
    return values


@subroutine
def tanh(values: Lanes) -> Lanes:
    argument = result = math.nan
    for index in range(WIDTH):
        # The lanes of a gradient mostly repeat one value.
        if lane(values, index) != argument:
            argument = lane(values, index)
            result = math.tanh(argument)
        values = with_lane(values, index, result)
    return values
