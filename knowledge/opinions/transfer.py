"""A domain's evidence on polarity as text, to carry it to another store."""

import base64
import zlib

import numpy as np

from topicloom.errors import TopicloomError
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.polarity import count_evidence, counted_evidence, save_evidence
from topicloom.models.opinions.evidence import FEATURE_BITS, ROW, LearnedPolarity

_LARGEST = 1 << 24  # no number that a fit writes comes near it, and sums of such cannot overflow


def export_polarity(db: Database, domain: str) -> str | None:
    """The number of examples, a colon, and the rows deflated in base64."""
    evidence = counted_evidence(db, domain)
    packed = base64.b64encode(zlib.compress(evidence.rows.tobytes())).decode()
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
    raw = inflater.decompress(base64.b64decode(packed, validate=True), ROW.itemsize << FEATURE_BITS)
    if not inflater.eof:
        raise ValueError("it is cut short or too long")
    rows = np.frombuffer(raw, ROW)
    if not (
        0 <= int(count) < _LARGEST
        and np.all(np.diff(rows["feature"], prepend=-1, append=1 << FEATURE_BITS) > 0)
        and np.all((rows["mass"] > 0) & (rows["mass"] < _LARGEST))
        and np.all((rows["coefficient"] > -_LARGEST) & (rows["coefficient"] < _LARGEST))
    ):
        raise ValueError("a number is out of range")
    return LearnedPolarity(rows, int(count))
