"""The terms that aspects are made of: lemmas, words in -ing, and compounds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Ints, owners
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.text.en.lexicon import sentiment_words
from topicloom.models.text.en.tags import word_tags
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import is_wordlike, opinion_terms

_LEAST_COMPOUND = 3  # uses


def with_gerunds(text: ReviewText) -> ReviewText:
    """Words in -ing become their own lemmas: "parking" is no park, and "shipping" no ship."""
    words, lemmas = text.words, text.lemmas
    gerund = np.array([word.endswith("ing") for word in words.vocabulary], bool)
    spellings = (*lemmas.vocabulary, *np.array(words.vocabulary, object)[gerund])
    own = len(lemmas.vocabulary) + np.cumsum(gerund) - 1
    tokens = np.where(gerund[words.tokens], own[words.tokens], lemmas.tokens)
    return replace(text, lemmas=replace(lemmas, tokens=tokens).respell(spellings))


def find_compounds(text: ReviewText) -> list[str]:
    """The commonest pairs of words that name one thing: `battery_life`, `front_desk`."""
    lemmas, uses = text.lemmas, text.lemmas.word_counts()
    tags = np.array(word_tags(text.words.vocabulary), "U3")
    plain = text.content & is_wordlike(lemmas) & ~sentiment_words(lemmas.vocabulary)[lemmas.tokens]
    noun, qualifier = (
        plain & np.isin(tags, some)[text.words.tokens] for some in (("NN", "NNS"), ("JJ", "VBG"))
    )
    at = np.flatnonzero((noun | qualifier)[:-1] & noun[1:])
    at = at[np.diff(owners(lemmas.sentence_starts))[at] == 0]
    pairs = lemmas.tokens[at].astype(np.int64) * len(uses) + lemmas.tokens[at + 1]
    _, example, counts = np.unique(pairs, return_index=True, return_counts=True)
    at = at[example]
    first, second = lemmas.tokens[at], lemmas.tokens[at + 1]
    rarer = np.minimum(uses[first], uses[second])
    least = np.where(noun[at], PARAMS.compound * rarer, PARAMS.qualified * uses[second])
    kept = np.flatnonzero((counts >= least.clip(_LEAST_COMPOUND)) & (first != second))
    kept = kept[np.argsort(-counts[kept], kind="stable")[: PARAMS.most_compounds]]
    return [f"{lemmas.vocabulary[first[i]]}_{lemmas.vocabulary[second[i]]}" for i in kept]


def last_words(text: ReviewText, terms: Corpus, first: Ints) -> Ints:
    """Where each of `terms`' tokens ends among the text's words, given where it starts."""
    joints = np.array([term.count("_") for term in terms.vocabulary], int)[terms.tokens]
    ends = text.words.sentence_starts[1:][owners(terms.sentence_starts)]
    return np.asarray(np.minimum(first + joints, ends - 1))  # given tokens may hold underscores


def written_forms(text: ReviewText, terms: Corpus, first: Ints) -> list[str]:
    """Each term as it is most often written: "graphics", "well made"."""
    words, last = text.words, last_words(text, terms, first)
    endings = terms.tokens.astype(np.int64) * len(words.vocabulary) + words.tokens[last]
    _, example, counts = np.unique(endings, return_index=True, return_counts=True)
    commonest = np.full(len(terms.vocabulary), -1)
    example = example[np.argsort(counts, kind="stable")]
    commonest[terms.tokens[example]] = example
    spelled = np.array(words.vocabulary, object)[words.tokens]
    return [
        (
            term
            if at < 0 or "_" in spelled[first[at]]
            else " ".join(spelled[first[at] : last[at] + 1])
        ).replace("_", " ")
        for term, at in zip(terms.vocabulary, commonest.tolist(), strict=True)
    ]


def stop_words(text: ReviewText) -> Corpus:
    return text.lemmas.keep_tokens(~text.content & is_wordlike(text.lemmas)).compact()


def presence(corpus: Corpus, vocabulary: Sequence[str]) -> csr_array:
    """(clauses, vocabulary): 1 where a clause holds a term."""
    return csr_array(corpus.onto(vocabulary).by_sentence().counts().sign())


def terms_in(text: ReviewText, terms: Sequence[str]) -> csr_array:
    """The `presence` of a fitted vocabulary's terms in any text."""
    return presence(opinion_terms(with_gerunds(text), terms, negate=False), terms)
