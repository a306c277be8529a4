"""What a model must beat to be worth fitting."""

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.lda.estimator import fit_lda
from topicloom.models.opinions.published.method import Trained, published
from topicloom.models.opinions.published.mixtures import document_prior, read_tokens, score_tokens
from topicloom.models.opinions.published.paradigm import SEED_LISTS
from topicloom.models.opinions.published.sentences import SeededText, sum_runs
from topicloom.models.opinions.seeds import seeded_terms
from topicloom.models.opinions.types import OpinionInputs

_ALPHA = 0.1


def count_seeds(inputs: OpinionInputs) -> tuple[Floats, Floats]:
    """Positive less negative seeds: in each clause's sentence, and in each review."""
    terms = seeded_terms(inputs, SEED_LISTS[inputs.seed_list])
    corpus, sentences = terms.corpus, inputs.text.sentence_starts()
    signs = np.array([terms.sentiment.get(word, 0) for word in corpus.vocabulary], float)
    by_sentence = sum_runs(signs[corpus.tokens], corpus.sentence_starts[sentences])
    by_review = sum_runs(signs[corpus.tokens], corpus.token_starts)
    return np.repeat(by_sentence, np.diff(sentences)), by_review


def _train_lda(given: SeededText) -> Trained:
    """Plain LDA reads no seeds."""
    topics = fit_lda(given.sentences.corpus, given.n_aspects, alpha=_ALPHA, seed=given.seed)
    counts = topics.topic_word * topics.sizes[:, None]
    unsigned = np.arange(given.n_aspects), np.zeros(given.n_aspects, int)
    return Trained(counts, topics.topic_word, *unsigned, document_prior(_ALPHA))


LDA = published(_train_lda, read_tokens, score_tokens)
