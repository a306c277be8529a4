"""The one view of reviews that topics need, at half the cost of loading them whole."""

from topicloom.knowledge.database import Database
from topicloom.knowledge.tokens import unpack_tokens
from topicloom.models.core.corpus import Corpus

_OF_DOMAIN = "FROM reviews JOIN review_tokens ON review = key WHERE domain = ? ORDER BY id"


def review_terms(db: Database, domain: str) -> Corpus:
    """A document for each review, in order of id: whole sentences of lemmas without stop words."""
    rows = db.execute(f"SELECT clauses, words, english {_OF_DOMAIN}", [domain])
    clauses, words, english = list(zip(*rows, strict=True)) or [()] * 3
    return unpack_tokens(db, clauses, words, english, ()).sentence_terms()


def review_keys(db: Database, domain: str) -> list[int]:
    """Of the documents that `review_terms` gives."""
    return db.column(f"SELECT key {_OF_DOMAIN}", domain)
