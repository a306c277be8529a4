"""The published rules, on inputs small enough to work out by hand."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from topicloom.models.core.corpus import Corpus
from topicloom.models.lifelong.evidence import EarlierDomain, Evidence
from topicloom.models.lifelong.published.amc import amc, amc_m, sense_graph
from topicloom.models.lifelong.published.forest import df_lda, free_sets
from topicloom.models.lifelong.published.gibbs import ALPHA, BETA, new_chain
from topicloom.models.lifelong.published.mining import EarlierTopics
from topicloom.models.lifelong.published.urn import new_urn, sample
from topicloom.models.lifelong.task import Task

FILLER = [f"other{i}" for i in range(20)]


def task_with(domains, sentences, n_topics=2):
    """Each earlier domain is a list of topics, each a string of words."""
    nothing = np.zeros((0, 3), np.uint16)

    def source(topics):
        weighted = [[(word, 0.1) for word in topic.split()] for topic in topics + FILLER]
        return EarlierDomain(
            "earlier", 1.0, Evidence(1, 1, weighted, [], nothing[:, 0], nothing, nothing)
        )

    text = Corpus.from_documents(sentence.split() for sentence in sentences)
    return Task(text, n_topics, 0, [source(topics) for topics in domains])


def named(knowledge, links):
    return {" ".join(knowledge.own.words[i] for i in pair) for pair in links.pairs}


def test_each_word_has_its_own_minimum_support():
    domains = [["a b", "c d"]] * 3 + [["a b", "c", "e f"]] * 4 + [["e", "f"]] * 9
    knowledge = EarlierTopics(task_with(domains, ["a b c d e f"]))
    # c and d meet three times, under the floor of 4; e and f four times, under 35% of 13.
    assert named(knowledge, knowledge.must_links()) == {"a b"}


def test_words_of_very_different_support_are_not_linked():
    knowledge = EarlierTopics(task_with([["a b", "a", "a", "a"]] * 5, ["a b"]))
    assert named(knowledge, knowledge.must_links()) == set()


def test_promotion_is_smoothed_pmi_and_never_negative():
    sentences = ["a b"] * 3 + ["c"] * 8 + ["d"] * 8 + ["a"]
    knowledge = EarlierTopics(task_with([["a b", "c d"]] * 4, sentences))
    promotions = knowledge.promotions(knowledge.must_links(), 0.5)
    assert promotions == pytest.approx([0.5 * math.log(20 * 4 / (5 * 4)), 0])


def test_a_drawn_sense_promotes_only_its_own_words():
    domains = [["bank loan money"]] * 5 + [["bank river"]] * 5
    task = task_with(domains, ["bank loan money river"] + ["x"] * 9)
    knowledge, words = EarlierTopics(task), task.sentences.vocabulary
    must = knowledge.must_links()
    senses, promoted = sense_graph(knowledge, must, knowledge.promotions(must, 0.5))
    found = {
        words[senses.values[slot]]: [
            words[i] for i in promoted.values[slice(*promoted.starts[slot : slot + 2])]
        ]
        for slot in range(*senses.starts[:2])
    }
    assert found == {"loan": ["loan", "money"], "money": ["loan", "money"], "river": ["river"]}


@pytest.mark.parametrize(
    ("apart", "together", "linked"), [(10, 2, True), (9, 0, False), (10, 3, False)]
)
def test_a_cannot_link_needs_ten_domains_and_four_in_five(apart, together, linked):
    knowledge = EarlierTopics(task_with([["a", "b"]] * apart + [["a b"]] * together, ["a b"]))
    assert named(knowledge, knowledge.cannot_links(np.ones((1, 2)))) == (
        {"a b"} if linked else set()
    )


def test_without_links_the_sampler_draws_from_ldas_posterior():
    task = task_with([], ["a a b", "b c"])
    words, documents = task.sentences.tokens, [0, 0, 0, 1, 1]

    def chance(topics):
        by_word, by_document = np.zeros((3, 2)), np.zeros((2, 2))
        np.add.at(by_word, (words, topics), 1)
        np.add.at(by_document, (documents, topics), 1)
        topics_part = gammaln(by_word + BETA).sum() - gammaln(by_word.sum(0) + 3 * BETA).sum()
        return np.exp(topics_part + gammaln(by_document + ALPHA).sum())

    exact = np.array([chance(list(topics)) for topics in product((0, 1), repeat=5)])
    chain, urn, seen = new_chain(task), new_urn(task), np.zeros(32)
    for _ in range(6000):
        sample(task, chain, urn, 10)
        seen[chain.topics @ [16, 8, 4, 2, 1]] += 1
    assert np.abs(seen / seen.sum() - exact / exact.sum()).sum() < 0.07


def test_counts_with_promotions_agree_with_the_assignments():
    task = task_with(
        [["a b"], ["a b"], ["a b"], ["a b"]], ["a b c", "a b", "c d", "d"] * 5 + ["e"] * 20
    )
    knowledge = EarlierTopics(task)
    must = knowledge.must_links()
    (amount,) = promotions = knowledge.promotions(must, 0.5)
    senses, promoted = sense_graph(knowledge, must, promotions)
    chain = new_chain(task)
    found = sample(task, chain, new_urn(task, promoted, senses, np.array([[0, 2], [3, 4]])), 50)
    counts = np.zeros((5, 2))
    np.add.at(counts, (chain.words, chain.topics), 1)
    counts[:2] += amount * counts[[1, 0]]
    assert amount > 0
    assert found[:, :2] == pytest.approx((counts + BETA) / (counts + BETA).sum(axis=0), abs=1e-4)
    assert chain.by_document.sum(axis=1).tolist() == chain.lengths.tolist()


@pytest.mark.parametrize("model", [amc, df_lda])
def test_a_cannot_link_parts_words_that_would_share_topics(model):
    task = task_with([["a", "b"]] * 10, ["a b x y", "u v w z"] * 30, n_topics=3)

    def overlap(fit):
        fits = [fit(replace(task, seed=seed)) for seed in range(5)]
        return np.mean([fitted.topic_word[:, :2].min(axis=1).sum() for fitted in fits])

    assert overlap(model) < 0.6 * overlap(amc_m)


def test_a_region_offers_its_maximal_sets_without_a_cannot_link():
    sets = free_sets(np.array([0, 0, 0, 1]), np.array([[0, 1], [1, 2]]))
    assert sets.members.tolist() == [[1, 0, 1], [0, 1, 0]]
