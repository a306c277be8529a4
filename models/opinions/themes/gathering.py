"""Wordings that mean the same are gathered into groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicloom.models.opinions.themes.candidates import Candidate
from topicloom.models.opinions.themes.types import PARAMS
from topicloom.models.text.en.verdicts import LESS, MORE
from topicloom.models.text.encoder import Encode
from topicloom.models.text.terms import NEGATED


@dataclass
class Group:
    members: list[Candidate]  # the first leads it
    clauses: set[int]

    @property
    def label(self) -> str:
        """A lone word is better told with what it is most often said of."""
        common = PARAMS.common_enough * len(self.members[0].clauses)
        fuller = (m.phrase for m in self.members if len(m.gist) > 1 and len(m.clauses) >= common)
        return next(fuller, self.members[0].phrase)


def gather(found: Sequence[Candidate], encode: Encode | None) -> list[Group]:
    """In the order given, each joins a group or leads a new one; an echo of a group is dropped."""
    meaning = _Meaning(found, encode)
    groups: list[Group] = []
    for candidate in found:
        own = [group for group in groups if group.members[0].side == candidate.side]
        home = next((group for group in own if _shares_words(candidate, group)), None)
        home = home or meaning.nearest(candidate, own)
        echo = PARAMS.overlap * len(candidate.clauses)
        if home:
            home.members.append(candidate)
            home.clauses |= candidate.clauses
        elif all(len(candidate.clauses & group.clauses) < echo for group in own):
            groups.append(Group([candidate], set(candidate.clauses)))
    return groups


def _shares_words(candidate: Candidate, group: Group) -> bool:
    """ "Hinge snapped" goes with "hinge", and "noisy" with the first pair that has it."""
    leader = group.members[0]
    if any(
        m.gist == candidate.gist or (m.thing and m.gist < candidate.gist) for m in group.members
    ):
        return True
    opening = all(len(member.gist) == 1 for member in group.members)
    nested = candidate.gist < leader.gist or (opening and leader.gist < candidate.gist)
    return nested and not candidate.thing and candidate.aspect == leader.aspect


class _Meaning:
    """The encoder's view, which is checked: it finds "small room" very like "large room"."""

    def __init__(self, found: Sequence[Candidate], encode: Encode | None) -> None:
        words = {term.removeprefix(NEGATED) for candidate in found for term in candidate.gist}
        texts = sorted(words | {candidate.phrase for candidate in found})
        self.rows = {text: row for row, text in enumerate(texts)}
        vectors = encode(texts) if encode and texts else np.zeros((len(texts), 1), np.float32)
        self.cosines = vectors @ vectors.T

    def nearest(self, candidate: Candidate, groups: Sequence[Group]) -> Group | None:
        leaders = [self.rows[group.members[0].phrase] for group in groups]
        cosines = self.cosines[self.rows[candidate.phrase], leaders]
        for i in np.argsort(-cosines, kind="stable")[: np.sum(cosines >= PARAMS.alike)]:
            leader = groups[i].members[0]
            if _direction(candidate) * _direction(leader) >= 0 and (
                cosines[i] >= PARAMS.same or self._interchangeable(candidate, leader)
            ):
                return groups[int(i)]
        return None

    def _interchangeable(self, a: Candidate, b: Candidate) -> bool:
        """Whether each word that differs has its like: a shared noun makes any phrases near."""
        left, right = (
            {term.removeprefix(NEGATED) for term in terms}
            for terms in (a.gist - b.gist, b.gist - a.gist)
        )
        fewer, more = sorted((left, right), key=len)
        return bool(fewer) and all(
            max(self.cosines[self.rows[word], self.rows[other]] for other in more)
            >= (PARAMS.alike_nouns if word in a.nouns | b.nouns else PARAMS.alike_words)
            for word in fewer
        )


def _direction(candidate: Candidate) -> int:
    """1 for more of something, as in "large" or "not small"; -1 for less; or 0."""
    return sum(
        ((word in MORE) - (word in LESS)) * (1 if word == term else -1)
        for term in candidate.gist
        for word in [term.removeprefix(NEGATED)]
    )
