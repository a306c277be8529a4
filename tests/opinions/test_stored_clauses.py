"""Python, the views and the migration all agree on the string that holds a review's clauses."""

import json
import runpy
from types import SimpleNamespace

import numpy as np

from topicloom.knowledge import migrations
from topicloom.knowledge.fits import add_fit, make_current
from topicloom.knowledge.opinions.clauses import read_clause, split_clauses
from topicloom.knowledge.opinions.labels import pack, save_labels
from topicloom.models.opinions.types import ClauseLabels, sides
from topicloom.models.text.review_text import CLAUSE

# Quotation mark, backslash, DEL, line separator, the wrap, the surrogates and the last code point.
AWKWARD = [0, 1, 59, 94, 8199, 32767, 32768, 55263, 57310, 65502, 1_114_112, 16_000_000]
N = len(AWKWARD)
ASPECTS, FURTHER = [-1, *range(0, 30, 3), 59], [[3, 0], [3, 58], [4, 1]]
CONFIDENCE = [0, 1, 59, 1000, 350, *range(500, 500 + N - 5)]
POLARITY = [-1000, -999, -941, 0, 1000, *range(297, 297 + N - 5)]
MENTIONED = [[], [], [], [6, 0, 58], [9, 1], *([k] for k in ASPECTS[5:])]
SIDES = sides(np.array(POLARITY) / 1000).tolist()


def packed_review():
    spans = np.array([(n, 3, n, 2 * n) for n in AWKWARD], CLAUSE)
    text = SimpleNamespace(clauses=spans, words=SimpleNamespace(document_starts=np.array([0, N])))
    fractions = np.array([CONFIDENCE, POLARITY]) / 1000
    return pack(text, ClauseLabels(np.array(ASPECTS), *fractions, np.ones(1), np.array(FURTHER)))


def test_python_reads_every_number():
    clauses = split_clauses(packed_review()[0][2])
    expected = zip(MENTIONED, SIDES, CONFIDENCE, POLARITY, *[AWKWARD] * 3, strict=True)
    assert list(map(read_clause, clauses)) == list(expected)


def test_the_views_read_them_and_the_migration_writes_them(store):
    db, packed = store.db, packed_review()
    store.add("reviews", [{"id": "r", "domain": "d", "text": "Good."}])
    key, plain = db.value("SELECT key FROM reviews"), "abcdefg" * 20_000
    db.run("INSERT INTO review_tokens VALUES (?, 1, x'', x'', ?, NULL)", key, plain)
    columns = db.column("""SELECT name FROM pragma_table_info('fits') WHERE "notnull" AND NOT pk""")
    fit = add_fit(db, **dict.fromkeys(columns, 0) | {"kind": "opinions", "target": "d"})
    make_current(db, "opinions", "d", fit)
    db.executemany(f"INSERT INTO fitted_aspects VALUES ({fit}, ?1, ?1, 0)", zip(range(60)))
    save_labels(db, fit, np.array([key]), packed)

    sql = "SELECT sentence, text, aspect, confidence, polarity, mention FROM opinions"
    assert db.execute(sql).fetchall() == [
        (n, plain[n : 2 * n], None if k < 0 else str(k), sure / 1000, polarity / 1000, bool(named))
        for n, k, sure, polarity, named in zip(
            AWKWARD, ASPECTS, CONFIDENCE, POLARITY, MENTIONED, strict=True
        )
    ]
    assert sorted(db.execute("SELECT clause, 0 + aspect FROM mentions")) == sorted(
        (clause, k) for clause, named in enumerate(MENTIONED) for k in named
    )

    earlier = [
        [k, int(bool(named)), side, sure, polarity, n, n, n, *named[1:]]
        for k, named, side, sure, polarity, n in zip(
            ASPECTS, MENTIONED, SIDES, CONFIDENCE, POLARITY, AWKWARD, strict=True
        )
    ]
    db.run("UPDATE review_opinions SET clauses = ?", json.dumps(earlier))
    (script,) = (path for path in migrations.SCRIPTS if path.stem.endswith("compact_opinions"))
    runpy.run_path(str(script))["run"](db)
    assert db.value("SELECT clauses FROM review_opinions") == packed[0][2]
