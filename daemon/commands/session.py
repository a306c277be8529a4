"""What every group of commands has."""

from collections.abc import Callable
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from topicloom.daemon.commands.command import Command
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database, connect
from topicloom.knowledge.languages import default_language

if TYPE_CHECKING:
    from topicloom.daemon.bounds import Bounds
    from topicloom.daemon.settings import Settings


class Session:
    """A group of commands. `Store` inherits every group.

    Import models, settings and intake inside methods: each of a group's commands pays for what
    its module loads.
    """

    def __init__(self, path: str | Path, *, config: str | Path | None = None) -> None:
        self.path, self.config = Path(path), config
        self.bounds: Bounds | None = None  # on queries that compute, when it serves others
        self._db: Database | None = None

    @classmethod
    def commands(cls) -> dict[Command, Callable[..., Any]]:
        members = [member for group in cls.__mro__ for member in vars(group).values()]
        return {member.command: member for member in members if hasattr(member, "command")}

    @property
    def db(self) -> Database:
        """Opened on first use, so that `restore` can replace a store that no longer opens."""
        if self._db is None or (self._db.stopgap and not self._db.in_transaction):
            self._db = connect(self.path, stopgap=True)
        return self._db

    @cached_property
    def configured(self) -> "Settings":
        """The settings from this process's file and environment."""
        from topicloom.daemon.settings import load_settings

        return load_settings(self.config)

    def _review_language(self) -> str:
        """The one that the store's reviews were read in, if any have been."""
        return default_language(self.db, "reviews", "") or self.configured.reviews.language

    def _require_store(self) -> None:
        if not self.path.exists():
            raise NotFoundError(f"there is no store at {self.path}; name one with --db")

    def _other_file(self, given: str | Path, *, may_exist: bool) -> Path:
        """A file that a command is to write or to read, which must not be the store."""
        file = Path(given)
        if not file.parent.is_dir():
            raise NotFoundError(f"there is no folder {file.parent}")
        if file.exists() and self.path.exists() and file.samefile(self.path):
            raise UsageError(f"{file} is the store itself")
        if file.exists() and not may_exist:
            raise UsageError(f"{file} exists; choose another name, or add --replace")
        return file

    def _see_to_queue(self, *, wait: bool = False) -> None:
        """Have queued jobs done: by the daemon if there is one, or else here and now."""
        from topicloom.daemon.jobs.one_off import tick_once

        tick_once(self.db, self.path, lambda: self.configured, wait=wait)

    def apart(self, query: Callable[[Any], object]) -> object:
        """Answer it; a session that has `bounds` does so from another process."""
        return query(self)

    def close(self) -> None:
        if self._db:
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise UsageError(f"{text!r} is not a date such as 2025-06-30") from None
