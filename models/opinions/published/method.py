"""A published method is three functions. This module makes an opinion model of them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, owners
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions.published.aspects import describe
from topicloom.models.opinions.published.sentences import SeededText, TermSentences
from topicloom.models.opinions.types import (
    NO_ASPECT,
    Aspect,
    ClauseLabels,
    OpinionFit,
    OpinionInputs,
    OpinionModel,
    Parameters,
    heaviest,
)
from topicloom.models.text.en.lexicon import lexicon_polarity
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import is_one_of, opinion_terms

SEED_COUNT = 5.0  # a seed's pseudo-count in its topics, as in HTSM
_FULL_SENTIMENT = 0.2


@dataclass(frozen=True)
class Trained:
    counts: Floats  # (topics, words): the tokens that describe each topic
    topic_word: Floats  # (topics, words): above 0, and rows sum to 1
    topic_aspects: Ints  # (topics,) or NO_ASPECT; seeded aspects keep their numbers
    topic_signs: Ints  # (topics,) 1, -1 or 0
    parameters: Parameters = field(default_factory=dict)  # whatever else reading needs
    transitions: Floats | None = None  # (topics, topics)
    sentiment_counts: Floats | None = None  # (aspects, words): sentiment words with no polarity
    read_sections: bool = False  # pros and cons told its sentiments apart


@dataclass(frozen=True)
class TopicShares:
    """What a method infers of some reviews, with its topics held fixed."""

    topics: Floats  # (sentences, topics) posteriors
    mixes: Floats  # (reviews, topics): theta
    review_polarity: Floats  # (reviews,) from -1 to 1


@dataclass(frozen=True)
class PublishedMethod:
    train: Callable[[SeededText], Trained]
    read: Callable[[Parameters, TermSentences], TopicShares]
    score: Callable[[Parameters, TermSentences, Floats], Floats]  # log chances, given the mixes

    def fit(self, inputs: OpinionInputs) -> OpinionFit:
        given = SeededText.of(inputs)
        vocabulary = given.sentences.corpus.vocabulary
        parameters: dict[str, np.ndarray] = {"vocabulary": np.array(vocabulary, str)}
        if not vocabulary:
            return OpinionFit(_unlabelled(inputs.text), (), parameters)
        trained = self.train(given)
        signs = given.word_signs
        # With no seed in the text, which sentiment came out as the positive one is chance.
        polarities = trained.topic_signs * (signs.any() or trained.read_sections)
        parameters |= {
            **trained.parameters,
            "topic_word": trained.topic_word.astype(np.float32),
            "topic_signs": trained.topic_signs,
            "topic_polarities": polarities,
            "word_signs": signs,
            "word_polarity": np.where(signs != 0, signs, lexicon_polarity(vocabulary)),
        }
        read = self.read(parameters, given.sentences)
        found = _aspects_in_use(given, trained, read)
        parameters["members"] = members = trained.topic_aspects[:, None] == found
        moves = None if trained.transitions is None else members.T @ trained.transitions @ members
        aspects = tuple(_aspect(given, trained, polarities, aspect) for aspect in found.tolist())
        return OpinionFit(_labels(parameters, given.sentences, read), aspects, parameters, moves)

    def label(self, parameters: Parameters, text: ReviewText) -> ClauseLabels:
        if not len(parameters["vocabulary"]):
            return _unlabelled(text)
        sentences = TermSentences.of(text, _terms(parameters, text))
        return _labels(parameters, sentences, self.read(parameters, sentences))

    def perplexity(
        self, parameters: Parameters, text: ReviewText, words: Collection[str]
    ) -> tuple[float, float] | None:
        """Of these words: by completion, and with each review's mix fitted to all of the review.

        Completion scores each review's second half under the mix of its first.
        """
        terms = _terms(parameters, text)
        sentences = TermSentences.of(text, terms.keep_tokens(is_one_of(terms, words)))
        if not sentences.corpus.n_sentences:
            return None
        early = sentences.first_halves()

        def measure(known: TermSentences, scored: np.ndarray) -> float:
            logs = self.score(parameters, sentences, self.read(parameters, known).mixes)
            return float(np.exp(-logs[scored].sum() / sentences.lengths[scored].sum()))

        return measure(sentences.keep(early), ~early), measure(sentences, np.ones_like(early))


@dataclass(frozen=True)
class PublishedModel(OpinionModel):
    method: PublishedMethod


def published(
    train: Callable[[SeededText], Trained],
    read: Callable[[Parameters, TermSentences], TopicShares],
    score: Callable[[Parameters, TermSentences, Floats], Floats],
) -> PublishedModel:
    method = PublishedMethod(train, read, score)
    return PublishedModel(method.fit, method.label, method)


def net_polarity(shares: Floats, signs: Ints) -> Floats:
    """Per row of (n, topics): positive less negative. Neutral dilutes only if it is nearly all."""
    return np.asarray(shares @ signs / np.maximum(shares @ np.abs(signs), _FULL_SENTIMENT))


def _terms(parameters: Parameters, text: ReviewText) -> Corpus:
    vocabulary = parameters["vocabulary"].tolist()
    return opinion_terms(text, vocabulary).onto(vocabulary)


def _aspects_in_use(given: SeededText, trained: Trained, read: TopicShares) -> Ints:
    """The seeded aspects, then the others that have words and win a sentence."""
    candidates = np.unique(trained.topic_aspects[trained.topic_aspects != NO_ASPECT])
    members = trained.topic_aspects[:, None] == candidates
    winners = candidates[(read.topics @ members).argmax(axis=1)]
    worded = trained.topic_aspects[trained.counts.any(axis=1)]
    return np.union1d(np.arange(len(given.names)), np.intersect1d(winners, worded))


def _aspect(given: SeededText, trained: Trained, polarities: Ints, number: int) -> Aspect:
    aspect = describe(given, number, trained.counts, trained.topic_aspects, polarities)
    if trained.sentiment_counts is not None:
        counts = trained.sentiment_counts[number]
        words = heaviest(given.sentences.corpus.vocabulary, counts / (counts.sum() or 1))
        aspect = replace(aspect, praise=(), complaint=(), sentiment=words)
    if number < len(given.names):
        return replace(
            aspect,
            title=None,
            name=given.names[number],
            from_knowledge=given.from_knowledge[number],
        )
    return aspect


def _unlabelled(text: ReviewText) -> ClauseLabels:
    n = len(text.clauses)
    return ClauseLabels(np.full(n, NO_ASPECT), np.zeros(n), np.zeros(n), np.zeros(len(text.texts)))


def _labels(parameters: Parameters, sentences: TermSentences, read: TopicShares) -> ClauseLabels:
    """A model with no sentiments of its own counts the seeds and the lexicon's words."""
    signs, by_review = parameters["topic_polarities"], read.review_polarity
    polarity = net_polarity(read.topics, signs)
    if not signs.any():
        scores = sentences.counts @ parameters["word_polarity"]
        polarity, by_review = np.tanh(scores), np.tanh(sentences.sum_by_review(scores) / 2)
    whole = owners(sentences.text.sentence_starts())
    clauses = np.isin(whole, sentences.places)
    rows = np.searchsorted(sentences.places, whole[clauses])
    labels = _unlabelled(sentences.text)
    shares = read.topics @ parameters["members"]
    if shares.size:
        labels.aspects[clauses] = shares.argmax(axis=1)[rows]
        labels.confidence[clauses] = _tidy(shares.max(axis=1))[rows]
    labels.polarity[clauses] = _tidy(polarity)[rows]
    labels.review_polarity[:] = _tidy(by_review)
    return labels


def _tidy(values: Floats) -> Floats:
    """Rounding error must not turn a tie into a verdict, or a certainty into more than 1."""
    return np.round(values, 9)
