"""The one place that sets numba's options."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk; release the GIL while running."""
    return cast(Function, njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A small kernel that is compiled into its callers, so that calling it costs nothing."""
    return cast(Function, njit(**_OPTIONS, forceinline=True)(function))
