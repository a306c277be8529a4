"""The results topic: the latest message of each key says how that thing stands in the store."""

import json
import time

from xxhash import xxh3_64_intdigest

from topicloom.daemon.outputs.producer import Producer, Record
from topicloom.daemon.outputs.sender import Sender
from topicloom.daemon.settings.kafka import KafkaSettings
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.outputs import contents, outbox
from topicloom.knowledge.outputs.outbox import Destination, Thing, Waiting
from topicloom.models.opinions.types import OPINIONATED

BATCH = 1000  # rows of the outbox
HELD_SECONDS = 5.0  # for what a fit changed, since the next stage may change it again


class ResultsSender(Sender):
    longest_pause = 30

    def __init__(self, destination: Destination, settings: KafkaSettings) -> None:
        super().__init__(destination)
        self._settings = settings
        self._producer: Producer | None = None
        self._in_doubt = True  # whether something may have been sent and not noted

    def send_next(self, db: Database) -> bool:
        with db.snapshot():
            rows = outbox.waiting(db, self.destination.id, BATCH, time.time() - HELD_SECONDS)
            if not rows:
                return False
            found = contents.read(db, [row.thing for row in rows])
            known = {} if self._in_doubt else outbox.digest_sent(db, list(found))
        digests = {thing: data and _digest(thing, data) for thing, data in found.items()}
        changed = {t: d or None for t, d in digests.items() if not d or d != known.get(t)}
        doubted, self._in_doubt = self._in_doubt, True
        self._produce([self._record(row, found[row.thing]) for row in rows if row.thing in changed])
        with db.transaction():
            outbox.note_digests(db, changed)
            outbox.settle(db, self.destination.id, [row.id for row in rows], sent=len(changed))
            if doubted:
                outbox.doubt_digests(db)
        self._in_doubt = False
        return True

    def close(self) -> None:
        if self._producer:
            self._producer.close()
        self._producer = None

    def _produce(self, records: list[Record]) -> None:
        try:
            self._producer = self._producer or Producer(self._settings)
            self._producer.produce(records)
        except Exception:
            self.close()  # the next try learns the cluster anew
            raise

    def _record(self, row: Waiting, data: Row | None) -> Record:
        value = data and json.dumps(self.message(row, data), separators=(",", ":")).encode()
        return Record(key_of(row.thing).encode(), value or None)


def key_of(thing: Thing) -> str:
    """The id is last, and as it was given.

    >>> key_of(Thing("event", "", "7")), key_of(Thing("review", "tv/audio", "a/1"))
    ('event/7', 'review/tv%2Faudio/a/1')
    """
    domain = thing.domain.replace("%", "%25").replace("/", "%2F")
    return "/".join(filter(None, (thing.kind, domain, thing.subject)))


def _digest(thing: Thing, data: Row) -> int:
    """Every fit moves every polarity a little, which is no news unless it changes sides."""
    if thing.kind == "review":
        said = [each | {"polarity": _side(each["polarity"])} for each in data["mentions"]]
        data = data | {"mentions": said}
    return xxh3_64_intdigest(repr(data).encode(errors="surrogatepass")) >> 1 | 1


def _side(polarity: float) -> int:
    return (polarity >= OPINIONATED) - (polarity <= -OPINIONATED)
