"""The one place that sets numba's options."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk; release the GIL while running."""
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy")(function))
