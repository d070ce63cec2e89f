"""Sixteen floats as one value inside a numba kernel.

numba will not vectorise an FFT butterfly by itself, because it cannot prove that its rows never overlap. LLVM maps
this type onto whatever vector registers the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)  # type: ignore[no-untyped-call]


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


def _load(_: Any, array: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, arguments), align=4)

    return _lanes(array, types.intp), build


def _load_from(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.gep(context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]])
        return builder.load(builder.bitcast(first, _VECTOR.as_pointer()), align=4)

    return _lanes(array, types.intp), build


def _store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _lanes), build


def _spread(_: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float32), build


def _root(_: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(builder.module.declare_intrinsic(f"llvm.sqrt.v{LANES}f32", fnty=kind), arguments)

    return _lanes(_lanes), build


load: Callable[..., Any] = intrinsic(_load)
"""`load(array, row)` reads a row of a C-contiguous float32 array of shape (rows, 16). Bounds are not checked."""
load_from: Callable[..., Any] = intrinsic(_load_from)
"""`load_from(array, index)` reads sixteen values from any flat index on."""
store: Callable[..., Any] = intrinsic(_store)
"""`store(array, row, value)` writes one."""
spread: Callable[..., Any] = intrinsic(_spread)
"""`spread(x)` repeats a float in every lane."""
root: Callable[..., Any] = intrinsic(_root)
"""`root(value)` is the square root of each lane."""


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def typed(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _lanes(_lanes, _lanes), build

    apply: Callable[..., Any] = intrinsic(typed)
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
