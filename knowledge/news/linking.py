"""What linking reads, and how its result is stored under permanent ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.knowledge.news.fit_rows import unpacked
from topicloom.knowledge.news.ids import resolve_chains
from topicloom.knowledge.slicing import EPOCH, slice_days
from topicloom.models.news.identity import inherit_ids, roots
from topicloom.models.news.types import Linking, SliceTopics

ANCHORS = 8  # articles of each topic
EVER = "0000"

_WITH_TOPICS = """SELECT target, id FROM fits JOIN slice_fits ON fit = id
    WHERE current AND kind = 'slice' AND n_topics"""


@dataclass(frozen=True)
class SlicesToLink:
    """The slices to link, from `since` on, after the window that leads up to them."""

    since: str
    reach: int
    starts: list[str]
    fits: list[int]


def first_unlinked(db: Database) -> str | None:
    found: str | None = db.value("SELECT min(starts) FROM unlinked_slices")
    return found


def anchors_unplaced(db: Database) -> bool:
    """Whether an article that an id follows was sent again, and has yet to reach its topic."""
    sql = """SELECT 1 FROM (SELECT key FROM untokenised_articles UNION ALL
            SELECT key FROM unplaced_articles)
        CROSS JOIN articles USING (key) CROSS JOIN chain_anchors ON article_id = id LIMIT 1"""
    return bool(db.value(sql))


def span_from(db: Database, since: str, reach: int) -> SlicesToLink:
    before = db.execute(f"{_WITH_TOPICS} AND target < ? ORDER BY 1 DESC LIMIT ?", [since, reach])
    after = db.execute(f"{_WITH_TOPICS} AND target >= ? ORDER BY 1", [since])
    fits = dict([*reversed(before.fetchall()), *after])
    return SlicesToLink(since, reach, list(fits), list(fits.values()))


def latest_span(db: Database, n_slices: int) -> SlicesToLink:
    latest = db.column(f"{_WITH_TOPICS} ORDER BY 1 DESC LIMIT ?", n_slices)
    return span_from(db, min(latest, default=EVER), 0)


def load_span(db: Database, span: SlicesToLink, *, by_words: bool) -> list[SliceTopics]:
    """Topics by their word counts or their signatures; the window's with their chains."""
    column, days, slices = "word_counts" if by_words else "signatures", slice_days(db), []
    merged = dict(
        db.execute(
            "SELECT id, leads_to FROM chain_ids WHERE merged_at >= ? AND merged_at < ?",
            [min(span.starts, default=span.since), span.since],
        )
    )
    ends = roots(merged)
    for starts, fit in zip(span.starts, span.fits, strict=True):
        rows = unpacked(db.value(f"SELECT {column} FROM slice_models WHERE fit = ?", fit))
        sql = """SELECT n_distinct, n_articles, iif(adopted_at >= ?, 0, ifnull(strand, 0))
            FROM slice_topics WHERE fit = ? ORDER BY topic"""
        sizes, volumes, strands = zip(*db.execute(sql, [span.since, fit]), strict=True)
        chains = np.array([ends.get(s, s) for s in strands]) if starts < span.since else None
        time = (date.fromisoformat(starts) - EPOCH).days // days
        slices.append(SliceTopics(time, rows, np.array(sizes), np.array(volumes), chains))
    return slices


def save_linking(db: Database, span: SlicesToLink, linking: Linking) -> None:
    """Replace all that linking had decided from `span.since` on, unless that must wait."""
    if span != span_from(db, span.since, span.reach) or anchors_unplaced(db):
        db.run("INSERT OR IGNORE INTO unlinked_slices VALUES (?)", span.since)
        return
    strands = {
        (fit, topic): strand
        for starts, fit, found in zip(span.starts, span.fits, linking.strands, strict=True)
        for topic, strand in enumerate(found.tolist())
        if strand and starts >= span.since
    }
    adopted = {}
    for at, earlier, topic, strand in linking.adoptions:
        strands[span.fits[earlier], topic] = strand
        adopted[span.fits[earlier], topic] = span.starts[at]
    ids, leads = _assign_ids(db, span.since, strands, linking)
    _unlink(db, span.since)
    merges = [
        (ids.get(into, into), span.starts[at], ids.get(absorbed, absorbed))
        for at, absorbed, into in linking.merges
    ]
    redirects = [(ids.get(strand, strand), None, old) for old, strand in leads.items()]
    db.executemany(
        "UPDATE chain_ids SET leads_to = ?, merged_at = ? WHERE id = ?", merges + redirects
    )
    resolve_chains(db)
    db.executemany(
        """UPDATE slice_topics SET (strand, chain) = (SELECT id, chain FROM chain_ids WHERE id = ?),
            adopted_at = ? WHERE fit = ? AND topic = ?""",
        [
            (ids.get(strand, strand), adopted.get(topic), *topic)
            for topic, strand in strands.items()
        ],
    )
    db.executemany(
        "INSERT INTO topic_links VALUES (?, ?, ?, ?, ?)",
        [(span.fits[a], b, span.fits[c], d, round(far, 4)) for a, b, c, d, far in linking.links],
    )
    _anchor(db, span.since, ids.values())
    db.run(
        """INSERT OR IGNORE INTO unfiled_events SELECT event FROM filings
        WHERE published >= ? AND event NOTNULL""",
        span.since,
    )
    _refile_adopted(db, span.since)
    db.run("UPDATE chain_periods SET n_labelled = 0 WHERE starts >= ?", span.since)
    db.run(
        "INSERT OR IGNORE INTO stale_chains SELECT chain FROM chain_periods WHERE starts >= ?",
        span.since,
    )
    db.run("DELETE FROM unlinked_slices WHERE starts >= ?", span.since)
    db.set_fact("linked_slices", db.value(f"SELECT count(*) FROM ({_WITH_TOPICS})"))


