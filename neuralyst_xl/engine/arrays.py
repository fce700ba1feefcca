"""Names for the array types, and two ways to spare NumPy work."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Indexes = NDArray[np.integer]
Mask = NDArray[np.bool_]


class ByteEnum(IntEnum):
    """It enters NumPy's operations as a plain int. Any other IntEnum makes a whole array widen to 64 bits."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        plain = [int(each) if isinstance(each, ByteEnum) else each for each in inputs]
        return getattr(ufunc, method)(*plain, **options)


def as_index(ascending: Indexes) -> Indexes | slice:
    """A slice where there are no gaps, since that is far quicker."""
    if len(ascending) and ascending[-1] - ascending[0] == len(ascending) - 1:
        return slice(int(ascending[0]), int(ascending[-1]) + 1)
    return ascending
