"""One destination's loop: read the outbox, send, and only then take the rows out."""

import logging
import random
import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from topicloom.errors import TopicloomError
from topicloom.knowledge.database import Database, Row, connect, store_is_unavailable
from topicloom.knowledge.outputs import outbox
from topicloom.knowledge.outputs.outbox import Destination, Waiting

log = logging.getLogger(__name__)

VERSION = 1  # of the messages; it rises only if a key is removed or changes its meaning
POLL_SECONDS = 0.1
FIRST_PAUSE = 1.0  # seconds after a failure; it doubles with each further one


class UndeliveredError(TopicloomError):
    """Its words go into the log and the store, so they hold no secret and no record's text."""

    def __init__(self, reason: str, not_before: float = 0) -> None:
        super().__init__(reason)
        self.not_before = not_before  # seconds that the receiver asks to be left alone


class Sender(ABC):
    """Each has a thread and a connection of its own, so a dead receiver holds up nothing else."""

    longest_pause: float

    def __init__(self, destination: Destination) -> None:
        self.destination = destination

    @abstractmethod
    def send_next(self, db: Database) -> bool:
        """False if there was nothing to send."""

    def close(self) -> None:  # noqa: B027
        """Drop any connection to the receiver."""

    def run(self, store: Path, stopping: threading.Event) -> None:
        name, pause, told = self.destination.name, 0.0, ""
        with closing(connect(store)) as db, closing(self):
            db.execute("PRAGMA synchronous = NORMAL")  # a write that is lost only repeats messages
            while not stopping.is_set():
                try:
                    if not self.send_next(db):
                        stopping.wait(POLL_SECONDS)
                    elif told:
                        log.info("%s is reached again", name)
                        pause, told = 0.0, ""
                except Exception as error:
                    known = isinstance(error, TopicloomError) or store_is_unavailable(error)
                    if (reason := str(error) if known else type(error).__name__) != told:
                        log.warning("cannot send to %s: %s", name, reason, exc_info=not known)
                    with suppress(sqlite3.Error):  # the store itself may be what fails
                        outbox.note_failure(db, self.destination.id, reason, time.time())
                    pause, told = min(2 * pause or FIRST_PAUSE, self.longest_pause), reason
                    asked = error.not_before if isinstance(error, UndeliveredError) else 0
                    stopping.wait(max(pause * random.uniform(0.75, 1), asked))

    def message(self, row: Waiting, data: Row) -> Row:
        return {
            "version": VERSION,
            "id": f"{self.destination.prefix}-{row.id}",
            "sequence": row.id,
            "type": row.thing.kind,
            "timestamp": f"{datetime.fromtimestamp(row.queued_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
            "data": data,
        }
