"""Arrays in, frozen results out: no clock and no SQL. The estimators import from here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from topicloom.models.library.estimators import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """Import the estimators on first use, so that reading a result type does not load numba."""
    if not name[0].isupper():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.library.estimators"), name)
