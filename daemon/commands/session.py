"""What the daemon's commands have beside the connection."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from topicloom.knowledge.commands import Commands
from topicloom.knowledge.database import connect

if TYPE_CHECKING:
    from topicloom.daemon.settings import Settings


class Session(Commands):
    """Import models, settings and intake inside methods: every query pays for what loads here."""

    def __init__(self, path: str | Path, *, config: str | Path | None = None) -> None:
        self.path, self.config = Path(path), config
        self.db = connect(path)

    @cached_property
    def configured(self) -> "Settings":
        """The settings from this process's file and environment."""
        from topicloom.daemon.settings import load_settings

        return load_settings(self.config)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
