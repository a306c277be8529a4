"""A domain's terms, with what the text and the encoder say of each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.places import Places
from topicloom.models.opinions.aspects.terms import presence, written_forms
from topicloom.models.opinions.aspects.usage import find_usage
from topicloom.models.opinions.aspects.vectors import among_neighbours, embed
from topicloom.models.opinions.types import OpinionInputs
from topicloom.models.text.en.lexicon import quality_words
from topicloom.models.text.en.tags import word_tags
from topicloom.models.text.function_words import function_words
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import readable

_BRAND_WORDS = 3  # an item's name starts with its brand and model
_MAIN_THING = 0.2  # of the most that anything is pointed at


@dataclass(frozen=True)
class Vocabulary:
    """Arrays are per term. Only the first terms have vectors: those that can make an aspect."""

    terms: tuple[str, ...]
    written: tuple[str, ...]  # in their commonest forms
    clauses: csr_array  # (clauses, terms) presence
    reviews: Floats  # as in `Usage`, like the next four
    weight: Floats
    picked: Floats
    capitals: Floats
    barred: Mask
    vectors: Floats  # (first terms, dimensions)
    literal: Floats | None  # the same, from the encoder alone; None without it
    doubt: Floats  # per first term, 0 to 1: it may be one of the things that a mixed domain sells

    @cached_property
    def index(self) -> dict[str, int]:
        """Of the terms that have vectors, with spaces between the words of a phrase."""
        return {readable(term): i for i, term in enumerate(self.terms[: len(self.vectors)])}

    @cached_property
    def compounds(self) -> csr_array:
        """The `ties`, of 1, between "battery life" and "battery"."""
        pairs = (phrase for phrase in self.index if phrase.count(" ") == 1)
        return self.ties(
            (phrase, part, 1)
            for phrase in pairs
            for part in phrase.removesuffix(" quality").split()
        )

    def ties(self, links: Iterable[tuple[str, str, float]]) -> csr_array:
        """A symmetric matrix over the terms with vectors, from two terms and a value each."""
        index, n = self.index, len(self.vectors)
        rows = [(index[a], index[b], value) for a, b, value in links if a in index and b in index]
        ones, others, values = np.array(rows, float).reshape(-1, 3).T
        half = csr_array((values, (ones.astype(int), others.astype(int))), (n, n))
        return csr_array(half + half.T)

    def like_the_first(self, words: Sequence[str], least: float) -> tuple[int, ...]:
        """The first of the words, if it can mean an aspect here, and those used like it."""
        terms = [term for term in self.find(words) if not self.barred[term]]
        if not terms or terms[:1] != self.find(words[:1]):
            return ()
        return tuple(compress(terms, self.vectors[terms] @ self.vectors[terms[0]] >= least))

    def find(self, terms: Iterable[str]) -> list[int]:
        """The numbers of those of the terms that have vectors, each once."""
        distinct = dict.fromkeys(map(readable, terms))
        return [self.index[term] for term in distinct if term in self.index]

    @cached_property
    def kinds(self) -> Mask:
        """Whether people pick the term and those like it from a list, as they do dishes."""
        n = len(self.vectors)
        near = self.vectors @ self.vectors.T
        near -= PARAMS.unrelated
        np.sqrt(np.maximum(near, 0, out=near), out=near)
        counts = np.array([self.picked[:n], self.reviews[:n]]) / np.sqrt(self.reviews[:n] + 1)
        picked, reviews = counts.astype(np.float32) @ near  # by roots, so that no word decides
        return np.asarray(picked > PARAMS.picked * (reviews + 2))


def read_vocabulary(
    inputs: OpinionInputs,
    text: ReviewText,
    compounds: list[str],
    seeds: set[str],
    offered: set[str],
) -> Vocabulary:
    """`seeds` get vectors whether or not they occur, and `offered` terms do if they occur."""
    phrases = {term for term in offered if "_" in term}
    places = Places.of(text, {*seeds, *phrases, *compounds})
    counts = places.terms.word_counts()
    # In ample text no vector is left for a term that is used once.
    least = 1 + (np.count_nonzero(counts > 1) > PARAMS.most_vectors)
    known = [*compress(places.terms.vocabulary, counts >= least)]
    known += offered.intersection(places.terms.vocabulary)
    spellings = sorted({*known, *seeds})
    places, grammar = places.among(spellings), function_words(text)
    corpus = places.terms
    brands = {word for name in inputs.item_names for word in name.lower().split()[:_BRAND_WORDS]}
    usage = find_usage(places, grammar, brands)
    forms = written_forms(places)
    tags = np.array(word_tags(form.rpartition(" ")[2] for form in forms), "U2")

    worth = usage.reviews * (1 + 2 * np.isin(tags, ("NN", "JJ"))) + 10 * usage.weight
    is_seed, is_offered = (
        np.array([t in some for t in spellings], bool) for some in (seeds, offered)
    )
    order = np.lexsort((-worth, ~is_offered, ~is_seed))
    first, rest = np.split(order, [max(PARAMS.most_vectors, len(seeds))])
    order, n = np.concatenate([first, rest[usage.reviews[rest] > 1]]), len(first)
    terms, written = (tuple(some[i] for i in order) for some in (spellings, forms))
    clauses, things = presence(corpus, terms), usage.pointed_at[first]

    own_name = re.findall(r"[^\W_]+", inputs.domain.lower())
    used = [word for word in own_name if word in corpus.vocabulary or word in written]
    topic = " ".join(used[:2]) or (written[things.argmax()] if things.any() else "")
    nouns = (tags[first] == "NN") | (usage.weight[first] > 1)
    encode = inputs.encode if grammar.language == "en" else None
    embedded = embed(encode, topic, written[:n], clauses[:, :n], nouns, usage.weight[first])

    # "My wifi" and "this story" are aspects still, unless stories are what is reviewed.
    spared = is_offered & ~is_seed & (usage.pointed_at <= things.max(initial=0) / 2)
    barred = (usage.barred & ~spared)[order] | np.isin(written, [" ".join(own_name)])
    unasked = ~(is_seed | is_offered)[first]
    overall = np.array([quality_words().get(term) == 0 for term in terms[:n]], bool)
    barred[:n] |= (embedded.verdicts | overall | (tags[first] == "RB")) & ~nouns & unasked
    vectors = among_neighbours(embedded.vectors, nouns & ~barred[:n])
    to_things = vectors @ vectors[things > _MAIN_THING * things.max(initial=0)].T
    barred[:n] |= usage.had[first] & unasked & (to_things > PARAMS.like_the_thing).any(axis=1)
    return Vocabulary(
        terms,
        written,
        clauses,
        usage.reviews[order],
        usage.weight[order] * ~barred,
        usage.picked[order],
        usage.capitals[order],
        barred,
        vectors,
        embedded.literal,
        usage.mixed * (embedded.thingness - PARAMS.feature).clip(0),
    )
