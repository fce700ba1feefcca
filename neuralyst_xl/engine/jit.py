"""numba's compiler, with its disk cache wherever there is a folder for one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def cached_njit(*signature: str | tuple[Any, ...], **options: Any) -> Callable[[_Function], _Function]:
    """With a signature, the function is compiled at once."""

    def decorate(function: _Function) -> _Function:
        try:
            return cast(_Function, numba.njit(*signature, cache=True, **options)(function))
        except (RuntimeError, OSError):  # Neither the package's folder nor the user's cache can be written.
            return cast(_Function, numba.njit(*signature, **options)(function))

    return decorate
