"""An expert's text and ordinary sentences, brought into one vocabulary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from topicloom.errors import UsageError
from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.core.links import WordLink, link_arrays
from topicloom.models.integration.expert import Segment
from topicloom.models.integration.method import Problem
from topicloom.models.integration.sentences import NOUN, Remarks
from topicloom.models.text.encoder import Encode
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.reviews import RawReview, tokenise_reviews

MAX_QUERY_WORDS = 50
_OFF_TOPIC, _DOUBTFUL = 0.3, 0.5
_COMMON = 1 / 2000  # of all words
_MAIN_NOUNS = 20
_SYNONYMOUS = 0.5  # the encoder's cosine; "screen" has 0.65 with "display", 0.47 with "camera"


@dataclass(frozen=True)
class Public:
    """What ordinary people wrote about a subject."""

    subject: str
    sentences: Remarks
    ids: Sequence[str]  # of the records
    language: str
    read_polarity: Callable[[ReviewText], Floats]  # per clause, as it was read of these records
    encode: Encode | None = None
    must_links: Sequence[WordLink] = ()

    def remarks(self, texts: Sequence[str], *, by_clause: bool = False) -> Remarks:
        """Of other texts, read as the public's were. Each text is a record."""
        text = tokenise_reviews([RawReview(text=each) for each in texts], self.language)
        return Remarks.of(text, self.read_polarity(text), by_clause=by_clause)


def query_lemmas(query: str, language: str) -> set[str]:
    lemmas = set(tokenise_reviews([RawReview(text=query)], language).terms().vocabulary)
    if not 0 < len(lemmas) <= MAX_QUERY_WORDS:
        raise UsageError(f"a query needs from 1 to {MAX_QUERY_WORDS} words that are not stop words")
    return lemmas


def pose(segments: Sequence[Segment], public: Public, extra: int = 0) -> tuple[Problem, list[str]]:
    """The problem that these aspects pose, and any warning. Raises if they are off topic."""
    parts = [segment.heading for segment in segments] + [segment.text for segment in segments]
    terms = tokenise_reviews([RawReview(text=part) for part in parts], public.language).terms()
    sentences, vocabulary = public.sentences, public.sentences.terms.vocabulary
    headings, bodies = np.split(terms.onto(vocabulary).counts().toarray(), 2)
    expert = public.remarks([segment.text for segment in segments], by_clause=True)
    expert = expert.onto(vocabulary, sentences.nouns, sentences.subjects)
    encode = public.encode if public.language == "en" else None
    links = _synonyms(public.must_links, sentences, (headings + bodies).any(0), encode)
    pairs, scores = link_arrays(links, vocabulary)
    synonyms = np.vstack([pairs, pairs[:, ::-1]]), np.tile(scores, 2)
    problem = Problem(sentences, expert, headings, bodies, *synonyms, extra, encode)

    overlap = _overlap(problem, len(terms.tokens))
    if overlap < _OFF_TOPIC:
        main = [vocabulary[word] for word in _main_nouns(sentences)[:5]]
        raise UsageError(
            f"The expert text is off topic for {public.subject}, so there is nothing to compare. "
            f"People here write of {', '.join(main) or 'nothing that it names'}."
        )
    doubt = "The expert text may be off topic: it shares few words with these opinions."
    return problem, [doubt] if overlap < _DOUBTFUL else []


def _synonyms(
    links: Sequence[WordLink], sentences: Remarks, used: Mask, encode: Encode | None
) -> list[WordLink]:
    """The links that give another name to a word that the expert used.

    Most join words that only go together, as "sound" does with "like" and "quality". Those would
    put every such verdict under Sound.
    """
    words = sentences.terms.vocabulary
    experts, nouns = set(compress(words, used)), set(compress(words, sentences.nouns >= NOUN))

    def holds(link: WordLink) -> bool:
        if encode is None:
            return {link.word_a, link.word_b} <= nouns
        first, second = encode([link.word_a, link.word_b])
        return bool(first @ second >= _SYNONYMOUS)

    touching = (link for link in links if {link.word_a, link.word_b} & experts)
    return [link for link in touching if link.pinned or holds(link)]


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
