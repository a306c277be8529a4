"""LDA without knowledge, with priors that suit sentences."""

from topicloom.models.lda.estimator import fit_lda
from topicloom.models.lifelong.task import LISTED, DomainTopics, Task
from topicloom.models.topics.result import top_indices

ALPHA, BETA = 0.3, 0.05


def plain_lda(task: Task) -> DomainTopics:
    fitted = fit_lda(task.sentences, task.n_topics, alpha=ALPHA, beta=BETA, seed=task.seed)
    listed = top_indices(fitted.topic_word, LISTED)
    shares = fitted.sizes / fitted.sizes.sum()
    return DomainTopics(fitted.vocabulary, fitted.topic_word, shares, listed)
