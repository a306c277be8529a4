"""Records on their way to the tokeniser, and their tokens on the way to the models."""

import json
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.vocabulary import INT32, from_blobs, localise, to_blobs, word_ids
from topicloom.models.core.arrays import Floats, Ints, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.review_text import CLAUSE, ReviewText

Table = Literal["articles", "reviews"]

# Keys per tokenising job: enough to be worth a worker, few enough to share out and to publish
# without holding intake up.
BATCH = {"articles": 2000, "reviews": 5000}
_TEXT_COLUMNS = {"articles": ("title", "text"), "reviews": ("title", "pros", "cons", "text")}
_MOST_CHARACTERS = 32_000_000  # that one job holds; the stage repeats for the rest of its batch


@dataclass(frozen=True)
class Reviews:
    keys: Ints
    ids: tuple[str, ...]
    items: tuple[str | None, ...]
    ratings: Floats  # NaN where there is none
    text: ReviewText


def untokenised_batches(db: Database, table: Table) -> list[int]:
    return db.column(f"SELECT DISTINCT key / ? FROM untokenised_{table}", BATCH[table])


def untokenised(db: Database, table: Table, batch: int) -> dict[int, Row]:
    """The fields that the tokeniser reads, by key."""
    fields, rows, size = [*_TEXT_COLUMNS[table], "language", "tokens"], dict[int, Row](), 0
    sql = f"""SELECT key, {", ".join(fields)} FROM untokenised_{table} JOIN {table} USING (key)
        WHERE key >= ? AND key < ? ORDER BY key"""
    with closing(db.execute(sql, [batch * BATCH[table], (batch + 1) * BATCH[table]])) as cursor:
        for key, *values in cursor:
            rows[key] = dict(zip(fields, values, strict=True))
            rows[key]["tokens"] = values[-1] and json.loads(values[-1])
            if (size := size + sum(map(len, filter(None, values)))) > _MOST_CHARACTERS:
                break
    return rows


def save_review_tokens(db: Database, keys: list[int], text: ReviewText) -> None:
    words = word_ids(db, text.words.vocabulary)[text.words.tokens]
    lemmas = word_ids(db, text.lemmas.vocabulary)[text.lemmas.tokens]
    clause_starts, token_starts = text.words.document_starts, text.words.token_starts
    db.executemany(
        """INSERT INTO review_tokens
        SELECT key, ?, ?, ?, ?, ?, ? FROM untokenised_reviews WHERE key = ?""",
        zip(
            text.texts,
            to_blobs(text.clauses, clause_starts, CLAUSE),
            to_blobs(np.diff(text.words.sentence_starts), clause_starts),
            to_blobs(np.where(text.pauses, -words, words), token_starts),
            to_blobs(np.where(text.content, lemmas, -lemmas), token_starts),
            text.english.tolist(),
            keys,
            strict=True,
        ),
    )


def load_reviews(db: Database, where: str, *values: object) -> Reviews:
    """The tokenised reviews that meet an SQL condition, in order of domain and id."""
    keys, ids, items, ratings, texts, clauses, lengths, words, lemmas, english = _columns(
        db,
        f"""SELECT key, id, item, rating, plain, clauses, lengths, words, lemmas, english
        FROM reviews JOIN review_tokens ON review = key WHERE {where} ORDER BY domain, id""",
        values,
    )
    offsets = (
        starts_of(from_blobs(lengths)),
        starts_of([len(blob) // INT32.itemsize for blob in lengths]),
    )
    written, signed = from_blobs(words), from_blobs(lemmas)
    text = ReviewText(
        Corpus(*localise(db, np.abs(written)), *offsets),
        Corpus(*localise(db, np.abs(signed)), *offsets),
        signed > 0,
        from_blobs(clauses, CLAUSE),
        texts,
        written < 0,
        np.array(english, bool),
    )
    return Reviews(np.array(keys, np.int64), ids, items, np.array(ratings, float), text)


def _columns(db: Database, sql: str, values: tuple[object, ...]) -> list[tuple[Any, ...]]:
    cursor = db.execute(sql, values)
    return list(zip(*cursor, strict=True)) or [()] * len(cursor.description)
