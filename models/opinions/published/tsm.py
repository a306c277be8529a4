"""TSM (Mei et al. 2007): neutral aspects share one positive and one negative distribution.

A document's shares of an aspect's positive words enter the likelihood only through their sum
over aspects, and likewise the negative. So the model is PLSA with two more topics.
"""

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.core.plsa import BackgroundModel, Priors, fit_plsa, fold_in
from topicloom.models.opinions.published.method import TopicShares, Trained, net_polarity, published
from topicloom.models.opinions.published.mixtures import score_tokens
from topicloom.models.opinions.published.sentences import SeededText, TermSentences, shares_of
from topicloom.models.opinions.types import NO_ASPECT, Parameters

_BACKGROUND_SHARE = 0.5
_PRIOR_SHARE = 0.01  # of the corpus's tokens
_STEPS = 200


def _train(given: SeededText) -> Trained:
    """The topics are the seeded aspects, the sentiments, the other aspects and the background."""
    corpus, n_seeded = given.sentences.corpus, len(given.names)
    signs = [sign for sign in (1, -1) if sign in given.word_signs]
    seeds = [*given.aspect_seeds.T[:n_seeded], *(given.word_signs == sign for sign in signs)]
    priors = Priors(np.array(seeds), _PRIOR_SHARE * len(corpus.tokens)) if seeds else None
    common = BackgroundModel(corpus.word_counts() / len(corpus.tokens), _BACKGROUND_SHARE)
    n_topics = given.n_aspects + len(signs)
    fit = fit_plsa(
        corpus.counts(),
        n_topics,
        seed=given.seed,
        background=common,
        priors=priors,
        max_steps=_STEPS,
    )
    words = np.vstack([fit.topic_word, common.words])
    aspects = np.insert(np.arange(given.n_aspects), n_seeded, [NO_ASPECT] * len(signs))
    topic_signs = np.insert(np.zeros(given.n_aspects + 1, int), n_seeded, signs)
    counts = words * np.append(fit.mass, 0)[:, None]
    return Trained(counts, np.maximum(words, 1e-30), np.append(aspects, NO_ASPECT), topic_signs)


def _read(parameters: Parameters, sentences: TermSentences) -> TopicShares:
    words, signs = parameters["topic_word"].astype(float), parameters["topic_signs"]
    common = BackgroundModel(words[-1], _BACKGROUND_SHARE)
    topical = fold_in(sentences.corpus.counts(), words[:-1], common)
    mixes = np.pad(topical * (1 - common.share), ((0, 0), (0, 1)), constant_values=common.share)
    expected = _expected_tokens(words, sentences, mixes)
    expected[:, -1] = 0
    worded = np.diff(sentences.corpus.document_starts) > 0
    return TopicShares(shares_of(expected), mixes, net_polarity(mixes, signs) * worded)


def _expected_tokens(words: Floats, sentences: TermSentences, mixes: Floats) -> Floats:
    """(sentences, topics)."""
    ratios = sentences.counts.tocoo(copy=True)
    reviews = sentences.reviews[ratios.row]
    pairs = zip(mixes.T, words, strict=True)
    ratios.data /= sum(shares[reviews] * chances[ratios.col] for shares, chances in pairs)
    return np.asarray(ratios @ words.T * mixes[sentences.reviews])


TSM = published(_train, _read, score_tokens)
