"""Weave, the default: AMC's links, and all else that like domains know of each pair of words.

1. Earlier domains weight how much more often than by chance each pair shares a sentence, and
   words with like contexts are expected to meet more.
2. Their must-links and cannot-links are verified here. An accepted one strengthens that belief,
   and one that is refuted or vetoed withdraws it.
3. The belief is a gamma prior on the pair's rate, which the domain's own count updates.
4. Topics are fitted to the expected counts. They become the prior of an LDA of the domain's own
   sentences, which is the stronger the more alike the earlier domains are.

With no like domain and no pin, the topics are plain LDA's.
"""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.links import KINDS, Rules
from topicloom.models.core.synonyms import context_cosines
from topicloom.models.lda.cvb0 import Update
from topicloom.models.lda.estimator import count_under
from topicloom.models.lifelong.evidence import MOST_WORDS
from topicloom.models.lifelong.factorise import Pins, factorise
from topicloom.models.lifelong.pairs import PairCounts, Pooled, commonest, places
from topicloom.models.lifelong.params import PARAMS
from topicloom.models.lifelong.plain import plain_lda
from topicloom.models.lifelong.task import DomainTopics, Task, ruled_words
from topicloom.models.lifelong.verification import LinkVerdicts, overruled, ruled_pairs, verify


def weave(task: Task) -> DomainTopics:
    text = task.sentences
    ruled = places(ruled_words(task.rules), {word: i for i, word in enumerate(text.vocabulary)})
    core = np.union1d(commonest(text, MOST_WORDS), ruled[ruled >= 0])
    own = PairCounts.count(text, core)
    pooled = Pooled.of(task.earlier, own.index)
    verdicts = verify(task.earlier, own, pooled)
    prior = _prior_lift(pooled, verdicts, task.rules, own.index)
    prior *= _kindred(own, pooled)
    lift = (own.together + PARAMS.prior_sentences) / (
        own.by_chance + PARAMS.prior_sentences / prior
    )
    pins = Pins(*(ruled_pairs(task.rules, kind, True, own.index) for kind in KINDS))

    if pooled.trust >= PARAMS.least_trust or len(pins.tied) or len(pins.parted):
        expected = factorise(lift * own.by_chance, task.n_topics, pins)
        start = _over_all_words(text, core, expected, _commoner(own, pooled))
        trust = max(pooled.trust, PARAMS.least_trust)  # pins alone must give the fit a start too
        strength = trust * min(PARAMS.prior_share * len(text.tokens), PARAMS.most_prior)
        joint = _lda_under(text, start, strength, Pins(core[pins.tied], core[pins.parted]))
    else:
        plain = plain_lda(task)
        joint = plain.topic_word * plain.shares[:, None] + 1e-12

    checks = [check for verdict in verdicts for check in verdict.checks(own)]
    return DomainTopics(
        vocabulary=text.vocabulary,
        topic_word=joint / joint.sum(axis=1, keepdims=True),
        shares=joint.sum(axis=1) / joint.sum(),
        checks=overruled(checks, task.rules, own.words),
    )


def _prior_lift(
    pooled: Pooled, verdicts: list[LinkVerdicts], rules: Rules, index: dict[str, int]
) -> Floats:
    prior = pooled.lift.copy()
    for verdict in verdicts:
        first, second = verdict.first, verdict.second
        promotion = PARAMS.promotion if verdict.kind == "must" else 1 / PARAMS.promotion
        lifts = prior[first, second] * np.where(verdict.accepted, promotion, 1)
        prior[first, second] = prior[second, first] = np.where(
            verdict.scores < PARAMS.refuted, 1, lifts
        )
    for kind, withdraw in zip(KINDS, (np.minimum, np.maximum), strict=True):
        first, second = ruled_pairs(rules, kind, False, index).T
        prior[first, second] = prior[second, first] = withdraw(pooled.lift[first, second], 1)
    return prior


def _kindred(own: PairCounts, pooled: Pooled) -> Floats:
    """(words, words): words with like contexts are likelier to meet than their count shows."""
    together = own.together + pooled.together
    cosines = context_cosines(together, together.sum(axis=0), 0, np.arange(len(together)))
    return np.asarray(np.exp(PARAMS.kindred * (cosines - cosines.mean())))


def _commoner(own: PairCounts, pooled: Pooled) -> Floats:
    """A word seen a few times is likelier in further text if earlier domains use it too."""
    elsewhere = pooled.shares / (pooled.shares.sum() + 1e-9) * own.mass.sum() / own.mass
    weight = (
        PARAMS.borrowed
        * pooled.trust
        * PARAMS.few_sentences
        / (PARAMS.few_sentences + own.frequencies)
    )
    return np.asarray((elsewhere + PARAMS.unknown_share) ** weight)


def _over_all_words(text: Corpus, core: Ints, expected: Floats, commoner: Floats) -> Floats:
    """(words, topics) joint chances. A word outside the core favours no topic."""
    spread = np.tile(expected.sum(axis=1), (len(text.vocabulary), 1))
    spread[core] = expected.T
    counts = text.word_counts().astype(np.float32)
    counts[core] *= commoner * counts[core].sum() / (commoner @ counts[core])
    return np.asarray(spread * (counts / counts.sum() / spread.sum(axis=1))[:, None])


def _lda_under(text: Corpus, start: Floats, strength: float, pins: Pins) -> Floats:
    """(topics, words) joint chances by CVB0, with `start` as a prior of that many tokens."""
    update = Update(PARAMS.alpha, PARAMS.beta)
    counts = count_under(text, strength * start, update, PARAMS.passes, pins.impose) + PARAMS.beta
    return np.asarray(counts.T / counts.sum(), np.float64)
