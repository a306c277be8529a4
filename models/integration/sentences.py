"""Whole sentences, as integration reads them, and their retrieval by a query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, owners, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import idf, unit
from topicloom.models.opinions.types import sides
from topicloom.models.text.en.clauses import quotable
from topicloom.models.text.en.lexicon import quality_words, sentiment_words
from topicloom.models.text.en.tags import word_tags
from topicloom.models.text.en.vague import VAGUE
from topicloom.models.text.nouns import noun_scores, subject_words
from topicloom.models.text.review_text import ReviewText

RETRIEVED = 3000
NOUN = 0.5  # the noun score of a word that can be what a point is about
_READ_FOR_CAPITALS = 200  # sentences
_SMOOTHING = 50  # Dirichlet mass of a sentence's language model


@dataclass(frozen=True)
class Remarks:
    terms: Corpus  # a document for each sentence
    verdicts: Corpus  # the same, with only the clauses that hold an opinion
    texts: list[str]  # as written; few are ever `quoted`
    records: Ints  # the record that each is from
    polarity: Floats  # -1 to 1
    nouns: Floats  # per word, from 0 to 1
    subjects: Mask  # per word, whether it names the thing reviewed
    opinionated: bool = True  # false of news, where sentences agree by saying the same

    @classmethod
    def of(cls, text: ReviewText, polarity: Floats, *, by_clause: bool = False) -> Self:
        """Those with any word but stop words. One that both praises and blames is cut in two.

        `polarity` is per clause.
        """
        terms = text.terms()
        signs = sides(polarity)
        clauses = np.arange(len(signs) + 1) if by_clause else _cuts(text, signs)
        records = owners(terms.document_starts)[clauses[:-1]]
        starts, ends = text.clauses["start"][clauses[:-1]], text.clauses["end"][clauses[1:] - 1]
        spans = zip(records.tolist(), starts.tolist(), ends.tolist(), strict=True)
        whole = Corpus(
            terms.vocabulary, terms.tokens, terms.sentence_starts[clauses], np.arange(len(clauses))
        )
        held, strength = (
            np.bincount(owners(clauses), each, len(records))
            for each in (signs != 0, polarity * (signs != 0))
        )
        kept = np.bincount(text.lemmas.tokens[text.content], minlength=len(text.lemmas.vocabulary))
        return cls(
            whole,
            whole.keep_tokens((signs != 0)[owners(terms.sentence_starts)]),
            [text.texts[record][start:end] for record, start, end in spans],
            records,
            strength / held.clip(1),
            noun_scores(text)[kept > 0],
            subject_words(text)[kept > 0],
        ).select(np.flatnonzero(np.diff(whole.sentence_starts)))

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def presence(self) -> csr_array:
        return self.terms.counts().sign()

    @cached_property
    def judged(self) -> csr_array:
        """(sentences, words) counts, in the clauses that hold an opinion."""
        return self.verdicts.counts()

    @cached_property
    def signs(self) -> Ints:
        """1 for praise, -1 for a complaint, 0 for neither."""
        return np.sign(self.polarity).astype(int)

    @cached_property
    def frequency(self) -> Floats:
        """Per word, how many sentences hold it."""
        return np.asarray(self.presence.sum(axis=0))

    @cached_property
    def rarity(self) -> Floats:
        return idf(len(self), self.frequency + 1)

    @cached_property
    def times_judged(self) -> Floats:
        """Per word, its uses in the clauses that hold an opinion."""
        return np.asarray(self.judged.sum(axis=0))

    @cached_property
    def polar(self) -> Mask:
        """Per word, whether it judges things more than it names them."""
        return sentiment_words(self.terms.vocabulary)

    @cached_property
    def specific(self) -> Mask:
        """Per word, whether it could mark an aspect: no praise, filler or name of the whole."""
        words = self.terms.vocabulary
        vague = np.array([word in VAGUE for word in words], bool) | np.isin(word_tags(words), "CD")
        return np.asarray(~(self.polar | vague | self.subjects))

    @cached_property
    def qualities(self) -> csr_array:
        """(words, qualities), with the overall verdict first."""
        listed, words = quality_words(), self.terms.vocabulary
        columns = np.fromiter(map(listed.get, words, repeat(-1)), int, len(words))
        rows = np.flatnonzero(columns >= 0)
        shape = len(words), max(listed.values()) + 1
        return csr_array((np.ones(len(rows), np.float32), (rows, columns[rows])), shape)

    def weighted(self, holds: csr_array) -> csr_array:
        """These rows of words at unit length, with each word weighted by its rarity."""
        weights = self.rarity[holds.indices]
        return unit(csr_array((weights, holds.indices, holds.indptr), holds.shape))

    def is_name(self, word: int) -> bool:
        """Whether it is mostly written with a capital, where a sentence does not begin."""
        within = re.compile(rf"(?<=\w )({re.escape(self.terms.vocabulary[word])})", re.IGNORECASE)
        holding = self.presence[:, [word]].nonzero()[0][:_READ_FOR_CAPITALS]
        uses = within.findall("\n".join(self.texts[sentence] for sentence in holding))
        return 2 * sum(use != use.lower() for use in uses) > len(uses)

    def quoted(self, sentence: int) -> str:
        return quotable(self.texts[sentence])

    def select(self, chosen: Ints) -> Self:
        return replace(
            self,
            terms=self.terms.select(chosen),
            verdicts=self.verdicts.select(chosen),
            texts=[self.texts[i] for i in chosen.tolist()],
            records=self.records[chosen],
            polarity=self.polarity[chosen],
        )

    def onto(self, vocabulary: Sequence[str], nouns: Floats, subjects: Mask) -> Self:
        """In another vocabulary, less the words that it lacks."""
        terms, verdicts = self.terms.onto(vocabulary), self.verdicts.onto(vocabulary)
        return replace(self, terms=terms, verdicts=verdicts, nouns=nouns, subjects=subjects)

    def followed_by(self, other: "Remarks") -> Self:
        """Words that only the other has are left out."""
        other = other.onto(self.terms.vocabulary, self.nouns, self.subjects)
        return replace(
            self,
            terms=_joined(self.terms, other.terms),
            verdicts=_joined(self.verdicts, other.verdicts),
            texts=self.texts + other.texts,
            records=np.append(self.records, other.records + self.records.max(initial=0) + 1),
            polarity=np.append(self.polarity, other.polarity),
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
        rest = [word for word in self.terms.vocabulary if word not in query]
        return self.select(np.sort(best)).onto(rest, self.nouns[~asked], self.subjects[~asked])


def _joined(first: Corpus, second: Corpus) -> Corpus:
    lengths = np.concatenate([np.diff(part.sentence_starts) for part in (first, second)])
    tokens = np.append(first.tokens, second.tokens)
    return Corpus(first.vocabulary, tokens, starts_of(lengths), np.arange(len(lengths) + 1))


def _cuts(text: ReviewText, signs: Ints) -> Ints:
    """The clauses that start a sentence or turn against its last opinion; their number last."""
    opens = np.zeros(len(signs) + 1, bool)
    opens[text.sentence_starts()] = True
    held, sentence = np.flatnonzero(signs), owners(text.sentence_starts())
    opens[held[1:][(np.diff(signs[held]) != 0) & (np.diff(sentence[held]) == 0)]] = True
    return np.flatnonzero(opens)
