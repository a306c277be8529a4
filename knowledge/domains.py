"""Names of review domains."""

import unicodedata
from difflib import get_close_matches

from topicloom.errors import NOTHING_FITTED, NotFoundError, UsageError
from topicloom.knowledge.database import Database


def fold(name: str) -> str:
    """Names that differ only in letter case or spacing are one domain."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def ensure_domain(db: Database, name: str) -> str:
    """The domain's name as first spelled, creating the domain if it is new."""
    if not fold(name):
        raise UsageError("a domain needs a name")
    spelled = " ".join(name.split())
    db.run("INSERT OR IGNORE INTO domains (name, folded) VALUES (?, ?)", spelled, fold(name))
    return find_domain(db, name)


def find_domain(db: Database, name: str) -> str:
    """The domain's name as first spelled."""
    if found := db.value("SELECT name FROM domains WHERE folded = ?", fold(name)):
        return str(found)
    known = dict(db.execute("SELECT folded, name FROM domains"))
    close = [repr(known[match]) for match in get_close_matches(fold(name), known)]
    hint = f"Did you mean {' or '.join(close)}?" if close else "`topicloom domains` lists them."
    raise NotFoundError(f"There is no domain {name!r}. {hint if known else NOTHING_FITTED}")
