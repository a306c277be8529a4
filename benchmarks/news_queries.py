"""CPU time of each news query on a fitted store, and on that store blown up to a million articles.

Each article is repeated by 57 outlets, with its headline for its text and one of five desks. Each
event becomes 19, and the chains stay, so the largest have tens of thousands of articles.
"""

import argparse
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from datasets import print_table

import topicloom

OUTLETS, EVENTS, APART = 57, 19, 1_000_000

ENLARGE = f"""
CREATE TEMP TABLE copies AS WITH RECURSIVE n(r) AS (
    SELECT 1 UNION ALL SELECT r + 1 FROM n WHERE r + 1 < {OUTLETS}) SELECT r FROM n;
CREATE TEMP TABLE keys AS SELECT key AS old, {APART} + key * {OUTLETS} + r AS new, r
FROM articles CROSS JOIN copies;
INSERT INTO articles (key, id, published, slice, digest, arrived_at, source, title, metadata)
SELECT new, new, published, slice, digest, arrived_at, 'outlet ' || r, title,
    json_object('desk', 'desk ' || (new % 5)) FROM keys CROSS JOIN articles ON key = old;
INSERT INTO filings SELECT new, published, 'outlet ' || r, event + r % {EVENTS} * {APART}, chain, NULL
FROM keys CROSS JOIN filings ON article = old;
INSERT INTO groupings SELECT new, episode, centrality, names, x''
FROM keys CROSS JOIN groupings ON article = old;
INSERT INTO article_tokens SELECT new, title_length, ifnull(substr(words, 1, 4 * title_length), x'')
FROM keys CROSS JOIN article_tokens ON article = old;
INSERT INTO article_index (rowid, title) SELECT key, title FROM articles WHERE key >= {APART};
INSERT OR IGNORE INTO event_ids SELECT DISTINCT event, NULL FROM filings WHERE event NOTNULL;
INSERT OR REPLACE INTO event_summaries
SELECT event, own.chain, min(published), max(published), count(*), count(*), count(DISTINCT source),
    min(article), title, names
FROM filings JOIN event_summaries AS own ON own.id = event % {APART} GROUP BY event;
UPDATE chain_summaries SET n_articles = n_articles * {OUTLETS};
UPDATE chain_periods SET n_articles = n_articles * {OUTLETS};
"""


def enlarge(store, to):
    with topicloom.open(store) as small, closing(sqlite3.connect(to)) as db:
        small.db.backup(db)
        for (name,) in db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall():
            db.execute(f"DROP TRIGGER {name}")
        db.executescript(
            f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000; {ENLARGE}"
            "PRAGMA journal_mode = WAL"
        )


def milliseconds(ask, filters):
    """The least of up to three runs."""
    runs = []
    while len(runs) < 3 and sum(runs) < 0.5:
        began = time.process_time()
        ask(**filters)
        runs.append(time.process_time() - began)
    return round(1000 * min(runs))


def measure(store, cuts):
    chain, subject = store.chains(limit=1)[0]["id"], store.subjects(limit=1)[0]["id"]
    event = store.events(limit=1)[0]["id"]
    queries = {
        "chains": lambda **f: store.chains(limit=100, **f),
        "timeline": store.timeline,
        "chain, the largest": lambda **f: store.chain(chain, **f),
        "events": store.events,
        "event": lambda **f: store.event(event, **f),
        "subjects": store.subjects,
        "subject, the largest": lambda **f: store.subject(subject, **f),
        "sources": store.sources,
        "sources --chain": lambda **f: store.sources(chain=chain, **f),
        'search "supreme court"': lambda **f: store.search('"supreme court"', **f),
        "search Trump": lambda **f: store.search("Trump", **f),
    }
    return [
        {"query": name} | {cut: milliseconds(ask, filters) for cut, filters in cuts.items()}
        for name, ask in queries.items()
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="fitted on news-guardian/fulltext")
    parser.add_argument("large", type=Path, help="where the large store is, or is to be made")
    paths = parser.parse_args()
    if not paths.large.exists():
        enlarge(paths.store, paths.large)
    month = {"since": "2025-10-01", "until": "2025-10-31"}
    with topicloom.open(paths.store) as small, topicloom.open(paths.large) as large:
        year = measure(small, {"the year": {}})
        cuts = {"a million": {}, "a month": month, "a source": {"source": ["outlet 7"]}}
        cuts["a field"] = {"where": ["desk=desk 1"]}
        print_table([a | b for a, b in zip(year, measure(large, cuts), strict=True)])
