"""Words that keep each other's company in a slice become one term: "Michael Jackson"."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, pairwise
from operator import add

import numpy as np

from topicloom.models.core.arrays import Ints, owners, runs_of
from topicloom.models.news.prose import APART, Prose
from topicloom.models.news.types import Pair, Rules

FEWEST_ARTICLES = 3
NAME_BOND = 0.4  # how often the rarer of two names is found in the pair
WORD_BOND = 0.3  # the same for other words, as a geometric mean of both
LONGEST_JOINT = 16  # more joints than a language has


def find_phrases(prose: Prose) -> tuple[Prose, Rules]:
    """The prose with its phrases joined, and the rules that do the same to later articles."""
    rules = []
    for names_only in (False, True):  # names reach four words; longer phrases are mostly clauses
        rules.append(_firm_pairs(prose, names_only=names_only))
        prose = join_phrases(prose, rules[-1:])
    return prose, rules


def join_phrases(prose: Prose, rules: Rules) -> Prose:
    for pairs in rules:
        prose = _join(prose, _places(prose, pairs))
    return prose


def _codes(ids: Ints, joints: Ints, at: Ints) -> Ints:
    """One number for each pair that starts at these places."""
    return _code(ids[at], joints[at], ids[at + 1])


def _code(first: Ints, joint: Ints, second: Ints) -> Ints:
    return (first.astype(np.int64) * LONGEST_JOINT + joint) << 28 | second


def _parts(codes: Ints) -> tuple[Ints, Ints, Ints]:
    first, joint = np.divmod(codes >> 28, LONGEST_JOINT)
    return first, joint, codes & (2**28 - 1)


def _spelled(codes: Ints, words: Sequence[str] | np.ndarray, joints: Sequence[str]) -> list[Pair]:
    listed = (part.tolist() for part in _parts(codes))
    return [(words[a], joints[joint], words[b]) for a, joint, b in zip(*listed, strict=True)]


def _phrase(pair: Pair) -> str:
    first, joint, second = pair
    chinese = all("\u3400" <= letter <= "\u9fff" for letter in (first[-1], second[0]))
    return first + second if chinese else first + joint + second


def _firm_pairs(prose: Prose, *, names_only: bool) -> list[Pair]:
    terms, joints = prose.terms, prose.words["joint"]
    at = np.flatnonzero(joints != APART)
    found = _codes(terms.tokens, joints, at)
    codes, which, together = np.unique(found, return_inverse=True, return_counts=True)
    first, _, second = _parts(codes)
    alone, capital = terms.word_counts(), prose.words["capital"]
    as_name = np.bincount(which, (capital[at] >= 0) & (capital[at + 1] > 0), len(codes))
    named = as_name > 0.75 * together
    names = prose.names()
    rarer = together / np.minimum(alone[first], alone[second])
    mutual = together / np.sqrt(alone[first] * alone[second].astype(float))
    plain = ~names[first] & ~names[second] & (not names_only)
    firm = (together >= FEWEST_ARTICLES) & (first != second)
    firm &= np.where(named, rarer >= NAME_BOND, (mutual >= WORD_BOND) & plain)

    held = firm[which]
    size = terms.n_documents
    in_article = np.sort(which[held] * size + owners(terms.token_starts)[at[held]])
    n_articles = np.bincount(in_article[runs_of(in_article)[:-1]] // size, None, len(codes))
    firm &= n_articles >= FEWEST_ARTICLES
    order = np.argsort(-(mutual + named)[firm], kind="stable")
    return _spelled(codes[firm][order], terms.vocabulary, prose.joints)


def _known(vocabulary: Sequence[str], terms: Iterable[str]) -> dict[str, int]:
    """The places of those of a few terms that a large vocabulary has."""
    places = ((term, bisect_left(vocabulary, term)) for term in terms)
    return {term: i for term, i in places if i < len(vocabulary) and vocabulary[i] == term}


def _places(prose: Prose, pairs: Sequence[Pair]) -> Ints:
    """Where these pairs start. Of two that overlap, the firmer is taken."""
    vocabulary = prose.terms.vocabulary
    terms = _known(vocabulary, {term for a, _, b in pairs for term in (a, b)})
    joints = {joint: i for i, joint in enumerate(prose.joints)}
    known = [
        (terms[a], joints[joint], terms[b])
        for a, joint, b in pairs
        if a in terms and b in terms and joint in joints
    ]
    if not known:
        return np.empty(0, np.int64)
    first, joint, second = np.array(known).T
    codes = _code(first, joint, second)
    order = np.argsort(codes)
    tokens = prose.terms.tokens
    leads = np.bincount(first, minlength=len(vocabulary)) > 0
    at = np.flatnonzero(leads.take(tokens) & (prose.words["joint"] != APART))
    found = _codes(tokens, prose.words["joint"], at)
    rule = order[np.searchsorted(codes[order], found).clip(max=len(codes) - 1)]
    firmness = np.zeros(len(tokens) + 2, np.int32)
    firmness[at + 1] = (len(codes) - rule) * (codes[rule] == found)
    return at[(firmness[at + 1] > firmness[at]) & (firmness[at + 1] >= firmness[at + 2])]


def _extended(vocabulary: tuple[str, ...], more: list[str]) -> tuple[tuple[str, ...], Ints]:
    """The vocabulary with a few more terms, still in order; and where each of both now is."""
    old = _known(vocabulary, more)
    new = sorted(set(more) - old.keys())
    before = [bisect_left(vocabulary, term) for term in new]
    moved = np.arange(len(vocabulary))
    moved += np.searchsorted(before, moved, "right")
    places = dict(zip(new, map(add, before, count()), strict=True))
    places |= {term: int(moved[i]) for term, i in old.items()}
    whole = list(vocabulary[: before[0] if new else None])
    for term, (start, end) in zip(new, pairwise([*before, None]), strict=True):
        whole.append(term)
        whole += vocabulary[start:end]
    return tuple(whole), np.append(moved, [places[term] for term in more]).astype(np.int32)


def _join(prose: Prose, at: Ints) -> Prose:
    joints, words = prose.words["joint"], prose.words

    def joined(ids: Ints, known: Sequence[str] | np.ndarray) -> tuple[Ints, list[str]]:
        codes, which = np.unique(_codes(ids, joints, at), return_inverse=True)
        return which, list(map(_phrase, _spelled(codes, known, prose.joints)))

    which, phrases = joined(prose.terms.tokens, prose.terms.vocabulary)
    vocabulary, moved = _extended(prose.terms.vocabulary, phrases)
    tokens = moved.take(prose.terms.tokens)
    tokens[at] = moved[len(prose.terms.vocabulary) + which]
    kept = np.ones(len(tokens), bool)
    kept[at + 1] = False
    terms = replace(prose.terms, vocabulary=vocabulary, tokens=tokens).keep_tokens(kept)

    which, phrases = joined(words["spelling"], prose.spellings)
    fewer, now = words.compress(kept), at - np.arange(len(at))
    fewer["spelling"][now], fewer["joint"][now] = len(prose.spellings) + which, joints[at + 1]
    both = np.minimum(words["capital"][at], words["capital"][at + 1])
    fewer["capital"][now] = np.where(both < 0, both, words["capital"][at + 1])
    return Prose(terms, fewer, np.append(prose.spellings, np.array(phrases, object)), prose.joints)
