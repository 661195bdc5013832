"""A vector of float32 values as one numba value, so that kernels state their vector code outright.

The operations are plain LLVM vector instructions, which LLVM turns into AVX-512, AVX2, SSE or NEON as the
processor allows. None may be reordered, so a lane's result depends neither on its place nor on `LANES`, and
`inf` behaves. A number stands for a copy in every lane. Loads and stores take a flat offset, unchecked.
"""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# numba keeps its cache by these same features, so kernels of one width are never loaded for another.
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
MOST_LANES = 16
LANES = MOST_LANES if "+avx512bw" in _FEATURES else 8
Lanes = Any  # exists only in compiled code
Value = Any  # an LLVM value

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_TWO_VECTORS = ir.VectorType(ir.FloatType(), 2 * LANES)
_SHORT, _INDEX = ir.IntType(16), ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self, count: int) -> None:
        super().__init__(f"lanes{count}")
        self.count = count


_lanes, _sums = _LanesType(LANES), _LanesType(2 * LANES)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.VectorType(ir.FloatType(), numba_type.count))


def _picked(builder: Any, vector: Value, lanes: Iterable[int], following: Value = None) -> Value:
    order = list(lanes)
    return builder.shuffle_vector(vector, following or vector, ir.VectorType(_INDEX, len(order))(order))


def _copies(builder: Any, number: Value, count: int = LANES) -> Value:
    first = builder.insert_element(ir.VectorType(number.type, 1)(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, count)(None))


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Value]:
    """Arrays become pointers, None stays None, floats are copied to every lane."""
    operands = []
    for kind, value in zip(signature.args, values, strict=True):
        if isinstance(kind, types.Array):
            value = context.make_array(kind)(context, builder, value).data
        elif isinstance(kind, types.NoneType):
            value = None
        elif isinstance(kind, types.Float):
            value = _copies(builder, context.cast(builder, value, kind, types.float32))
        operands.append(value)
    return operands


def _instruction(result: Any = _lanes) -> Callable[[Callable[..., Value]], Any]:
    """Make `emit(builder, *operands)` callable from a kernel as `emit(*operands)`."""

    def register(emit: Callable[..., Value]) -> Any:
        def lower(context: Any, builder: Any, *call: Any) -> Value:
            builder.function.attributes.add(
                "optsize"
            )  # or LLVM unrolls short loops, to run and compile slower
            return emit(builder, *_operands(context, builder, *call))

        @functools.wraps(emit)
        def declare(_: Any, *kinds: Any) -> Any:
            return result(*kinds), lower

        return intrinsic(declare)

    return register


def _operator(function: Any, name: str) -> None:
    type_callable(function)(lambda _: lambda a, b: _lanes if _lanes in (a, b) else None)

    def lower(context: Any, builder: Any, *call: Any) -> Value:
        return getattr(builder, name)(*_operands(context, builder, *call))

    for kinds in (_LanesType, _LanesType), (_LanesType, types.Float), (types.Float, _LanesType):
        lower_builtin(function, *kinds)(lower)


_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
_operator(operator.truediv, "fdiv")


def _call(builder: Any, name: str, *operands: Value) -> Value:
    vector = operands[0].type
    kind = ir.FunctionType(vector, [vector] * len(operands))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{vector.count}f32")
    return builder.call(function, operands)


def _read(builder: Any, array: Value, at: Value, element: Any, count: int = LANES) -> Value:
    address = builder.bitcast(builder.gep(array, [at]), ir.VectorType(element, count).as_pointer())
    return builder.load(address, align=2)


def _write(builder: Any, array: Value, at: Value, values: Value) -> None:
    builder.store(values, builder.bitcast(builder.gep(array, [at]), values.type.as_pointer()), align=2)


@_instruction()
def spread(builder: Any, number: Value) -> Value:
    return number


@_instruction()
def load(builder: Any, array: Value, at: Value) -> Value:
    """Values of a float32 array; zeros from None."""
    return _VECTOR(None) if array is None else _read(builder, array, at, _VECTOR.element)


@_instruction()
def repeat(builder: Any, array: Value, at: Value) -> Value:
    """One value of a float32 array, in every lane."""
    return _copies(builder, builder.load(builder.gep(array, [at])))


@_instruction(types.intp)
def fetch(builder: Any, array: Value, at: Value) -> Value:
    """One value of an intp array."""
    return builder.load(builder.gep(array, [at]))


@_instruction()
def difference(builder: Any, array: Value, at: Value, other: Value) -> Value:
    """`array[at] - array[other]` of a float64 array, rounded only after subtracting."""
    a, b = (_read(builder, array, offset, ir.DoubleType()) for offset in (at, other))
    return builder.fptrunc(builder.fsub(a, b), _VECTOR)


@_instruction(types.none)
def store_two_differences(
    builder: Any, out: Value, to: Value, a: Value, at: Value, b: Value, other: Value
) -> None:
    """`out[to : to + 2] = a[at : at + 2] - b[other : other + 2]`, from float64 to float32."""
    apart = builder.fsub(*(_read(builder, *place, ir.DoubleType(), 2) for place in ((a, at), (b, other))))
    _write(builder, out, to, builder.fptrunc(apart, ir.VectorType(_VECTOR.element, 2)))


