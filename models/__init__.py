"""Arrays in, frozen results out: no I/O, no clock, no SQL."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from topicloom.models.lda.estimator import LDA as LDA

_HOMES = {"LDA": "lda.estimator"}


def __getattr__(name: str) -> Any:
    """Import a model on first use, so that reading a result type does not load numba."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
