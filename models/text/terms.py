"""The view of reviews that opinion models read: lemmas, with negations and phrases joined."""

import zlib
from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import repeat

import numpy as np

from topicloom.models.core.arrays import Ints, Mask, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.en.grammar import NEGATORS, NOT_DENIED
from topicloom.models.text.en.tags import word_tags
from topicloom.models.text.review_text import ReviewText, clause_of, remembered

NEGATED = "not_"
_LONGEST = 100  # characters
_REACH = 4  # words from a negator to the term that it denies
_SEARCH = 15  # words that can be looked up in a set, for one that is sought in a sorted list


def is_one_of(corpus: Corpus, words: Collection[str]) -> Mask:
    """Per token."""
    return listed_in(corpus, words).take(corpus.tokens)


def listed_in(corpus: Corpus, words: Collection[str]) -> Mask:
    """Per word of the vocabulary."""
    vocabulary = corpus.vocabulary
    if len(words) * _SEARCH > len(vocabulary):
        return np.fromiter(map(words.__contains__, vocabulary), bool, len(vocabulary))
    listed = np.zeros(len(vocabulary), bool)
    for word in words:
        place = bisect_left(vocabulary, word)
        if vocabulary[place : place + 1] == (word,):
            listed[place] = True
    return listed


@remembered
def tags_of(words: Corpus) -> np.ndarray:
    """Per word of the vocabulary, its Penn Treebank tag."""
    return np.array(word_tags(words.vocabulary), "U3")


def is_tagged(words: Corpus, *tags: str) -> Mask:
    """Per token."""
    return np.isin(tags_of(words), tags).take(words.tokens)


def checksums(words: Iterable[str]) -> Ints:
    """CRC-32s, by which evidence knows words without holding them."""
    encoded = map(str.encode, words, repeat("utf-8"), repeat("replace"))
    return np.fromiter(map(zlib.crc32, encoded), np.uint64)


@remembered
def is_wordlike(corpus: Corpus) -> Mask:
    """Per token. One endless "word" would widen every row of a stored vocabulary to its length."""
    return (np.fromiter(map(len, corpus.vocabulary), int) <= _LONGEST).take(corpus.tokens)


def distance_from(corpus: Corpus, marked: Mask) -> Ints:
    """Per token, how far back in its sentence the nearest marked token is; 0 if none is."""
    marks, starts = np.flatnonzero(marked), corpus.sentence_starts
    ends = starts[np.searchsorted(starts, marks, "right")]
    np.minimum(ends[:-1], marks[1:] + 1, out=ends[:-1])
    offsets = starts_of(reach := ends - marks - 1)
    steps = np.arange(1, offsets[-1] + 1) - np.repeat(offsets[:-1], reach)
    distances = np.zeros(len(marked), np.int32)
    distances[np.repeat(marks, reach) + steps] = steps
    return distances


@remembered
def negators(text: ReviewText) -> Mask:
    """Per token, whether it denies what follows."""
    denies, clause = is_one_of(text.words, NEGATORS), clause_of(text)
    denies[:-1] &= ~(is_one_of(text.words, NOT_DENIED)[1:] & (clause[1:] == clause[:-1]))
    return denies


@remembered
def negated(text: ReviewText) -> Mask:
    """Per token, whether a negator stands shortly before it. Stored evidence depends on this."""
    distance = distance_from(text.words, negators(text))
    return (distance > 0) & (distance <= _REACH + 1)


def opinion_terms(text: ReviewText, keep: Collection[str] = (), *, negate: bool = True) -> Corpus:
    """Clause by clause, without stop words: "isn't very good" gives `not_good`.

    `keep` names terms that must survive, such as seeds or a fitted vocabulary: a stop word among
    them stays, and `battery_life` joins those two words wherever they meet.
    """
    return placed_terms(text, keep, negate=negate)[0]


def placed_terms(text: ReviewText, keep: Collection[str], *, negate: bool) -> tuple[Corpus, Ints]:
    """`opinion_terms`, and each token's position among the text's words."""
    plain = {term.removeprefix(NEGATED) for term in keep}
    kept = text.content | is_one_of(text.lemmas, plain)
    kept &= is_wordlike(text.lemmas)
    corpus, kept = _join_phrases(text.lemmas, kept, (term for term in plain if "_" in term))
    if negate:
        positions = np.flatnonzero(kept)
        distance = distance_from(text.words, negators(text))[positions]
        first_after = distance <= np.diff(positions, prepend=0)
        denied = positions[first_after & (distance > 0) & (distance <= _REACH)]
        kept &= ~is_one_of(text.words, NEGATORS)
        bare, forms = np.unique(corpus.tokens[denied], return_inverse=True)
        tokens = corpus.tokens.copy()
        tokens[denied] = len(corpus.vocabulary) + forms
        fused = (NEGATED + corpus.vocabulary[word] for word in bare.tolist())
        corpus = replace(corpus, vocabulary=(*corpus.vocabulary, *fused), tokens=tokens)
    corpus = corpus.keep_tokens(kept).compact()
    return corpus.respell(corpus.vocabulary), np.flatnonzero(kept)


def find_phrase(corpus: Corpus, phrase: str, among: Ints | None = None) -> Ints:
    """Where `battery_life`, or a single word, starts within a sentence; if given, among those."""
    parts = phrase.split("_")
    ids = [bisect_left(corpus.vocabulary, part) for part in parts]
    if [corpus.vocabulary[i] for i in ids if i < len(corpus.vocabulary)] != parts:
        return np.zeros(0, np.int64)
    starts = np.flatnonzero(corpus.tokens == ids[0]) if among is None else among
    starts = starts[starts + len(ids) <= len(corpus.tokens)]
    for step, word in enumerate(ids):
        starts = starts[corpus.tokens[starts + step] == word]
    ends = corpus.sentence_starts[np.searchsorted(corpus.sentence_starts, starts, "right")]
    return starts[starts + len(ids) <= ends]


def _join_phrases(lemmas: Corpus, kept: Mask, phrases: Iterable[str]) -> tuple[Corpus, Mask]:
    """A phrase takes its first word's place, and its other words are masked. Longest wins."""
    vocabulary, tokens, kept = list(lemmas.vocabulary), lemmas.tokens.copy(), kept.copy()
    present = set(lemmas.vocabulary).issuperset
    ordered = [phrase for phrase in phrases if present(phrase.split("_"))]
    ordered.sort(key=lambda phrase: (-phrase.count("_"), phrase))
    opens = np.flatnonzero(
        is_one_of(lemmas, {phrase.split("_")[0] for phrase in ordered})[:-1]
        & is_one_of(lemmas, {phrase.split("_")[1] for phrase in ordered})[1:]
    )
    opens = opens[np.argsort(tokens[opens], kind="stable")]
    openers = tokens[opens]
    for phrase in ordered:
        first = bisect_left(lemmas.vocabulary, phrase.partition("_")[0])
        own = opens[slice(*openers.searchsorted(np.array([first, first + 1], openers.dtype)))]
        spans = find_phrase(lemmas, phrase, own)[:, None] + np.arange(phrase.count("_") + 1)
        spans = spans[(tokens[spans] < len(lemmas.vocabulary)).all(axis=1)]
        tokens[spans], kept[spans] = len(vocabulary), False
        kept[spans[:, 0]] = True
        vocabulary.append(phrase)
    return replace(lemmas, vocabulary=tuple(vocabulary), tokens=tokens), kept


def readable(term: str) -> str:
    return term.replace("_", " ")
