"""The view of reviews that opinion models read: lemmas, with negations and phrases joined."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from topicloom.models.arrays import Ints, Mask, owners
from topicloom.models.corpus import Corpus
from topicloom.models.text.review_text import ReviewText

NEGATED = "not_"
NEGATORS = frozenset(
    {"not", "no", "never", "neither", "nor", "without", "hardly", "barely", "nothing", "none"}
)
_NOT_DENIED = frozenset({"only", "just", "doubt", "wonder"})  # "not only good", "no doubt good"
_REACH = 4  # words from a negator to the term that it denies


def is_one_of(corpus: Corpus, words: Collection[str]) -> Mask:
    """Per token."""
    return np.array([word in words for word in corpus.vocabulary], bool)[corpus.tokens]


def last_negator(text: ReviewText) -> Ints:
    """Per token, the position of the nearest negator before it in its clause, or -1."""
    words = text.words
    denies = is_one_of(words, NEGATORS)
    clause = owners(words.sentence_starts)
    denies[:-1] &= ~(is_one_of(words, _NOT_DENIED)[1:] & (clause[1:] == clause[:-1]))
    nearest = np.full(len(denies), -1)
    nearest[1:] = np.maximum.accumulate(np.where(denies, np.arange(len(denies)), -1))[:-1]
    return np.where(nearest >= words.sentence_starts[clause], nearest, -1)


def opinion_terms(text: ReviewText, keep: Collection[str] = (), *, negate: bool = True) -> Corpus:
    """Clause by clause, without stop words: "isn't very good" gives `not_good`.

    `keep` names terms that must survive, such as seeds or a fitted vocabulary: a stop word among
    them stays, and `battery_life` joins those two words wherever they meet.
    """
    plain = {term.removeprefix(NEGATED) for term in keep}
    kept = text.content | is_one_of(text.lemmas, plain)
    corpus, kept = _join_phrases(text.lemmas, kept, (term for term in plain if "_" in term))
    if negate:
        positions = np.flatnonzero(kept)
        negator = last_negator(text)[positions]
        first_after = negator >= np.concatenate([[0], positions[:-1]])
        denied = positions[first_after & (positions - negator <= _REACH)]
        kept &= ~is_one_of(text.words, NEGATORS)
        bare, forms = np.unique(corpus.tokens[denied], return_inverse=True)
        tokens = corpus.tokens.copy()
        tokens[denied] = len(corpus.vocabulary) + forms
        fused = (NEGATED + corpus.vocabulary[word] for word in bare.tolist())
        corpus = replace(corpus, vocabulary=(*corpus.vocabulary, *fused), tokens=tokens)
    corpus = corpus.keep_tokens(kept).compact()
    return corpus.respell(corpus.vocabulary)


def _join_phrases(lemmas: Corpus, kept: Mask, phrases: Iterable[str]) -> tuple[Corpus, Mask]:
    """A phrase takes its first word's place, and its other words are masked. Longest wins."""
    index = {word: i for i, word in enumerate(lemmas.vocabulary)}
    vocabulary, tokens, kept = list(lemmas.vocabulary), lemmas.tokens.copy(), kept.copy()
    clause_ends = lemmas.sentence_starts[1:][owners(lemmas.sentence_starts)]
    for phrase in sorted(phrases, key=lambda phrase: (-phrase.count("_"), phrase)):
        parts = phrase.split("_")
        if not all(part in index for part in parts):
            continue
        starts = np.flatnonzero(tokens == index[parts[0]])
        starts = starts[starts + len(parts) <= clause_ends[starts]]
        for step, part in enumerate(parts):
            starts = starts[tokens[starts + step] == index[part]]
        for step in range(len(parts)):
            tokens[starts + step], kept[starts + step] = len(vocabulary), step == 0
        vocabulary.append(phrase)
    return replace(lemmas, vocabulary=tuple(vocabulary), tokens=tokens), kept


def readable(term: str) -> str:
    return term.replace("_", " ")
