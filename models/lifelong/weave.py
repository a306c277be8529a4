"""Weave, the default: AMC's links and all else that like domains know of each pair of words.

1. Earlier domains say how much more often than by chance each pair shares a sentence.
2. Their must-links and cannot-links are verified here. An accepted one strengthens that belief,
   and one that is refuted or vetoed withdraws it.
3. The belief is a gamma prior on the pair's rate, which the domain's own count updates.
4. Topics are fitted to the expected counts by EM.

With no earlier domain and no pin, the topics are plain LDA's.
"""

import numpy as np

from topicloom.models.arrays import Floats, Ints
from topicloom.models.corpus import Corpus
from topicloom.models.lifelong.evidence import MOST_WORDS
from topicloom.models.lifelong.factorise import factorise
from topicloom.models.lifelong.links import KINDS, Rules
from topicloom.models.lifelong.pairs import PairCounts, Pooled, commonest, places
from topicloom.models.lifelong.plain import ALPHA, plain_lda
from topicloom.models.lifelong.task import DomainTopics, Task, ruled_words
from topicloom.models.lifelong.verification import Verdicts, overruled, ruled_pairs, verify
from topicloom.models.lifelong.wording import affinities, listed_words
from topicloom.models.topics.fold_in import fold_in

PRIOR_SENTENCES = 2.0  # the prior's weight on a pair, as sentences that hold both words
PROMOTION = 1.25  # of an accepted must-link's prior; an accepted cannot-link's is divided by it
REFUTED = 0.1  # a score under which a link is wrong here, and not just unproven
BORROWED = 0.5  # the most that earlier domains say in how frequent a word is
PINNED_AFFINITY = 20.0
FEW = 10
RARE = 4.0


def weave(task: Task) -> DomainTopics:
    text = task.sentences
    ruled = places(ruled_words(task.rules), {word: i for i, word in enumerate(text.vocabulary)})
    core = np.union1d(commonest(text, MOST_WORDS), ruled[ruled >= 0])
    own = PairCounts.count(text, core)
    pooled = Pooled.of(task.earlier, own.index)
    verdicts = verify(task.earlier, own, pooled)
    prior = _prior_lift(pooled, verdicts, task.rules, own.index)
    lift = (own.together + PRIOR_SENTENCES) / (own.by_chance + PRIOR_SENTENCES / prior)
    tied, parted = (ruled_pairs(task.rules, kind, True, own.index) for kind in KINDS)

    if pooled.trust or len(tied) or len(parted):
        fitted = factorise(lift * own.by_chance, task.n_topics, tied, parted)
        joint = _all_words(text, core, fitted, _commoner(own, pooled))
    else:
        plain = plain_lda(task)
        joint = plain.topic_word * plain.shares[:, None] + 1e-12

    affinity = _affinities(own, pooled, lift, joint[:, core])
    for (first, second), sign in ((tied.T, 1), (parted.T, -1)):
        affinity[first, second] = affinity[second, first] = sign * PINNED_AFFINITY
    checks = [check for verdict in verdicts for check in verdict.checks(own)]
    return DomainTopics(
        vocabulary=text.vocabulary,
        topic_word=joint / joint.sum(axis=1, keepdims=True),
        shares=joint.sum(axis=1) / joint.sum(),
        listed=core[listed_words(joint[:, core], affinity)],
        checks=overruled(checks, task.rules, own.words),
    )


def _prior_lift(
    pooled: Pooled, verdicts: list[Verdicts], rules: Rules, index: dict[str, int]
) -> Floats:
    prior = pooled.lift.copy()
    for verdict in verdicts:
        first, second = verdict.first, verdict.second
        promotion = PROMOTION if verdict.kind == "must" else 1 / PROMOTION
        lifts = prior[first, second] * np.where(verdict.accepted, promotion, 1)
        prior[first, second] = prior[second, first] = np.where(verdict.scores < REFUTED, 1, lifts)
    for kind, withdraw in zip(KINDS, (np.minimum, np.maximum), strict=True):
        first, second = ruled_pairs(rules, kind, False, index).T
        prior[first, second] = prior[second, first] = withdraw(prior[first, second], 1)
    return prior


def _all_words(text: Corpus, core: Ints, fitted: Floats, commoner: Floats) -> Floats:
    """Rarer words follow the topics of their sentences."""
    sizes = fitted.sum(axis=1, keepdims=True)
    among_core = text.onto([text.vocabulary[i] for i in core])
    spread = (text.counts().T @ fold_in(among_core, fitted / sizes, ALPHA)).T + RARE * sizes
    spread[:, core] = fitted
    frequencies = text.word_counts().astype(np.float64)
    frequencies[core] *= commoner * frequencies[core].sum() / (commoner @ frequencies[core])
    joint: Floats = spread / spread.sum(axis=0) * frequencies / frequencies.sum() + 1e-12
    return joint


def _commoner(own: PairCounts, pooled: Pooled) -> Floats:
    """A word seen a few times is likelier in further text if earlier domains use it too."""
    elsewhere = pooled.shares / max(pooled.shares.sum(), 1e-9) * own.mass.sum() / own.mass
    return np.asarray(
        (elsewhere + 0.3) ** (BORROWED * pooled.trust * FEW / (FEW + own.frequencies))
    )


def _affinities(own: PairCounts, pooled: Pooled, lift: Floats, joint: Floats) -> Floats:
    """A pair's rate draws on its lift, on its words' topics, and on its rate in earlier domains."""
    loyalty = (joint / joint.sum(axis=0)).astype(np.float32)
    topical = (loyalty.T * (joint.sum() / joint.sum(axis=1)).astype(np.float32)) @ loyalty
    shares = own.frequencies / own.frequencies.sum()
    by_chance = np.outer(shares, shares)
    elsewhere = pooled.together / (max(pooled.together.sum(), 1e-9) * by_chance)
    lift = lift * (0.75 * topical + 0.25) ** 0.4 * (0.6 * elsewhere + 0.4) ** (0.25 * pooled.trust)
    by_chance *= own.mass.sum() / own.n_sentences
    return affinities(by_chance * lift, by_chance)
