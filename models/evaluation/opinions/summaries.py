"""Interleaved summaries as in Rahman and Wang (2016): whose sentences do people pick?"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.optimize import linear_sum_assignment

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.opinions.published.sentences import TermSentences, sum_runs
from topicloom.models.opinions.types import Aspect, OpinionFit
from topicloom.models.text.terms import readable

PICKS = 2  # sentences that each model offers, and that a judge chooses
_SHORTEST = 4  # words
_TOP = 10


@dataclass(frozen=True)
class Interleaving:
    aspect: str
    sign: int
    sentences: tuple[str, ...]  # shuffled, so that no model gains by position
    models: tuple[tuple[str, ...], ...]  # those that offered each sentence


def interleavings(
    fits: Mapping[str, OpinionFit], sentences: TermSentences, reviews: Mask, seed: int
) -> list[Interleaving]:
    """A question for each shared aspect and sign on which the models leave a judge a choice."""
    rng, found = random.Random(seed), []
    words = sentences.text.whole_sentences(sentences.text.words)
    usable = reviews[sentences.reviews]
    usable &= np.diff(words.sentence_starts)[sentences.places] >= _SHORTEST
    for name, numbers in _shared_aspects([fit.aspects for fit in fits.values()]).items():
        for sign in (1, -1):
            offered, first_form = defaultdict(list), dict[str, str]()
            for (model, fit), aspect in zip(fits.items(), numbers, strict=True):
                scores = _scores(fit, aspect, sign, sentences) * usable
                for text in islice(_best_texts(scores, sentences), PICKS):
                    offered[first_form.setdefault(_wording(text), text)].append(model)
            if len(offered) > PICKS:
                texts = rng.sample(sorted(offered), len(offered))
                models = tuple(tuple(offered[text]) for text in texts)
                found.append(Interleaving(name, sign, tuple(texts), models))
    return found


def _shared_aspects(models: Sequence[Sequence[Aspect]]) -> dict[str, list[int]]:
    """Each model's number for the seeded aspects; with no seeds, for those with words in common."""
    names = [[aspect.name for aspect in aspects] for aspects in models]
    if seeded := [name for name in names[0] if name and all(name in own for own in names)]:
        return {name: [own.index(name) for own in names] for name in seeded}
    tops = [[[word for word, _ in aspect.words[:_TOP]] for aspect in own] for own in models]
    partners = defaultdict(list)
    for own in tops:
        overlaps = np.array([[len({*a} & {*b}) for b in own] for a in tops[0]], ndmin=2)
        for first, other in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True):
            if overlaps[first, other]:
                partners[first].append(int(other))
    shared = {}
    for numbers in (numbers for numbers in partners.values() if len(numbers) == len(models)):
        pooled = Counter(word for own, k in zip(tops, numbers, strict=True) for word in own[k])
        shared[", ".join(readable(word) for word, _ in pooled.most_common(3))] = numbers
    return shared


def _scores(fit: OpinionFit, number: int, sign: int, sentences: TermSentences) -> Floats:
    """How surely a sentence has this aspect and sign, times how typical its words are."""
    labels, aspect = fit.labels, fit.aspects[number]
    sureness = (
        (labels.aspects == number) * labels.confidence * np.maximum(sign * labels.polarity, 0)
    )
    starts = sentences.text.sentence_starts()
    by_sentence = (sum_runs(sureness, starts) / np.diff(starts))[sentences.places]
    weights: dict[str, float] = {}
    for listed in (aspect.sentiment, aspect.praise if sign > 0 else aspect.complaint, aspect.words):
        weights |= {word: weight / listed[0][1] for word, weight in listed}
    typical = np.array([weights.get(word, 0.0) for word in sentences.corpus.vocabulary])
    return np.asarray(by_sentence * (sentences.counts @ np.sqrt(typical)) / sentences.lengths)


def _wording(sentence: str) -> str:
    """Sentences that differ only in case or punctuation are one."""
    return " ".join(re.findall(r"\w+", sentence.casefold()))


def _best_texts(scores: Floats, sentences: TermSentences) -> Iterator[str]:
    text, seen = sentences.text, set()
    starts, reviews = text.sentence_starts(), sentences.reviews
    for i in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]:
        clauses = text.clauses[starts[sentences.places[i]] : starts[sentences.places[i] + 1]]
        sentence = text.texts[reviews[i]][clauses["start"][0] : clauses["end"][-1]]
        if _wording(sentence) not in seen:
            seen.add(_wording(sentence))
            yield sentence
