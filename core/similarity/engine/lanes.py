"""`Lanes`: sixteen numbers that a kernel treats as one, in the processor's vector registers.

Arithmetic and comparisons act lane by lane, in the precision of the first lanes among their
operands. A plain number stands for itself in every lane.
LLVM maps them to whatever vectors the processor has. Nothing is reordered, so a result does not
depend on the lane it was computed in.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ...jit import inlined, intrinsic

LANES = 16
Lanes = Any  # in annotations: the type exists only inside kernels

_INT = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"{__name__}[{dtype}]")


@register_model(_LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, LANES))


_MASK = _LanesType(types.boolean)


def _common(kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _LanesType)), None)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, LANES)(lanes))


def _convert(context: Any, builder: Any, value: Any, kind: Any, target: _LanesType) -> Any:
    vector = context.get_value_type(target)
    if kind == target:
        return value
    if isinstance(kind, _LanesType):
        return (builder.fptrunc if target.dtype == types.float32 else builder.fpext)(value, vector)
    number = context.cast(builder, value, kind, target.dtype)
    return _shuffle(builder, builder.insert_element(vector(None), number, _INT(0)), [0] * LANES)


def _llvm(name: str) -> Callable[..., Any]:
    def call(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        signature = ir.FunctionType(vector, [vector] * len(values))
        full = f"llvm.{name}.v{LANES}{vector.element.intrinsic_name}"
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, full), values)

    return call


def _lanewise(function: Any, typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Teach `function` to take lanes. All its arguments are converted to the first lanes' type."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target = _common(signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_convert(context, builder, *pair, target) for pair in pairs))

    type_callable(function)(lambda context: typer)
    if typer.__code__.co_argcount == 1:
        lower_builtin(function, _LanesType)(lower)
    else:
        for kinds in (_LanesType,) * 2, (_LanesType, types.Number), (types.Number, _LanesType):
            lower_builtin(function, *kinds)(lower)


def _compare(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


for _function, _emit in (
    (operator.add, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
    (operator.and_, ir.IRBuilder.and_),
):
    _lanewise(_function, lambda a, b: _common((a, b)), _emit)
for _name, _symbol in {"lt": "<", "le": "<=", "eq": "==", "ge": ">=", "gt": ">"}.items():
    _lanewise(getattr(operator, _name), lambda a, b: _common((a, b)) and _MASK, _compare(_symbol))
_lanewise(abs, lambda a: _common((a,)), _llvm("fabs"))


@intrinsic
def root(typing: Any, a: Any) -> Any:
    return a(a), lambda context, builder, signature, values: _llvm("sqrt")(builder, *values)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, in one step where the processor can."""
    return a(a, b, c), lambda context, builder, _, values: _llvm("fmuladd")(builder, *values)


@intrinsic
def where(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    target = _common((a, b))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], (a, b), strict=True)
        return builder.select(values[0], *(_convert(context, builder, *p, target) for p in pairs))

    return target(mask, a, b), emit


def _choice(symbol: str) -> Any:
    @intrinsic
    def choose(typing: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            first, second = values[0], _convert(context, builder, values[1], b, a)
            return builder.select(builder.fcmp_ordered(symbol, first, second), first, second)

        return a(a, b), emit

    return choose


# Where the first argument is NaN, both give the second.
lesser, greater = _choice("<"), _choice(">")


@intrinsic
def like(typing: Any, model: Any, value: Any) -> Any:
    """A number or lanes, as lanes in the precision of `model`: an array or other lanes."""
    target = _LanesType(model.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _convert(context, builder, values[1], value, target)

    return target(model, value), emit


def _any(builder: Any, mask: Any) -> Any:
    bits = ir.IntType(LANES)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, bits), bits(0))


@intrinsic
def any_lane(typing: Any, mask: Any) -> Any:
    return types.boolean(mask), lambda context, builder, _, values: _any(builder, *values)


@intrinsic
def lane(typing: Any, a: Any, index: Any) -> Any:
    return a.dtype(a, index), lambda context, builder, _, values: builder.extract_element(*values)


