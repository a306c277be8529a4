"""The hashes that tell a record, whatever way it was spelled. Default ids are made of them, so
they must never change."""

from collections.abc import Sequence
from functools import lru_cache
from operator import is_not

from xxhash import xxh3_128_digest, xxh32_digest

from topicloom.daemon.fields import FIELDS
from topicloom.daemon.intake.cleaning import TEXT_FIELDS
from topicloom.daemon.intake.dates import as_hashed
from topicloom.daemon.intake.entries import MAX_RECORD_BYTES, TOO_LARGE, fold_name
from topicloom.daemon.intake.schema import as_cell, as_json
from topicloom.daemon.intake.sheets import Sheet
from topicloom.knowledge.arrivals import Columns
from topicloom.knowledge.database import Row
from topicloom.knowledge.domains import fold

_CONTENT = {kind: [n for n in names if n not in ("id", "domain")] for kind, names in FIELDS.items()}


def hash_as_named(sheet: Sheet, kind: str, written_dates: Sequence[object]) -> Columns:
    """Give each record its digest, as its columns' names have it. Returns what was hashed."""
    as_named = {name: sheet.columns[name].copy() for name in FIELDS[kind]}
    id_dates = []
    if any(map(is_not, written_dates, as_named.get("published", ()))):
        id_dates = list(map(as_hashed, written_dates, as_named["published"]))
        paired = zip(id_dates, as_named["published"], strict=True)
        as_named["published"] = [id_date or date for id_date, date in paired]
    extras: list[object] = [None] * len(sheet.rows)

    def fold_extra(row: int) -> None:
        hashed = sheet.plans[row].fields["published"] if id_dates and id_dates[row] else None
        cells = [(fold_name(c), as_cell(v)) for c, v in sheet.extras[row].items() if c != hashed]
        extras[row] = sorted(cells) or None

    sheet.each(fold_extra, sheet.extras)
    domains = map(_folded, sheet.columns["domain"])
    records = zip(domains, extras, *[as_named[name] for name in _CONTENT[kind]], strict=True)
    sheet.columns["digest"] = sheet.mapped(_digest, records)
    return as_named


def hash_as_read(sheet: Sheet, kind: str, as_named: Columns) -> None:
    """Lengthen the digest of each record that has changed since by a hash of what it is now."""
    pairs = [(old, new) for name, old in as_named.items() if (new := sheet.columns[name]) != old]
    changed = {row for old, new in pairs for row in sheet.rows if old[row] != new[row]}
    content, digests = [sheet.columns[name] for name in _CONTENT[kind]], sheet.columns["digest"]
    for row in sheet.sound(changed):
        digests[row] += xxh32_digest(as_json([column[row] for column in content]))


def text_digest(fields: Row) -> bytes | None:
    """Of a record's text and item, which its faulty and its mended version have in common."""
    texts = [text for name in TEXT_FIELDS if (text := fields.get(name)) and type(text) is str]
    marked = "\0".join([fields.get("item") or "", *texts])
    return xxh3_128_digest(marked.encode("utf-8", "replace")) if texts else None


def _digest(values: Sequence[object]) -> bytes:
    if len(whole := as_json(values)) > MAX_RECORD_BYTES:
        raise ValueError(TOO_LARGE)
    return xxh3_128_digest(whole)


@lru_cache(4096)
def _folded(domain: str | None) -> str:
    return fold(domain or "")
