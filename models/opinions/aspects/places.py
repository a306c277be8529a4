"""Where terms stand among the words, and how much weight each such place gives them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, owners, runs_of, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.text.en.aspect_words import COPULAS, WHEREABOUTS
from topicloom.models.text.en.lexicon import judges
from topicloom.models.text.idioms import in_idiom
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import distance_from, is_one_of, is_tagged, placed_terms

_NEAR = 2  # words
_LINKED = (1, 2, 3)  # words from "is" to its adjective


@dataclass(frozen=True)
class Places:
    """Masks that are given are per word of the text, and those returned per token of `terms`."""

    text: ReviewText
    terms: Corpus
    first: Ints  # per token of `terms`, where it starts among the words

    @classmethod
    def of(cls, text: ReviewText, keep: Collection[str]) -> "Places":
        """`keep` has the phrases to join, and the stop words to leave in.

        A word within an idiom has no place, unless it was joined into one of those phrases.
        """
        terms, first = placed_terms(text, keep, negate=False)
        joined = np.array(["_" in term for term in terms.vocabulary], bool)
        meant = ~in_idiom(text)[first] | joined[terms.tokens]
        return cls(text, terms.keep_tokens(meant), first[meant])

    def read_as(self, chosen: Mask, term: str) -> "Places":
        """With another term in the chosen places, or none if the vocabulary lacks it."""
        if term not in self.terms.vocabulary:
            return Places(self.text, self.terms.keep_tokens(~chosen), self.first[~chosen])
        tokens = np.where(chosen, self.terms.vocabulary.index(term), self.terms.tokens)
        return replace(self, terms=replace(self.terms, tokens=tokens))

    def among(self, terms: Sequence[str]) -> "Places":
        """The places of these terms alone, which become the vocabulary."""
        index = {term: column for column, term in enumerate(terms)}
        columns = np.array([index.get(term, -1) for term in self.terms.vocabulary], np.int32)
        tokens = columns[self.terms.tokens]
        corpus = replace(self.terms, vocabulary=tuple(terms), tokens=tokens)
        return Places(self.text, corpus.keep_tokens(tokens >= 0), self.first[tokens >= 0])

    @cached_property
    def clauses(self) -> Ints:
        return owners(self.terms.sentence_starts)

    @cached_property
    def last(self) -> Ints:
        joints = np.array([term.count("_") for term in self.terms.vocabulary], int)
        ends = self.text.words.sentence_starts[1:][self.clauses]  # given tokens may hold "_"
        return np.asarray(np.minimum(self.first + joints[self.terms.tokens], ends - 1))

    def after(self, marked: Mask) -> Ints:
        """How far back in the clause the nearest marked word is; 0 if there is none."""
        return distance_from(self.text.words, marked)[self.first]

    def after_one_of(self, words: Collection[str]) -> Ints:
        return self.after(is_one_of(self.text.words, words))

    def before(self, marked: Mask) -> Mask:
        following = np.roll(marked, -1)
        following[self.text.words.sentence_starts[1:] - 1] = False
        return following[self.last]

    def reviews(self, where: Mask) -> Floats:
        """Per term, the reviews that have it in one of these places."""
        size, at = len(self.terms.vocabulary), np.flatnonzero(where)
        starts = np.searchsorted(at, self.terms.token_starts)
        cells = owners(starts) * np.int64(size) + self.terms.tokens.take(at)
        cells.sort()
        return np.bincount(cells.take(runs_of(cells)[:-1]) % size, minlength=size).astype(float)

    def emphasised(self) -> csr_array:
        """(clauses, terms): by how much each term's places raise the odds that it is meant.

        "Great room" and "the room was small" speak of the room, and "we went to our room" does not.
        """
        terms = self.terms
        entries = np.exp(self._emphasis()), terms.tokens.copy(), terms.sentence_starts.copy()
        matrix = csr_array(entries, (terms.n_sentences, len(terms.vocabulary)), np.float32)
        matrix.sum_duplicates()
        return matrix

    def _emphasis(self) -> Floats:
        """In log odds. In other languages than English, every place is a prominent one."""
        text, words = self.text, self.text.words
        nouns, paused = text.content & is_tagged(words, "NN", "NNS"), np.roll(text.pauses, -1)
        phrase = nouns | text.content & is_tagged(words, "JJ", "JJR", "JJS")
        back = self.after(paused | ~(phrase | is_tagged(words, "DT", "PRP$", "CD")))
        governor = self.first - back  # the word before its noun phrase
        leads = (back == 0) | paused[governor]
        verdicts = judges(words) | judges(text.lemmas)
        so_far = starts_of(verdicts)
        start, end = (words.sentence_starts[self.clauses + k] for k in (0, 1))
        near = np.maximum(self.first - _NEAR, start), np.minimum(self.last + 1 + _NEAR, end)
        copulas = is_one_of(words, COPULAS)
        said_of = np.isin(self.after(copulas), _LINKED) & (phrase & ~nouns)[self.last]
        emphasis = (
            PARAMS.leading * leads
            + PARAMS.subject * (self.before(copulas) | said_of)
            + PARAMS.beside_verdict * (so_far[near[1]] > so_far[near[0]])
            + PARAMS.with_verdict * (so_far[end] > so_far[start])
            + PARAMS.modifier * self.before(nouns & ~verdicts & ~text.pauses)
            + PARAMS.whereabouts * (is_one_of(words, WHEREABOUTS)[governor] & ~leads)
        )
        english = text.english[owners(self.terms.token_starts)]
        return np.where(english, emphasis, PARAMS.leading)
