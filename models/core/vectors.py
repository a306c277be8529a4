"""Sixteen float32 lanes as one value inside kernels; LLVM maps it to AVX-512, AVX2 or NEON.

Rows are `padded` to whole vectors. Lanes take + - * / with each other and with plain numbers:

    for k in range(0, width, LANES):
        store(weights, k, (load(by_word, (word, k)) + beta) * load(by_document, (document, k)))
    topic = draw(weights, uniform(state))

Arrays are C-contiguous, of float32 or of uint8, which takes lanes from 0 to 255 and drops their
fractions. A place is a tuple of indices, or one offset from the array's start. Like numba's own
indexing, places are checked only under NUMBA_BOUNDSCHECK=1.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from topicloom.models.core.arrays import Floats
from topicloom.models.core.jit import inlined

LANES = 16
CACHE_LINE = 64

Lanes = Any  # exists only inside kernels

_INT = ir.IntType(32)
_POINTER = cgutils.voidptr_t
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)
_STORED = {types.float32: _FLOATS, types.uint8: ir.VectorType(ir.IntType(8), LANES)}


def padded(size: int) -> int:
    """The next multiple of LANES."""
    return -(-size // LANES) * LANES


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """Zeros that start on a cache line, so that no vector of a padded row straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + LANES, np.float32)
    first = -spare.ctypes.data % CACHE_LINE // spare.itemsize
    return spare[first : first + size].reshape(shape)


def aligned_copy(values: NDArray[Any]) -> NDArray[np.float32]:
    """The values, aligned, with the last axis padded with zeros."""
    copy = aligned_zeros(*values.shape[:-1], padded(values.shape[-1]))
    copy[..., : values.shape[-1]] = values
    return copy


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


register_model(_LanesType)(_LanesModel)
_lanes = _LanesType()


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a kernel function of `emit(builder, *arguments)`, which writes its instructions."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = cgutils.unpack_tuple(builder, arguments[0])
            triples = zip(values, signature.args[0], parameters, strict=True)
            return emit(builder, *(_convert(context, builder, *each) for each in triples))

        def typer(_context: Any, *given: Any) -> Any:
            return result(types.StarArgTuple.from_types(given)), generate

        typer.__name__, typer.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(typer)

    return define


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """Cast a value; a number that stands for lanes fills all of them."""
    if wanted != _lanes or given == _lanes:
        return context.cast(builder, value, given, wanted)
    number = context.cast(builder, value, given, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), number, _INT(0))
    return builder.shuffle_vector(first, first, _INTS([0] * LANES))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, place_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    if isinstance(place_type, types.BaseTuple):
        indices = zip(cgutils.unpack_tuple(builder, arguments[1]), place_type, strict=True)
        extents = cgutils.unpack_tuple(builder, array.shape)
    else:
        indices, extents = zip([arguments[1]], [place_type], strict=True), [array.nitems]
    offset = cgutils.intp_t(0)
    for axis, ((value, given), extent) in enumerate(zip(indices, extents, strict=True), 1):
        index = context.cast(builder, value, given, types.intp)
        if config.BOUNDSCHECK:
            reach = cgutils.intp_t(LANES - 1 if axis == len(extents) else 0)
            for end in (index, builder.add(index, reach)):
                cgutils.do_boundscheck(context, builder, end, extent)
        offset = builder.add(builder.mul(offset, extent), index)
    return builder.gep(array.data, [offset], inbounds=True)


