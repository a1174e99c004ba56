"""A number that is several numbers: kernels written for one parameter vector run on many at once, in SIMD lanes.

Arithmetic on it reads like arithmetic on floats, and a float stands for itself in every lane. A product and a sum may
be fused. `zeros` and `full` give `WIDTH` lanes, `quad` and `load` give `QUAD`, and the rest take either.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

from tsplug.jit import subroutine

WIDTH = 8
QUAD = 4
Lanes = Any  # in annotations: lanes or, in code that serves both, a float
LanesArray = Any
intrinsic: Any = extending.intrinsic  # numba's annotations count the typing context as an argument


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"lanes{width}")
        self.width = width

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Float) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Float) else None


class _LanesArrayType(types.Type):
    """A flat array whose indices do not wrap around, which would cost more than the arithmetic."""


def _vector(width: int) -> Any:
    return ir.VectorType(ir.DoubleType(), width)


_wide, _quad = _LanesType(WIDTH), _LanesType(QUAD)
_wide_array = _LanesArrayType("lanes array")
_FIELDS = [("data", types.CPointer(_wide)), ("length", types.intp), ("owner", types.MemInfoPointer(types.byte))]
register_model(_LanesArrayType)(lambda manager, kind: models.StructModel(manager, kind, _FIELDS))
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _vector(kind.width)))


def _among(*kinds: Any) -> Any:
    """The type that a mixture of lanes and floats is cast to."""
    return next((kind for kind in kinds if isinstance(kind, _LanesType)), None)


def _broadcast(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, width)(None))


@lower_cast(types.Number, _LanesType)
def _from_float(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return _broadcast(builder, context.cast(builder, value, source, types.float64), target.width)


def _define(function: Callable[..., Any], arity: int, emit: Callable[..., Any]) -> None:
    @infer_global(function)
    class Template(AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            kind = _among(*arguments)
            return kind(*[kind] * arity) if kind and len(arguments) == arity else None

    lower_builtin(function, *[_LanesType] * arity)(lambda context, builder, _, values: emit(builder, *values))


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, *values: getattr(builder, name)(*values, flags=("contract",))


def _library(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        signature, symbol = ir.FunctionType(vector, [vector] * len(values)), f"llvm.{name}.v{vector.count}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, symbol), values)

    return emit


for _name, _opcode in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), 2, _instruction(_opcode))
    _define(getattr(operator, f"i{_name}"), 2, _instruction(_opcode))
_define(operator.pow, 2, _library("pow"))
_define(abs, 1, _library("fabs"))
_define(min, 2, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))


def _element(context: Any, builder: Any, array: Any, index: Any) -> Any:
    data, length = (builder.extract_value(array, field) for field in range(2))
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, length)
        with builder.if_then(cgutils.is_neg_int(builder, index)):
            context.call_conv.return_user_exc(builder, IndexError, ("negative index",))
    return builder.gep(data, [index], inbounds=True)


def _declare(function: Callable[..., Any], signature: Any) -> None:
    @infer_global(function)
    class Template(AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            return signature if arguments[0] == _wide_array else None


_declare(len, types.intp(_wide_array))
_declare(operator.getitem, _wide(_wide_array, types.intp))
_declare(operator.setitem, types.none(_wide_array, types.intp, _wide))
lower_builtin(len, _LanesArrayType)(lambda context, builder, _, arguments: builder.extract_value(arguments[0], 1))


@lower_builtin(operator.getitem, _LanesArrayType, types.Integer)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_element(context, builder, *arguments))


@lower_builtin(operator.setitem, _LanesArrayType, types.Integer, _LanesType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    array, index, value = arguments
    builder.store(value, _element(context, builder, array, index))


def _array_at(context: Any, builder: Any, data: Any, length: Any, owner: Any) -> Any:
    array = cgutils.create_struct_proxy(_wide_array)(context, builder)
    array.data, array.length, array.owner = builder.bitcast(data, array.data.type), length, owner
    return array._getvalue()


@intrinsic
def empty(typing: Any, length: Any) -> Any:
    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (count,) = arguments
        memory = context.nrt.meminfo_alloc_aligned(builder, builder.mul(count, count.type(8 * WIDTH)), 8 * WIDTH)
        return _array_at(context, builder, context.nrt.meminfo_data(builder, memory), count, memory)

    return _wide_array(types.intp), lowering


@subroutine
def zeros(length: int) -> LanesArray:
    array = empty(length)
    for index in range(length):
        array[index] = 0.0
    return array


@intrinsic
def part(typing: Any, array: Any, start: Any, length: Any) -> Any:
    """A view that does not keep `array` alive."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, start, length = arguments
        return _array_at(context, builder, _element(context, builder, array, start), length, cgutils.voidptr_t(None))

    return _wide_array(_wide_array, types.intp, types.intp), lowering


