"""The search for good topics: more are started than wanted, and the least useful are dropped.

Inference alone keeps the mistakes of its start: two stories in one topic, one story in two.
"""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.vectors import aligned_zeros, padded
from topicloom.models.lda.cvb0 import WHOLE, Resources, Shares, Update
from topicloom.models.lda.params import Params
from topicloom.models.topics.result import top_indices


def width_for(n_topics: int, params: Params) -> int:
    return padded(int(n_topics * params.spare))


def exploring(published: Update, params: Params) -> Update:
    """Long strides, smoother priors and leaving out a word's repeats let topics move fast."""
    alpha = max(published.alpha, params.exploring_alpha)
    return Update(alpha, max(published.beta, params.exploring_beta), stride=2, repeats_out=True)


def search(corpus: Corpus, n_topics: int, published: Update, resources: Resources) -> Shares:
    """A fit with `n_topics` live columns."""
    params = resources.params
    width, update = width_for(n_topics, params), exploring(published, params)
    by_word = aligned_zeros(len(corpus.vocabulary), width)
    fit = Shares(corpus, by_word, np.zeros(width, np.bool_), resources)
    columns, word_counts = np.arange(width), corpus.word_counts()
    entered = columns < 2 * n_topics
    weight = params.seed_weight * WHOLE * len(corpus.tokens) / n_topics

    def plant(vacant: Ints, updates: list[Update]) -> None:
        words, topics = _from_documents(corpus, vacant, resources)
        amounts = np.full(len(words), np.ceil(weight / params.seed_words), np.float32)
        fit.live[:] = entered
        fit.add(words, topics, amounts)
        for each in updates:
            fit.sweep(each)
        fit.add(words, topics, -amounts)

    plant(columns[entered], [Update(update.alpha, update.beta)])
    for heat in range(params.heats):
        if heat:
            plant(columns[entered & ~fit.live], [update, update])
        for _ in range(params.passes_to_grow):
            fit.sweep(update)
        # A few at a time: once one of two twins has gone, the other is worth keeping.
        for left in range(params.passes_to_drop, 0, -1):
            worth = np.where(fit.live, _worth(fit, word_counts, params), np.inf)
            surplus = int(fit.live.sum()) - n_topics
            fit.live[np.argsort(worth, kind="stable")[: -(-surplus // left)]] = False
            fit.sweep(update)
    fit.converge(update)
    return fit


def _from_documents(corpus: Corpus, topics: Ints, resources: Resources) -> tuple[Ints, Ints]:
    """Each topic starts as a sample of one document's words: those words, and their topics."""
    starts, random, n_words = corpus.token_starts, resources.random, resources.params.seed_words
    lengths = np.diff(starts)
    documents = np.resize(random.permutation(np.flatnonzero(lengths)), len(topics))
    places = starts[documents] + random.integers(lengths[documents], size=(n_words, len(topics)))
    words = corpus.tokens[places.ravel()]
    return words, np.tile(topics, n_words)


def _worth(fit: Shares, word_counts: Ints, params: Params) -> Floats:
    """A topic's tokens, each by how far its word is the topic's own; less if it has a twin."""
    rarity = (1 / np.maximum(word_counts, 1)).astype(np.float32)
    owned = np.einsum("wk,wk,w->k", fit.by_word, fit.by_word, rarity)
    common = np.maximum(fit.by_word[top_indices(-rarity[None], params.compared_words)[0]], 0)
    # Whole numbers sum exactly, so the overlaps do not depend on how BLAS splits the work.
    roots = np.rint(np.sqrt(common * (2**22 / (common.sum(axis=0) + 1))))
    larger = fit.live & (fit.sizes > fit.sizes[:, None])
    overlap = (roots.T @ roots * larger).max(axis=1) / 2**22
    worth: Floats = owned * np.clip((1 - overlap) / (1 - params.twins), 0, 1) ** params.twin_penalty
    return worth
