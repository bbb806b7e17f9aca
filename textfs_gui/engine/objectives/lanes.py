"""Eight float32 numbers that kernels handle as one, in a single processor instruction.

The linear models fit every fold at once, one fold a lane. numba does not vectorise loops this short.
Nothing here checks bounds: arrays must be flat, contiguous float32, padded to whole vectors.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from textfs_gui.engine.core.arrays import Floats
from textfs_gui.engine.core.kernels import inner_kernel

WIDTH = 8
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_FLAT = types.float32[::1]


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _define_operator(function: Any, instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _LANES if _LANES in (left, right) else None

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = [
            _as_vector(context, builder, *pair) for pair in zip(arguments, signature.args, strict=True)
        ]
        return getattr(builder, instruction)(*vectors, flags=["contract"])

    type_callable(function)(lambda context: result_type)
    for operands in ((_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)):
        lower_builtin(function, *operands)(build)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, arguments: Any) -> Any:
    data = context.make_array(_FLAT)(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


def _load(typing: Any, array: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, arguments), align=4)

    return _LANES(_FLAT, types.intp), build


def _store(typing: Any, array: Any, start: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, arguments), align=4)

    return types.void(_FLAT, types.intp, _LANES), build


def _spread(typing: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], number)

    return _LANES(number), build


def _where_above(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (
            _as_vector(context, builder, *pair) for pair in zip(arguments, signature.args, strict=True)
        )
        return builder.select(builder.fcmp_ordered(">", a, b), c, d)

    return _LANES(left, right, then, otherwise), build


def _exp(typing: Any, value: Any) -> Any:
    """e^x = 2^n · e^r with n whole and |r| ≤ ln(2)/2, where a short series has float32's precision."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def constant(number: float) -> Any:
            return _VECTOR([float(np.float32(number))] * WIDTH)

        def vector_function(name: str, *vectors: Any) -> Any:
            kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(vectors))
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v8f32"), vectors
            )

        # The floor keeps later products clear of subnormal numbers, which are very slow.
        floor = constant(-40)
        x = builder.select(builder.fcmp_ordered(">", arguments[0], floor), arguments[0], floor)
        whole = vector_function("rint", builder.fmul(x, constant(1 / np.log(2))))
        rest = vector_function("fmuladd", whole, constant(-np.log(2)), x)
        series = constant(1 / 720)
        for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1):
            series = vector_function("fmuladd", series, rest, constant(coefficient))
        exponent = builder.add(builder.fptosi(whole, _INTEGERS), _INTEGERS([127] * WIDTH))
        return builder.fmul(series, builder.bitcast(builder.shl(exponent, _INTEGERS([23] * WIDTH)), _VECTOR))

    return _LANES(_LANES), build


load: Any = intrinsic(_load)  # (array, start)
store: Any = intrinsic(_store)  # (array, start, lanes)
spread: Any = intrinsic(_spread)  # one number in every lane
where_above: Any = intrinsic(_where_above)  # (a, b, then, otherwise): `then` in the lanes where a > b
exp: Any = intrinsic(_exp)  # for arguments up to 80


@inner_kernel
def exponentiate(values: Floats, count: int) -> None:
    """Replace the first `count` values, and the padding after them, by their exponentials."""
    for start in range(0, count, WIDTH):
        store(values, start, exp(load(values, start)))
