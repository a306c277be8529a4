"""Reviews' tokens become varints, with words of their own and no second copy of the text."""

import re

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.knowledge.packing import to_varints
from topicloom.models.core.arrays import starts_of

_WORDS = """CREATE TABLE review_words (
    id INTEGER PRIMARY KEY,  -- the commonest came first, and so take the fewest bytes
    lemma TEXT NOT NULL,
    inflection TEXT NOT NULL,  -- the word as written, or '' if that is the lemma
    content INTEGER NOT NULL,  -- 0 for a stop word
    UNIQUE (lemma, inflection, content)
) STRICT"""
_TOKENS = """CREATE TABLE review_tokens (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    english INTEGER NOT NULL,  -- whether it was read as English prose
    -- Varints, four for a clause: its words; the characters since the last clause; its own
    -- characters; and its section plus four times the sentences since the last clause.
    clauses BLOB NOT NULL,
    words BLOB NOT NULL,  -- varints: ids of review_words, with 0 for a comma, dash or bracket
    plain TEXT  -- see review_texts; NULL if the review's own fields need no change
) STRICT"""
_FIELDS = """SELECT substr(ifnull(char(10) || title, '') || ifnull(char(10) || pros, '')
    || ifnull(char(10) || cons, '') || ifnull(char(10) || text, ''), 2)
    FROM reviews WHERE key = review"""
_TEXTS = f"""CREATE VIEW review_texts AS
    -- Title, pros, cons and text without markup, a line each. Clauses are spans of it.
    SELECT review, ifnull(plain, ({_FIELDS})) AS plain FROM review_tokens"""


def run(db: Database) -> None:
    triggers = db.column(
        "SELECT sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = 'review_tokens'"
    )
    db.execute(_WORDS)
    db.execute(
        "CREATE TEMP TABLE packed (review INTEGER PRIMARY KEY, english, clauses, words, plain)"
    )
    rows = db.execute(
        f"""SELECT review, english, nullif(plain, ({_FIELDS})), clauses, lengths, words, lemmas
        FROM review_tokens"""
    )
    ids: dict[int, int] = {}
    while some := rows.fetchmany(5000):
        keys, english, plain, clauses, lengths, words, lemmas = zip(*some, strict=True)
        packed = _clauses(clauses, lengths), _words(db, ids, words, lemmas)
        db.executemany(
            "INSERT INTO packed VALUES (?, ?, ?, ?, ?)",
            zip(keys, english, *packed, plain, strict=True),
        )
    for sql in (
        "DROP TABLE review_tokens",
        _TOKENS,
        "INSERT INTO review_tokens SELECT * FROM packed",
        "DROP TABLE packed",
        *triggers,
        _TEXTS,
    ):
        db.execute(sql)
    for view in ("opinions", "theme_mentions"):
        sql = db.value("SELECT sql FROM sqlite_master WHERE name = ?", view)
        db.execute(f"DROP VIEW {view}")
        db.execute(re.sub(r"\breview_tokens\b", "review_texts", sql))


def _numbers(blobs: tuple[bytes, ...]) -> np.ndarray:
    return np.frombuffer(b"".join(blobs), "<i4").astype(np.int64)


def _starts(blobs: tuple[bytes, ...]) -> np.ndarray:
    return starts_of([len(blob) // 4 for blob in blobs])


def _clauses(clauses: tuple[bytes, ...], lengths: tuple[bytes, ...]) -> list[bytes]:
    sentence, section, start, end = _numbers(clauses).reshape(-1, 4).T
    starts = _starts(lengths)
    later = np.isin(np.arange(len(start)), starts, invert=True)
    gap, step = start - np.roll(end, 1) * later, sentence - np.roll(sentence, 1) * later
    rows = np.column_stack([_numbers(lengths), gap, end - start, section + 4 * step])
    return to_varints(rows.ravel(), 4 * starts)


def _words(
    db: Database, ids: dict[int, int], words: tuple[bytes, ...], lemmas: tuple[bytes, ...]
) -> list[bytes]:
    """A word was negated after a pause, and a lemma if it was a stop word."""
    written, signed = _numbers(words), _numbers(lemmas)
    forms, tokens, counts = np.unique(
        np.abs(written) << 32 | np.abs(signed) << 1 | (signed > 0),
        return_inverse=True,
        return_counts=True,
    )
    for form in forms[np.argsort(-counts)].tolist():
        if form not in ids:
            ids[form] = db.value(
                """INSERT INTO review_words (lemma, inflection, content)
                SELECT lemma.spelling, iif(word.id = lemma.id, '', word.spelling), ?1 & 1
                FROM words AS word, words AS lemma
                WHERE word.id = ?1 >> 32 AND lemma.id = (?1 & 0xFFFFFFFF) >> 1 RETURNING id""",
                form,
            )
    numbers = np.array([ids[form] for form in forms.tolist()], np.int64)[tokens]
    pauses, starts = np.flatnonzero(written < 0), _starts(words)
    return to_varints(np.insert(numbers, pauses, 0), starts + np.searchsorted(pauses, starts))
