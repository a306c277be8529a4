"""Reviews on their way to the tokeniser, and their tokens on the way to the models."""

import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.packing import from_varints, to_varints
from topicloom.knowledge.review_texts import PlainText, shortest_form
from topicloom.knowledge.review_words import form_ids, load_forms
from topicloom.models.core.arrays import Floats, Ints, owners, starts_of
from topicloom.models.text.review_text import CLAUSE, ReviewPart, ReviewText, ReviewTokens

# Keys per tokenising job: enough to be worth a worker, few enough to share out and to publish
# without holding intake up.
BATCH = 5000
_FIELDS = ("title", "pros", "cons", "text", "language", "tokens")
_MOST_CHARACTERS = 32_000_000  # that one job holds; the stage repeats for the rest of its batch
_OF_A_CLAUSE = 4  # numbers that are stored


@dataclass(frozen=True)
class TokenisedReviews:
    keys: Ints
    ids: tuple[str, ...]
    items: tuple[str | None, ...]
    ratings: Floats  # NaN where there is none
    text: ReviewText


class Tokenised(NamedTuple):
    tokens: ReviewTokens  # without their texts
    plain: list[PlainText]

    @classmethod
    def of(cls, tokens: ReviewTokens, fields: Iterable[Iterable[str | None]]) -> Self:
        """`fields` are each review's title, pros, cons and text."""
        return cls(replace(tokens, texts=()), list(map(shortest_form, tokens.texts, fields)))


def untokenised_batches(db: Database) -> list[int]:
    return db.column("SELECT DISTINCT key / ? FROM untokenised_reviews", BATCH)


def untokenised(db: Database, batch: int) -> dict[int, Row]:
    """The fields that the tokeniser reads, by key."""
    rows, size = dict[int, Row](), 0
    sql = f"""SELECT key, {", ".join(_FIELDS)} FROM untokenised_reviews JOIN reviews USING (key)
        WHERE key >= ? AND key < ? ORDER BY key"""
    with closing(db.execute(sql, [batch * BATCH, (batch + 1) * BATCH])) as cursor:
        for key, *values in cursor:
            rows[key] = dict(zip(_FIELDS, values, strict=True))
            rows[key]["tokens"] = values[-1] and json.loads(values[-1])
            if (size := size + sum(map(len, filter(None, values)))) > _MOST_CHARACTERS:
                break
    return rows


def save_review_tokens(db: Database, keys: list[int], tokenised: Tokenised) -> None:
    """The schema describes the blobs."""
    read, plain = tokenised
    counts = np.bincount(read.tokens, minlength=len(read.forms.words))
    ids = form_ids(db, read.forms, counts).take(read.tokens)
    pauses, starts = np.flatnonzero(read.pauses), read.clause_starts[read.review_starts]
    words = to_varints(np.insert(ids, pauses, 0), starts + np.searchsorted(pauses, starts))

    sentence, section, start, end = (read.clauses[field] for field in CLAUSE.names or ())
    later = np.diff(owners(read.review_starts), prepend=-1) == 0
    gap, step = start - np.roll(end, 1) * later, sentence - np.roll(sentence, 1) * later
    rows = np.diff(read.clause_starts), gap, end - start, section + len(ReviewPart) * step
    clauses = to_varints(np.column_stack(rows).ravel(), _OF_A_CLAUSE * read.review_starts)
    run_over(
        db,
        """INSERT INTO review_tokens (review, english, clauses, words, plain, replacements)
        SELECT key, column2, column3, column4, column5, column6
        FROM {rows} CROSS JOIN untokenised_reviews ON key = column1""",
        zip(keys, read.english.tolist(), clauses, words, *zip(*plain, strict=True), strict=True),
    )


def load_reviews(db: Database, where: str, *values: object, texts: bool = True) -> TokenisedReviews:
    """The tokenised reviews that meet an SQL condition, in order of domain and id.

    Without `texts`, for a model that quotes nothing, each text is empty.
    """
    plain = "(SELECT plain FROM review_texts WHERE review = key)" if texts else "''"
    keys, ids, items, ratings, *stored = _columns(
        db,
        f"""SELECT key, id, item, rating, clauses, words, english, {plain}
        FROM reviews JOIN review_tokens ON review = key WHERE {where} ORDER BY domain, id""",
        values,
    )
    text = unpack_tokens(db, *stored).text()
    return TokenisedReviews(np.array(keys, np.int64), ids, items, np.array(ratings, float), text)


def unpack_tokens(
    db: Database,
    clauses: Sequence[bytes],
    words: Sequence[bytes],
    english: Sequence[int],
    texts: tuple[str, ...],
) -> ReviewTokens:
    """From some reviews' columns."""
    numbers, starts = from_varints(clauses)
    lengths, gap, size, placed = numbers.reshape(-1, _OF_A_CLAUSE).T
    starts //= _OF_A_CLAUSE
    rows = np.empty(len(lengths), CLAUSE)
    step, rows["section"] = np.divmod(placed, len(ReviewPart))
    rows["sentence"], rows["end"] = _summed(step, starts), _summed(gap + size, starts)
    rows["start"] = rows["end"] - size

    ids, _ = from_varints(words)
    breaks = np.flatnonzero(ids == 0)
    pauses = np.zeros(len(ids) - len(breaks), bool)
    pauses[breaks - np.arange(len(breaks))] = True
    forms, tokens = load_forms(db, ids[ids != 0])
    return ReviewTokens(
        forms, tokens, starts_of(lengths), starts, rows, texts, pauses, np.array(english, bool)
    )


def _summed(steps: Ints, starts: Ints) -> Ints:
    """Running sums that begin again with each run."""
    sums = starts_of(steps)
    return sums[1:] - np.repeat(sums[starts[:-1]], np.diff(starts))


def _columns(db: Database, sql: str, values: tuple[object, ...]) -> list[tuple[Any, ...]]:
    cursor = db.execute(sql, values)
    return list(zip(*cursor, strict=True)) or [()] * len(cursor.description)
