"""Articles' text on its way to the models, and the tokens of their openings on the way back."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database
from topicloom.knowledge.vocabulary import to_blobs, word_ids
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.article_text import WHOLE, EncodedArticles
from topicloom.models.text.markup import has_markup

KEPT_TOKENS = 100  # of an article, for signals and outlets' words; fits read the text itself
BATCH = 4000  # keys per job that tokenises
MOST_BYTES = 30_000_000  # of text that one job holds, which bounds its memory
MARKED_UP_LETTERS = 200_000  # read of a page, whose words may begin anywhere


def read(
    db: Database,
    keys: Sequence[int],
    letters: int = WHOLE,
    order: Callable[[int], str] | None = None,
) -> tuple[list[int], EncodedArticles]:
    """The first of these articles that one job can hold, each to about so many letters."""
    rows, size = {}, 0
    text_of = "text" if letters >= WHOLE else "substr(text, 1, :letters)"
    sql = f"""SELECT articles.key, substr(title, 1, :letters), CAST({text_of} AS BLOB),
            language, tokens
        FROM json_each(:keys) CROSS JOIN articles ON articles.key = value"""
    with closing(db.execute(sql, {"keys": json.dumps(keys), "letters": letters})) as found:
        for key, title, text, language, tokens in found:
            if text and letters <= len(text) < MARKED_UP_LETTERS and _may_have_markup(text):
                more = "SELECT CAST(substr(text, 1, ?) AS BLOB) FROM articles WHERE key = ?"
                text = db.value(more, MARKED_UP_LETTERS, key)
            rows[key] = title, text, language, tokens
            size += len(title or "") + len(text or b"") + len(tokens or "")
            if size > MOST_BYTES:
                break
    taken = sorted(rows, key=order) if order else list(rows)
    return taken, EncodedArticles([rows[key] for key in taken])


def _may_have_markup(text: bytes) -> bool:
    return (b"<" in text or b"&" in text) and has_markup(text.decode())


def untokenised_batches(db: Database) -> list[int]:
    return db.column("SELECT DISTINCT key / ? FROM untokenised_articles", BATCH)


def untokenised(db: Database, batch: int) -> list[int]:
    sql = "SELECT key FROM untokenised_articles WHERE key >= ? AND key < ? ORDER BY key"
    return db.column(sql, batch * BATCH, (batch + 1) * BATCH)


def save_tokens(db: Database, keys: Sequence[int], corpus: Corpus) -> None:
    words = to_blobs(word_ids(db, corpus.vocabulary)[corpus.tokens], corpus.token_starts)
    title_lengths = np.diff(corpus.sentence_starts)[::2].tolist()
    run_over(
        db,
        "INSERT INTO article_tokens SELECT * FROM {rows} WHERE column1 IN untokenised_articles",
        zip(keys, title_lengths, words, strict=True),
    )
