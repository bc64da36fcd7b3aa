"""A numba type for 32 doubles that move through the processor's vector registers together.

LLVM splits it into whatever registers the machine has, so the kernels stay portable. numba's own vectoriser
would leave `exp` and `log` as one library call for each number.

numba does not notice edits to this file: after one, delete the cached kernels in `__pycache__`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 32
PARTIAL_SUMS = 8
SMALLEST_EXPONENT = -708.0

# numba's type stubs lack these options, and count an intrinsic's typing context among its arguments.
_compiler: Any = njit
_instruction: Any = intrinsic
kernel = _compiler(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
# For functions that only kernels call: leaving out the Python wrapper halves their compile time.
helper = _compiler(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True)

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10


def aligned_zeros(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + 8)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + size].reshape(shape)


def to_blocks(rows: np.ndarray) -> np.ndarray:
    """Rows (n, d) as blocks (ceil(n / WIDTH), d, WIDTH), padded with zeros."""
    whole, rest = divmod(len(rows), WIDTH)
    blocks = aligned_zeros(whole + (rest > 0), rows.shape[1], WIDTH)
    blocks[:whole] = rows[: whole * WIDTH].reshape(whole, WIDTH, rows.shape[1]).transpose(0, 2, 1)
    if rest:
        blocks[whole, :, :rest] = rows[whole * WIDTH :].T
    return blocks


def from_blocks(blocks: np.ndarray, n: int) -> np.ndarray:
    """The inverse of `to_blocks`."""
    return blocks.transpose(0, 2, 1).copy().reshape(-1, blocks.shape[1])[:n]


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def _constant(value: float, vector: Any = _DOUBLES) -> Any:
    return ir.Constant(vector, [value] * WIDTH)


def _pick(builder: Any, vector: Any, positions: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(positions)), positions)
    return builder.shuffle_vector(vector, vector, mask)


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _DOUBLES:
        return value
    first = builder.insert_element(ir.Constant(_DOUBLES, ir.Undefined), value, ir.IntType(32)(0))
    return _pick(builder, first, [0] * WIDTH)


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    signature = ir.FunctionType(a.type, [a.type] * 3)
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.fmuladd.v{a.type.count}f64")
    return builder.call(function, [a, b, c])


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    value = _constant(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        value = _multiply_add(builder, value, x, _constant(coefficient))
    return value


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _fold(builder: Any, vector: Any, combine: Callable[..., Any]) -> Any:
    while (half := vector.type.count // 2) > 0:
        halves = (_pick(builder, vector, list(range(start, start + half))) for start in (0, half))
        vector = combine(builder, *halves)
    return builder.extract_element(vector, ir.IntType(32)(0))


def _exp(builder: Any, x: Any) -> Any:
    """exp(x) = 2^k exp(r) for x <= 0; below SMALLEST_EXPONENT it is 0, as in mclust."""
    rounder = _constant(1.5 * 2**52)  # Adding this leaves the nearest integer in the low bits.
    clipped = _larger(builder, _constant(SMALLEST_EXPONENT), x)
    shifted = _multiply_add(builder, clipped, _constant(1 / math.log(2)), rounder)
    k = builder.fsub(shifted, rounder)
    r = _multiply_add(builder, k, _constant(-_LN2_HIGH), clipped)
    r = _multiply_add(builder, k, _constant(-_LN2_LOW), r)
    series = _polynomial(builder, r, [1 / math.factorial(power) for power in range(13)])
    exponent = builder.shl(builder.bitcast(shifted, _INTEGERS), _constant(52, _INTEGERS))
    value = builder.bitcast(builder.add(builder.bitcast(series, _INTEGERS), exponent), _DOUBLES)
    return builder.select(builder.fcmp_ordered(">=", x, _constant(SMALLEST_EXPONENT)), value, _constant(0.0))


def _log(builder: Any, x: Any) -> Any:
    """log(x) = k log 2 + 2 atanh((m - 1) / (m + 1)) for normal x = 2^k m > 0, with m near 1."""
    bits = builder.bitcast(x, _INTEGERS)
    root_half = int(np.float64(math.sqrt(0.5)).view(np.int64))
    k = builder.ashr(builder.sub(bits, _constant(root_half, _INTEGERS)), _constant(52, _INTEGERS))
    m = builder.bitcast(builder.sub(bits, builder.shl(k, _constant(52, _INTEGERS))), _DOUBLES)
    s = builder.fdiv(builder.fsub(m, _constant(1.0)), builder.fadd(m, _constant(1.0)))
    series = _polynomial(builder, builder.fmul(s, s), [2 / (2 * power + 1) for power in range(10)])
    whole = builder.sitofp(builder.trunc(k, ir.VectorType(ir.IntType(32), WIDTH)), _DOUBLES)
    return _multiply_add(builder, whole, _constant(math.log(2)), builder.fmul(s, series))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation for an operation whose arguments are lanes, or doubles to be spread over them."""
    return lambda context, builder, signature, values: emit(builder, *(_spread(builder, v) for v in values))


def _operation(emit: Callable[..., Any], result: Any = _lanes, arity: int = 1) -> Any:
    typers = {
        1: lambda context, a: (result(a), _lowering(emit)),
        2: lambda context, a, b: (result(a, b), _lowering(emit)),
        3: lambda context, a, b, c: (result(a, b, c), _lowering(emit)),
    }
    return intrinsic(typers[arity])


def _define_operator(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    pairs = [(_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)]
    type_callable(function)(lambda context: lambda a, b: _lanes if (a, b) in pairs else None)
    for pair in pairs:
        lower_builtin(function, *pair)(_lowering(emit))


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)

spread = _operation(lambda builder, x: x)
exp = _operation(_exp)
log = _operation(_log)
maximum = _operation(_larger, arity=2)
minimum = _operation(_smaller, arity=2)
multiply_add = _operation(_multiply_add, arity=3)
total = _operation(lambda builder, x: _fold(builder, x, ir.IRBuilder.fadd), types.float64)
least = _operation(lambda builder, x: _fold(builder, x, _smaller), types.float64)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any = _DOUBLES) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    index = [
        context.cast(builder, value, kind, types.intp)
        for value, kind in zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True)
    ]
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, array_type, array, index), vector.as_pointer()
    )


@_instruction
def load(typing: Any, array: Any, index: Any) -> Any:
    """The WIDTH doubles of a C-ordered array that start at the tuple `index`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(array, index), emit


@_instruction
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, index, value), emit


@_instruction
def add_products(typing: Any, array: Any, index: Any, a: Any, b: Any) -> Any:
    """Add the products a * b to the PARTIAL_SUMS running sums that start at `index`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.VectorType(ir.DoubleType(), PARTIAL_SUMS))
        sums = builder.load(address, align=8)
        for start in range(0, WIDTH, PARTIAL_SUMS):
            part = list(range(start, start + PARTIAL_SUMS))
            sums = _multiply_add(
                builder, _pick(builder, values[2], part), _pick(builder, values[3], part), sums
            )
        builder.store(sums, address, align=8)

    return types.void(array, index, a, b), emit
