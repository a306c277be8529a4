"""Whole sentences, as integration reads them, and their retrieval by a query."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, owners, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.en.clauses import quotable
from topicloom.models.text.en.lexicon import sentiment_words
from topicloom.models.text.en.vague import VAGUE
from topicloom.models.text.lexicon_scores import clause_scores
from topicloom.models.text.nouns import noun_scores, subject_words
from topicloom.models.text.review_text import ReviewText

RETRIEVED = 3000
_SMOOTHING = 50  # Dirichlet mass of a sentence's language model
_POLAR = 0.3


@dataclass(frozen=True)
class Remarks:
    terms: Corpus  # a document for each sentence
    texts: list[str]
    records: Ints  # the record that each is from
    signs: Ints  # 1 for praise, -1 for a complaint, 0 for neither
    nouns: Floats  # per word, from 0 to 1
    subjects: Mask  # per word, whether it names the thing reviewed

    @classmethod
    def of(cls, text: ReviewText) -> Self:
        """Those with any word but stop words. One that both praises and blames is cut in two."""
        terms, lexical = text.terms(), clause_scores(text, {})
        clauses = _cuts(text, _signs(lexical))
        records = owners(terms.document_starts)[clauses[:-1]]
        starts, ends = text.clauses["start"][clauses[:-1]], text.clauses["end"][clauses[1:] - 1]
        spans = zip(records.tolist(), starts.tolist(), ends.tolist(), strict=True)
        offsets = terms.sentence_starts[clauses], np.arange(len(clauses))
        kept = np.bincount(text.lemmas.tokens[text.content], minlength=len(text.lemmas.vocabulary))
        return cls(
            Corpus(terms.vocabulary, terms.tokens, *offsets),
            [quotable(text.texts[record][start:end]) for record, start, end in spans],
            records,
            _signs(np.bincount(owners(clauses), lexical, len(records))),
            noun_scores(text)[kept > 0],
            subject_words(text)[kept > 0],
        ).select(np.flatnonzero(np.diff(offsets[0])))

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def presence(self) -> csr_array:
        return self.terms.counts().sign()

    @cached_property
    def frequency(self) -> Floats:
        """Per word, how many sentences hold it."""
        return np.asarray(self.presence.sum(axis=0))

    @cached_property
    def polar(self) -> Mask:
        """Per word, whether it judges things more than it names them."""
        return sentiment_words(self.terms.vocabulary)

    @cached_property
    def specific(self) -> Mask:
        """Per word, whether it could mark an aspect: no praise, filler or name of the whole."""
        vague = np.array([word in VAGUE for word in self.terms.vocabulary], bool)
        return np.asarray(~(self.polar | vague | self.subjects))

    def select(self, chosen: Ints) -> Self:
        texts = [self.texts[i] for i in chosen.tolist()]
        terms, records, signs = self.terms.select(chosen), self.records[chosen], self.signs[chosen]
        return type(self)(terms, texts, records, signs, self.nouns, self.subjects)

    def onto(self, other: "Remarks") -> Self:
        """In the other's vocabulary, less the words that it lacks."""
        terms = self.terms.onto(other.terms.vocabulary)
        return replace(self, terms=terms, nouns=other.nouns, subjects=other.subjects)

    def followed_by(self, other: "Remarks") -> Self:
        """Words that only the other has are left out."""
        mine, theirs = self.terms, other.onto(self).terms
        lengths = np.concatenate([np.diff(part.sentence_starts) for part in (mine, theirs)])
        tokens = np.concatenate([mine.tokens, theirs.tokens])
        return replace(
            self,
            terms=Corpus(mine.vocabulary, tokens, starts_of(lengths), np.arange(len(lengths) + 1)),
            texts=self.texts + other.texts,
            records=np.concatenate([self.records, other.records + self.records.max(initial=0) + 1]),
            signs=np.concatenate([self.signs, other.signs]),
        )

    def retrieve(self, query: set[str]) -> Self:
        """The likeliest to have given the query, of those with a word of it, in their order.

        The query's words are then dropped: they are the subject, and tell no aspects apart.
        """
        asked = np.array([word in query for word in self.terms.vocabulary], bool)
        counts = self.terms.counts()[:, np.flatnonzero(asked)].toarray()
        background = counts.sum(0) / max(len(self.terms.tokens), 1)
        lengths = np.diff(self.terms.sentence_starts)[:, None]
        scores = np.log((counts + _SMOOTHING * background + 1e-12) / (lengths + _SMOOTHING)).sum(1)
        # A sentence of nothing but the query says nothing about it.
        holding = np.flatnonzero(counts.any(1) & (counts.sum(1) < lengths[:, 0]))
        best = holding[np.argsort(-scores[holding], kind="stable")[:RETRIEVED]]
        found = self.select(np.sort(best))
        terms = found.terms.keep_words(~asked)
        return replace(found, terms=terms, nouns=self.nouns[~asked], subjects=self.subjects[~asked])


def _signs(lexical: np.ndarray) -> Ints:
    return np.asarray(np.sign(lexical) * (np.abs(lexical) > _POLAR), int)


def _cuts(text: ReviewText, signs: Ints) -> Ints:
    """The clauses that start a sentence or turn against the one before, with their number last."""
    opens = np.zeros(len(signs) + 1, bool)
    opens[text.sentence_starts()] = True
    opens[1:-1] |= signs[1:] * signs[:-1] < 0
    return np.flatnonzero(opens)
