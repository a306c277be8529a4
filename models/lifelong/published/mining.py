"""AMC's knowledge: frequent pairs of earlier topics' words (Chen and Liu, KDD 2014)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.links import Check, Kind
from topicloom.models.lifelong import LEADING
from topicloom.models.lifelong.pairs import PairCounts, places
from topicloom.models.lifelong.task import Task, ruled_words
from topicloom.models.lifelong.verification import overruled, ruled_pairs, topic_sharing
from topicloom.models.topics.result import top_indices

MIN_SUPPORT, SUPPORT_SHARE, SUPPORT_GAP = 4, 0.35, 0.08
APART_DOMAINS, APART_SHARE = 10, 0.8


@dataclass(frozen=True)
class Mined:
    """Links of one kind. Words are places in `EarlierTopics.words`, the earlier first."""

    pairs: Ints  # (n, 2)
    support: Ints
    pinned: Mask
    vetoed: list[Check]  # mined, and left out of `pairs`


@dataclass(frozen=True)
class EarlierTopics:
    """The earlier topics, cut to the words that this domain has."""

    task: Task

    @cached_property
    def words(self) -> Ints:
        """Those that lead an earlier topic or have a rule, as places in the vocabulary."""
        named = {word for topic in self._topics for word, _ in topic}
        named.update(ruled_words(self.task.rules))
        return np.flatnonzero([word in named for word in self.task.sentences.vocabulary])

    @cached_property
    def own(self) -> PairCounts:
        return PairCounts.count(self.task.sentences, self.words)

    @cached_property
    def weights(self) -> Floats:
        """(earlier topics, words): probabilities, and 0 beyond a topic's leading words."""
        weights = np.zeros((len(self._topics), len(self.words) + 1), np.float32)
        for row, topic in zip(weights, self._topics, strict=True):
            row[places([word for word, _ in topic], self.own.index)] = [p for _, p in topic]
        return weights[:, :-1]

    @cached_property
    def transactions(self) -> Floats:
        return np.sign(self.weights)

    @cached_property
    def _topics(self) -> list[list[tuple[str, float]]]:
        topics = (topic for source in self.task.earlier for topic in source.evidence.topics)
        return [list(topic[:LEADING]) for topic in topics]

    @cached_property
    def _sharing(self) -> tuple[Ints, Ints]:
        return topic_sharing(self.task.earlier, self.own.index)

    def must_links(self) -> Mined:
        """Pairs that are frequent by the lower of their words' own minimum supports."""
        together = self.transactions.T @ self.transactions
        alone = together.diagonal()
        minimum = np.maximum(MIN_SUPPORT, np.ceil(SUPPORT_SHARE * alone.astype(np.float64)))
        frequent = together >= np.minimum.outer(minimum, minimum)
        frequent &= np.abs(alone[:, None] - alone) <= SUPPORT_GAP * len(self.transactions)
        return self.ruled("must", frequent, together)

    def cannot_links(self, topic_word: Floats, known: Mined | None = None) -> Mined:
        """Pairs that lead a current topic, and that earlier domains keep apart, with the known."""
        same, apart = self._sharing
        candidates = np.zeros(same.shape, bool)
        for leading in top_indices(topic_word, LEADING):
            for pair in combinations(np.flatnonzero(np.isin(self.words, leading)), 2):
                candidates[pair] = True
        candidates &= (apart >= APART_DOMAINS) & (apart >= APART_SHARE * (apart + same))
        if known:
            candidates[*known.pairs.T] = True
        return self.ruled("cannot", candidates, apart)

    def ruled(self, kind: Kind, linked: Mask, support: Floats | Ints) -> Mined:
        """The linked pairs, with people's pins and without their vetoes."""
        linked, pinned = np.triu(linked, 1), np.zeros(linked.shape, bool)
        pinned[*ruled_pairs(self.task.rules, kind, True, self.own.index).T] = True
        words, vetoes = self.own.words, ruled_pairs(self.task.rules, kind, False, self.own.index)
        vetoed = [
            Check(kind, words[a], words[b], int(support[a, b]), 0, False, "vetoed")
            for a, b in vetoes[linked[*vetoes.T]]
        ]
        linked[*vetoes.T] = False
        pairs = np.argwhere(linked | pinned)
        return Mined(pairs, support[*pairs.T].astype(np.int64), pinned[*pairs.T], vetoed)

    def promotions(self, must: Mined, scale: float) -> Floats:
        """Scaled PMI in this domain, smoothed by adding one, and never below 0; 1 for a pin."""
        own, (first, second) = self.own, must.pairs.T
        both = own.n_sentences * (own.together[first, second].astype(np.float64) + 1)
        pmi = np.log(both / (own.frequencies[first] + 1) / (own.frequencies[second] + 1))
        return np.asarray(np.maximum(scale * pmi, must.pinned))

    def checks(self, kind: Kind, links: Mined, scores: Floats | None = None) -> list[Check]:
        """With no scores the links were taken on trust. A positive score accepts one."""
        words, reason = self.own.words, "not verified" if scores is None else "by its score"
        scored = np.ones(len(links.pairs)) if scores is None else scores.round(4)
        checks = [
            Check(kind, words[a], words[b], support, score, score > 0, reason)
            for (a, b), support, score in zip(
                links.pairs.tolist(), links.support.tolist(), scored.tolist(), strict=True
            )
        ]
        rules = {link: pinned for link, pinned in self.task.rules.items() if link[0] == kind}
        return overruled(checks + links.vetoed, rules, words)
