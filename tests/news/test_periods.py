"""Trends and figures are those of the days asked for."""

import random
import re

import pytest

from topicloom.errors import UsageError
from topicloom.models.news.focus import key_events, risen_names
from topicloom.models.news.trends import Recent, Span, find_trends


def trends_of(*spans, earlier=(), other=400):
    """Each span gives chains' articles, which fall evenly on odd and even days."""

    def halves(n):
        return n // 2, n - n // 2

    built = [
        Span(halves(span.get(None, other) + sum(n for c, n in span.items() if c)),
             {chain: halves(n) for chain, n in span.items() if chain and n})
        for span in spans
    ]  # fmt: skip
    before = {c: sum(span.get(c, 0) for span in spans[:-1]) for c in spans[-1]} | dict(earlier)
    return {c: trend for c, (trend, _) in find_trends(Recent("", "", built, before)).items()}


def test_a_part_filled_span_makes_no_trend():
    assert trends_of({1: 34}, {1: 34}, {1: 34}, {1: 17, None: 200}) == {}


def test_a_few_articles_make_no_trend():
    assert trends_of({1: 50}, {1: 50}, {1: 50, 3: 1}, {1: 50, 2: 3, 3: 4}) == {}


def test_a_chain_past_its_peak_fades_though_it_is_above_its_usual_share():
    assert trends_of({1: 1}, {1: 1}, {1: 120}, {1: 55}) == {1: "fading"}


def test_a_chain_that_has_long_been_over_does_not_fade():
    assert trends_of({1: 90, 2: 9}, {2: 9}, {2: 9}, {2: 9}) == {}


def test_a_stray_does_not_keep_a_chain_from_being_new_but_an_earlier_life_does():
    found = trends_of({9: 9}, {9: 9, 1: 1}, {9: 9, 1: 20, 2: 40}, earlier={2: 60})
    assert list(found.items()) == [(2, "rising"), (1, "new")]


def test_nothing_is_new_without_earlier_news():
    assert trends_of({}, {}, {}, {1: 90, 2: 40}) == {}


@pytest.mark.parametrize("clump", [1, 8])
def test_chance_alone_seldom_makes_a_trend_among_many_chains(clump):
    rng = random.Random(clump)

    def span():
        chains = {
            chain: tuple(clump * sum(rng.random() < 0.1 for _ in range(30)) for _ in "ab")
            for chain in range(150)
        }
        return Span(tuple(map(sum, zip(*chains.values(), strict=True))), chains)

    periods = [Recent("", "", [span() for _ in range(4)], {}) for _ in range(20)]
    assert sum(bool(find_trends(period)) for period in periods) <= 5


@pytest.fixture
def past(room, wire):
    """A flood in the third slice, an opera in the sixth; chess and wheat throughout."""
    articles = wire.slices(*["chess wheat"] * 6) + wire.story("flood", 2, 20)
    articles += wire.story("opera", 5, 30) + wire.story("vote", 5, 14)
    room.learn([article | {"source": "AB"[i % 2]} for i, article in enumerate(articles)])
    return room


def test_trends_are_as_of_the_period(past, wire, tmp_path):
    store, (flood, opera, vote) = past.store, map(past.chain_of, ("flood", "opera", "vote"))

    def listed(trend, **days):
        return [chain["id"] for chain in store.chains(trend=trend, **days)]

    assert listed("new") == [opera, vote]
    assert sorted(past.db.column("SELECT id FROM chains WHERE trend = 'new'")) == sorted(
        [opera, vote]
    )
    assert listed("new", until=wire.day(2, 9)) == [flood]
    assert listed("new", until=wire.day(2, 4)) == [flood]
    assert listed("new", until=wire.day(1, 9)) == []
    assert listed("fading", since=wire.day(3), until=wire.day(3, 9)) == [flood]
    assert listed("new", until=wire.day(3, 9), days=20) == [flood]
    past.db.run("UPDATE chain_periods SET label = starts")
    chess = past.chain_of("chess")
    assert store.chain(chess, until=wire.day(3))["about"] == wire.day(3)
    assert store.chain(chess, since=wire.day(2, 2), until=wire.day(3))["about"] == wire.day(2)
    change = store.chain(flood, until=wire.day(2, 4))["change"]
    assert (change["since"], change["until"]) == (wire.day(1, 5), wire.day(2, 4))
    assert (change["n_articles"], change["expected"]) == (10, 0)
    with pytest.raises(UsageError, match="--days"):
        store.chains(days=0)
    assert store.chains(trend="new", days=10**12) == []

    store.report(tmp_path / "then.html", since=wire.day(1), until=wire.day(2, 9))
    report = (tmp_path / "then.html").read_text()
    (fresh,) = re.findall(r'(?s)<section class="fresh">.*?</section>', report)
    assert re.findall(r"#chain-(\d+)", fresh) == [str(flood)]


