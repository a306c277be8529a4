"""Taking words out of a frozen slice's fit, which cannot be made again."""

import json
from collections.abc import Callable, Iterable, Iterator

from topicloom.knowledge.database import Database
from topicloom.knowledge.news.fit_rows import packed
from topicloom.knowledge.news.slices import load_model
from topicloom.knowledge.vocabulary import FLOAT32, to_blob
from topicloom.models.core.rows import TermRows

Allowed = Callable[[str], bool]


def slices_with_departures(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT starts FROM departed_headlines")


def take_departed(db: Database, starts: str, fit: int | None) -> list[str]:
    """The headlines and names of the articles that left, and the words of topics left empty."""
    emptied = """SELECT atom FROM slice_topics JOIN topic_texts USING (fit, topic),
        json_tree(json_array(json(keywords), json(topic_texts.words)))
        WHERE fit = ? AND n_articles = 0 AND type = 'text'"""
    gone = db.column("DELETE FROM departed_headlines WHERE starts = ? RETURNING words", starts)
    return gone + db.column(emptied, fit)


def remaining(db: Database, starts: str) -> Iterator[str]:
    """The headlines and names of the slice's articles, and the words of all unpruned records."""
    rows = db.execute(
        """SELECT ifnull(title, '') || ' ' || ifnull(names, '')
        FROM articles LEFT JOIN groupings ON article = key WHERE slice = ?
        UNION ALL SELECT spelling FROM words""",
        [starts],
    )
    return (text for (text,) in rows)


def redact(db: Database, starts: str, fit: int, allowed: Allowed) -> None:
    """Keep only the allowed terms, and have the chains that showed the others labelled again."""
    for row in db.rows("SELECT * FROM topic_texts WHERE fit = ?", fit):
        for column in row.keys() - {"fit", "topic"}:
            kept = [entry for entry in json.loads(row[column]) if allowed(_text(entry))]
            sql = f"UPDATE topic_texts SET {column} = ? WHERE fit = ? AND topic = ?"
            db.run(sql, json.dumps(kept, ensure_ascii=False), fit, row["topic"])
    if model := load_model(db, fit):
        signatures, columns = _only(model.signatures, allowed)
        db.run(
            """UPDATE slice_models SET signatures = ?, weights = ?, word_counts = ?, phrases = ?
            WHERE fit = ?""",
            signatures,
            to_blob(model.weights[columns], FLOAT32),
            _only(model.word_counts, allowed)[0],
            json.dumps(
                [[pair for pair in pairs if allowed(_text(pair))] for pairs in model.phrases]
            ),
            fit,
        )
    db.run("UPDATE chain_periods SET n_labelled = 0 WHERE starts = ?", starts)
    db.run(
        "INSERT OR IGNORE INTO stale_chains SELECT chain FROM chain_periods WHERE starts = ?",
        starts,
    )


def _text(entry: Iterable[object]) -> str:
    return " ".join(part for part in entry if isinstance(part, str))


def _only(table: TermRows, allowed: Allowed) -> tuple[bytes, list[int]]:
    columns = [column for column, term in enumerate(table.terms) if allowed(term)]
    terms = tuple(table.terms[column] for column in columns)
    return packed(TermRows(terms, table.rows[:, columns])), columns