def _assign_ids(
    db: Database, since: str, strands: dict[tuple[int, int], int], linking: Linking
) -> tuple[dict[int, int], dict[int, int]]:
    """The id of each new strand, and the strand that each id left over now leads to."""
    anchors = db.execute(
        """SELECT chain_ids.id, fit, topic, count(*) FROM chain_ids
        CROSS JOIN chain_anchors ON strand = chain_ids.id
        CROSS JOIN articles ON articles.id = article_id CROSS JOIN placements ON article = key
        WHERE born >= ? GROUP BY 1, 2, 3""",
        [since],
    )
    votes = [(id_, strands[fit, k], n) for id_, fit, k, n in anchors if (fit, k) in strands]
    free = "SELECT id FROM chain_ids WHERE born >= ? AND merged_at ISNULL AND"
    listed = set(db.column(f"{free} leads_to ISNULL", since))
    replaced = set(db.column(f"{free} leads_to NOTNULL", since))
    ends = roots({merge.absorbed: merge.into for merge in linking.merges})
    ids, leads = inherit_ids(votes, listed, replaced, ends)
    for strand in dict.fromkeys(strands.values()):
        if strand < 0 and strand not in ids:
            ids[strand] = db.value("INSERT INTO chain_ids (born) VALUES (?) RETURNING id", since)
    return ids, leads


def _unlink(db: Database, since: str) -> None:
    """Undo linking from this slice on."""
    _refile_adopted(db, since)
    for column in ("starts", "adopted_at"):
        db.run(
            f"""UPDATE slice_topics SET strand = NULL, chain = NULL, adopted_at = NULL
            WHERE {column} >= ? AND chain NOTNULL""",
            since,
        )
    db.run(
        """DELETE FROM topic_links
        WHERE fit IN (SELECT id FROM fits WHERE kind = 'slice' AND target >= ?)""",
        since,
    )
    db.run(
        """UPDATE chain_ids SET leads_to = NULL, merged_at = NULL
        WHERE born >= :since OR merged_at >= :since""",
        since=since,
    )


def _refile_adopted(db: Database, since: str) -> None:
    db.run(
        """INSERT OR IGNORE INTO unfiled_events SELECT event FROM slice_topics
        CROSS JOIN placements USING (fit, topic) CROSS JOIN filings USING (article)
        WHERE adopted_at >= ? AND event NOTNULL""",
        since,
    )


def _anchor(db: Database, since: str, born: Iterable[int]) -> None:
    """An id's anchors in a closed slice never change: it stands for what people first saw there.

    So it returns to its own articles when a merge or a re-fit is undone.
    """
    linked = """WITH linked AS MATERIALIZED (
        SELECT strand, fit, topic, starts, ends, provisional
        FROM slice_topics JOIN slices USING (starts)
        WHERE starts >= :since AND chain NOTNULL AND adopted_at ISNULL)"""
    own = "anchor.strand = linked.strand AND day >= starts AND day < ends"
    db.run(
        f"""{linked} DELETE FROM chain_anchors WHERE (strand, day, article_id) IN (
            SELECT anchor.strand, day, article_id FROM linked CROSS JOIN chain_anchors AS anchor
            WHERE provisional AND {own})""",
        since=since,
    )
    db.run(
        f"""{linked} INSERT INTO chain_anchors SELECT strand, id, substr(published, 1, 10)
        FROM linked CROSS JOIN articles ON key IN (
            SELECT article FROM placements WHERE fit = linked.fit AND topic = linked.topic
            ORDER BY centrality DESC LIMIT :anchors)
        WHERE NOT EXISTS (SELECT 1 FROM chain_anchors AS anchor WHERE {own})""",
        since=since,
        anchors=ANCHORS,
    )
    db.executemany(
        """UPDATE chain_ids SET born = (
            SELECT ifnull(min(day), starts) FROM slices
            LEFT JOIN chain_anchors ON strand = :id AND day >= starts AND day < ends
            WHERE starts = (
                SELECT min(ifnull(adopted_at, starts)) FROM slice_topics WHERE strand = :id))
        WHERE id = :id""",
        [{"id": id_} for id_ in born],
    )
