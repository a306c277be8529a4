"""Wordings that mean the same are gathered into groups."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from topicloom.models.opinions.themes.candidates import Candidate, Form
from topicloom.models.opinions.themes.types import PARAMS
from topicloom.models.text.en.lexicon import degree_scales
from topicloom.models.text.encoder import Encode
from topicloom.models.text.terms import NEGATED


@dataclass
class WordingGroup:
    number: int
    members: list[Candidate]  # the first leads it
    clauses: set[int]

    @property
    def spokesman(self) -> Candidate:
        """The commonest; but a lone word is better told with what usually goes with it."""
        first, *rest = sorted(self.members, key=lambda member: -len(member.clauses))
        share = PARAMS.tells_thing if first.form == Form.THING else PARAMS.tells_word
        fuller = (
            member
            for member in (first, *rest)
            if member.form in (Form.PHRASE, Form.PAIR)
            and len(member.clauses) >= share * len(first.clauses)
        )
        return next(fuller, first)


def gather(found: Sequence[Candidate], encode: Encode | None) -> list[WordingGroup]:
    """Each joins a group or leads a new one.

    Things go first, since what is said of them joins them. Lone words go last, since "helpful"
    belongs with the pairs that have it.
    """
    found = [each for each in found if each.form != Form.THING or _at_fault(each, found)]
    meaning, groups = _Meaning(found, encode), list[WordingGroup]()
    sides: dict[int, list[WordingGroup]] = {-1: [], 1: []}
    holders = defaultdict[tuple[int, str], set[int]](set)  # of a side's term: groups' numbers
    for candidate in sorted(found, key=lambda c: (c.form != Form.THING, len(c.gist) == 1)):
        keys = [(candidate.side, term) for term in candidate.gist]
        sharing = [groups[i] for i in sorted({i for key in keys for i in holders[key]})]
        own = sides[candidate.side]
        home = next((group for group in sharing if _same_words(candidate, group)), None)
        said_of = [] if len(candidate.gist) > 1 else _pairs_with(candidate, sharing)
        home = home or _usual_pair(candidate, sharing, said_of) or meaning.nearest(candidate, own)
        if home is None:
            if sum(said_of) >= 2 * len(candidate.clauses):  # the pairs have told it better
                continue
            groups.append(home := WordingGroup(len(groups), [], set()))
            own.append(home)
        home.members.append(candidate)
        home.clauses |= candidate.clauses
        for key in keys:
            holders[key].add(home.number)
    return groups


def _at_fault(thing: Candidate, found: Sequence[Candidate]) -> bool:
    """Whether a noun is the trouble, and does not just turn up in complaints, as "milk" does."""
    pairs = (each for each in found if each.side == thing.side and thing.gist < each.gist)
    told = thing.clauses.intersection(clause for pair in pairs for clause in pair.clauses)
    return thing.lean >= PARAMS.lone_lean or len(told) >= PARAMS.told_of * len(thing.clauses)


def _same_words(candidate: Candidate, group: WordingGroup) -> bool:
    return any(
        member.gist == candidate.gist
        or (member.form == Form.THING and member.gist < candidate.gist)
        for member in group.members
    )


def _pairs_with(word: Candidate, groups: Sequence[WordingGroup]) -> list[int]:
    """How often each group says the word of something."""
    return [sum(len(m.clauses) for m in group.members if word.gist < m.gist) for group in groups]


def _usual_pair(
    word: Candidate, groups: Sequence[WordingGroup], said_of: list[int]
) -> WordingGroup | None:
    """A bare "friendly" means the staff, if that is what it is nearly always said of."""
    if not any(said_of):
        return None
    group = groups[said_of.index(max(said_of))]
    usual = max(said_of) >= max(
        PARAMS.usual_pair * sum(said_of), PARAMS.tells_word * len(word.clauses)
    )
    return group if usual and group.members[0].aspect == word.aspect else None


class _Meaning:
    """The encoder's view, which is checked: it finds "small room" very like "large room"."""

    def __init__(self, found: Sequence[Candidate], encode: Encode | None) -> None:
        words = {term.removeprefix(NEGATED) for candidate in found for term in candidate.gist}
        texts = sorted(words | {candidate.phrase for candidate in found})
        self.rows = {text: row for row, text in enumerate(texts)}
        vectors = encode(texts) if encode and texts else np.zeros((len(texts), 1), np.float32)
        self.cosines = vectors @ vectors.T

    def nearest(self, candidate: Candidate, groups: Sequence[WordingGroup]) -> WordingGroup | None:
        leaders = [self.rows[group.members[0].phrase] for group in groups]
        cosines = self.cosines[self.rows[candidate.phrase], leaders]
        for i in np.argsort(-cosines, kind="stable")[: np.sum(cosines >= PARAMS.alike)]:
            leader = groups[i].members[0]
            if not _opposed(candidate, leader) and (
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
        return len(fewer) == len(more) and all(
            max(self.cosines[self.rows[word], self.rows[other]] for other in more)
            >= (PARAMS.alike_nouns if word in a.nouns | b.nouns else PARAMS.alike_words)
            for word in fewer
        )


def _opposed(a: Candidate, b: Candidate) -> bool:
    """As "no pool" and "small pool" are, or "large" and "not large"."""
    absent = [any(noun.startswith(NEGATED) for noun in each.nouns) for each in (a, b)]
    denied = [any(term.startswith(NEGATED) for term in each.gist) for each in (a, b)]
    ends = [{end for term in each.gist for end in _ends().get(term, ())} for each in (a, b)]
    return (any(absent) and not all(denied)) or any((s, -end) in ends[1] for s, end in ends[0])


@cache
def _ends() -> dict[str, list[tuple[str, int]]]:
    """For each term of degree, its scales and its end of each."""
    ends: dict[str, list[tuple[str, int]]] = {}
    for name, scale in degree_scales().items():
        for words, end in ((scale.upper, 1), (scale.lower, -1)):
            for word in words:
                ends.setdefault(word, []).append((name, end))
                ends.setdefault(NEGATED + word, []).append((name, -end))
    return ends
