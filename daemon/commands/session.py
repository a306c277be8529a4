"""What every group of commands has."""

from collections.abc import Callable
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from topicloom.daemon.commands.command import Command
from topicloom.errors import UsageError
from topicloom.knowledge.database import Database, connect

if TYPE_CHECKING:
    from topicloom.daemon.bounds import Bounds
    from topicloom.daemon.settings import Settings


class Session:
    """A group of commands. `Store` inherits every group.

    Import models, settings and intake inside methods: every query pays for what loads here.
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
