"""Follow stories through the news, and keep learning from reviews."""

from pathlib import Path
from typing import TYPE_CHECKING

from topicloom.errors import NotFoundError, TopicloomError, UsageError

if TYPE_CHECKING:
    from topicloom.daemon.store import Store

__all__ = ["NotFoundError", "TopicloomError", "UsageError", "open"]


def open(path: str | Path = "topicloom.db", *, config: str | Path | None = None) -> "Store":
    """Open a store, creating it if need be. Each command is a method of the result."""
    from topicloom.daemon.store import Store  # so that the models import without the store

    store = Store(path, config=config)
    store.db.execute("SELECT 1")  # a store that cannot be opened fails here, not at the first query
    return store
