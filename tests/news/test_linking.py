from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse import csr_array
from scipy.spatial import distance

from topicloom.models.core.rows import TermRows
from topicloom.models.evaluation.news import compare_measures, window_effect
from topicloom.models.news import similarity
from topicloom.models.news.identity import inherit_ids, roots
from topicloom.models.news.linking import Rule, link_slices
from topicloom.models.news.registry import MEASURES
from topicloom.models.news.types import SliceTopics

LETTERS = "abcdefghijkl"


def timeline(*slices, size=5):
    """Each slice is its topics, and each topic its words, one letter each."""
    found = []
    for time, topics in enumerate(slices):
        if rows := [[topic.count(letter) for letter in LETTERS] for topic in topics.split()]:
            table = TermRows(tuple(LETTERS), csr_array(np.array(rows, np.float32)))
            found.append(SliceTopics(time, table, *np.full((2, len(rows)), size)))
    return found


def chains(linking):
    """Each topic's chain, numbered in order of appearance."""
    ends, numbers = roots({m.absorbed: m.into for m in linking.merges}), {0: None}
    return [
        [numbers.setdefault(ends.get(strand, strand), len(numbers)) for strand in strands.tolist()]
        for strands in linking.strands
    ]


def by_definition(name, p, q):
    def top(weights, n):
        return [i for i in np.argsort(-weights, kind="stable")[:n] if weights[i]]

    def head(weights):
        order = top(weights, len(weights))
        return set(order[: np.argmax(np.cumsum(weights[order]) >= 0.3) + 1])

    def gain(words):
        return sum(p[word] / np.log2(rank + 2) for rank, word in enumerate(words))

    lists = top(p, 100), top(q, 100)
    ranks = [[(o.index(w) if w in o else 999) for w in {*lists[0], *lists[1]}] for o in lists]
    return {
        "js": distance.jensenshannon(p, q) ** 2,
        "kl": stats.entropy(p, 0.99 * q + 0.01 / len(q)),
        "cosine": distance.cosine(p, q),
        "kendall": 1 - stats.kendalltau(*ranks).statistic,
        "dcg": 1 - gain(lists[1]) / gain(lists[0]),
        "jaccard": 1 - len(head(p) & head(q)) / len(head(p) | head(q)),
    }[name]


@pytest.mark.parametrize("name", MEASURES)
def test_each_measure_agrees_with_its_definition(name):
    random = np.random.default_rng(0)
    counts = random.gamma(0.3, size=(7, 300)) * (
        random.random((7, 300)) < [[0.2]] * 3 + [[0.8]] * 4
    )
    rows = similarity.distributions(csr_array(counts.astype(np.float32)))
    dense = rows.toarray().astype(float)
    expected = [[by_definition(name, p, q) for q in dense[2:]] for p in dense[:5]]
    assert MEASURES[name](rows[:5], rows[2:]) == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize("measure", [None, *MEASURES])
def test_every_rule_follows_clear_stories_with_no_threshold_given(measure):
    slices = timeline("aaabbc dddeef ggghhi", "ggghhi aaabbc jjjkkl", "jjjkkl aaabbc")
    assert chains(link_slices(slices, Rule(measure))) == [[1, 2, 3], [3, 1, 4], [4, 1]]


@pytest.mark.parametrize("measure", [None, "js"])
def test_a_feed_with_one_story_is_linked(measure):
    assert chains(link_slices(timeline("aabc", "aabc", "jkl"), Rule(measure))) == [[1], [1], [2]]


def test_the_published_rule_forks_merges_and_stops_at_the_first_slice_with_a_link():
    slices = timeline("ab cd", "abcd", "ab cd")
    linking = link_slices(slices, Rule("js", threshold=0.4))
    assert chains(linking) == [[1, 1], [1], [1, 1]]
    assert [link[:4] for link in linking.links] == [
        (1, 0, 0, 0),
        (1, 0, 0, 1),
        (2, 0, 1, 0),
        (2, 1, 1, 0),
    ]
    effect = window_effect(slices, Rule("js", threshold=0.4), 3)
    assert (effect["chains"], effect["forks"], effect["merges"], effect["gaps"]) == (1, 1, 1, 0)