@intrinsic
def full(typing: Any, value: Any) -> Any:
    """One float in every lane."""
    return _wide(_wide), lambda context, builder, _, arguments: arguments[0]


@intrinsic
def quad(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Four floats, one in each lane."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _vector(QUAD)(ir.Undefined)
        for index, value in enumerate(arguments):
            vector = builder.insert_element(vector, value, cgutils.int32_t(index))
        return vector

    return _quad(*[types.float64] * QUAD), lowering


def _neighbours(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, (_, row, column, *_) = signature.args[0], arguments
    matrix = context.make_array(kind)(context, builder, arguments[0])
    last = builder.add(column, column.type(QUAD - 1))
    end = cgutils.get_item_pointer(context, builder, kind, matrix, [row, last], boundscheck=context.enable_boundscheck)
    return builder.bitcast(builder.gep(end, [column.type(1 - QUAD)]), _vector(QUAD).as_pointer())


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Four neighbours in a row of a C-ordered matrix of floats."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_neighbours(context, builder, signature, arguments), align=8)

    return _quad(matrix, types.intp, types.intp), lowering


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """The reverse of `load`."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _neighbours(context, builder, signature, arguments), align=8)

    return types.void(matrix, types.intp, types.intp, _quad), lowering


@intrinsic
def lane(typing: Any, values: Any, index: Any) -> Any:
    """The float in one lane."""
    return types.float64(values, types.intp), lambda context, builder, _, arguments: builder.extract_element(*arguments)


@intrinsic
def with_lane(typing: Any, values: Any, index: Any, value: Any) -> Any:
    """`values` with one lane replaced. An index outside the lanes changes nothing."""
    kind = _among(values, value, _wide)

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, index, value = arguments
        numbers = ir.VectorType(index.type, kind.width)(list(range(kind.width)))
        return builder.select(builder.icmp_signed("==", numbers, _broadcast(builder, index, kind.width)), value, values)

    return kind(kind, types.intp, kind), lowering


@intrinsic
def where_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if left < right else otherwise`."""
    kind = _among(left, right, then, otherwise, _wide)

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return kind(kind, kind, kind, kind), lowering


@intrinsic
def any_less(typing: Any, left: Any, right: Any) -> Any:
    """Whether `left < right` in some lane."""
    kind = _among(left, right, _wide)

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _any(builder, builder.fcmp_ordered("<", *arguments))

    return types.boolean(kind, kind), lowering


@intrinsic
def any_nan(typing: Any, values: Any) -> Any:
    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _any(builder, builder.fcmp_unordered("uno", arguments[0], arguments[0]))

    return types.boolean(values), lowering


def _any(builder: Any, truths: Any) -> Any:
    return cgutils.is_true(builder, builder.bitcast(truths, ir.IntType(truths.type.count)))


@intrinsic
def split(typing: Any, values: Any) -> Any:
    """Mantissas from 1 to 2, and exponents of 2, whose products are the absolute values."""

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, words = _vector(values.width), ir.VectorType(ir.IntType(64), values.width)
        bits = builder.bitcast(_library("fabs")(builder, *arguments), words)
        mantissa = builder.or_(builder.and_(bits, words(2**52 - 1)), words(1023 << 52))
        # As the mantissa of 2 ** 52, the exponent's bits become a float without a conversion.
        shifted = builder.or_(builder.lshr(bits, words(52)), words((1023 + 52) << 52))
        exponent = builder.fsub(builder.bitcast(shifted, floats), floats(2.0**52 + 1023))
        return context.make_tuple(builder, signature.return_type, [builder.bitcast(mantissa, floats), exponent])

    return types.UniTuple(values, 2)(values), lowering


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
