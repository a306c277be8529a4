"""The links that earlier domains offer, tested against this domain's own sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.links import Check, Kind, Rules
from topicloom.models.lifelong.evidence import Source
from topicloom.models.lifelong.pairs import PairCounts, Pooled, places

MOST_OFFERED = {"must": 1500, "cannot": 500}
MUST_LIFT, CANNOT_LIFT = 2.0, 0.6  # what the earlier domains' sentences must show
LEADING = 15  # a topic's words, when asking whether a domain keeps two apart


@dataclass(frozen=True)
class Verdicts:
    """On the links of one kind."""

    kind: Kind
    first: Ints
    second: Ints
    support: Ints
    scores: Floats  # the chance that the link holds here

    @property
    def accepted(self) -> Mask:
        return self.scores > 0.5

    def checks(self, own: PairCounts) -> list[Check]:
        pair = self.first, self.second
        columns = (*pair, self.support, self.scores, own.together[pair], own.by_chance[pair])
        return [
            Check(
                self.kind,
                own.words[a],
                own.words[b],
                support,
                round(score, 4),
                score > 0.5,
                f"together {seen:.0f}, by chance {chance:.1f}",
            )
            for a, b, support, score, seen, chance in zip(
                *(column.tolist() for column in columns), strict=True
            )
        ]


def verify(earlier: Sequence[Source], own: PairCounts, pooled: Pooled) -> list[Verdicts]:
    """A score is the chance that the link holds, from even odds and the pair's Poisson count.

    If it holds, its lift is the earlier domains' or the weakest that makes a link. If not, a
    must-link's words meet by chance, and a cannot-link's as a must-link's do. So a must-link passes
    only if sentences here hold both its words.
    """
    givers = _givers(earlier, own.index)
    same, apart = topic_company(earlier, own.index)
    must = (givers > 0) & (pooled.lift >= MUST_LIFT)
    cannot = (apart >= 2) & (apart >= 4 * same) & (givers == 0) & (pooled.lift <= CANNOT_LIFT)
    offers: list[tuple[Kind, Mask, Ints, float, float]] = [
        ("must", must, givers, MUST_LIFT, 1.0),
        ("cannot", cannot, apart, CANNOT_LIFT, MUST_LIFT),
    ]
    verdicts = []
    for kind, offered, support, weakest, otherwise in offers:
        first, second = np.nonzero(np.triu(offered, 1))
        merit = support[first, second] * np.sqrt(own.by_chance[first, second])
        best = np.sort(np.argsort(-merit, kind="stable")[: MOST_OFFERED[kind]])
        pair = first[best], second[best]
        lifts = np.array([pooled.lift[pair], np.full(len(best), weakest)], np.float64)
        each = own.together[pair] * np.log(lifts / otherwise)
        each -= own.by_chance[pair] * (lifts - otherwise)
        odds = np.logaddexp(*each) - np.log(2)
        verdicts.append(Verdicts(kind, *pair, support[pair], (1 + np.tanh(odds / 2)) / 2))
    return verdicts


def _givers(earlier: Sequence[Source], index: dict[str, int]) -> Ints:
    """For each pair of words, the earlier domains that link them."""
    givers = np.zeros((len(index) + 1,) * 2, np.int16)
    for source in earlier:
        first, second = places(source.evidence.words, index)[source.evidence.links[:, :2]].T
        givers[first, second] += 1  # once, however many of its topics hold the pair
    return givers[:-1, :-1]


def topic_company(earlier: Sequence[Source], index: dict[str, int]) -> tuple[Ints, Ints]:
    """For each pair, the domains where one topic leads with both, and where only different do."""
    same, both = np.zeros((2, len(index), len(index)), np.int16)
    for source in earlier:
        topics = [
            [index[word] for word, _ in topic[:LEADING] if word in index]
            for topic in source.evidence.topics
        ]
        words = np.array(sorted({word for topic in topics for word in topic}), np.int64)
        holds = np.zeros((len(topics), len(words)), np.float32)
        for row, topic in zip(holds, topics, strict=True):
            row[np.searchsorted(words, topic)] = 1
        same[np.ix_(words, words)] += holds.T @ holds > 0
        both[np.ix_(words, words)] += 1
    return same, both - same


def ruled_pairs(rules: Rules, kind: Kind, pinned: bool, index: dict[str, int]) -> Ints:
    """The (n, 2) places of the links of one kind that are pinned, or of those that are vetoed."""
    pairs = [
        (index[a], index[b])
        for (ruled, a, b), pin in sorted(rules.items())
        if (ruled, pin) == (kind, pinned) and a in index and b in index
    ]
    return np.array(pairs, np.int64).reshape(-1, 2)


def overruled(checks: Sequence[Check], rules: Rules, vocabulary: Sequence[str]) -> list[Check]:
    """The verdicts, with people's in place of the model's, and with the pins that it added."""
    verdicts, known = {(c.kind, c.word_a, c.word_b): c for c in checks}, set(vocabulary)
    for link, pinned in rules.items():
        support = verdicts[link].support if link in verdicts else 0
        if link in verdicts or (pinned and known.issuperset(link[1:])):
            reason = "pinned" if pinned else "vetoed"
            verdicts[link] = Check(*link, support, float(pinned), pinned, reason)
    return sorted(verdicts.values())
