"""Articles' text on its way to the models, and the tokens of their openings on the way back."""

import json
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.knowledge.vocabulary import to_blobs, word_ids
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.article_text import WHOLE, RawArticle
from topicloom.models.text.markup import has_markup

KEPT_TOKENS = 100  # of an article, for signals and outlets' words; fits read the text itself
BATCH = 4000  # keys per job that tokenises
MOST_LETTERS = 30_000_000  # that one job holds, which bounds its memory
MARKED_UP_LETTERS = 200_000  # read of a page, whose words may begin anywhere


def read(db: Database, keys: Sequence[int], letters: int = WHOLE) -> dict[int, RawArticle]:
    """These articles, each to about so many letters, in this order until a job is full."""
    articles, size = dict[int, RawArticle](), 0
    sql = """SELECT articles.key, substr(title, 1, ?2), substr(text, 1, ?2), language, tokens
        FROM json_each(?1) CROSS JOIN articles ON articles.key = value"""
    with closing(db.execute(sql, [json.dumps(keys), letters])) as rows:
        for key, title, text, language, tokens in rows:
            if text and len(text) == letters < MARKED_UP_LETTERS and has_markup(text):
                more = "SELECT substr(text, 1, ?) FROM articles WHERE key = ?"
                text = db.value(more, MARKED_UP_LETTERS, key)
            articles[key] = RawArticle(title, text, language, tokens and json.loads(tokens))
            size += len(title or "") + len(text or "") + len(tokens or "")
            if size > MOST_LETTERS:
                break
    return articles


def untokenised_batches(db: Database) -> list[int]:
    return db.column("SELECT DISTINCT key / ? FROM untokenised_articles", BATCH)


def untokenised(db: Database, batch: int) -> list[int]:
    sql = "SELECT key FROM untokenised_articles WHERE key >= ? AND key < ? ORDER BY key"
    return db.column(sql, batch * BATCH, (batch + 1) * BATCH)


def save_tokens(db: Database, keys: Sequence[int], corpus: Corpus) -> None:
    words = to_blobs(word_ids(db, corpus.vocabulary)[corpus.tokens], corpus.token_starts)
    title_lengths = np.diff(corpus.sentence_starts)[::2].tolist()
    db.executemany(
        "INSERT INTO article_tokens SELECT key, ?, ? FROM untokenised_articles WHERE key = ?",
        zip(title_lengths, words, keys, strict=True),
    )
