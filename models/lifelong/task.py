"""What every topic model of reviews is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, owners
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.links import Check, Rules
from topicloom.models.lifelong import LONGEST_WORD
from topicloom.models.lifelong.evidence import MOST_SENTENCES, EarlierDomain, TopicWords
from topicloom.models.topics.result import top_indices

LISTED = 30  # words kept for each topic
LONGEST_SENTENCE = 40  # a longer one is cut up, so that its pairs stay few
FEWEST_WORDS, MOST_WORDS = 100, 20_000


@dataclass(frozen=True)
class Task:
    sentences: Corpus  # from `as_sentences`
    n_topics: int
    seed: int = 0
    earlier: Sequence[EarlierDomain] = ()  # the most alike first
    rules: Rules = field(default_factory=dict)


@dataclass(frozen=True)
class DomainTopics:
    vocabulary: tuple[str, ...]
    topic_word: Floats  # (topics, words); rows sum to 1
    shares: Floats  # of the domain's words, those that each topic accounts for
    checks: Sequence[Check] = ()

    @property
    def listed(self) -> Ints:
        """(topics, at most LISTED): each one's likeliest words, whatever the model."""
        return top_indices(self.topic_word, LISTED)

    def topic_words(self) -> TopicWords:
        return [
            [(self.vocabulary[word], float(weights[word])) for word in row]
            for row, weights in zip(self.listed, self.topic_word, strict=True)
        ]


TopicModel = Callable[[Task], DomainTopics]


def as_sentences(reviews: Corpus, keep: Sequence[str] = ()) -> Corpus:
    """Each sentence as a document, without empty ones or, text allowing, words seen once.

    Of a very large domain it is a sample, which bounds the time and memory of a fit.
    """
    counts = reviews.word_counts()
    kept = counts >= (2 if np.count_nonzero(counts >= 2) >= FEWEST_WORDS else 1)
    kept[np.argsort(-counts, kind="stable")[MOST_WORDS:]] = False
    wanted = set(keep)
    kept[[i for i, word in enumerate(reviews.vocabulary) if word in wanted and counts[i]]] = True
    text = reviews.keep_words(kept & (np.array(list(map(len, reviews.vocabulary))) <= LONGEST_WORD))
    place = np.arange(len(text.tokens)) - text.sentence_starts[owners(text.sentence_starts)]
    starts = np.append(np.flatnonzero(place % LONGEST_SENTENCE == 0), len(text.tokens))
    sentences = replace(text, sentence_starts=starts).by_sentence()
    if sentences.n_documents <= MOST_SENTENCES:
        return sentences
    drawn = np.random.default_rng(0).choice(sentences.n_documents, MOST_SENTENCES, replace=False)
    return sentences.select(np.sort(drawn)).compact()


def ruled_words(rules: Rules) -> list[str]:
    return sorted({word for _, *words in rules for word in words})