def test_every_figure_covers_exactly_the_articles_that_pass_the_filter(past, wire):
    store, rng = past.store, random.Random(4)
    articles = past.db.rows(
        """SELECT articles.id, substr(published, 1, 10) AS day, source, chain_id, subject_id,
            event_id FROM articles JOIN article_chains AS own ON own.article_id = articles.id
        JOIN chains ON chains.id = chain_id
        JOIN article_events AS told ON told.article_id = articles.id"""
    )
    for _ in range(12):
        since, until = sorted(wire.day(0, rng.randrange(60)) for _ in range(2))
        source = rng.choice([None, ["a"]])
        wanted = {"since": since, "until": until, "source": source}
        passing = [
            row
            for row in articles
            if since <= row["day"] <= until and (not source or row["source"] == "A")
        ]

        def counts(field, passing=passing):
            values = [row[field] for row in passing]
            return {value: values.count(value) for value in values}

        chains = store.timeline(**wanted)["chains"]
        assert {row["id"]: row["n_in_range"] for row in store.chains(**wanted)} == counts(
            "chain_id"
        )
        assert {row["id"]: row["n_articles"] for row in store.subjects(**wanted)} == counts(
            "subject_id"
        )
        events = store.events(limit=999, **wanted)
        assert {row["id"]: row["n_articles"] for row in events} == counts("event_id")
        assert store.sources(**wanted)["n_articles"] == len(passing)
        ids = {row["id"] for row in passing}
        assert {row["article_id"] for row in events} <= ids
        for row in chains:
            chain = store.chain(row["id"], limit=999, by="day", **wanted)
            n = counts("chain_id")[row["id"]]
            for listed in (row["volumes"], chain["timeline"], chain["groups"]):
                assert sum(each["n_articles"] for each in listed) == n
            assert len(chain["articles"]) == n
            assert {article["id"] for article in chain["articles"]} <= ids
            assert since <= chain["peak"]["day"] <= until


def test_a_report_has_only_the_headlines_of_its_days_and_sources(past, wire, tmp_path):
    day = wire.day(2, 2)
    past.store.report(tmp_path / "day.html", since=day, until=day, source=["A"])
    report = (tmp_path / "day.html").read_text()
    shown = [row for row in past.db.rows("SELECT * FROM articles") if row["title"] in report]
    assert {(row["published"][:10], row["source"]) for row in shown} == {(day, "A")}
    assert "source: A" in report
    with pytest.raises(UsageError, match="no folder"):
        past.store.report(tmp_path / "missing" / "day.html")


def test_key_events_are_large_and_spread_over_the_story():
    week = [(day, 20 - day, f"2025-06-0{day}") for day in range(1, 8)]
    assert key_events([*week, (8, 9, "2025-09-01"), (9, 1, "2025-12-01")], 4) == [1, 2, 3, 8]
    assert key_events([], 5) == key_events(week, 0) == []


def test_focus_shifts_to_what_is_new_and_the_storys_own_on_enough_evidence():
    earlier = {key: ["Iran", "Trump"] for key in range(30)}
    later = {key: ["Iran", "Trump", "Google"] for key in range(30, 60)}
    for key in range(30, 45):
        later[key].append("Abbas Araghchi" if key % 2 else "Araghchi")
    for key in (58, 59):
        later[key].append("Mandelson")
    elsewhere = {key: ["Google"] for key in range(100, 150)}
    found = risen_names({"first": earlier, "second": later}, lambda starts: elsewhere)
    assert found == {"second": [("Abbas Araghchi", 0.5, 30)]}
