"""How compiled kernels are kept on disk."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


def compiled(function: Callable[..., Any], digest: str, options: Mapping[str, object]) -> Any:
    """numba's dispatcher. `digest` is of all the source that it may take code or constants from."""
    dispatcher = njit(**options)(function)
    # A read-only install with no home has nowhere to cache. The cache is pickles, so a shared
    # temporary folder would let another user run code here.
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(function, digest)
    return dispatcher


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], digest: str) -> None:
        """Files are named after the digest, since numba looks only at the kernel's own file."""

        class Files(FunctionCache._impl_class):  # type: ignore[misc]
            def get_filename_base(self, fullname: str, abiflags: str) -> str:
                return f"{super().get_filename_base(fullname, abiflags)}.{digest}"

        self._impl_class = Files
        super().__init__(function)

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
