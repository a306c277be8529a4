"""A period's records and its history, on their way to the search. Nothing later is read."""

import json
from collections.abc import Hashable, Sequence
from datetime import date
from typing import Any, TypeVar

import numpy as np

from topicloom.knowledge.backlog import Table
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.themes import load_read
from topicloom.knowledge.signals.periods import Period, history_of
from topicloom.knowledge.vocabulary import INT32, from_blobs, localise
from topicloom.models.core.arrays import starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.signals.bursts import AgedRecords
from topicloom.models.signals.news import News
from topicloom.models.signals.reviews import PeriodReviews
from topicloom.models.signals.types import PARAMS

Origin = TypeVar("Origin", bound=Hashable)


def load_news(db: Database, period: Period) -> tuple[list[int], News]:
    """With each article's key. Pruned articles have no tokens, and are left out of a history.

    If the period itself has one, all are read without their words, which leaves the events.
    """
    history = history_of(None, period)
    rows = db.execute(
        f"""SELECT value, filings.published, julianday(filings.published), lower(filings.source),
            ifnull(event, 0), ifnull(chain, 0), names, min(title_length, {PARAMS.opening}),
            ifnull(substr(words, 1, {INT32.itemsize * PARAMS.opening}), x'')
        FROM json_each(?) CROSS JOIN filings ON filings.article = value
        CROSS JOIN articles ON articles.key = value
        CROSS JOIN groupings ON groupings.article = value
        LEFT JOIN article_tokens ON article_tokens.article = value ORDER BY 2, articles.id""",
        [json.dumps(_article_keys(db, history) + _article_keys(db, period))],
    ).fetchall()
    if any(length is None and time >= str(period.since) for _, time, *_, length, _ in rows):
        rows = [(*row[:-2], 0, b"") for row in rows]
    kept = [row for row in rows if row[-2] is not None]
    keys, days, times, sources, events, chains, names, lengths, tokens = _columns(kept, 9)
    starts = starts_of([len(opening) // INT32.itemsize for opening in tokens])
    return list(keys), News(
        _timeline(period, days, sources)[0],
        np.array(times, float),
        np.array(events, int),
        np.array(chains, int),
        Corpus(*localise(db, from_blobs(tokens)), starts, np.arange(len(starts))),
        np.array(lengths, int),
        names,
    )


def load_reviews(current: CurrentOpinions, period: Period) -> tuple[list[int], PeriodReviews]:
    """With each review's key. A review that was posted several times counts once."""
    db, history = current.db, history_of(current.domain, period)
    now = _spread(_review_keys(current, period, -1), PARAMS.most_reviews)
    wanted = np.clip(PARAMS.history_reviews * len(now), PARAMS.least_history, PARAMS.most_history)
    earlier = _review_keys(current, history, int(wanted)) if now else []
    keys, read = load_read(db, current.fit, _without_copies(db, [*earlier[::-1], *now[::-1]]))
    rows = db.execute(
        """SELECT day, item, ifnull(theme_clauses, '[]') FROM json_each(?) AS wanted
        CROSS JOIN review_opinions ON review = value AND fit = ? ORDER BY wanted.key""",
        [json.dumps(keys.tolist()), current.fit],
    ).fetchall()
    days, items, said = _columns(rows, 3)
    starts = read.text.words.document_starts.tolist()
    complaints = [
        (theme, start + clause)
        for start, pairs in zip(starts, json.loads(f"[{','.join(said)}]"), strict=False)
        for theme, clause in pairs
        if current.themes[theme].side < 0
    ]
    timeline, origins = _timeline(period, days, items)
    labels = [theme.label for theme in current.themes]
    table = np.array(complaints, int).reshape(-1, 2)
    return keys.tolist(), PeriodReviews(timeline, read, origins, current.names, labels, table)


def record_ids(db: Database, table: Table, keys: Sequence[int]) -> dict[int, str]:
    """By key, of those that are still stored."""
    sql = f"SELECT key, id FROM {table} WHERE key IN (SELECT value FROM json_each(?))"
    return dict(db.execute(sql, [json.dumps(keys)]))


def _article_keys(db: Database, period: Period) -> list[int]:
    sql = """SELECT article FROM filings WHERE published >= ? AND published < ? || '~'
        AND original ISNULL ORDER BY published"""
    return _spread(db.column(sql, *period.ends), PARAMS.most_articles)


def _review_keys(current: CurrentOpinions, period: Period, most: int) -> list[int]:
    """The newest first."""
    sql = """SELECT review FROM review_opinions JOIN reviews ON key = review
        WHERE fit = ? AND day BETWEEN ? AND ? ORDER BY day DESC, reviews.id LIMIT ?"""
    return current.db.column(sql, current.fit, *period.ends, most)


def _without_copies(db: Database, keys: Sequence[int]) -> list[int]:
    """The first of each text. Many people write the same few words by chance."""
    return db.column(
        """SELECT value FROM (SELECT value, min(wanted.key) FROM json_each(?) AS wanted
            CROSS JOIN review_texts ON review = value
            GROUP BY iif(length(plain) < ?, value, plain))""",
        json.dumps(keys),
        PARAMS.copy_length,
    )


def _spread(keys: list[int], most: int) -> list[int]:
    return keys if len(keys) <= most else [keys[i * len(keys) // most] for i in range(most)]


def _timeline(
    period: Period, published: Sequence[str], origins: Sequence[Origin]
) -> tuple[AgedRecords, list[Origin]]:
    numbers = {origin: i for i, origin in enumerate(dict.fromkeys(origins))}
    ages = [(period.until - date.fromisoformat(time[:10])).days for time in published]
    numbered = np.array([numbers[origin] for origin in origins], int)
    return AgedRecords(np.array(ages, int), numbered, period.days), list(numbers)


def _columns(rows: Sequence[tuple[Any, ...]], width: int) -> list[tuple[Any, ...]]:
    return list(zip(*rows, strict=True)) or [()] * width
