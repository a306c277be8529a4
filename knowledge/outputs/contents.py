"""What a message says of each kind of thing. It is read when the message is sent."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.outputs.outbox import Kind, Thing
from topicloom.knowledge.signals import alerts

# These keep a message well under the megabyte that a broker takes by default.
MOST_MENTIONS, LONGEST_TEXT, MOST_IDS = 400, 300, 500

_AMONG = "IN (SELECT value FROM json_each(:ids))"
_NUMBERED = "IN (SELECT 0 + value FROM json_each(:ids))"


def read(db: Database, things: Sequence[Thing]) -> dict[Thing, Row | None]:
    """None for a thing that is gone. A record that has yet to be analysed is left out."""
    groups = defaultdict[tuple[Kind, str], list[str]](list)
    for thing in things:
        groups[thing.kind, thing.domain].append(thing.subject)
    found: dict[Thing, Row | None] = dict.fromkeys(things)
    for (kind, domain), subjects in groups.items():
        for row in _READERS[kind](db, domain, json.dumps(subjects)):
            found[thing := Thing(kind, domain, str(row["id"]))] = row
            if not row.pop("analysed", True):
                del found[thing]
    return found


def _articles(db: Database, domain: str, ids: str) -> list[Row]:
    return db.rows(
        f"""SELECT id, articles.published, articles.source, event AS event_id,
            (SELECT id FROM articles AS first WHERE first.key = original) AS copy_of,
            event NOTNULL AS analysed
        FROM articles LEFT JOIN filings ON article = key WHERE id {_AMONG}""",
        ids=ids,
    )


def _events(db: Database, domain: str, ids: str) -> Iterator[Row]:
    """An event that has just grown is without its chain for a moment; its articles are not."""
    for row in db.rows(
        f"""SELECT id, title,
            ifnull(chain, (SELECT chain FROM filings WHERE article = headline)) AS chain_id,
            first_published, last_published, n_articles, n_sources, names
        FROM event_summaries WHERE id {_NUMBERED}""",
        ids=ids,
    ):
        yield row | {"title": row["title"][:LONGEST_TEXT], "names": json.loads(row["names"])}


def _chains(db: Database, domain: str, ids: str) -> list[Row]:
    return db.rows(
        f"""SELECT id, label, subject_id, first_slice, last_slice, n_articles, trend
        FROM chains WHERE id {_NUMBERED}""",
        ids=ids,
    )


def _reviews(db: Database, domain: str, ids: str) -> Iterator[Row]:
    own = f"domain = :domain AND review_id {_AMONG}"
    values = {"domain": domain, "ids": ids}
    sql = f"SELECT review_id, clause, text FROM opinions WHERE {own} AND mention"
    texts = {(id_, clause): text for id_, clause, text in db.execute(sql, values).fetchall()}
    labels = dict(db.execute("SELECT id, label FROM themes WHERE domain = ?", [domain]))
    mentions = defaultdict[str, list[Row]](list)
    for id_, sentence, clause, aspect, theme, polarity in db.execute(
        f"SELECT review_id, sentence, clause, aspect, theme, polarity FROM mentions WHERE {own}",
        values,
    ).fetchall():
        text = texts[id_, clause]
        mentions[id_].append(
            {"sentence": sentence, "clause": clause, "text": text and text[:LONGEST_TEXT]}
            | {"aspect": aspect, "theme_id": theme, "theme": labels.get(theme)}
            | {"polarity": polarity}
        )
    for row in db.rows(
        f"""SELECT reviews.id, domain, labelled.item, reviews.rating, published,
            labelled.review NOTNULL AS analysed
        FROM reviews LEFT JOIN review_opinions AS labelled ON review = key AND fit = (
            SELECT id FROM fits WHERE current AND kind = 'opinions' AND target = :domain)
        WHERE domain = :domain AND reviews.id {_AMONG}""",
        **values,
    ):
        said = sorted(mentions[row["id"]], key=lambda each: (each["clause"], each["aspect"]))
        yield row | {"n_mentions": len(said), "mentions": said[:MOST_MENTIONS]}


def _fits(db: Database, domain: str, ids: str) -> Iterator[Row]:
    for row in db.rows(
        f"""SELECT id, kind, target, model, current, n_records, round(seconds, 2) AS seconds,
            strftime('%Y-%m-%dT%H:%M:%SZ', fitted_at, 'unixepoch') AS fitted
        FROM fits WHERE id {_NUMBERED}""",
        ids=ids,
    ):
        yield row | {"current": bool(row["current"])}


def _alerts(db: Database, domain: str, ids: str) -> Iterator[Row]:
    for alert in alerts.among(db, list(map(int, json.loads(ids)))):
        shortened = alert["label"][:LONGEST_TEXT], alert["record_ids"][:MOST_IDS]
        yield {**alert, "label": shortened[0], "record_ids": shortened[1]}


_READERS: dict[Kind, Callable[[Database, str, str], Iterator[Row] | list[Row]]] = {
    "article": _articles,
    "event": _events,
    "chain": _chains,
    "review": _reviews,
    "fit": _fits,
    "alert": _alerts,
}
