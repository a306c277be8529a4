"""Kernels: functions that numba compiles. It is slow to import, so the first call does that."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk; release the GIL while running."""
    return cast(Function, _Kernel(function))


def inlined(function: Function) -> Function:
    """A small kernel that is compiled into its callers, so that calling it costs nothing."""
    return cast(Function, _Kernel(function, forceinline=True))


def borrowing(function: Function) -> Function:
    """A kernel that, like all it calls, makes and returns no array, so it counts no references.

    Counting them takes most of the time of a loop that passes tuples of arrays to helpers.
    """
    return cast(Function, _Kernel(function, _nrt=False))


class _Kernel:
    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True} | options
        _digest(function.__module__)  # now: an upgrade may replace it before the first call

    @cached_property
    def dispatcher(self) -> Any:
        from topicloom.models.core.kernel_cache import compiled

        return compiled(self._function, _digest(self._function.__module__), self._options)

    @property
    def _numba_type_(self) -> Any:
        """By this numba knows it in another kernel."""
        return self.dispatcher._numba_type_

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.dispatcher(*arguments, **named)


@cache
def _digest(module: str) -> str:
    """Of a module, and all that it imports from its own package, at any remove."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _source(name)[1]
    sources = "".join(_source(name)[0] for name in sorted(found))
    return hashlib.sha256(sources.encode()).hexdigest()[:12]


@cache
def _source(module: str) -> tuple[str, list[str]]:
    """Its text, and the loaded modules of the same package that it imports."""
    file = getattr(sys.modules.get(module), "__file__", None)
    text = Path(file).read_text("utf-8") if file else ""
    imported = [
        name
        for origin, names in _IMPORT.findall(text)
        if origin.partition(".")[0] == module.partition(".")[0]
        for name in (origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names)))
    ]
    return text, [name for name in imported if name in sys.modules]
