"""Slices' states, their fits, and where each article was placed."""

import json
from collections.abc import Iterable, Sequence

import numpy as np

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.news import texts
from topicloom.knowledge.news.fit_rows import Columns, FitRows, unpacked
from topicloom.knowledge.vocabulary import FLOAT32, from_blobs
from topicloom.models.core.arrays import Ints
from topicloom.models.news.types import SliceModel
from topicloom.models.text.article_text import LETTERS_PER_TOKEN, WHOLE, EncodedArticles

MOST_ARTICLES = 5000  # that one fit reads, which bounds its memory; others are placed afterwards
BATCH = 2000  # keys per job that places articles


def changed(db: Database) -> list[Row]:
    """The slices that are open, or have changed since their fit."""
    return db.rows(
        """SELECT starts, ends, closed_key ISNULL AS open, n_topics, fits.id AS fit,
            n_articles AS n_records, ifnull(fits.n_records, 0) AS n_fitted,
            slices.changes - ifnull(fits.changes, 0) AS n_changes,
            ifnull(arrived_at, 0) AS arrived_at,
            coalesce(waiting_since, arrived_at, 0) AS waiting_since
        FROM slices LEFT JOIN fits ON current AND kind = 'slice' AND target = starts
        LEFT JOIN slice_fits ON fit = fits.id
        WHERE NOT frozen AND (n_changes > 0 OR open AND fits.id NOTNULL) ORDER BY starts"""
    )


def slice_row(db: Database, starts: str) -> Row:
    (row,) = db.rows("SELECT * FROM slices WHERE starts = ?", starts)
    return row


def sample(db: Database, starts: str, longest: int = WHOLE) -> tuple[list[int], EncodedArticles]:
    """The slice's articles less copies or, of too many, a sample chosen by their content.

    In order of id, each with the text for so many tokens.
    """
    ids = dict(
        db.execute(
            """SELECT key, id FROM articles JOIN article_tokens ON article_tokens.article = key
            LEFT JOIN filings ON filings.article = key WHERE slice = ? AND original ISNULL
            ORDER BY digest, id LIMIT ?""",
            [starts, MOST_ARTICLES],
        )
    )
    return texts.read(db, list(ids), longest * LETTERS_PER_TOKEN, ids.__getitem__)


def episodes_of(db: Database, keys: Sequence[int]) -> Ints:
    """A number that is equal for articles of one episode."""
    sql = """SELECT ifnull((SELECT episode FROM groupings WHERE article = value), -value)
        FROM json_each(?)"""
    return np.array(db.column(sql, json.dumps(keys)), np.int64)


def save_fit(db: Database, fit: int, starts: str, keys: Sequence[int], rows: FitRows) -> None:
    sql = "INSERT INTO slice_fits (fit, n_topics, n_shared) VALUES (?, ?, ?)"
    db.run(sql, fit, len(rows.topics), rows.n_shared)
    if rows.model:
        db.run("INSERT INTO slice_models VALUES (?, ?, ?, ?, ?, ?)", fit, *rows.model)
    db.executemany(
        """INSERT INTO slice_topics (fit, topic, starts, n_distinct, coherence, incoherent)
        VALUES (?, ?, ?, ?, ?, ?)""",
        ((fit, k, starts, *topic) for k, topic in enumerate(rows.topics)),
    )
    db.executemany(
        "INSERT INTO topic_texts VALUES (?, ?, ?, ?)",
        ((fit, k, *listed) for k, listed in enumerate(rows.texts)),
    )
    save_placements(db, fit, keys, rows.placements)


def save_placements(db: Database, fit: int, keys: Sequence[int], rows: Iterable[Columns]) -> None:
    """A copy takes its original's place, if that has one."""
    copies = """INSERT OR IGNORE INTO placements
        SELECT filings.article, fit, topic, centrality, empty, mixture
        FROM json_each(?) CROSS JOIN filings ON filings.{} = value
        CROSS JOIN placements ON placements.article = filings.original AND fit = ?"""
    db.run(copies.format("article"), json.dumps(keys), fit)
    run_over(
        db,
        """INSERT OR IGNORE INTO placements SELECT * FROM {rows}
        WHERE EXISTS (SELECT 1 FROM articles WHERE key = column1)""",
        ((key, fit, *row) for key, row in zip(keys, rows, strict=True)),
    )
    db.run(copies.format("original"), json.dumps(keys), fit)


def close(db: Database, starts: str) -> None:
    db.run(
        """UPDATE slices SET closed_key = (SELECT ifnull(max(key), 0) FROM articles)
        WHERE starts = ? AND closed_key ISNULL""",
        starts,
    )


def adopt_fit(db: Database, starts: str, fit: int | None) -> None:
    """The slice has another current fit: set its state, and queue placing and linking."""
    db.run(
        """UPDATE slices SET provisional = closed_key ISNULL AND :fit NOTNULL, state = CASE
            WHEN closed_key ISNULL THEN 'open' WHEN :fit ISNULL THEN 'closed'
            ELSE (SELECT iif(n_topics, 'fitted', 'thin') FROM slice_fits WHERE fit = :fit) END
        WHERE starts = :starts""",
        starts=starts,
        fit=fit,
    )
    db.run("DELETE FROM unplaced_articles WHERE slice = ?", starts)
    db.run(
        """INSERT INTO unplaced_articles SELECT key, slice FROM articles
        WHERE :fit NOTNULL AND slice = :starts
        AND NOT EXISTS (SELECT 1 FROM placements WHERE article = key AND fit = :fit)
        AND EXISTS (SELECT 1 FROM article_tokens WHERE article = key)""",
        starts=starts,
        fit=fit,
    )
    db.run("INSERT OR IGNORE INTO unlinked_slices VALUES (?)", starts)


def unplaced_batches(db: Database) -> list[tuple[str, int]]:
    return db.execute("SELECT DISTINCT slice, key / ? FROM unplaced_articles", [BATCH]).fetchall()


def unplaced(db: Database, starts: str, batch: int) -> list[int]:
    sql = "SELECT key FROM unplaced_articles WHERE key >= ? AND key < ? AND slice = ?"
    return db.column(sql, batch * BATCH, (batch + 1) * BATCH, starts)


def mark_placed(db: Database, keys: Iterable[int]) -> None:
    run_over(db, "DELETE FROM unplaced_articles WHERE key IN {rows}", zip(keys))


def load_model(db: Database, fit: int) -> SliceModel | None:
    row = db.row(
        """SELECT word_counts, signatures, weights, phrases,
            iif(anchored, ifnull(n_shared, n_topics), NULL) AS n_shared
        FROM slice_models JOIN slice_fits USING (fit) WHERE fit = ?""",
        fit,
    )
    if row is None:
        return None
    return SliceModel(
        unpacked(row["word_counts"]),
        unpacked(row["signatures"]),
        from_blobs([row["weights"]], FLOAT32),
        json.loads(row["phrases"]),
        row["n_shared"],
    )
