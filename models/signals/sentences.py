"""Reviews' sentences, and the words of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Ints, owners
from topicloom.models.opinions.themes.types import ReadReviews
from topicloom.models.opinions.types import NO_ASPECT
from topicloom.models.signals.types import PARAMS
from topicloom.models.text.terms import is_wordlike


@dataclass(frozen=True)
class Sentences:
    read: ReadReviews
    words: tuple[str, ...]
    has: csr_array  # (sentences, words), of ones
    reviews: Ints  # per sentence
    sides: Ints  # -1 if any of its clauses complains, or else 1 if any praises
    first: Ints  # its first clause
    last: Ints
    of_clause: Ints  # per clause: its sentence, or -1

    @classmethod
    def of(cls, read: ReadReviews) -> Self:
        text, starts = read.text, read.text.sentence_starts()
        terms = text.lemmas.keep_tokens(text.content & is_wordlike(text.lemmas)).compact()
        has = csr_array(text.whole_sentences(terms).by_sentence().counts().sign())
        sentence = owners(starts)
        complains, praises = (
            np.bincount(sentence, read.sides == side, len(starts) - 1) > 0 for side in (-1, 1)
        )
        kept, sides = np.diff(has.indptr) > 0, np.where(complains, -1, praises)
        reviews, numbers = read.reviews[starts[:-1]], np.where(kept, kept.cumsum() - 1, -1)
        return cls(
            read, terms.vocabulary, has[kept], reviews[kept], sides[kept],
            starts[:-1][kept], starts[1:][kept] - 1, numbers[sentence],
        )  # fmt: skip

    def table(self, clauses: Ints, columns: Ints, n_columns: int) -> csr_array:
        """(sentences, columns), with a one where a clause of the sentence is given the column."""
        rows = self.of_clause[clauses]
        rows, columns = rows[rows >= 0], columns[rows >= 0]
        entries = np.ones(len(rows), np.float32), (rows, columns)
        return csr_array(csr_array(entries, (len(self.reviews), n_columns)).sign())

    def text(self, sentence: int) -> str:
        spans = self.read.text.clauses
        start, end = spans["start"][self.first[sentence]], spans["end"][self.last[sentence]]
        return self.read.text.texts[int(self.reviews[sentence])][start:end]

    def quotation(self, sentence: int, longest: int = PARAMS.longest_label) -> str:
        return shorten(self.text(sentence), longest, placeholder="…")

    def quotations(self, sentences: Ints, reviews: Sequence[int]) -> tuple[str, ...]:
        """For each review, the first of these sentences that is its own, or else nothing."""
        own = {int(self.reviews[sentence]): sentence for sentence in sentences[::-1].tolist()}
        return tuple(
            self.quotation(own[review], PARAMS.longest_quote) if review in own else ""
            for review in reviews
        )

    def usual_aspect(self, sentences: Ints) -> int | None:
        """The one that most of them mention."""
        clauses = np.flatnonzero(np.isin(self.of_clause, sentences))
        rows = {(self.of_clause[c], k) for c in clauses for k in self.read.aspects[c]}
        counts = np.bincount([k for _, k in rows if k != NO_ASPECT], minlength=1)
        return int(counts.argmax()) if 2 * counts.max() > len(sentences) else None
