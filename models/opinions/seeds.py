"""Seeds as people write them become terms of a domain, widened by verified links."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import TypeVar

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.links import VerifiedLinks, WordLink
from topicloom.models.opinions.types import OpinionInputs
from topicloom.models.text.en.grammar import NEGATORS
from topicloom.models.text.en.lexicon import sentiment_words
from topicloom.models.text.language import language_named
from topicloom.models.text.review_text import ReviewText, remembered
from topicloom.models.text.terms import NEGATED, find_phrase, placed_terms

Name = TypeVar("Name", str, int)


@dataclass(frozen=True)
class SeededTerms:
    """Every seed here is a term of the corpus, and no term is in two aspects."""

    corpus: Corpus  # clause by clause
    positions: Ints  # of the corpus's tokens among the text's words
    aspects: Mapping[str, tuple[str, ...]]  # the person's seeds, then those from links
    from_knowledge: Mapping[str, frozenset[str]]
    sentiment: Mapping[str, int]


@remembered
def lemmas_of(text: ReviewText) -> Mapping[str, str]:
    """The lemma of each word that the text uses."""
    lemma_of = np.full(len(text.words.vocabulary), -1)
    lemma_of[text.words.tokens] = text.lemmas.tokens
    pairs = zip(text.words.vocabulary, lemma_of.tolist(), strict=True)
    return {word: text.lemmas.vocabulary[lemma] for word, lemma in pairs if lemma >= 0}


def as_written(text: ReviewText) -> Callable[[str], str]:
    """Spells a term in its words' commonest forms: "annoying", not "annoy"."""
    counts = dict(zip(text.words.vocabulary, text.words.word_counts().tolist(), strict=True))
    lemmas = lemmas_of(text)
    forms = {lemmas[word]: word for word in sorted(lemmas, key=counts.__getitem__)}

    def written(term: str) -> str:
        parts = term.split("_")
        return " ".join(parts if term.startswith(NEGATED) else map(forms.get, parts, parts))

    return written


def speller(text: ReviewText, language_code: str) -> Callable[[str], str]:
    """Spells a word or phrase as a term: "Not working" is `not_work`."""
    language, in_text = language_named(language_code), lemmas_of(text)

    def spell(seed: str) -> str:
        if seed in in_text:  # records that bring their own tokens keep case and punctuation
            return in_text[seed]
        words = language.clause_words(seed)
        denied = len(words) > 1 and words[0] in NEGATORS
        lemmas = (in_text.get(word) or language.lemma(word) for word in words[denied:])
        return NEGATED * denied + "_".join(lemmas)

    return spell


def seeded_terms(
    inputs: OpinionInputs, default_sentiment: Mapping[str, int] | None = None
) -> SeededTerms:
    """The domain's terms and seeds. The person's sentiment seeds replace `default_sentiment`."""
    spell = speller(inputs.text, inputs.language)
    sentiment = inputs.sentiment_seeds or default_sentiment or {}
    written = chain(*inputs.aspect_seeds.values(), sentiment)
    spelled = {seed: spell(seed) for seed in written}
    corpus, positions = placed_terms(inputs.text, set(spelled.values()), negate=True)
    present = set(corpus.vocabulary)
    owner: dict[str, str] = {}
    for name, seeds in inputs.aspect_seeds.items():
        for seed in seeds:
            if spelled[seed] in present:
                owner.setdefault(spelled[seed], name)
    added = widen(owner, inputs.links)
    added = {word: name for word, name in added.items() if word in present}
    return SeededTerms(
        corpus,
        positions,
        {name: _owned(owner | added, name) for name in inputs.aspect_seeds},
        {name: frozenset(_owned(added, name)) for name in inputs.aspect_seeds},
        {spelled[seed]: sign for seed, sign in sentiment.items() if spelled[seed] in present},
    )


def absent_seeds(inputs: OpinionInputs) -> tuple[str, ...]:
    """The person's seeds that no review uses, as they were written."""
    spell, lemmas = speller(inputs.text, inputs.language), inputs.text.lemmas
    written = dict.fromkeys(chain(*inputs.aspect_seeds.values(), inputs.sentiment_seeds))
    terms = {seed: spell(seed).removeprefix(NEGATED) for seed in written}
    return tuple(
        seed
        for seed, term in terms.items()
        if term not in lemmas.vocabulary and not len(find_phrase(lemmas, term))
    )


def widen(owner: Mapping[str, Name], links: VerifiedLinks) -> dict[str, Name]:
    """The words that join an aspect, given each seed's aspect.

    A word joins if it is must-linked to the seeds of that aspect alone, and cannot-linked to none
    of them, and is no sentiment word. Where a person pinned a link, only pinned links count.
    """

    def reached(some: Sequence[WordLink]) -> dict[str, set[Name]]:
        aspects = defaultdict(set)
        for link in some:
            for seed, word in ((link.word_a, link.word_b), (link.word_b, link.word_a)):
                if seed in owner and word not in owner:
                    aspects[word].add(owner[seed])
        return aspects

    barred = reached(links.cannot)
    open_to = {word: names - barred.get(word, set()) for word, names in reached(links.must).items()}
    judgements = set(compress(open_to, sentiment_words(list(open_to))))
    open_to = {word: names for word, names in open_to.items() if word not in judgements}
    open_to |= reached([link for link in links.must if link.pinned])
    return {word: min(names) for word, names in sorted(open_to.items()) if len(names) == 1}


def _owned(owner: Mapping[str, str], name: str) -> tuple[str, ...]:
    return tuple(word for word, aspect in owner.items() if aspect == name)
