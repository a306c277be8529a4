"""The one place that sets numba's options."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk; release the GIL while running."""
    return _compiled(function)


def inlined(function: Function) -> Function:
    """A small kernel that is compiled into its callers, so that calling it costs nothing."""
    return _compiled(function, forceinline=True)


def borrowing(function: Function) -> Function:
    """A kernel that, like all it calls, makes and returns no array, so it counts no references.

    Counting them takes most of the time of a loop that passes tuples of arrays to helpers.
    """
    return _compiled(function, _nrt=False)


def _compiled(function: Function, **options: bool) -> Function:
    jit = partial(njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:
        # A read-only install with no home has nowhere to cache. The cache is pickles, so a
        # shared temporary folder would let another user run code here.
        return cast(Function, jit(cache=False)(function))