def _holds_lanes(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype in _STORED and array.layout == "C"


def _load(_context: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, stored = _address(context, builder, signature, arguments), _STORED[array.dtype]
        values = builder.load(builder.bitcast(address, stored.as_pointer()), align=1, typ=stored)
        return values if stored == _FLOATS else builder.uitofp(values, _FLOATS)

    return (_lanes(array, place), generate) if _holds_lanes(array) else None


def _store(_context: Any, array: Any, place: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, stored = _address(context, builder, signature, arguments), _STORED[array.dtype]
        values = arguments[2]
        if stored != _FLOATS:
            values = builder.trunc(builder.fptosi(values, _INTS), stored)
        builder.store(values, builder.bitcast(address, stored.as_pointer()), align=1)

    return (types.void(array, place, _lanes), generate) if _holds_lanes(array) else None


def _prefetch(_context: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), _POINTER)
        kind = ir.FunctionType(ir.VoidType(), [_POINTER, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, into_every_level, as_data = _INT(0), _INT(3), _INT(1)
        builder.call(function, [address, to_read, into_every_level, as_data])

    return (types.void(array, place), generate) if _holds_lanes(array) else None


load = intrinsic(_load)  # load(array, place): the sixteen values that start there
store = intrinsic(_store)  # store(array, place, lanes)
prefetch = intrinsic(_prefetch)  # prefetch(array, place): start bringing them into the cache


def _define_operator(functions: list[Any], instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        others = {left, right} - {_lanes}
        numbers = all(isinstance(other, types.Integer | types.Float) for other in others)
        return _lanes if _lanes in (left, right) and numbers else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        operands = [_convert(context, builder, value, given, _lanes) for value, given in pairs]
        return getattr(builder, instruction)(*operands, flags=("contract",))

    for function in functions:
        type_callable(function)(lambda _context: typer)
        for operands in ((_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes)):
            lower_builtin(function, *operands)(generate)


_define_operator([operator.add, operator.iadd], "fadd")
_define_operator([operator.sub, operator.isub], "fsub")
_define_operator([operator.mul, operator.imul], "fmul")
_define_operator([operator.truediv, operator.itruediv], "fdiv")


@_operation(_lanes, _lanes)
def splat(builder: Any, number: Any) -> Any:
    """splat(number): the number in every lane."""
    return number


@_operation(_lanes, _lanes)
def whole(builder: Any, lanes: Any) -> Any:
    """whole(lanes): each without its fraction; they must be under 2**31."""
    return builder.sitofp(builder.fptosi(lanes, _INTS), _FLOATS)


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


maximum = _operation(_lanes, _lanes, _lanes)(_larger)


@_operation(_lanes, _lanes, _lanes)
def minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


def _reduce(builder: Any, lanes: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for step in (8, 4, 2, 1):
        partners = _INTS([lane ^ step for lane in range(LANES)])
        lanes = combine(lanes, builder.shuffle_vector(lanes, lanes, partners))
    return builder.extract_element(lanes, _INT(0))


@_operation(types.float32, _lanes)
def total(builder: Any, lanes: Any) -> Any:
    """total(lanes): their sum."""
    return _reduce(builder, lanes, builder.fadd)


@_operation(types.float32, _lanes)
def largest(builder: Any, lanes: Any) -> Any:
    """largest(lanes): their maximum."""
    return _reduce(builder, lanes, lambda left, right: _larger(builder, left, right))


@_operation(types.float32, _lanes, types.intp)
def _lane(builder: Any, lanes: Any, index: Any) -> Any:
    return builder.extract_element(lanes, index)


@_operation(_lanes, _lanes)
def _sums_before(builder: Any, lanes: Any) -> Any:
    """Each lane becomes the sum of those before it."""

    def shifted(values: Any, step: int) -> Any:
        sources = _INTS([lane - step if lane >= step else LANES for lane in range(LANES)])
        return builder.shuffle_vector(values, _FLOATS(None), sources)

    for step in (1, 2, 4, 8):
        lanes = builder.fadd(lanes, shifted(lanes, step))
    return shifted(lanes, 1)


@_operation(types.intp, _lanes, _lanes, _lanes)
def _last_reached(builder: Any, weights: Any, before: Any, target: Any) -> Any:
    """The last lane that has weight and starts at or below the target; 0 if there is none."""
    weighty = builder.fcmp_ordered(">", weights, _FLOATS(None))
    reached = builder.and_(weighty, builder.fcmp_ordered("<=", before, target))
    bits = builder.zext(builder.bitcast(reached, ir.IntType(LANES)), cgutils.intp_t)
    zeros = builder.ctlz(builder.or_(bits, cgutils.intp_t(1)), cgutils.true_bit)
    return builder.sub(cgutils.intp_t(cgutils.intp_t.width - 1), zeros)


@inlined
def draw(weights: Floats, chance: np.float32) -> int:
    """An index drawn in proportion to a padded row of weights, by a chance in [0, 1].

    It always has a positive weight, however the sums round; with no such weight it is 0.
    """
    sums = load(weights, 0)
    for k in range(LANES, len(weights), LANES):
        sums += load(weights, k)
    before, target = _sums_before(sums), total(sums) * np.float32(chance)
    lane: int = _last_reached(sums, before, target)
    remaining, chosen = target - _lane(before, lane), lane
    for k in range(0, len(weights), LANES):
        weight = weights[np.uintp(k + lane)]
        chosen = k + lane if (weight > 0) & (remaining >= 0) else chosen
        remaining -= weight
    return chosen
