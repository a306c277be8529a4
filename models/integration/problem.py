"""An expert's text and ordinary sentences, brought into one vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicloom.errors import TopicloomError, UsageError
from topicloom.models.core.links import WordLink
from topicloom.models.integration.expert import Segment
from topicloom.models.integration.method import Problem
from topicloom.models.integration.sentences import Remarks
from topicloom.models.text.reviews import RawReview, tokenise_reviews

MAX_QUERY_WORDS = 50
_OFF_TOPIC, _DOUBTFUL = 0.3, 0.5
_COMMON = 1 / 2000  # of all words
_MAIN_NOUNS = 20


@dataclass(frozen=True)
class Public:
    """What ordinary people wrote about a subject."""

    subject: str
    sentences: Remarks
    ids: Sequence[str]  # of the records
    language: str
    must_links: Sequence[WordLink] = ()


def query_lemmas(query: str, language: str) -> set[str]:
    lemmas = set(tokenise_reviews([RawReview(text=query)], language).terms().vocabulary)
    if not 0 < len(lemmas) <= MAX_QUERY_WORDS:
        raise UsageError(f"a query needs from 1 to {MAX_QUERY_WORDS} words that are not stop words")
    return lemmas


def pose(
    segments: Sequence[Segment],
    sentences: Remarks,
    must_links: Sequence[WordLink] = (),
    extra: int = 0,
    language: str = "en",
) -> tuple[Problem, list[str]]:
    """The problem, and any warning. Raises if the expert writes of something else."""
    parts = [segment.heading for segment in segments] + [segment.text for segment in segments]
    text = tokenise_reviews([RawReview(text=part) for part in parts], language)
    terms = text.terms()
    counts = terms.onto(sentences.terms.vocabulary).counts().toarray()
    headings, bodies = np.split(counts, 2)
    expert = Remarks.of(text.select(np.arange(len(segments), len(parts))))
    problem = Problem(sentences, expert.onto(sentences), headings, bodies, must_links, extra)

    overlap = _overlap(problem, len(terms.tokens))
    if overlap < _OFF_TOPIC:
        main = [sentences.terms.vocabulary[word] for word in _main_nouns(sentences)[:5]]
        raise TopicloomError(
            "the expert text seems off topic: it shares few words with these opinions, "
            f"which are about {', '.join(main) or 'nothing that it names'}"
        )
    doubt = "The expert text may be off topic: it shares few words with these opinions."
    return problem, [doubt] if overlap < _DOUBTFUL else []


def _main_nouns(sentences: Remarks) -> np.ndarray:
    weights = sentences.frequency * sentences.nouns**2 * ~sentences.polar
    return np.argsort(-weights, kind="stable")[: min(_MAIN_NOUNS, np.count_nonzero(weights))]


def _overlap(problem: Problem, expert_length: int) -> float:
    """From 0 to 1. Either side may cover the other: a short text or a small collection cannot."""
    sentences, used = problem.sentences, (problem.headings + problem.bodies).sum(0)
    common = sentences.frequency > _COMMON * sentences.frequency.sum()
    neutral = expert_length - used[sentences.polar].sum()
    of_expert = used[common & ~sentences.polar].sum() / max(neutral, 1)
    main = _main_nouns(sentences)
    of_public = (
        sentences.frequency[main] @ (used[main] > 0) / max(sentences.frequency[main].sum(), 1)
    )
    named = np.mean(problem.headings[:, common].any(1))
    return float(max(of_expert, of_public, named * 0.6))
