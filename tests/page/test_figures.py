"""The geometry that the server draws."""

import re
from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.daemon.pages import phrasing
from topicloom.daemon.pages.bands import COLUMN, HEIGHT, Axis, Band
from topicloom.daemon.pages.graphs import chain_graph, transition_graph, word_graph


def slices(numbers, days=10):
    def day(number):
        return (date(2020, 1, 1) + timedelta(days * number)).isoformat()

    return [{"starts": day(n), "ends": day(n + 1), "n_articles": 1} for n in sorted(numbers)]


def band(sizes, topics=None):
    rows = slices(range(len(sizes)))
    volumes = [
        row | {"n_articles": n, "n_topics": k, "forks": False, "merges": False}
        for row, n, k in zip(rows, sizes, topics or [1] * len(sizes), strict=True)
        if n
    ]
    return Band.of(volumes, Axis.of(rows), max(1, *sizes))


def points(path):
    numbers = list(map(int, re.findall(r"-?\d+", path)))
    return list(zip(numbers[::2], numbers[1::2], strict=True))


@given(st.sets(st.integers(0, 400), min_size=1, max_size=300), st.integers(1, 366))
def test_ticks_are_few_and_apart_and_the_first_has_its_year(numbers, days):
    ticks = Axis.of(slices(numbers, days)).ticks
    assert 1 <= len(ticks) <= 9
    assert all(later - earlier >= 8 for (earlier, _), (later, _) in pairwise(ticks))
    assert re.search(r"\d{4}$", ticks[0][1])


def test_missing_time_takes_one_column_however_long():
    assert list(Axis.of(slices([0, 1, 3, 900])).places.values()) == [0, 1, 3, 5]


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=40))
def test_a_band_stays_in_its_row(sizes):
    drawn = band(sizes, [2] * len(sizes))
    assert all(0 <= x <= COLUMN * len(sizes) and 0 <= y <= HEIGHT for x, y in points(drawn.shape))
    assert list(drawn.readings) == [i for i, n in enumerate(sizes) if n]


def test_a_quarter_of_the_articles_is_half_as_thick():
    tops = {x: HEIGHT / 2 - y for x, y in points(band([100, 25]).shape) if y < HEIGHT / 2}
    assert tops[15] == pytest.approx(tops[5] / 2, abs=1)


def test_a_gap_is_bridged_and_a_fork_makes_a_hole():
    assert band([5, 0, 0, 5]).gaps == "M10 200H30"
    whole, forked = band([5, 5, 5]), band([5, 5, 5], [1, 2, 1])
    assert (whole.shape.count("z"), forked.shape.count("z"), forked.gaps) == (1, 2, "")


def test_a_branch_keeps_its_lane_and_a_link_over_a_gap_is_dashed():
    held = [("a", 0), ("b", 0), ("b", 1), ("b", 2), ("c", 0), ("c", 1), ("e", 0)]
    topics = [{"starts": s, "topic": k, "n_articles": 9 - k, "words": ["w"]} for s, k in held]
    pairs = [("b", 0, "a", 0), ("b", 2, "a", 0), ("c", 1, "b", 2), ("e", 0, "c", 1)]
    names = ("starts", "topic", "earlier_starts", "earlier_topic")
    links = [dict(zip(names, pair, strict=True)) for pair in pairs]
    graph = chain_graph(topics, links, {"a": 0, "b": 1, "c": 2, "e": 4})
    assert len({(node.x, node.y) for node, _ in graph.nodes}) == len(held)
    assert graph.edges[2].start.y == graph.edges[2].end.y > graph.edges[0].end.y
    assert [edge.style for edge in graph.edges] == ["", "", "", "dashed"]


def test_a_turn_to_the_commonest_aspect_is_not_drawn_for_that_alone():
    counts = {(a, "price"): 100 for a in "abcd"} | {("price", a): 100 for a in "abcd"}
    counts |= {("a", "b"): 60, ("c", "d"): 60, ("a", "c"): 1, ("a", "d"): 1}
    turns = [{"source": a, "target": b, "count": n} for (a, b), n in counts.items()]
    first = next(edge for edge in transition_graph(turns).edges if edge.start.key == "from a")
    assert first.end.key == "to b"


def test_a_words_senses_stand_apart_and_its_cannot_links_opposite():
    rows = [("charge", "charge"), ("assault", "assault"), ("life", "charge"), ("price", None)]
    links = [
        {"other": other, "sense": sense, "kind": "must" if sense else "cannot", "support": 2}
        for other, sense in rows
    ]
    nodes = {node.lines[0]: node for node, _ in word_graph("battery", links).nodes}
    assert nodes["price"].x < nodes["battery"].x < nodes["charge"].x
    assert 0 < nodes["life"].y - nodes["charge"].y < nodes["assault"].y - nodes["life"].y


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ("2025-03-03", "3 Mar 2025"),
        ("2025-03-12", "3 – 12 Mar 2025"),
        ("2025-04-01", "3 Mar – 1 Apr 2025"),
        ("2026-03-03", "3 Mar 2025 – 3 Mar 2026"),
    ],
)
def test_a_period_says_what_its_ends_share_once(last, said):
    assert phrasing.days("2025-03-03", last) == said


def test_a_message_is_escaped_also_inside_its_code():
    assert phrasing.message("<b> `<i>`") == "&lt;b&gt; <code>&lt;i&gt;</code>"
