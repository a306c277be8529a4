"""The tallies give what reading every review gives, before and after they are settled."""

import random
from datetime import date

from topicloom.knowledge.filters import Filter
from topicloom.knowledge.opinions import tallies
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.cuts import Cut

CUTS = [
    (Filter(), None),
    (Filter(), "item"),
    (Filter(stars=(1, 3)), "quarter"),
    (Filter(item="a"), "stars"),
    (Filter(item="b", until=date(2025, 6, 30)), None),
    (Filter(date(2025, 2, 11), date(2025, 9, 3)), None),
    (Filter(date(2025, 1, 15), date(2025, 2, 20)), None),
    (Filter(since=date.max), None),
    (Filter(until=date.min), None),
]


def figures(cut):
    def counted(totals):
        return {k: n for k, n in totals.counts.items() if n.mentions}, round(totals.rating or 0, 6)

    return (
        [(group, counted(totals)) for group, totals in cut.totals().items()],
        {g: {m: counted(t) for m, t in months.items()} for g, months in cut.months().items()},
        {g: [(t.id, t.reviews, t.ratings) for t in its.themes] for g, its in cut.themes().items()},
    )


def check(store):
    current = CurrentOpinions.of(store.db, "watch")
    for only, by in CUTS:
        scanned = Cut(current, only.narrowed("language", "en"), by)  # no tally knows the language
        assert figures(Cut(current, only, by)) == figures(scanned), (only, by)


def test_tallies_follow_every_change(store, learn, watch_reviews, monkeypatch):
    monkeypatch.setattr(tallies, "LARGE_ITEM", 100)
    rng = random.Random(0)
    learn(
        [
            review
            | {"language": "en", "text": review["text"] + " The clasp snapped off." * (i % 6 == 0)}
            | ({"published": None, "rating": None, "item": "c"} if i % 11 == 0 else {})
            for i, review in enumerate(watch_reviews())
        ]
    )
    db = store.db
    assert store.themes("watch")
    assert set(db.column("SELECT item FROM month_tallies")) == {"", "a", "b"}
    assert not db.value("SELECT count(*) FROM untallied")
    check(store)
    rows = db.column("SELECT id FROM review_opinions")
    for change in (
        "UPDATE review_opinions SET item = 'b' WHERE id = ?",
        "UPDATE review_opinions SET theme_codes = iif(theme_codes = '', '0', '') WHERE id = ?",
        "DELETE FROM review_opinions WHERE id = ? OR item = 'c' OR day LIKE '2025-05%'",
    ):
        db.executemany(change, ([row] for row in rng.sample(rows, 30)))
        check(store)
        tallies.settle(db)
        check(store)
    assert db.column("SELECT item FROM item_tallies ORDER BY item") == ["a", "b"]