@intrinsic
def shift(typing: Any, a: Any, by: Any) -> Any:
    """Lane `k` gets what lane `k - by` held, or lane 0. `by` must be written as a number."""
    if not isinstance(by, types.IntegerLiteral):
        return None  # numba then tries again with the number itself
    order = [max(k - by.literal_value, 0) for k in range(LANES)]
    return a(a, by), lambda context, builder, _, values: _shuffle(builder, values[0], order)


def _slot(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    vector = context.get_value_type(_LanesType(kind.dtype))
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])


@intrinsic
def load(typing: Any, array: Any, slot: Any) -> Any:
    """Numbers `slot * LANES` onwards of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_slot(context, builder, array, *values), align=4)

    return _LanesType(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, slot: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _slot(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.intp, value), emit


def _term_slots(context: Any, builder: Any, array: Any, values: Any, kind: Any) -> Iterator[Any]:
    """Where each of the lanes of one tuple is, in an array of such tuples."""

    def size(kind: Any) -> int:
        return 1 if isinstance(kind, _LanesType) else sum(map(size, kind))

    index = builder.mul(values[1], values[1].type(size(kind)))
    first = _slot(context, builder, array, values[0], index)
    return (builder.gep(first, [_INT(k)]) for k in range(size(kind)))


@intrinsic
def load_terms(typing: Any, array: Any, index: Any, model: Any) -> Any:
    """Number `index` of an array that holds tuples like `model`: of lanes, or of such tuples."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        slots = _term_slots(context, builder, array, values, model)

        def read(kind: Any) -> Any:
            if isinstance(kind, _LanesType):
                return builder.load(next(slots), align=4)
            return context.make_tuple(builder, kind, [read(part) for part in kind])

        return read(model)

    return model(array, types.intp, model), emit


@intrinsic
def store_terms(typing: Any, array: Any, index: Any, terms: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        slots = _term_slots(context, builder, array, values, terms)

        def write(kind: Any, value: Any) -> None:
            if isinstance(kind, _LanesType):
                builder.store(value, next(slots), align=4)
            else:
                for part in zip(kind, cgutils.unpack_tuple(builder, value), strict=True):
                    write(*part)

        write(terms, values[2])

    return types.none(array, types.intp, terms), emit


@intrinsic
def gather(typing: Any, table: Any, row: Any, at: Any) -> Any:
    """`table[row, at]` for the whole number in each lane of `at`."""
    target = _LanesType(table.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(table)(context, builder, values[0])
        width = builder.extract_value(array.shape, 1)
        start = builder.gep(array.data, [builder.mul(values[1], width)])
        places = builder.fptosi(values[2], ir.VectorType(_INT, LANES))
        first = builder.load(builder.gep(start, [builder.extract_element(places, _INT(0))]))
        spread = _convert(context, builder, first, table.dtype, target)
        result = cgutils.alloca_once_value(builder, spread)
        # One track often fills all the lanes.
        differ = builder.icmp_signed("!=", places, _shuffle(builder, places, [0] * LANES))
        with builder.if_then(_any(builder, differ)):
            for k in map(_INT, range(1, LANES)):
                value = builder.load(builder.gep(start, [builder.extract_element(places, k)]))
                spread = builder.insert_element(spread, value, k)
            builder.store(spread, result)
        return builder.load(result)

    return target(table, types.intp, at), emit


@inlined
def squared_length(x: Lanes, y: Lanes) -> Lanes:
    return multiply_add(x, x, y * y)


@inlined
def total(a: Lanes) -> float:
    a = a + shift(a, 8)
    a = a + shift(a, 4)
    a = a + shift(a, 2)
    return lane(a + shift(a, 1), LANES - 1)


@inlined
def least_so_far(a: Lanes) -> Lanes:
    """In each lane, the least of it and the lanes before it."""
    a = lesser(a, shift(a, 8))
    a = lesser(a, shift(a, 4))
    a = lesser(a, shift(a, 2))
    return lesser(a, shift(a, 1))


@inlined
def largest(a: Lanes) -> float:
    return -lane(least_so_far(0 - a), LANES - 1)
