"""Reviews as the published models read them: whole sentences of terms, and seeds as ids."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, owners, starts_of, take_runs
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions.published.paradigm import SEED_LISTS
from topicloom.models.opinions.seeds import seeded_terms
from topicloom.models.opinions.types import NO_ASPECT, OpinionInputs
from topicloom.models.text.review_text import ReviewPart, ReviewText


@dataclass(frozen=True)
class TermSentences:
    """The sentences that hold a term. Every review stays, even if it has none."""

    text: ReviewText
    corpus: Corpus
    places: Ints  # each sentence's number among all the text's sentences

    @classmethod
    def of(cls, text: ReviewText, clause_terms: Corpus) -> Self:
        corpus = text.whole_sentences(clause_terms)
        every = cls(text, corpus, np.arange(corpus.n_sentences))
        return every.keep(every.lengths > 0)

    def keep(self, kept: Mask) -> Self:
        tokens, starts = take_runs(self.corpus.sentence_starts, np.flatnonzero(kept))
        document_starts = starts_of(kept)[self.corpus.document_starts]
        corpus = Corpus(self.corpus.vocabulary, self.corpus.tokens[tokens], starts, document_starts)
        return replace(self, corpus=corpus, places=self.places[kept])

    @property
    def lengths(self) -> Ints:
        return np.diff(self.corpus.sentence_starts)

    @property
    def reviews(self) -> Ints:
        return owners(self.corpus.document_starts)

    @property
    def positions(self) -> Ints:
        """How many sentences come before each in its review."""
        return np.arange(self.corpus.n_sentences) - self.corpus.document_starts[self.reviews]

    @property
    def stated_signs(self) -> Ints:
        return section_signs(self.text.clauses[self.text.sentence_starts()[self.places]])

    @cached_property
    def counts(self) -> csr_array:
        """(sentences, words)."""
        return self.corpus.by_sentence().counts().astype(np.float64)

    def first_halves(self) -> Mask:
        """The sentences before the middle of their review."""
        return self.positions < np.diff(self.corpus.document_starts)[self.reviews] // 2

    def sum_by_review(self, values: Floats) -> Floats:
        return sum_runs(values, self.corpus.document_starts)

    def seed_signs(self, word_signs: Ints) -> tuple[Ints, Mask]:
        """Per sentence: the one sign of its seeds or else 0, and whether it holds both signs."""
        positive, negative = (self.counts @ (word_signs == sign) > 0 for sign in (1, -1))
        return positive.astype(int) - negative, positive & negative

    def open_topics(self, word_signs: Ints, word_aspects: Ints, signs: Ints, aspects: Ints) -> Mask:
        """(sentences, topics): those of its seeds' sign, and of their aspects if it has any."""
        seeded = self.counts @ (word_aspects[:, None] == aspects) > 0
        agrees = self.seed_signs(word_signs)[0][:, None] * signs >= 0
        return np.asarray(agrees & (seeded | ~seeded.any(axis=1, keepdims=True)))


def section_signs(clauses: np.ndarray) -> Ints:
    """1 under pros, -1 under cons, otherwise 0."""
    sections = clauses["section"]
    return np.asarray((sections == ReviewPart.PROS).astype(int) - (sections == ReviewPart.CONS))


def shares_of(weights: Floats) -> Floats:
    """Each row divided by its sum."""
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def sum_runs(values: Floats, starts: Ints) -> Floats:
    """(n, ...) values to (runs, ...) sums, given the runs' offsets; an empty run gives zeros."""
    entries = np.ones(len(values)), np.arange(len(values)), starts
    return np.asarray(csr_array(entries, shape=(len(starts) - 1, len(values))) @ values)


@dataclass(frozen=True)
class SeededText:
    """What a published model is fitted to. V is the size of `sentences.corpus.vocabulary`."""

    sentences: TermSentences
    n_aspects: int
    names: tuple[str, ...]  # of the first aspects: those with a seed in the text
    from_knowledge: tuple[frozenset[str], ...]
    word_aspects: Ints  # (V,) the aspect that each word is a seed of, or NO_ASPECT
    word_signs: Ints  # (V,) 1 or -1 for a sentiment seed, otherwise 0
    term_positions: Ints  # each token's place in `text.words`
    seed: int

    @classmethod
    def of(cls, inputs: OpinionInputs) -> Self:
        terms = seeded_terms(inputs, SEED_LISTS[inputs.seed_list])
        names = tuple(name for name, seeds in terms.aspects.items() if seeds)
        owner = {word: k for k, name in enumerate(names) for word in terms.aspects[name]}
        vocabulary = terms.corpus.vocabulary
        return cls(
            TermSentences.of(inputs.text, terms.corpus),
            max(inputs.n_aspects, len(names), 1),
            names,
            tuple(terms.from_knowledge[name] for name in names),
            np.array([owner.get(word, NO_ASPECT) for word in vocabulary], int),
            np.array([terms.sentiment.get(word, 0) for word in vocabulary], int),
            terms.positions,
            inputs.seed,
        )

    @property
    def aspect_seeds(self) -> Mask:
        """(words, aspects)."""
        return np.asarray(self.word_aspects[:, None] == np.arange(self.n_aspects))

    def seeded_aspects(self) -> Ints:
        """Per sentence, the aspect that most of its seeds belong to; NO_ASPECT if it has none."""
        votes = self.sentences.counts @ self.aspect_seeds
        return np.where(votes.any(axis=1), votes.argmax(axis=1), NO_ASPECT)

    def start_topics(self, signs: Ints, aspects: Ints, n_sentiments: int) -> Ints:
        """Random topics, except for the given signs and aspects. The positive half comes first."""
        rng = np.random.default_rng(self.seed)
        aspects = np.where(aspects < 0, rng.integers(self.n_aspects, size=len(aspects)), aspects)
        halves = np.where(signs == 0, rng.integers(n_sentiments, size=len(signs)), signs < 0)
        return np.asarray(halves * self.n_aspects + aspects, np.int32)
