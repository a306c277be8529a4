"""Blows a fitted store up to half a million articles and as many reviews, without fitting again.

Every record is repeated with all that was derived from it. An article's copies come from other
outlets, have its headline for their text, and tell of ten events in place of its one. Chains,
domains and items stay, so the largest hold tens of thousands of records. Every record gets a
`desk`, of five, and an `author`, of thousands.
"""

import argparse
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import topicloom
from topicloom.knowledge import field_index
from topicloom.knowledge.opinions import tallies

EVENTS, EVENTS_APART = 10, 10_000_000
OWN_FIELDS = "json_object('author', 'author ' || ({0} % 4999), 'desk', 'desk ' || ({0} % 5))"
NAMED_ANEW = {"id": "id || '-' || copy", "metadata": OWN_FIELDS.format("new_key")}
OUTLET = "'outlet ' || copy"
LATER = "substr(published, 1, 17) || printf('%02dZ', copy % 60)"  # within the same minute
CHANGED = {  # in a copy
    "articles": NAMED_ANEW | {"source": OUTLET, "published": LATER, "text": "NULL"},
    "reviews": NAMED_ANEW,
    "filings": {
        "source": OUTLET,
        "published": LATER,
        "event": f"event + copy % {EVENTS} * {EVENTS_APART}",
        "original": "NULL",
    },
    "article_tokens": {"words": "ifnull(substr(words, 1, 4 * title_length), x'')"},
    "article_entries": {"text": "NULL"},
    "review_opinions": {"id": "NULL"},
    "groupings": {"sketch": "x''"},
}
AFTERWARDS = f"""
INSERT INTO article_index (rowid, title, marks)
SELECT key, ifnull(entries.title, articles.title), marks
FROM copies_of_articles JOIN articles ON key = new_key JOIN article_entries AS entries USING (key);
INSERT INTO review_index (rowid, title, text, marks)
SELECT key, ifnull(entries.title, reviews.title), ifnull(entries.text, reviews.text),
    char(0xE000) || hex(domain)
FROM copies_of_reviews JOIN reviews ON key = new_key JOIN review_entries AS entries USING (key);
INSERT OR IGNORE INTO event_ids SELECT DISTINCT event, NULL FROM filings WHERE event NOTNULL;
INSERT OR REPLACE INTO event_summaries (id, chain, first_published, last_published, n_articles,
    n_distinct, n_sources, headline, title, names)
SELECT event, own.chain, min(published), max(published), count(*), count(*), count(DISTINCT source),
    min(article), title, names
FROM filings JOIN event_summaries AS own ON own.id = event % {EVENTS_APART} GROUP BY event;
"""
TOTALS = {  # tables that count the records
    "articles": ("slices", "chain_summaries", "chain_periods"),
    "reviews": ("domains",),
}


def derived_tables(db, records):
    """The table itself and those with a row for a record, each with the column of its key."""
    sql = """SELECT name, "from" FROM sqlite_master, pragma_foreign_key_list(name)
        WHERE type = 'table' AND "table" = ?"""
    return [(records, "key"), *db.execute(sql, [records])]


def repeat(db, records, total):
    count, last = db.execute(f"SELECT count(*), max(key) FROM {records}").fetchone()
    times = -(-total // count)
    db.execute(f"UPDATE {records} SET metadata = {OWN_FIELDS.format('key')}")
    db.execute(f"CREATE TEMP TABLE copies_of_{records} (new_key, old_key, copy)")
    db.execute(
        f"""WITH RECURSIVE copies (copy) AS (
            SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy + 1 < {times})
        INSERT INTO copies_of_{records} SELECT {last} + (key - 1) * {times - 1} + copy, key, copy
        FROM {records} NOT INDEXED CROSS JOIN copies"""
    )
    for table, key in derived_tables(db, records):
        changed = CHANGED.get(table, {}) | {key: "new_key"}
        names = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])]
        db.execute(
            f"""INSERT INTO {table} SELECT {", ".join(changed.get(name, name) for name in names)}
            FROM copies_of_{records} CROSS JOIN {table} ON {key} = old_key"""
        )
    for table in TOTALS[records]:
        db.execute(f"UPDATE {table} SET n_{records} = n_{records} * {times}")


def enlarge(fitted: Path, large: Path, total: int = 1_000_000) -> None:
    topicloom.open(shutil.copy(fitted, large)).close()  # which brings it up to date
    with closing(sqlite3.connect(large, isolation_level=None)) as db:
        db.executescript(
            """PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF;
            PRAGMA cache_size = -1000000; PRAGMA temp_store = MEMORY; BEGIN"""
        )
        triggers = db.execute(  # all but those that keep the totals which queries read
            """SELECT name, sql FROM sqlite_master
            WHERE type = 'trigger' AND sql NOT LIKE '%untallied%'
                AND sql NOT LIKE '%event_leads%' AND sql NOT LIKE '%source_days%'"""
        ).fetchall()
        for name, _ in triggers:
            db.execute(f"DROP TRIGGER {name}")
        for records in TOTALS:
            repeat(db, records, total // 2)
        restored = "".join(f"{sql};" for _, sql in triggers)
        db.executescript(
            f"BEGIN; {AFTERWARDS} {restored} DELETE FROM field_runs; DELETE FROM field_holders;"
            "COMMIT; PRAGMA journal_mode = WAL"
        )
    with topicloom.open(large) as store, store.db.transaction():
        tallies.settle(store.db)
        for records in TOTALS:
            for run in field_index.unindexed_runs(store.db, records):
                field_index.index_run(store.db, records, run)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fitted", type=Path, help="a store with news and reviews, not in use")
    parser.add_argument("large", type=Path, help="the store to make")
    parser.add_argument("--records", type=int, default=1_000_000)
    given = parser.parse_args()
    enlarge(given.fitted, given.large, given.records)
