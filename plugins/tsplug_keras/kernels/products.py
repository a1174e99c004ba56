"""Products of small matrices, a tile of registers at a time (Goto and van de Geijn 2008).

Unlike BLAS, it neither packs its operands nor starts threads, which small matrices do not repay.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen

from tsplug.jit import subroutine

COLUMNS = 16  # of a tile
ROWS = 8 if "+avx512f" in codegen.get_host_cpu_features() else 4  # as many as the registers hold

_VECTOR = ir.VectorType(ir.FloatType(), COLUMNS)


def _tile(rows: int) -> Any:
    """A function that adds to `rows` x COLUMNS cells of `total` their share of `left @ right`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kinds, (row, column) = signature.args[:3], arguments[3:]
        total, left, right = (
            context.make_array(k)(context, builder, a) for k, a in zip(kinds, arguments, strict=False)
        )
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{COLUMNS}f32"
        )

        def cell(array: Any, *place: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, kinds[0], array, place)

        def vector(array: Any, *place: Any) -> Any:
            return builder.bitcast(cell(array, *place), _VECTOR.as_pointer())

        own_rows = [builder.add(row, row.type(at)) for at in range(rows)]
        targets = [vector(total, each, column) for each in own_rows]
        sums = [cgutils.alloca_once_value(builder, builder.load(each, align=4)) for each in targets]
        with cgutils.for_range(builder, builder.extract_value(left.shape, 1)) as loop:
            values = builder.load(vector(right, loop.index, column), align=4)
            for own, running in zip(own_rows, sums, strict=True):
                first = builder.insert_element(_VECTOR(None), builder.load(cell(left, own, loop.index)), row.type(0))
                factor = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, COLUMNS)(None))
                builder.store(builder.call(multiply_add, [factor, values, builder.load(running)]), running)
        for running, target in zip(sums, targets, strict=True):
            builder.store(builder.load(running), target, align=4)

    def typed(context: Any, total: Any, left: Any, right: Any, row: Any, column: Any) -> Any:
        matrix = types.float32[:, ::1]
        return types.void(matrix, matrix, matrix, types.intp, types.intp), emit

    return extending.intrinsic(typed)


_add_tall, _add_four, _add_row = _tile(ROWS), _tile(4), _tile(1)


@subroutine
def add_product(total: Any, left: Any, right: Any) -> None:
    """`total += left @ right`, where the columns of `right` are a multiple of COLUMNS."""
    rows, columns = total.shape
    if left.shape[0] != rows or right.shape != (left.shape[1], columns) or columns % COLUMNS:
        raise ValueError("the matrices do not fit")
    for column in range(0, columns, COLUMNS):
        for row in range(0, rows - rows % ROWS, ROWS):
            _add_tall(total, left, right, row, column)
        if rows % ROWS >= 4:
            _add_four(total, left, right, rows - rows % ROWS, column)
        for row in range(rows - rows % 4, rows):
            _add_row(total, left, right, row, column)
