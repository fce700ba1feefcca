"""`Maths` over LLVM vectors: an activation's expression, run with these terms, emits its machine code."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from neuralyst_xl.engine.maths import LARGEST_EXPONENT


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments)


def _arithmetic(instruction: str, *, swapped: bool = False) -> Callable[[Emitted, Emitted | float], Emitted]:
    def emit(self: Emitted, other: Emitted | float) -> Emitted:
        operands = [self.value, self.like(other).value]
        # `contract` lets a * b + c become one instruction, and allows no other liberty.
        value = getattr(self.builder, instruction)(*operands[:: -1 if swapped else 1], flags=("contract",))
        return Emitted(self.builder, value)

    return emit


@dataclass(frozen=True)
class Emitted:
    """A vector in the function that `builder` is writing."""

    builder: Any
    value: Any

    __add__ = __radd__ = _arithmetic("fadd")
    __mul__ = __rmul__ = _arithmetic("fmul")
    __sub__ = _arithmetic("fsub")
    __rsub__ = _arithmetic("fsub", swapped=True)
    __truediv__ = _arithmetic("fdiv")
    __rtruediv__ = _arithmetic("fdiv", swapped=True)

    def __neg__(self) -> Emitted:
        return Emitted(self.builder, self.builder.fneg(self.value))

    @property
    def bits(self) -> int:
        return 64 if isinstance(self.value.type.element, ir.DoubleType) else 32

    def like(self, other: Emitted | float) -> Emitted:
        if isinstance(other, Emitted):
            return other
        kind = self.value.type
        return Emitted(self.builder, ir.Constant(kind, [float(other)] * kind.count))

    def choose(
        self, comparison: str, level: Emitted | float, yes: Emitted | float, no: Emitted | float
    ) -> Emitted:
        holds = self.builder.fcmp_ordered(comparison, self.value, self.like(level).value)
        return Emitted(self.builder, self.builder.select(holds, self.like(yes).value, self.like(no).value))


@dataclass(frozen=True)
class _Precision:
    fraction_bits: int
    exponent_bias: int
    largest_exponent: float
    series_terms: int  # Enough of e^r's series to reach the last bit, for |r| up to ln(2) / 2.


_PRECISIONS = {64: _Precision(52, 1023, LARGEST_EXPONENT, 13), 32: _Precision(23, 127, 80.0, 7)}


class VectorMaths:
    def exp(self, x: Emitted) -> Emitted:
        """2^k * e^r, where x = k ln(2) + r."""
        precision, builder, kind = _PRECISIONS[x.bits], x.builder, x.value.type
        x = self.clip(x, -precision.largest_exponent, precision.largest_exponent)
        # Adding this rounds to a whole number, and leaves 2^k's exponent in the lowest bits.
        rounder = 1.5 * 2.0**precision.fraction_bits + precision.exponent_bias
        rounded = x * math.log2(math.e) + rounder
        k = rounded - rounder
        r = x - k * math.log(2)
        full_model = ir.VectorType(ir.IntType(x.bits), kind.count)
        shift = ir.Constant(full_model, [precision.fraction_bits] * kind.count)
        power = builder.bitcast(builder.shl(builder.bitcast(rounded.value, full_model), shift), kind)
        series = _polynomial([r.like(1 / math.factorial(n)) for n in range(precision.series_terms)], r)
        return series * Emitted(builder, power)

    def sqrt(self, x: Emitted) -> Emitted:
        kind = x.value.type
        return Emitted(x.builder, call_llvm(x.builder, f"sqrt.v{kind.count}f{x.bits}", kind, x.value))

    def tanh(self, x: Emitted) -> Emitted:
        return 1.0 - 2.0 / (self.exp(x + x) + 1.0)

    def clip(self, x: Emitted, low: float, high: float) -> Emitted:
        x = x.choose("<", low, low, x)
        return x.choose(">", high, high, x)

    def at_least(self, x: Emitted, level: float) -> Emitted:
        return x.choose(">=", level, 1.0, 0.0)

    def equals(self, x: Emitted, level: float) -> Emitted:
        return x.choose("==", level, 1.0, 0.0)


def _polynomial(coefficients: list[Emitted], x: Emitted) -> Emitted:
    """Estrin's scheme. Training waits on each result, so a short chain matters more than few steps."""
    if len(coefficients) == 1:
        return coefficients[0]
    pairs = [low + high * x for low, high in zip(coefficients[::2], coefficients[1::2], strict=False)]
    return _polynomial(pairs + coefficients[2 * len(pairs) :], x * x)
