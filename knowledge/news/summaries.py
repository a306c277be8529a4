"""Each chain's totals, labels and terms are kept ready for the queries."""

import itertools
import json
import time
from collections.abc import Mapping

from topicloom.errors import UsageError
from topicloom.knowledge.database import Database
from topicloom.models.news.titles import is_report

LABEL_TOPICS = 24  # the largest, so that a long chain's label is steady
KEPT_TERMS = 100
RELABELLING = 0.2  # the share by which a period must change to be labelled again
LONGEST_LABEL = 200


def any_stale(db: Database) -> bool:
    queues = ("stale_events", "unfiled_events", "stale_chains", "departed_articles")
    return any(db.value(f"SELECT 1 FROM {queue} LIMIT 1") for queue in queues)


def take_stale(db: Database) -> list[int]:
    """The chains whose articles have changed since they were last summarised."""
    return db.column("DELETE FROM stale_chains RETURNING id")


def set_label(db: Database, chain: int, label: str) -> None:
    """An empty label brings the automatic one back. Any other replaces those of merged chains."""
    label = " ".join(label.split())
    if len(label) > LONGEST_LABEL:
        raise UsageError(f"a label has at most {LONGEST_LABEL} characters; this has {len(label)}")
    db.run("UPDATE chain_ids SET labelled_at = NULL WHERE chain = ?", chain)
    sql = "UPDATE chain_ids SET given_label = ?, labelled_at = ? WHERE "
    db.run(sql + ("id = ?" if label else "chain = ?"), label or None, time.time(), chain)
    sql = "UPDATE chain_summaries SET label = ifnull(?, automatic_label) WHERE id = ?"
    db.run(sql, _given_label(db, chain), chain)


def keywords(db: Database, chain: int) -> dict[str, float]:
    """The terms of the chain's largest topics: as shown, heaviest first.

    A chain that people made has no topics, and takes those of its articles.
    """
    own = "SELECT fit, topic, n_distinct AS size, starts FROM slice_topics WHERE chain = :chain"
    borrowed = """SELECT fit, topic, count(*) AS size, target AS starts FROM filings
        JOIN placements USING (article) JOIN fits ON id = fit AND current
        WHERE chain = :chain GROUP BY fit, topic"""
    scores: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for topics in (own, borrowed):
        for size, listed in db.execute(
            f"""SELECT size, keywords FROM (
                SELECT * FROM ({topics}) ORDER BY size DESC, starts, topic LIMIT :most
            ) JOIN topic_texts USING (fit, topic) ORDER BY size DESC, starts, topic""",
            {"chain": chain, "most": LABEL_TOPICS},
        ):
            for term, shown, score in json.loads(listed):
                first = spellings.setdefault(term, shown)
                scores[first] = scores.get(first, 0) + size * score
        if scores:
            break
    heaviest = sorted(scores, key=scores.__getitem__, reverse=True)[:KEPT_TERMS]
    return {shown: round(scores[shown], 2) for shown in heaviest}


def count_periods(db: Database, chain: int) -> dict[str, int] | None:
    """Count the chain's articles in each slice. Returns the counts that need a label, or None if
    the chain has changed too little to need one itself."""
    sql = "SELECT starts, n_labelled FROM chain_periods WHERE chain = ?"
    labelled = dict(db.execute(sql, [chain]))
    counts = dict(
        db.execute(
            """SELECT (SELECT max(starts) FROM slices WHERE starts <= day), sum(n) FROM (
                SELECT substr(published, 1, 10) AS day, count(*) AS n FROM filings
                WHERE chain = ? GROUP BY day) GROUP BY 1""",
            [chain],
        )
    )
    gone = [(chain, starts) for starts in labelled.keys() - counts]
    db.executemany("DELETE FROM chain_periods WHERE chain = ? AND starts = ?", gone)
    db.executemany(
        """INSERT INTO chain_periods VALUES (?1, ?2, ?3, 0, '')
        ON CONFLICT DO UPDATE SET n_articles = ?3""",
        ((chain, *count) for count in counts.items()),
    )
    changed = {s: n for s, n in counts.items() if abs(n - labelled.get(s, 0)) > RELABELLING * n}
    return changed if changed or gone else None


def headlines(db: Database, chain: int, most: int) -> list[tuple[str, str]]:
    """The title, or else the opening, of some of the chain's articles, drawn evenly, by content."""
    return db.execute(
        """SELECT ifnull(title, ''), iif(title != '', '', substr(ifnull(text, ''), 1, 2000))
        FROM articles WHERE key IN (
            SELECT key FROM filings JOIN articles ON key = article
            WHERE chain = :chain AND original ISNULL ORDER BY digest LIMIT :most)""",
        {"chain": chain, "most": most},
    ).fetchall()


def main_headline(db: Database, chain: int, starts: str) -> str | None:
    """The title of the chain's largest event in a slice, passing over those that report nothing.

    It is from an article of that slice, so that forgetting the article renews the label.
    """
    titles: list[str] = db.column(
        """SELECT title FROM slices CROSS JOIN filings ON published >= starts AND published < ends
        CROSS JOIN event_summaries ON id = event AND headline = article
        WHERE filings.chain = ? AND starts = ?
        ORDER BY event_summaries.n_articles DESC, first_published, title LIMIT 5""",
        *(chain, starts),
    )
    reports = filter(is_report, titles) if titles[1:] else ()  # a lone one needs no reading
    return next(itertools.chain(reports, titles), None)


def label_period(db: Database, chain: int, starts: str, label: str) -> None:
    sql = (
        "UPDATE chain_periods SET label = ?, n_labelled = n_articles WHERE chain = ? AND starts = ?"
    )
    db.run(sql, label, chain, starts)


def save(db: Database, chain: int, label: str | None, terms: Mapping[str, float] | None) -> None:
    """Total the chain's periods. Without a label and terms, it keeps those that it has."""
    if not db.run(
        """INSERT INTO chain_summaries
        SELECT chain, coalesce(:given, :label, ''), ifnull(:label, ''),
            min(starts), max(starts), count(*), sum(n_articles), (
                SELECT 2 * total(incoherent * n_distinct) > total(n_distinct) FROM slice_topics
                WHERE chain = :chain), NULL
        FROM chain_periods WHERE chain = :chain GROUP BY chain
        ON CONFLICT DO UPDATE SET label = coalesce(:given, :label, automatic_label),
            automatic_label = ifnull(:label, automatic_label), first_slice = excluded.first_slice,
            last_slice = excluded.last_slice, n_slices = excluded.n_slices,
            n_articles = excluded.n_articles, incoherent = excluded.incoherent""",
        chain=chain,
        label=label,
        given=_given_label(db, chain),
    ):
        db.run("DELETE FROM chain_summaries WHERE id = ?", chain)
    elif terms is not None:
        listed = json.dumps(terms, ensure_ascii=False)
        db.run("INSERT OR REPLACE INTO chain_terms VALUES (?, ?)", chain, listed)
    if terms is not None:
        db.run("INSERT OR IGNORE INTO unsorted_chains VALUES (?)", chain)


def _given_label(db: Database, chain: int) -> str | None:
    """Its own, and those of the chains merged into it that its own did not replace."""
    rows = db.execute(
        """SELECT given_label, id = chain, labelled_at NOTNULL FROM chain_ids
        WHERE chain = ? AND given_label NOTNULL ORDER BY id != chain, id""",
        [chain],
    ).fetchall()
    shown = (label for label, own, standing in rows if own or standing or not rows[0][1])
    return " / ".join(dict.fromkeys(shown)) or None
