"""Each domain's evidence on polarity, and their total, which is kept in step with them."""

import base64
import zlib
from typing import NamedTuple

import numpy as np

from topicloom.errors import TopicloomError
from topicloom.knowledge.database import Database
from topicloom.knowledge.packing import pack_rows, unpack_rows
from topicloom.models.opinions.evidence import N_FEATURES, ROW, LearnedPolarity

_COUNTED = "polarity_evidence WHERE domain = ? AND counted"
_LARGEST = 1 << 30  # no number that a fit writes comes near it, and sums of such cannot overflow


class OthersPolarity(NamedTuple):
    """What all other domains taught, as it is stored, which is far less to send to a worker."""

    total: tuple[bytes, int]
    own: tuple[bytes, int]

    def unpacked(self) -> LearnedPolarity:
        return _unpacked(*self.total).plus(_unpacked(*self.own), times=-1)


def counted_evidence(db: Database, domain: str) -> LearnedPolarity:
    return _load(db, _COUNTED, domain)


def polarity_for(db: Database, domain: str) -> OthersPolarity:
    return OthersPolarity(_stored(db, "polarity_total"), _stored(db, _COUNTED, domain))


def save_evidence(db: Database, domain: str, fit: int | None, evidence: LearnedPolarity) -> None:
    db.run(
        "INSERT INTO polarity_evidence (domain, fit, n_examples, rows) VALUES (?, ?, ?, ?)",
        domain,
        fit,
        evidence.n_examples,
        _packed(evidence),
    )


def count_evidence(db: Database, domain: str, fit: int | None) -> None:
    """Make a fit's evidence, or with no fit what was just imported, the domain's in the total."""
    old = counted_evidence(db, domain)
    db.run(f"DELETE FROM {_COUNTED} AND fit ISNULL", domain)
    db.run("UPDATE polarity_evidence SET counted = fit IS ? WHERE domain = ?", fit, domain)
    new = counted_evidence(db, domain)
    if (old.n_examples, old.rows.tobytes()) != (new.n_examples, new.rows.tobytes()):
        total = _load(db, "polarity_total").plus(old, times=-1).plus(new)
        sql = "UPDATE polarity_total SET n_examples = ?, rows = ?"
        db.run(sql, total.n_examples, _packed(total))


def export_polarity(db: Database, domain: str) -> str | None:
    """The number of examples, a colon, and the rows deflated in base64."""
    evidence = counted_evidence(db, domain)
    packed = base64.b64encode(zlib.compress(evidence.rows.tobytes(), 2)).decode()
    return f"{evidence.n_examples}:{packed}" if len(evidence.rows) else None


def import_polarity(db: Database, domain: str, exported: str | None) -> None:
    """Replace the evidence of a domain that has no reviews here."""
    if exported is not None:
        try:
            save_evidence(db, domain, None, _parse(exported))
        except (ValueError, zlib.error) as error:
            raise TopicloomError(
                f"the polarity evidence of {domain!r} is damaged ({error}); export it again"
            ) from None
    count_evidence(db, domain, None)


def _parse(exported: str) -> LearnedPolarity:
    count, packed = exported.split(":")
    inflater = zlib.decompressobj()
    raw = inflater.decompress(base64.b64decode(packed, validate=True), ROW.itemsize * N_FEATURES)
    if not inflater.eof:
        raise ValueError("it is cut short or too long")
    rows = np.frombuffer(raw, ROW)
    if not (
        0 <= int(count) < _LARGEST
        and np.all(np.diff(rows["feature"], prepend=-1, append=N_FEATURES) > 0)
        and np.all((rows["mass"] > 0) & (rows["mass"] < _LARGEST))
        and np.all((rows["coefficient"] > -_LARGEST) & (rows["coefficient"] < _LARGEST))
    ):
        raise ValueError("a number is out of range")
    return LearnedPolarity(rows, int(count))


def _load(db: Database, source: str, *values: object) -> LearnedPolarity:
    return _unpacked(*_stored(db, source, *values))


def _stored(db: Database, source: str, *values: object) -> tuple[bytes, int]:
    return db.execute(f"SELECT rows, n_examples FROM {source}", values).fetchone() or (b"", 0)


def _unpacked(rows: bytes, n_examples: int) -> LearnedPolarity:
    return LearnedPolarity(
        unpack_rows(rows, ROW, rising="feature", signed="coefficient"), n_examples
    )


def _packed(evidence: LearnedPolarity) -> bytes:
    return pack_rows(evidence.rows, rising="feature", signed="coefficient")
