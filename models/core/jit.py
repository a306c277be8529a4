"""The one place that sets numba's options."""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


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
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    # A read-only install with no home has nowhere to cache. The cache is pickles, so a shared
    # temporary folder would let another user run code here.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Files(CompileResultCacheImpl):  # type: ignore[misc]
    """Named after all the source that a kernel may take code or constants from.

    numba itself looks only at the kernel's own file.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._digest = _digest(function.__module__)
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"{super().get_filename_base(fullname, abiflags)}.{self._digest}"


class _Cache(FunctionCache):  # type: ignore[misc]
    _impl_class = _Files

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Without first loading all of numba's compiler, which takes 0.3 s and 40 MB."""
        rtsys.initialize(target_context)
        try:
            with self._guard_against_spurious_io_errors():
                return self._load_overload(sig, target_context)
        except (AttributeError, ImportError):  # it names an argument's class that has since gone
            self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        base = self._impl.filename_base
        with suppress(OSError):  # a full disk costs only the time to compile again
            for file in Path(self.cache_path).glob(f"{base.rpartition('.')[0]}.*"):
                if not file.name.startswith(base):
                    file.unlink()
            super().save_overload(sig, data)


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