@_instruction(types.none)
def store(builder: Any, array: Value, at: Value, values: Value) -> None:
    """Write to an array. Writing to None does nothing, and LLVM drops the work behind it."""
    if array is not None:
        _write(builder, array, at, values)


@_instruction(types.none)
def prefetch(builder: Any, array: Value, at: Value) -> None:
    """Ask for a cache line that will soon be read. Any offset is safe."""
    address = builder.bitcast(builder.gep(array, [at]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [address, _INDEX(0), _INDEX(2), _INDEX(1)])  # to read, into the second level, data


@_instruction()
def multiply_add(builder: Any, a: Value, b: Value, c: Value) -> Value:
    return _call(builder, "fmuladd", a, b, c)


@_instruction()
def polynomial(builder: Any, coefficients: Value, x: Value) -> Value:
    """A tuple of float32 coefficients, highest power first, at `x`."""
    terms = (_copies(builder, number) for number in cgutils.unpack_tuple(builder, coefficients))
    return functools.reduce(lambda value, term: _call(builder, "fmuladd", value, x, term), terms)


@_instruction()
def root(builder: Any, a: Value) -> Value:
    return _call(builder, "sqrt", a)


@_instruction()
def magnitude(builder: Any, a: Value) -> Value:
    return _call(builder, "fabs", a)


@_instruction()
def if_less(builder: Any, a: Value, b: Value, then: Value, otherwise: Value) -> Value:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_instruction()
def least(builder: Any, a: Value, b: Value) -> Value:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_instruction(types.intp)
def which_less(builder: Any, a: Value, b: Value) -> Value:
    """A bit for each lane, the first lane's lowest."""
    return builder.zext(builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES)), cgutils.intp_t)


@_instruction()
def swap_halves(builder: Any, a: Value) -> Value:
    return _picked(builder, a, (lane ^ LANES // 2 for lane in range(LANES)))


@_instruction(types.float32)
def lowest(builder: Any, a: Value) -> Value:
    """The least of all lanes."""
    for bit in range(LANES.bit_length() - 1):
        other = _picked(builder, a, (lane ^ 1 << bit for lane in range(LANES)))
        a = builder.select(builder.fcmp_ordered("<", a, other), a, other)
    return builder.extract_element(a, _INDEX(0))


@_instruction()
def load_shorts(builder: Any, array: Value, at: Value) -> Value:
    """Values of a uint16 array, as floats."""
    return builder.uitofp(_read(builder, array, at, _SHORT), _VECTOR)


@_instruction(types.none)
def store_shorts(builder: Any, array: Value, at: Value, values: Value) -> None:
    """Write floats, rounded down, to a uint16 array."""
    _write(builder, array, at, builder.fptoui(values, ir.VectorType(_SHORT, LANES)))


@_instruction()
def repeat_pair(builder: Any, array: Value, at: Value) -> Value:
    """Two values of a float32 array, in turns."""
    both = builder.bitcast(_read(builder, array, at, _VECTOR.element, 2), ir.DoubleType())
    return builder.bitcast(_copies(builder, both, LANES // 2), _VECTOR)


@_instruction(types.none)
def store_pairs(builder: Any, array: Value, at: Value, a: Value, b: Value) -> None:
    """Write the values of `a` and `b` in turns."""
    _write(builder, array, at, _picked(builder, a, (n // 2 + n % 2 * LANES for n in range(2 * LANES)), b))


@_instruction(_sums)
def join(builder: Any, a: Value, b: Value) -> Value:
    return _picked(builder, a, range(2 * LANES), b)


# Long sums fill two vectors. They compare `many[at:]` with copies of the two values at `two[place]`.


@_instruction(_sums)
def empty_sums(builder: Any) -> Value:
    return _TWO_VECTORS(None)


@_instruction(_sums)
def add_squares(builder: Any, sums: Value, many: Value, at: Value, two: Value, place: Value) -> Value:
    """Add the squared differences, in 2 · LANES float32 values."""
    both = builder.bitcast(_read(builder, two, place, _VECTOR.element, 2), ir.DoubleType())
    copies = builder.bitcast(_copies(builder, both), _TWO_VECTORS)
    apart = builder.fsub(_read(builder, many, at, _VECTOR.element, 2 * LANES), copies)
    return _call(builder, "fmuladd", apart, apart, sums)


@_instruction()
def add_neighbours(builder: Any, sums: Value) -> Value:
    """`sums[::2] + sums[1::2]`."""
    return builder.fadd(*(_picked(builder, sums, range(first, 2 * LANES, 2)) for first in (0, 1)))


@_instruction(_sums)
def add_minima(builder: Any, sums: Value, many: Value, at: Value, two: Value, place: Value) -> Value:
    """Add the lesser of each, in 4 · LANES uint16 values."""
    a = _read(builder, many, at, _SHORT, 4 * LANES)
    both = builder.bitcast(_read(builder, two, place, _SHORT, 2), _INDEX)
    b = builder.bitcast(_copies(builder, both, 2 * LANES), a.type)
    lesser = builder.select(builder.icmp_unsigned("<", a, b), a, b)
    return builder.bitcast(builder.add(builder.bitcast(sums, a.type), lesser), _TWO_VECTORS)
