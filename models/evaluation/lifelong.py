"""How good a domain's topics are, beside controls that show what each measure rewards."""

import numpy as np

from topicloom.models.core.corpus import Corpus
from topicloom.models.evaluation.lifelong_results import TopicScores
from topicloom.models.lifelong.task import DomainTopics, Task
from topicloom.models.topics.quality import diversity, npmi, perplexity, umass

JUDGED = 10  # words of each topic
ALPHAS = (0.1, 0.3, 1.0)  # the models assume different priors, so each is scored at its best


def scores(fitted: DomainTopics, task: Task, unseen: Corpus) -> TopicScores:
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
    shape, shares = (task.n_topics, len(counts)), np.full(task.n_topics, 1 / task.n_topics)
    weights = {
        "random words": rng.uniform(1, 1 + 1e-6, shape),
        "frequent words": np.ones(shape) * counts,
    }
    return {
        name: DomainTopics(task.sentences.vocabulary, rows / rows.sum(1, keepdims=True), shares)
        for name, rows in weights.items()
    }
