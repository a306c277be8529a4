"""How good a domain's topics are, beside controls that show what each measure rewards."""

from collections.abc import Sequence

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.lifelong.task import LISTED, DomainTopics, Task
from topicloom.models.topics.quality import diversity, npmi, perplexity, umass

JUDGED = 10  # words of each topic
ALPHAS = (0.1, 0.3, 1.0)  # the models assume different priors, so each is scored at its best


def scores(fitted: DomainTopics, task: Task, unseen: Corpus) -> dict[str, float | None]:
    """UMass is of 30 words on the fitted sentences; the others are of `unseen` sentences."""
    held_out = unseen.onto(fitted.vocabulary)
    listed = [[word for word, _ in topic] for topic in fitted.topic_words()]
    leading = [words[:JUDGED] for words in listed]
    perplexities = [perplexity(fitted.topic_word, held_out, alpha) for alpha in ALPHAS]
    return {
        "umass": float(umass(listed, task.sentences).mean()),
        "npmi": float(npmi(leading, held_out).mean()),
        "diversity": diversity(leading),
        "perplexity": min(filter(None, perplexities), default=None),
    }


def controls(task: Task) -> dict[str, DomainTopics]:
    """Topics that have learned nothing: words at random, and the most frequent ones every time."""
    counts, rng = task.sentences.word_counts(), np.random.default_rng(task.seed)

    def alike(weights: Ints, listed: Sequence[Ints]) -> DomainTopics:
        topic_word = np.tile(weights / weights.sum(), (task.n_topics, 1))
        shares = np.full(task.n_topics, 1 / task.n_topics)
        words = np.array([row[:LISTED] for row in listed])
        return DomainTopics(task.sentences.vocabulary, topic_word, shares, words)

    at_random = [rng.permutation(len(counts)) for _ in range(task.n_topics)]
    return {
        "random words": alike(np.ones_like(counts), at_random),
        "frequent words": alike(counts, [np.argsort(-counts, kind="stable")] * task.n_topics),
    }
