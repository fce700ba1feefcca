"""Compiles the loop for one activation and one layout, and keeps the result on disk."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

from neuralyst_xl.engine.jit import cached_njit

_OTHER_SOURCES = ("activations.py", "maths.py", "algorithms/vectors.py", "algorithms/vector_maths.py")
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


def kernel_for(loop: Any, activation: str, *arguments: Any) -> Callable[[int, int], None]:
    """`loop`, compiled, with all but its last two arguments given."""
    kinds = (numba.types.literal(activation), *map(numba.typeof, arguments), numba.int64, numba.int64)
    return functools.partial(_compile(loop, kinds), activation, *arguments)


@functools.cache
def _compile(loop: Any, kinds: tuple[Any, ...]) -> Callable[..., None]:
    # numba names its cache files after the function. A name for each variant and each state of the sources
    # keeps processes from racing for one file, and catches changes outside the loop's own module.
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), *(here.parents[2] / name for name in _OTHER_SOURCES)]
    variant = repr((kinds, numba.config.CPU_NAME)).encode()
    digest = hashlib.sha256(b"".join([variant, *map(Path.read_bytes, sources)])).hexdigest()
    function = FunctionType(loop.__code__, loop.__globals__)
    function.__qualname__ = f"{loop.__name__}_{digest[:16]}"
    dispatcher: Any = cached_njit(kinds, nogil=True, **_OPTIONS)(function)
    return dispatcher.get_overload(kinds)
