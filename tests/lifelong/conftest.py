import random
from types import SimpleNamespace

import pytest

from topicloom.models.core.corpus import Corpus
from topicloom.models.lifelong.evidence import EarlierDomain, likenesses, profile_of
from topicloom.models.lifelong.fitting import find_evidence, task_for

ASPECTS = {
    name: words.split()
    for name, words in {
        "power": "battery life charge hour charger drain plug cable spare night recharge socket",
        "screen": "screen bright display pixel glare colour contrast dim sharp angle panel tint",
        "price": "price cheap value money cost bargain worth sale deal budget pay discount",
        "support": "support call service refund email reply warranty repair agent wait ticket help",
        "sound": "sound bass volume speaker loud treble music audio clear hiss tone mute",
        "lens": "lens zoom focus photo flash shutter blur aperture macro tripod shot exposure",
        "room": "room bed pillow towel shower clean sheet carpet noisy view balcony window",
        "meal": "breakfast coffee egg buffet toast fruit waiter menu juice fresh bacon table",
        "stream": "bank river water fish boat mud reed current paddle shore trout bridge",
        "account": "bank loan interest account fee branch credit card teller deposit rate saving",
        "scenery": "river valley leaflet picture peak poster sunset calendar lake hill sky tree",
        "cells": "battery cell alkaline lithium volt pack terminal leak size brand torch shelf",
        "living": "life family story love death childhood memoir war friend journey hope author",
    }.items()
}
GADGET = ("power", "screen", "price", "support", "sound")


def sentences_about(aspects, n_reviews, seed):
    """Reviews of four sentences, each of three words of one aspect and sometimes a stray word."""
    rng = random.Random(seed)
    strays = [word for aspect in aspects for word in ASPECTS[aspect]]

    def sentence():
        words = ASPECTS[rng.choice(aspects)]
        chosen = rng.choices(words, [1 / (rank + 2) for rank in range(len(words))], k=3)
        return chosen + rng.sample(strays, rng.random() < 0.3)

    return [[sentence() for _ in range(4)] for _ in range(n_reviews)]


@pytest.fixture(scope="session")
def world():
    """Makes domains out of planted aspects, as records or as the models' inputs."""

    def records(domain, aspects=GADGET, n=150, seed=None):
        return [
            {"id": f"r{i}", "domain": domain, "text": f"secret phrase {i}", "tokens": tokens}
            for i, tokens in enumerate(sentences_about(aspects, n, seed or domain))
        ]

    def corpus(aspects=GADGET, n=150, seed=0):
        return Corpus.from_sentences(sentences_about(aspects, n, seed))

    def evidence(aspects=GADGET, n_domains=4):
        return [
            find_evidence(corpus(aspects, 200, 100 + i), len(aspects), i) for i in range(n_domains)
        ]

    def task(reviews, earlier=(), n_topics=5, rules=None, seed=0):
        profile = profile_of(reviews.vocabulary, reviews.word_counts())
        alike = likenesses(profile, [profile_of(e.words, e.frequencies) for e in earlier])
        sources = [EarlierDomain(f"d{i}", alike[i], each) for i, each in enumerate(earlier)]
        return task_for(reviews, n_topics, seed, sources, rules or {})

    def purity(fitted, n=6):
        """The share of the topics' leading words that come from each one's main aspect."""
        tops = [{word for word, _ in topic[:n]} for topic in fitted.topic_words()]
        best = [max(len(top & set(words)) for words in ASPECTS.values()) for top in tops]
        return sum(best) / n / len(tops)

    return SimpleNamespace(
        records=records,
        corpus=corpus,
        evidence=evidence,
        task=task,
        purity=purity,
        aspects=ASPECTS,
        gadget=GADGET,
    )


@pytest.fixture(scope="session")
def gadgets(world):
    """The evidence of twelve like domains."""
    return world.evidence(n_domains=12)


@pytest.fixture
def learn(world):
    """Adds domains to a store and fits them. Each is a name, or a name with its aspects."""

    def run(store, *names, n=150, **about):
        for name, aspects in (dict.fromkeys(names, GADGET) | about).items():
            assert store.add("reviews", world.records(name, aspects, n))["rejected"] == 0
        store.tick(flush=True)

    return run
