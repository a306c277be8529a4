"""The terms that aspects are made of: lemmas, words in -ing, and compounds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Mask, take_runs
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.places import Places
from topicloom.models.text.en.aspect_words import CHEAP, SHODDY
from topicloom.models.text.en.lexicon import judges
from topicloom.models.text.review_text import ReviewText, clause_of, remembered
from topicloom.models.text.terms import is_one_of, is_tagged, is_wordlike, negated, readable

_LEAST_COMPOUND = 3  # uses


@remembered
def with_gerunds(text: ReviewText) -> ReviewText:
    """Words in -ing become their own lemmas: "parking" is no park, and "shipping" no ship."""
    words, lemmas = text.words, text.lemmas
    gerund = np.array([word.endswith("ing") for word in words.vocabulary], bool)
    spellings = (*lemmas.vocabulary, *np.array(words.vocabulary, object)[gerund])
    own = len(lemmas.vocabulary) + np.cumsum(gerund) - 1
    tokens = np.where(gerund.take(words.tokens), own.take(words.tokens), lemmas.tokens)
    return replace(text, lemmas=replace(lemmas, tokens=tokens).respell(spellings))


def find_compounds(text: ReviewText) -> list[str]:
    """The commonest pairs of words that name one thing: `battery_life`, `front_desk`."""
    lemmas, uses = text.lemmas, text.lemmas.word_counts()
    plain = text.content & is_wordlike(lemmas) & ~judges(lemmas)
    noun, qualifier = (
        plain & is_tagged(text.words, *some) for some in (("NN", "NNS"), ("JJ", "VBG"))
    )
    at = np.flatnonzero((noun | qualifier)[:-1] & noun[1:])
    at = at[np.diff(clause_of(text))[at] == 0]
    pairs = lemmas.tokens[at].astype(np.int64) * len(uses) + lemmas.tokens[at + 1]
    _, example, counts = np.unique(pairs, return_index=True, return_counts=True)
    at = at[example]
    first, second = lemmas.tokens[at], lemmas.tokens[at + 1]
    rarer = np.minimum(uses[first], uses[second])
    least = np.where(noun[at], PARAMS.compound * rarer, PARAMS.qualified * uses[second])
    kept = np.flatnonzero((counts >= least.clip(_LEAST_COMPOUND)) & (first != second))
    kept = kept[np.argsort(-counts[kept], kind="stable")[: PARAMS.most_compounds]]
    return [f"{lemmas.vocabulary[first[i]]}_{lemmas.vocabulary[second[i]]}" for i in kept]


def written_forms(places: Places) -> list[str]:
    """Each term as it is most often written: "graphics", "well made"."""
    words, terms, first, last = places.text.words, places.terms, places.first, places.last
    endings = terms.tokens.astype(np.int64) * len(words.vocabulary) + words.tokens[last]
    _, example, counts = np.unique(endings, return_index=True, return_counts=True)
    example = example[np.argsort(counts, kind="stable")]
    starts, ends = np.zeros((2, len(terms.vocabulary)), int)
    starts[terms.tokens[example]], ends[terms.tokens[example]] = first[example], last[example] + 1
    at, offsets = take_runs(np.column_stack([starts, ends]).ravel(), 2 * np.arange(len(starts)))
    spelled = [words.vocabulary[word] for word in words.tokens[at].tolist()]
    return [
        readable(" ".join(spelled[a:b]) if b > a and "_" not in spelled[a] else term)
        for term, (a, b) in zip(terms.vocabulary, pairwise(offsets.tolist()), strict=True)
    ]


@remembered
def stop_words(text: ReviewText) -> Corpus:
    return text.lemmas.keep_tokens(~text.content & is_wordlike(text.lemmas)).compact()


def presence(corpus: Corpus, vocabulary: Sequence[str]) -> csr_array:
    """(clauses, vocabulary): 1 where a clause holds a term."""
    return csr_array(corpus.onto(vocabulary).by_sentence().counts().sign())


def terms_in(text: ReviewText, terms: Sequence[str], complaints: Mask | None = None) -> csr_array:
    """A fitted vocabulary's terms in any text, `Places.emphasised`. `complaints` is per clause."""
    places = Places.of(with_gerunds(text), terms).among(terms)
    if complaints is not None:  # nobody complains that a price is low
        said = is_one_of(text.words, {CHEAP}) & ~negated(text)
        places = places.read_as(said[places.first] & complaints[places.clauses], SHODDY)
    return places.emphasised()
