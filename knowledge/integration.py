"""The ordinary opinions that an expert's text is compared with."""

import json
from collections.abc import Collection

import numpy as np

from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.filters import Filter, RecordColumns
from topicloom.knowledge.news.counts import Scope
from topicloom.knowledge.opinions.labels import unpack
from topicloom.knowledge.packing import to_varints
from topicloom.knowledge.review_words import ids_of_lemmas
from topicloom.knowledge.search.counts import tally_articles
from topicloom.knowledge.search.matches import read_query
from topicloom.knowledge.tokens import TokenisedReviews, load_reviews
from topicloom.models.core.arrays import Floats, Mask

MAX_REVIEWS, MAX_ARTICLES = 100_000, 1000


def reviews_about(
    db: Database, domain: str, only: Filter, lemmas: Collection[str] = ()
) -> TokenisedReviews:
    """Those that pass the filter, and hold any of the lemmas if there are some."""
    if only.item is not None:
        where, named = Filter(item=only.item).sql(db, RecordColumns.reviews())
        if not db.value(
            f"SELECT 1 FROM reviews WHERE domain = :domain AND {where}", domain=domain, **named
        ):
            raise NotFoundError(
                f"{domain} has no item {only.item!r}. `topicloom items` lists them."
            )
    where, named = only.sql(db, RecordColumns.reviews())
    ids = ids_of_lemmas(db, lemmas)
    words = {f"word_{i}": word for i, word in enumerate(to_varints(ids, np.arange(len(ids) + 1)))}
    if lemmas:  # a test of bytes, so it lets a few more through
        where += f" AND ({' OR '.join(f'instr(words, :{name})' for name in words) or 0})"
    keys = db.column(
        f"""SELECT key FROM reviews JOIN review_tokens ON review = key
        WHERE domain = :domain AND {where} LIMIT {MAX_REVIEWS + 1}""",
        domain=domain,
        **named,
        **words,
    )
    if len(keys) > MAX_REVIEWS:
        raise UsageError(
            f"that is more than {MAX_REVIEWS:,} reviews; narrow it with --item, --since or --query"
        )
    return load_reviews(db, "key IN (SELECT value FROM json_each(?))", json.dumps(keys))


def stored_polarity(
    db: Database, fit: int | None, reviews: TokenisedReviews
) -> tuple[Mask, Floats]:
    """Which of the reviews the fit has read as they now stand, and their clauses' polarity."""
    rows = db.execute(
        """SELECT review, clauses FROM review_opinions
        WHERE fit = ? AND review IN (SELECT value FROM json_each(?))
        AND review NOT IN (SELECT key FROM unlabelled_reviews)""",
        [fit, json.dumps(reviews.keys.tolist())],
    )
    packed = dict(rows.fetchall())
    read = np.isin(reviews.keys, list(packed))
    return read, unpack([packed[key] for key in reviews.keys[read].tolist()]).polarity


def articles_about(db: Database, words: str, only: Filter) -> list[Row]:
    """The newest that hold all of the words, in order of id."""
    keys = tally_articles(db, read_query(db, words), Scope(only), None, MAX_ARTICLES).newest
    return db.rows(
        """SELECT id, title, text, language, tokens FROM articles
        WHERE key IN (SELECT value FROM json_each(?)) ORDER BY id""",
        json.dumps(keys),
    )
