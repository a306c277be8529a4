"""CPU time of each news query on a fitted store, and on that store blown up to a million articles.
Also the search index's cost, and how many trends chance alone makes.

Each article is repeated by 57 outlets, with its headline for its text and one of five desks. Each
event becomes 19, and the chains stay, so the largest have tens of thousands of articles.
"""

import random
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from datasets import arguments, print_table, read

import topicloom
from topicloom.daemon.jobs.search import IndexArticles
from topicloom.daemon.jobs.stage import Tick
from topicloom.daemon.settings import Settings

OUTLETS, EVENTS, APART = 57, 19, 1_000_000

ENLARGE = f"""
CREATE TEMP TABLE copies AS WITH RECURSIVE n(r) AS (
    SELECT 1 UNION ALL SELECT r + 1 FROM n WHERE r + 1 < {OUTLETS}) SELECT r FROM n;
CREATE TEMP TABLE keys AS SELECT key AS old, {APART} + key * {OUTLETS} + r AS new, r
FROM articles CROSS JOIN copies;
INSERT INTO articles (key, id, published, slice, digest, arrived_at, source, title, metadata)
SELECT new, new, published, slice, digest, arrived_at, 'outlet ' || r, title,
    json_object('desk', 'desk ' || (new % 5)) FROM keys CROSS JOIN articles ON key = old;
INSERT INTO filings SELECT new, published, 'outlet ' || r, event + r % {EVENTS} * {APART},
    chain, NULL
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


def trends_by_chance(store):
    """The trends as of every tenth day, with the articles' own dates and with dates dealt anew."""
    db = store.db
    days = db.column("SELECT date(ends, '-1 day') FROM slices ORDER BY starts")[3:]

    def found():
        return sum(bool(row["trend"]) for day in days for row in store.chains(until=day))

    own = found()
    keys, times = zip(*db.execute("SELECT article, published FROM filings"), strict=True)
    db.run("BEGIN")
    db.executemany(
        "UPDATE filings SET published = ? WHERE article = ?",
        zip(random.Random(1).sample(times, len(times)), keys, strict=True),
    )
    db.run("UPDATE chain_summaries SET first_slice = '', last_slice = 'z'")
    shuffled = found()
    db.rollback()
    return {"periods": len(days), "trends": own, "with dates shuffled": shuffled}


def indexing(store):
    """The search index made anew. It leaves the store as it was."""
    store.db.run("DELETE FROM article_entries")
    store.db.run("INSERT INTO article_index (article_index) VALUES ('delete-all')")
    store.db.run("INSERT INTO unindexed_articles SELECT article FROM article_tokens")
    store.db.run("PRAGMA wal_checkpoint(TRUNCATE)")
    stage, tick, began = IndexArticles(), Tick(store.db, Settings(), 0), time.process_time()
    for batch in stage.due(tick):  # with no worker, whose time this process would not see
        work = stage.gather(tick, SimpleNamespace(target=batch))
        with store.db.transaction():
            work.publish(work.compute())
    seconds = time.process_time() - began
    size = store.db.value(
        """SELECT sum(pgsize) FROM dbstat
        WHERE name GLOB 'article_index_*' OR name IN ('article_entries', 'word_forms')"""
    )
    return {"index, CPU s": seconds, "index, MB": size / 1e6}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--store", type=Path, help="one fitted on news-guardian/fulltext already")
    given, folder = parser.parse_args(), tempfile.TemporaryDirectory()
    year_path, large_path = (
        given.store or Path(folder.name, "year.db"),
        Path(folder.name, "large.db"),
    )
    if not given.store:
        with topicloom.open(year_path) as fitted:
            fitted.add("news", read("news-guardian/fulltext", given.data))
            fitted.tick(flush=True)
    enlarge(year_path, large_path)
    month = {"since": "2025-10-01", "until": "2025-10-31"}
    with folder, topicloom.open(year_path) as small, topicloom.open(large_path) as large:
        print_table([indexing(small) | trends_by_chance(small)])
        year = measure(small, {"the year": {}})
        cuts = {"a million": {}, "a month": month, "a source": {"source": ["outlet 7"]}}
        cuts["a field"] = {"where": ["desk=desk 1"]}
        print_table([a | b for a, b in zip(year, measure(large, cuts), strict=True)])
