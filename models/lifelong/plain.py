"""LDA without knowledge, with priors that suit sentences."""

from topicloom.models.lda.estimator import fit_lda
from topicloom.models.lifelong.params import PARAMS
from topicloom.models.lifelong.task import DomainTopics, Task


def plain_lda(task: Task) -> DomainTopics:
    fitted = fit_lda(
        task.sentences, task.n_topics, alpha=PARAMS.alpha, beta=PARAMS.plain_beta, seed=task.seed
    )
    shares = fitted.sizes / fitted.sizes.sum()
    return DomainTopics(fitted.vocabulary, fitted.topic_word, shares)
