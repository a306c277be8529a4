"""The links that earlier domains offer, tested against this domain's own sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.links import Check, Kind, Rules
from topicloom.models.core.logistic import expit
from topicloom.models.lifelong import LEADING
from topicloom.models.lifelong.evidence import EarlierDomain
from topicloom.models.lifelong.pairs import PairCounts, Pooled, places
from topicloom.models.lifelong.params import PARAMS


@dataclass(frozen=True)
class LinkVerdicts:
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


def verify(earlier: Sequence[EarlierDomain], own: PairCounts, pooled: Pooled) -> list[LinkVerdicts]:
    """A score is the chance that the link holds, from even odds and the pair's Poisson count.

    If it holds, its lift is the earlier domains' or the weakest that makes a link. If not, a
    must-link's words meet by chance, and a cannot-link's as a must-link's do. So a must-link passes
    only if sentences here hold both its words.
    """
    givers = _givers(earlier, own.index)
    same, apart = topic_sharing(earlier, own.index)
    must = (givers > 0) & (pooled.lift >= PARAMS.must_lift)
    cannot = (apart >= PARAMS.apart_domains) & (apart >= PARAMS.apart_odds * same)
    cannot &= (givers == 0) & (pooled.lift <= PARAMS.cannot_lift)
    offers: list[tuple[Kind, Mask, Ints, int, float, float]] = [
        ("must", must, givers, PARAMS.most_must_links, PARAMS.must_lift, 1.0),
        ("cannot", cannot, apart, PARAMS.most_cannot_links, PARAMS.cannot_lift, PARAMS.must_lift),
    ]
    verdicts = []
    for kind, offered, support, most, weakest, otherwise in offers:
        first, second = np.divmod(np.flatnonzero(offered), len(offered))
        first, second = first[first < second], second[first < second]
        merit = support[first, second] * np.sqrt(own.by_chance[first, second])
        best = np.sort(np.argsort(-merit, kind="stable")[:most])
        pair = first[best], second[best]
        lifts = np.array([pooled.lift[pair], np.full(len(best), weakest)], np.float64)
        each = own.together[pair] * np.log(lifts / otherwise)
        each -= own.by_chance[pair] * (lifts - otherwise)
        odds = np.logaddexp(*each) - np.log(2)
        verdicts.append(LinkVerdicts(kind, *pair, support[pair], expit(odds)))
    return verdicts


def _givers(earlier: Sequence[EarlierDomain], index: dict[str, int]) -> Ints:
    """For each pair of words, the earlier domains that link them."""
    givers = np.zeros((len(index) + 1,) * 2, np.int16)
    for source in earlier:
        first, second = places(source.evidence.words, index)[source.evidence.links[:, :2]].T
        givers[first, second] += 1  # once, however many of its topics hold the pair
    return givers[:-1, :-1]


def topic_sharing(earlier: Sequence[EarlierDomain], index: dict[str, int]) -> tuple[Ints, Ints]:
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
        cells = words[:, None] * len(index) + words
        same.ravel()[cells[holds.T @ holds > 0]] += 1
        both.ravel()[cells.ravel()] += 1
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
