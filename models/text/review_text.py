"""Tokenised reviews, and the views of them that the models read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, wraps
from typing import Self, TypeVar

import numpy as np

from topicloom.models.core.arrays import Ints, Mask, owners, take_runs
from topicloom.models.core.corpus import Corpus, in_order

Text = TypeVar("Text", bound="ReviewText | Corpus")
View = TypeVar("View")


class ReviewPart(IntEnum):
    TITLE = 0
    PROS = 1
    CONS = 2
    TEXT = 3


CLAUSE = np.dtype([("sentence", "<i4"), ("section", "<i4"), ("start", "<i4"), ("end", "<i4")])


@dataclass(frozen=True)
class ReviewText:
    """Every word of some reviews. A review is a document, and a clause is its "sentence"."""

    words: Corpus  # in lower case, stop words included, "n't" spelled "not"
    lemmas: Corpus  # token for token with `words`
    content: Mask  # per token: not a stop word or a bare number
    clauses: np.ndarray  # CLAUSE rows: sentence number in the review, ReviewPart, span in its text
    texts: tuple[str, ...]  # each review's sections as plain text, a line each
    pauses: Mask  # per token: a comma, dash or bracket stands before it
    english: Mask  # per review: it was read as English prose

    def terms(self) -> Corpus:
        """Lemmas without stop words, clause by clause."""
        return self.lemmas.keep_tokens(self.content).compact()

    def sentence_starts(self) -> Ints:
        """Each whole sentence's first clause, with the number of clauses last."""
        return _sentence_starts(self.clauses, self.words.document_starts)

    def whole_sentences(self, view: Corpus) -> Corpus:
        """A clause-by-clause view, such as `terms()`, with each sentence's clauses joined."""
        starts = self.sentence_starts()
        documents = np.searchsorted(starts, view.document_starts)
        return Corpus(view.vocabulary, view.tokens, view.sentence_starts[starts], documents)

    def clause_texts(self) -> list[str]:
        reviews = owners(self.words.document_starts).tolist()
        spans = self.clauses[["start", "end"]].tolist()
        return [self.texts[i][start:end] for i, (start, end) in zip(reviews, spans, strict=True)]

    def select(self, reviews: Ints) -> Self:
        """These reviews, in this order, over the same vocabularies."""
        clauses, _ = take_runs(self.words.document_starts, reviews)
        tokens, _ = take_runs(self.words.token_starts, reviews)
        return type(self)(
            self.words.select(reviews),
            self.lemmas.select(reviews),
            self.content[tokens],
            self.clauses[clauses],
            tuple(self.texts[i] for i in reviews),
            self.pauses[tokens],
            self.english[reviews],
        )


def remembered(view: Callable[[Text], View]) -> Callable[[Text], View]:
    """For what many steps ask of one text: it is made once. An array is made read-only."""

    @wraps(view)
    def recall(text: Text) -> View:
        views: dict[object, View] = vars(text).setdefault("_views", {})
        if recall not in views:
            made = views[recall] = view(text)
            if isinstance(made, np.ndarray):
                made.flags.writeable = False
        return views[recall]

    return recall


@remembered
def clause_of(text: ReviewText) -> Ints:
    """Per token."""
    return owners(text.words.sentence_starts)


@dataclass(frozen=True)
class WordForms:
    """Words as they were read. One may stand twice, if two languages read it differently."""

    words: Sequence[str]
    lemmas: Sequence[str]
    content: Mask

    @cached_property
    def ordered_words(self) -> tuple[tuple[str, ...], Ints]:
        return in_order(self.words)

    @cached_property
    def ordered_lemmas(self) -> tuple[tuple[str, ...], Ints]:
        return in_order(self.lemmas)


@dataclass(frozen=True)
class ReviewTokens:
    """A `ReviewText` as it is made and stored: one number for a token, into forms in any order."""

    forms: WordForms
    tokens: Ints
    clause_starts: Ints  # into the tokens, with the total last
    review_starts: Ints  # into the clauses, with the total last
    clauses: np.ndarray
    texts: tuple[str, ...]
    pauses: Mask
    english: Mask

    def text(self) -> ReviewText:
        words, lemmas = (
            Corpus(vocabulary, places.take(self.tokens), self.clause_starts, self.review_starts)
            for vocabulary, places in (self.forms.ordered_words, self.forms.ordered_lemmas)
        )
        return ReviewText(
            words,
            lemmas,
            self.forms.content.take(self.tokens),
            self.clauses,
            self.texts,
            self.pauses,
            self.english,
        )

    def sentence_terms(self) -> Corpus:
        """Lemmas without stop words, by whole sentences."""
        lemmas, places = self.forms.ordered_lemmas
        starts = _sentence_starts(self.clauses, self.review_starts)
        tokens = np.where(self.forms.content, places, -1).take(self.tokens)
        sentences = self.clause_starts[starts], np.searchsorted(starts, self.review_starts)
        return Corpus(lemmas, tokens, *sentences).keep_tokens(tokens >= 0).compact()


def _sentence_starts(clauses: np.ndarray, review_starts: Ints) -> Ints:
    opens = np.ones(len(clauses) + 1, bool)
    opens[1:-1] = np.diff(clauses["sentence"]) != 0
    opens[review_starts] = True
    return np.flatnonzero(opens)
