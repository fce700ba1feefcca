"""A 64-byte vector type for numba, and the few operations that the training loops need of it.

In Backpropagation an array's type decides what a vector holds, so that one loop serves both:

    float64   one network: eight neurons abreast, or one neuron in eight rows
    float32   sixteen networks, each in its own lane: one neuron in one row

LLVM splits the vectors to suit the processor.
"""

from __future__ import annotations

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from neuralyst_xl.engine.activations import ACTIVATIONS
from neuralyst_xl.engine.algorithms.vector_maths import (
    Emitted,
    VectorMaths,
    call_llvm,
)

VECTOR_BYTES = 64
FLUSHING = 0x8040  # MXCSR's flush-to-zero and denormals-are-zero.
_INT32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = VECTOR_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _define(operation: Any) -> None:
    @type_callable(operation)
    def typing(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, Vector) and left == right else None

    @lower_builtin(operation, Vector, Vector)
    def lowering(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return operation(Emitted(builder, values[0]), Emitted(builder, values[1])).value


for _operation in (operator.add, operator.iadd, operator.sub, operator.mul):
    _define(_operation)


def _in_lanes(array: Any) -> bool:
    return array.dtype == types.float32


def _discourage_unrolling(builder: Any) -> None:
    """Loops over vectors are short. Unrolling them doubles the time to compile, and wins nothing."""
    builder.function.attributes.add("optsize")


class _Place:
    """Element `index` of an array's memory, unchecked: an intrinsic's first two arguments."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        array = signature.args[0]
        self.builder = builder
        _discourage_unrolling(builder)
        self.kind = context.get_value_type(Vector(array.dtype))
        self.scalar = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        self.vector = builder.bitcast(self.scalar, self.kind.as_pointer())

    def load(self, further: int = 0) -> Any:
        return self.builder.load(self.builder.gep(self.vector, [_INT32(further)]), align=4)

    def store(self, value: Any) -> None:
        self.builder.store(value, self.vector, align=4)

    def broadcast(self) -> Any:
        first = self.builder.insert_element(self.kind(None), self.builder.load(self.scalar), _INT32(0))
        return _pick(self.builder, first, first, [0] * self.kind.count)


def _pick(builder: Any, left: Any, right: Any, indexes: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT32, len(indexes)), indexes))


def _constant(array: Any, count: int) -> Any:
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def width(typing: Any, array: Any) -> Any:
    return _constant(array, Vector(array.dtype).count)


@intrinsic
def networks(typing: Any, array: Any) -> Any:
    """How many networks share a vector, which is also the distance from one neuron to the next."""
    return _constant(array, Vector(array.dtype).count if _in_lanes(array) else 1)


@intrinsic
def per_vector(typing: Any, array: Any) -> Any:
    """How many of one network's neurons, or rows, share a vector."""
    return _constant(array, 1 if _in_lanes(array) else Vector(array.dtype).count)


@intrinsic
def zeros(typing: Any, array: Any) -> Any:
    return Vector(array.dtype)(array), lambda context, *_: context.get_constant_null(Vector(array.dtype))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    return Vector(array.dtype)(array, types.intp), lambda *call: _Place(*call).load()


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    return types.void(array, types.intp, Vector(array.dtype)), lambda *call: _Place(*call).store(call[3][2])


@intrinsic
def broadcast(typing: Any, array: Any, index: Any) -> Any:
    return Vector(array.dtype)(array, types.intp), lambda *call: _Place(*call).broadcast()


@intrinsic
def repeat(typing: Any, array: Any, index: Any) -> Any:
    """One value of each network, in all of that network's places."""
    read = _Place.load if _in_lanes(array) else _Place.broadcast
    return Vector(array.dtype)(array, types.intp), lambda *call: read(_Place(*call))


@intrinsic
def load_columns(typing: Any, array: Any, index: Any) -> Any:
    """A row's values from `index` on, placed to meet a vector of neurons."""
    read = _Place.broadcast if _in_lanes(array) else _Place.load
    return Vector(array.dtype)(array, types.intp), lambda *call: read(_Place(*call))


@intrinsic
def load_rows(typing: Any, array: Any, index: Any, stride: Any) -> Any:
    """A column's values from `index` on, in as many rows as share a vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        position = _Place(context, builder, signature, values)
        vector, scalar = position.broadcast(), position.scalar
        for row in range(1, 1 if _in_lanes(array) else position.kind.count):
            scalar = builder.gep(scalar, [values[2]])
            vector = builder.insert_element(vector, builder.load(scalar), _INT32(row))
        return vector

    return Vector(array.dtype)(array, types.intp, types.intp), emit


@intrinsic
def reduce_sums(typing: Any, array: Any, index: Any) -> Any:
    """From a vector of partial sums for each neuron in a vector, the one vector of their totals."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        position = _Place(context, builder, signature, values)
        count, run = position.kind.count, 1
        vectors = [position.load(further) for further in range(1 if _in_lanes(array) else count)]
        while len(vectors) > 1:
            # Each pair becomes one vector, in which their runs alternate.
            low = [at + count - run if at & run else at for at in range(count)]
            high = [at + run for at in low]
            pairs = zip(vectors[::2], vectors[1::2], strict=True)
            vectors = [
                builder.fadd(_pick(builder, *pair, low), _pick(builder, *pair, high)) for pair in pairs
            ]
            run *= 2
        return vectors[0]

    return Vector(array.dtype)(array, types.intp), emit


@intrinsic
def exceeds(typing: Any, left: Any, right: Any) -> Any:
    """1 where left > right, else 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return Emitted(builder, values[0]).choose(">", Emitted(builder, values[1]), 1.0, 0.0).value

    return left(left, right), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_Place(context, builder, signature, values).scalar, cgutils.voidptr_t)
        to_read, nearest, as_data = _INT32(0), _INT32(3), _INT32(1)
        call_llvm(builder, "prefetch.p0", ir.VoidType(), address, to_read, nearest, as_data)

    return types.void(array, types.intp), emit


@intrinsic
def accumulate(typing: Any, totals: Any, index: Any, vector: Any) -> Any:
    """Add a vector to float64 totals, which stay exact enough over a million rows."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        wide = ir.VectorType(ir.DoubleType(), vector.count)
        position = builder.bitcast(_Place(context, builder, signature, values).scalar, wide.as_pointer())
        addend = builder.fpext(values[2], wide) if _in_lanes(vector) else values[2]
        builder.store(builder.fadd(builder.load(position, align=8), addend), position, align=8)

    return types.void(totals, types.intp, vector), emit


@intrinsic(prefer_literal=True)
def activate(typing: Any, name: Any, u: Any) -> Any:
    """The output and the error factor of the activation that the literal `name` names."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        activation, maths, sums = ACTIVATIONS[name.literal_value], VectorMaths(), Emitted(builder, values[1])
        output = activation.output(maths, sums)
        factor = sums.like(activation.factor(maths, sums, output))
        return context.make_tuple(builder, signature.return_type, [output.value, factor.value])

    return types.UniTuple(u, 2)(name, u), emit


@intrinsic
def swap_flushing(typing: Any, flags: Any) -> Any:
    """Set the x86 flags that treat subnormal numbers as 0, and return those that were set before.

    Momentum decays into subnormals wherever an input stays 0, and each then costs x86 a hundred cycles.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _discourage_unrolling(builder)
        if not context.codegen().magic_tuple()[0].startswith("x86_64"):
            return values[0]
        register = cgutils.alloca_once(builder, _INT32)
        address = builder.bitcast(register, cgutils.voidptr_t)
        call_llvm(builder, "x86.sse.stmxcsr", ir.VoidType(), address)
        before = builder.load(register)
        builder.store(builder.or_(builder.and_(before, _INT32(~FLUSHING)), values[0]), register)
        call_llvm(builder, "x86.sse.ldmxcsr", ir.VoidType(), address)
        return builder.and_(before, _INT32(FLUSHING))

    return types.int32(types.int32), emit
