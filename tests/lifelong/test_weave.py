import numpy as np
import pytest

from topicloom.models.core.corpus import Corpus
from topicloom.models.evaluation.lifelong import scores
from topicloom.models.lifelong.fitting import choose_topic_count, find_evidence
from topicloom.models.lifelong.plain import plain_lda
from topicloom.models.lifelong.task import as_sentences
from topicloom.models.lifelong.weave import weave


def verdicts(fitted):
    return {check[:3]: check for check in fitted.checks}


def leading(fitted):
    return [{word for word, _ in topic[:10]} for topic in fitted.topic_words()]


def test_a_wrong_sense_is_rejected_and_the_right_one_accepted(world):
    earlier = world.evidence(("stream", "price", "meal")) + world.evidence(
        ("account", "room", "meal")
    )
    finance = world.corpus(("account", "scenery", "support", "price"), n=100)
    fitted = weave(world.task(finance, earlier, n_topics=4))
    wrong, right = (verdicts(fitted)["must", "bank", word] for word in ("river", "loan"))
    assert (wrong.support, wrong.accepted, right.accepted) == (4, False, True)
    assert wrong.score < 0.01 < 0.99 < right.score
    assert not any({"bank", "river"} <= words for words in leading(fitted))


def test_a_cannot_link_is_rejected_where_its_words_go_together(world):
    earlier = world.evidence(("cells", "living", "price", "screen"))
    fitted = weave(world.task(world.corpus(n=100), earlier))
    assert verdicts(fitted)["cannot", "battery", "life"].score < 0.01
    assert verdicts(fitted)["cannot", "battery", "price"].accepted
    assert any({"battery", "life"} <= words for words in leading(fitted))


def test_with_no_earlier_domain_the_topics_are_ldas(world):
    task = world.task(world.corpus())
    assert weave(task).topic_word == pytest.approx(plain_lda(task).topic_word, abs=1e-6)


def held_out(world, model, earlier):
    unseen = world.corpus(n=500, seed=99).by_sentence()
    tasks = [world.task(world.corpus(n=12, seed=seed), earlier) for seed in range(6)]
    rows = [scores(model(task), task, unseen) for task in tasks]
    return {name: np.mean([row[name] for row in rows]) for name in rows[0]}


def test_it_beats_lda_on_unseen_text(world, gadgets):
    ours, plain = held_out(world, weave, gadgets), held_out(world, plain_lda, ())
    assert ours["npmi"] > plain["npmi"] + 0.1
    assert ours["perplexity"] < 0.9 * plain["perplexity"]


def test_unrelated_domains_do_no_harm(world, gadgets):
    hotels = world.evidence(("room", "meal", "stream", "living", "cells"))
    for known in ([], gadgets[:2]):
        before, after = held_out(world, weave, known), held_out(world, weave, known + hotels)
        assert after["npmi"] > before["npmi"] - 0.02
        assert after["perplexity"] < 1.02 * before["perplexity"]


@pytest.mark.parametrize("with_knowledge", [False, True])
def test_pins_bind_whatever_the_text_says(world, gadgets, with_knowledge):
    rules = {("must", "bass", "refund"): True, ("cannot", "battery", "life"): True}
    fitted = weave(world.task(world.corpus(), gadgets * with_knowledge, rules=rules))
    tops = leading(fitted)
    assert len(set(map(frozenset, tops))) == len(tops)
    assert any({"bass", "refund"} <= words for words in tops)
    assert not any({"battery", "life"} <= words for words in tops)


@pytest.mark.parametrize("planted", [5, 8])
def test_the_topic_count_follows_the_text(world, planted):
    corpus = world.corpus(tuple(world.aspects)[:planted], n=300)
    assert choose_topic_count(as_sentences(corpus)) == planted


def test_one_huge_sentence_is_cut_up():
    sentences = as_sentences(Corpus.from_documents([[f"w{i % 500}" for i in range(10_000)]]))
    assert (sentences.n_documents, np.diff(sentences.token_starts).max()) == (250, 40)


def test_evidence_counts_sentences_of_words_that_three_reviews_share():
    review = [["tea", "pot", "tea"], ["pot", "lid"]]
    evidence = find_evidence(Corpus.from_sentences([review] * 3 + [[["tea", "alice"]] * 5]), 1, 0)
    assert list(evidence.words) == ["lid", "pot", "tea"]
    assert evidence.frequencies.tolist() == [3, 6, 8]
    assert evidence.pairs.tolist() == [[0, 1, 3], [1, 2, 3]]