def test_empty_slices_count_only_for_the_published_rule():
    slices = timeline("ab", "", "", "ab")
    assert chains(link_slices(slices, Rule("js", 2, 0.4))) == [[1], [2]]
    assert chains(link_slices(slices, Rule("js", 3, 0.4))) == [[1], [1]]
    assert chains(link_slices(slices, Rule(None, 1))) == [[1], [1]]


def test_a_gap_is_crossed_only_within_the_window():
    slices = timeline("ab", "kl", "kl", "ab")
    assert chains(link_slices(slices, Rule(window=2)))[-1] == [3]
    assert chains(link_slices(slices, Rule(window=3)))[-1] == [1]


def test_one_stray_topic_does_not_bridge_two_chains():
    slices = timeline(*["ab cd ef gh"] * 4, "ab cd ef gh abc")
    assert chains(link_slices(slices, Rule()))[-1] == [1, 2, 3, 4, 1]
    assert len(set(chains(link_slices(slices, Rule("js", threshold=0.5)))[-1])) == 3


def test_a_small_topic_joins_a_chain_but_starts_none():
    slices = timeline("ab") + timeline("", "ab kl", size=1)
    assert chains(link_slices(slices, Rule())) == [[1], [1, None]]


TOPICS = st.lists(st.text(LETTERS, min_size=1, max_size=4), min_size=1, max_size=4).map(" ".join)
TIMELINES = st.lists(TOPICS, min_size=2, max_size=7).map(lambda slices: timeline(*slices))


@given(TIMELINES, st.sampled_from([None, 0.3]))
def test_a_wider_window_only_merges_published_chains(slices, threshold):
    narrow, wide = (
        np.concatenate(chains(link_slices(slices, Rule("js", w, threshold)))) for w in (1, 4)
    )
    assert len(set(zip(narrow, wide, strict=True))) == len(set(narrow))


@given(TIMELINES, st.sampled_from([Rule(window=2), Rule("js", 2, 0.4)]))
def test_linking_goes_on_from_a_window_as_it_would_have_gone(slices, rule):
    whole, before = link_slices(slices, rule), link_slices(slices[:-1], rule)
    window = [
        replace(one, strands=np.array(found))
        for one, found in zip(slices, chains(before), strict=False)
    ][-2:]
    resumed = link_slices([*window, slices[-1]], rule)
    last = len(slices) - 1
    assert [(link.topic, link.earlier_topic) for link in resumed.links] == [
        (link.topic, link.earlier_topic) for link in whole.links if link.slice == last
    ]
    assert len(resumed.merges) == len(whole.merges) - len(before.merges)


def test_an_id_goes_to_the_chain_with_most_of_its_anchors():
    votes = [(1, -1, 9), (1, -2, 2), (2, -1, 4), (3, 50, 6), (3, -3, 1)]
    assert inherit_ids(votes, {1, 2, 3}, (), {}) == ({-1: 1}, {2: -1, 3: 50})


def test_a_listed_id_stays_with_the_whole_chain():
    assert inherit_ids([(1, -2, 9), (2, -1, 3)], {1}, (), {-2: -1}) == ({-1: 1}, {2: -1})


def test_a_replaced_id_takes_its_chain_back_from_a_younger_one_only():
    assert inherit_ids([(9, -1, 40), (12, -1, 8)], {12}, {9}, {}) == ({-1: 9}, {12: -1})
    assert inherit_ids([(9, -1, 8), (12, -1, 40)], {9}, {12}, {}) == ({-1: 9}, {12: -1})


def test_measures_are_compared_by_a_paired_test():
    random = np.random.default_rng(1)
    trials = [
        {name: base + random.normal(0.2 * (name == "kl"), 0.02) for name in MEASURES}
        for base in random.random(12)
    ]
    worst = compare_measures(trials)[-1]
    expected = stats.ttest_rel([t["kl"] for t in trials], [t["js"] for t in trials]).pvalue
    assert (worst["measure"], worst["against_js"]) == ("kl", "worse")
    assert worst["p_value"] == pytest.approx(expected)
