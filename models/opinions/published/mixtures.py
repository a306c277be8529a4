"""Reading reviews under fixed topics, for the models in which order does not matter."""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, owners
from topicloom.models.core.jit import kernel
from topicloom.models.opinions.published.method import TopicShares
from topicloom.models.opinions.published.sentences import TermSentences, shares_of, sum_runs
from topicloom.models.opinions.types import Parameters

_PASSES = 10


def document_prior(alpha: float, gamma: float = 1.0) -> dict[str, np.ndarray]:
    """The parameters that reading needs."""
    return {"alpha": np.array(alpha), "gamma": np.array(gamma)}


def read_sentences(parameters: Parameters, sentences: TermSentences) -> TopicShares:
    """One topic a sentence."""
    return read_chances(parameters, sentences, _log_chances(parameters, sentences))


def read_chances(parameters: Parameters, sentences: TermSentences, logs: Floats) -> TopicShares:
    """The same, given each sentence's log chance under each topic."""
    chances = np.exp(logs - logs.max(axis=1, keepdims=True))
    items = np.arange(len(chances) + 1)
    return _read_items(parameters, chances, items[:-1], items, sentences.corpus.document_starts)


def read_tokens(parameters: Parameters, sentences: TermSentences) -> TopicShares:
    """One topic a token."""
    corpus = sentences.corpus
    text = corpus.tokens, corpus.sentence_starts, corpus.document_starts
    return _read_items(parameters, parameters["topic_word"].T, *text)


def _read_items(
    parameters: Parameters, chances: Floats, rows: Ints, item_starts: Ints, document_starts: Ints
) -> TopicShares:
    """Items, which are sentences or tokens, each take a topic; `rows` finds their `chances`."""
    n_sentiments = 2 if parameters["topic_signs"].any() else 1
    alpha, gamma = float(parameters["alpha"]), float(parameters["gamma"])
    counts = np.zeros((len(item_starts) - 1, chances.shape[1]))
    text = rows.astype(np.int64), item_starts, document_starts
    _share_out(np.ascontiguousarray(chances, float), *text, n_sentiments, alpha, gamma, counts)
    totals = sum_runs(counts, document_starts)
    halves = totals.reshape(len(totals), n_sentiments, chances.shape[1] // n_sentiments)
    sentiments = shares_of(halves.sum(axis=2) + gamma)
    mixes = (sentiments[..., None] * shares_of(halves + alpha)).reshape(totals.shape)
    return TopicShares(shares_of(counts), mixes, mixes @ parameters["topic_signs"])


def score_sentences(parameters: Parameters, sentences: TermSentences, mixes: Floats) -> Floats:
    logs = _log_chances(parameters, sentences) + np.log(mixes)[sentences.reviews]
    return np.asarray(np.logaddexp.reduce(logs, axis=1))


def score_tokens(parameters: Parameters, sentences: TermSentences, mixes: Floats) -> Floats:
    corpus = sentences.corpus
    reviews, chances = owners(corpus.token_starts), np.zeros(len(corpus.tokens))
    for shares, words in zip(mixes.T, parameters["topic_word"], strict=True):
        chances += shares[reviews] * words[corpus.tokens]
    return sum_runs(np.log(chances), corpus.sentence_starts)


def _log_chances(parameters: Parameters, sentences: TermSentences) -> Floats:
    return np.asarray(sentences.counts @ np.log(parameters["topic_word"].T, dtype=float))


@kernel
def _share_out(
    chances: Floats,
    rows: Ints,
    item_starts: Ints,
    document_starts: Ints,
    n_sentiments: int,
    alpha: float,
    gamma: float,
    counts: Floats,
) -> None:
    """The Gibbs conditional with expected counts for drawn ones (CVB0), summed by sentence."""
    n_topics = chances.shape[1]
    n_aspects = n_topics // n_sentiments
    for document in range(len(document_starts) - 1):
        first = item_starts[document_starts[document]]
        shares = np.zeros((item_starts[document_starts[document + 1]] - first, n_topics))
        totals = np.zeros(n_topics)
        for _ in range(_PASSES):
            for item in range(len(shares)):
                row, whole = rows[first + item], 0.0
                for half in range(0, n_topics, n_aspects):
                    in_half = 0.0
                    for k in range(half, half + n_aspects):
                        totals[k] -= shares[item, k]
                        in_half += totals[k]
                    scale = (in_half + gamma) / (in_half + n_aspects * alpha)
                    for k in range(half, half + n_aspects):
                        shares[item, k] = scale * (totals[k] + alpha) * chances[row, k]
                        whole += shares[item, k]
                for k in range(n_topics):
                    shares[item, k] /= whole
                    totals[k] += shares[item, k]
        for sentence in range(document_starts[document], document_starts[document + 1]):
            for item in range(item_starts[sentence] - first, item_starts[sentence + 1] - first):
                for k in range(n_topics):
                    counts[sentence, k] += shares[item, k]
