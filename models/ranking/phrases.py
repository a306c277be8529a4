"""Aspects as noun phrases, found in pros, cons and free text (Yu et al. 2011)."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, owners
from topicloom.models.core.rows import unit
from topicloom.models.core.synonyms import context_cosines
from topicloom.models.text.en.lexicon import sentiment_words
from topicloom.models.text.en.vague import VAGUE
from topicloom.models.text.nouns import after, noun_scores, subject_words, used_as_verbs
from topicloom.models.text.review_text import ReviewPart, ReviewText

FREQUENT = 3  # reviews
_LONGEST = 3  # words
_NOUN = 0.4
_NU = 0.1  # the share of the training phrases that may fall outside the one class
_SYNONYMS = 0.6  # the cosine of their contexts
_BY_CHANCE = 2  # standard deviations
_JUDGED, _MEASURES = 0.15, 0.3  # shares of a phrase's mentions
_MEASURING = {"a", "an", "one", "two", "three", "few", "several", "every", "first", "last", "next"}
_MEASURING |= {"other", "only", "any", "many", "my", "our", *map(str, range(100))}


@dataclass(frozen=True)
class NounRuns:
    """Each run of one to three nouns."""

    text: ReviewText
    phrases: tuple[str, ...]  # in order of spelling
    phrase: Ints  # per mention, as are the next two
    first: Ints  # its first token
    last: Ints

    @cached_property
    def clause(self) -> Ints:
        return owners(self.text.words.sentence_starts)[self.last]

    @cached_property
    def review(self) -> Ints:
        return owners(self.text.words.document_starts)[self.clause]

    @cached_property
    def boxed(self) -> Mask:
        """Per mention, whether it is among pros or cons."""
        return np.isin(
            self.text.clauses["section"][self.clause], (ReviewPart.PROS, ReviewPart.CONS)
        )

    @cached_property
    def named(self) -> Mask:
        """Per token, whether it is part of a mention."""
        named = np.zeros(len(self.text.content), bool)
        for step in range(_LONGEST):
            named[np.minimum(self.first + step, self.last)] = True
        return named

    def reviews(self, counted: Mask | bool = True) -> Ints:
        """Per phrase, how many reviews have a counted mention of it."""
        kept = np.broadcast_to(counted, self.phrase.shape)
        pairs = np.unique(self.review[kept].astype(np.int64) << 32 | self.phrase[kept])
        return np.bincount(pairs & 0xFFFFFFFF, minlength=len(self.phrases))

    @cached_property
    def contexts(self) -> csr_array:
        """Per phrase, how often each word that is no noun shares a clause with it."""
        others = self.text.lemmas.keep_tokens(self.text.content & ~self.named).compact()
        words = others.by_sentence().counts().sign()
        shape = len(self.phrases), words.shape[0]
        return csr_array((np.ones(len(self.phrase)), (self.phrase, self.clause)), shape) @ words


def find_mentions(text: ReviewText) -> NounRuns:
    lemmas, clause = text.lemmas, owners(text.words.sentence_starts)
    names = (noun_scores(text) >= _NOUN) & ~sentiment_words(lemmas.vocabulary)
    nouns = text.content & names[lemmas.tokens] & ~used_as_verbs(text)
    joined = np.concatenate([[False], nouns[:-1] & nouns[1:] & (np.diff(clause) == 0), [False]])
    joined = joined[: len(nouns) + 1]
    first, last = np.flatnonzero(nouns & ~joined[:-1]), np.flatnonzero(nouns & ~joined[1:])
    first = np.maximum(first, last - _LONGEST + 1)
    words = np.array(lemmas.vocabulary, object)[lemmas.tokens].tolist()
    said = [" ".join(words[a : b + 1]) for a, b in zip(first.tolist(), last.tolist(), strict=True)]
    # A run that occurs once is more often an accident than a name; its last word stands for it.
    times = Counter(said)
    once = np.array([times[phrase] == 1 for phrase in said], bool)
    first = np.where(once, last, first)
    said = [
        phrase if times[phrase] > 1 else words[at] for phrase, at in zip(said, last, strict=True)
    ]
    numbers = {phrase: i for i, phrase in enumerate(sorted(set(said)))}
    return NounRuns(text, tuple(numbers), np.array([numbers[p] for p in said], int), first, last)


def frequent(mentions: NounRuns, verdicts: Floats) -> Mask:
    """The baseline: every phrase that a few reviews use."""
    return mentions.reviews() >= FREQUENT


def judged(mentions: NounRuns, verdicts: Floats) -> Mask:
    """The default: phrases that are listed as pros or cons, or often praised or blamed."""
    size = len(mentions.phrases)
    times = np.bincount(mentions.phrase, minlength=size)
    share = np.bincount(mentions.phrase, verdicts != 0, size) / times
    subjects = set(np.array(mentions.text.lemmas.vocabulary)[subject_words(mentions.text)])
    parts = np.array(
        [phrase not in subjects and phrase not in VAGUE for phrase in mentions.phrases], bool
    )
    # "A bit", "two days" and "first time" measure things; an aspect is "the screen".
    measures = after(mentions.text, _MEASURING)[mentions.first]
    parts &= np.bincount(mentions.phrase, measures, size) <= _MEASURES * (times + 1)
    return np.asarray(parts & (share >= _JUDGED) & (mentions.reviews() >= 2))


def one_class(mentions: NounRuns, verdicts: Floats) -> Mask:
    """As published: phrases that a one-class SVM finds like the frequent ones of pros and cons."""
    known = mentions.reviews(mentions.boxed) >= FREQUENT
    if not known.any():
        return known
    rarity = np.log((len(known) + 1) / (mentions.contexts.sign().sum(axis=0) + 0.5))
    vectors = unit(mentions.contexts.log1p().multiply(rarity).tocsr())
    scores = vectors @ _one_class_normal(vectors[known])
    return np.asarray(known | (scores >= np.quantile(scores[known], _NU)))


def _one_class_normal(examples: csr_array) -> Floats:
    """The dual, by Frank-Wolfe: the shortest mixture in which no example has over 1/(nu n)."""
    support = max(round(_NU * examples.shape[0]), 1)
    normal = np.asarray(examples.mean(axis=0))
    for _ in range(100):
        nearest = np.argsort(examples @ normal, kind="stable")[:support]
        step = examples[nearest].mean(axis=0) - normal
        normal += step * np.clip(-(normal @ step) / max(step @ step, 1e-12), 0, 1)
    return normal


def group_synonyms(mentions: NounRuns, weights: Floats, most: int) -> tuple[list[str], Ints]:
    """The names of the weightiest groups, and each phrase's group or -1."""
    order = np.argsort(-weights, kind="stable")[: min(np.count_nonzero(weights), 3 * most)]
    contexts = mentions.contexts
    cosines = context_cosines(contexts[order].toarray(), contexts.sum(axis=0), _BY_CHANCE)
    group, leaders = np.full(len(weights), -1), list[int]()
    for place, phrase in enumerate(order):
        if leaders and cosines[place, leaders].max() > _SYNONYMS:
            group[phrase] = cosines[place, leaders].argmax()
        elif len(leaders) < most:
            group[phrase] = len(leaders)
            leaders.append(place)
    return [mentions.phrases[order[place]] for place in leaders], group


FINDERS: dict[str, Callable[[NounRuns, Floats], Mask]] = {
    "judged": judged,
    "one-class": one_class,
    "frequent": frequent,
}
