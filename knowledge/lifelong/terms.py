"""The one view of reviews that topics need, at a third of the cost of loading them whole."""

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.knowledge.vocabulary import INT32, from_blobs, localise
from topicloom.models.core.arrays import starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.review_text import CLAUSE, ReviewText


def review_terms(db: Database, domain: str) -> Corpus:
    """A document for each review, in order of id: whole sentences of lemmas without stop words."""
    rows = db.execute(
        """SELECT clauses, lengths, lemmas FROM reviews JOIN review_tokens ON review = key
        WHERE domain = ? ORDER BY id""",
        [domain],
    )
    clauses, lengths, lemmas = list(zip(*rows, strict=True)) or [()] * 3
    signed = from_blobs(lemmas)
    terms = Corpus(
        *localise(db, signed[signed > 0]),
        starts_of(signed > 0)[starts_of(from_blobs(lengths))],
        starts_of([len(blob) // INT32.itemsize for blob in lengths]),
    )
    unread = np.zeros(0, bool)
    text = ReviewText(terms, terms, unread, from_blobs(clauses, CLAUSE), (), unread, unread)
    return text.whole_sentences(terms)


def review_keys(db: Database, domain: str) -> list[int]:
    """Of the documents that `review_terms` gives."""
    sql = "SELECT key FROM reviews JOIN review_tokens ON review = key WHERE domain = ? ORDER BY id"
    return db.column(sql, domain)
