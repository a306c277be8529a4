"""The ordinary opinions that an expert's text is compared with."""

import json
from collections.abc import Collection

from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.search.matches import newest_articles
from topicloom.knowledge.tokens import Reviews, load_reviews
from topicloom.knowledge.vocabulary import known_ids, to_blob

MAX_REVIEWS, MAX_ARTICLES = 100_000, 1000


def reviews_about(
    db: Database, domain: str, item: str | None = None, lemmas: Collection[str] = ()
) -> Reviews:
    """Of the item, sure matches included, and with any of the lemmas, if there are some."""
    where, values = "domain = ?", list[object]([domain])
    if item is not None:
        where += """ AND key IN (SELECT key FROM reviews WHERE domain = ? AND item = ?
            UNION ALL SELECT review FROM sure_matches WHERE item = ?)"""
        values += [domain, item, item]
        if not db.value(f"SELECT EXISTS (SELECT 1 FROM reviews WHERE {where})", *values):
            raise NotFoundError(f"{domain} has no item {item!r}. `topicloom items` lists them.")
    if lemmas:  # a test of bytes, so it lets a few more through
        where += f" AND ({' OR '.join(['instr(lemmas, ?)'] * len(lemmas))})"
        values += [to_blob(word) for word in known_ids(db, sorted(lemmas))]
    tokenised = f"SELECT 1 FROM reviews JOIN review_tokens ON review = key WHERE {where}"
    if db.value(f"{tokenised} LIMIT 1 OFFSET {MAX_REVIEWS}", *values):
        raise UsageError(
            f"that is more than {MAX_REVIEWS:,} reviews; narrow it with --item or --query"
        )
    return load_reviews(db, where, *values)


def articles_about(db: Database, words: str) -> list[Row]:
    """The newest that hold all of the words, in order of id."""
    keys = newest_articles(db, words, MAX_ARTICLES)
    return db.rows(
        """SELECT id, title, text, language, tokens FROM articles
        WHERE key IN (SELECT value FROM json_each(?)) ORDER BY id""",
        json.dumps(keys),
    )


def language_of_store(db: Database, kind: str) -> str:
    """The language that its news or its reviews were read in, unless they declared their own."""
    return str(db.fact("layout", {}).get(f"{kind}.language", "en"))
