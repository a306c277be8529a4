"""The features of HTSM's two switches, for the boundary before each sentence."""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.opinions.published.sentences import TermSentences, sum_runs
from topicloom.models.text.en.grammar import NEGATORS
from topicloom.models.text.en.lexicon import lexicon_polarity
from topicloom.models.text.en.tags import word_tags

_OPEN_CLASSES = ("NN", "JJ", "VB", "RB")


def switch_features(sentences: TermSentences, word_signs: Ints) -> tuple[Floats, Floats]:
    """A row per sentence, for the aspect switch and the sentiment switch.

    The row of a review's first sentence is never used.
    """
    corpus, counts, lengths = sentences.corpus, sentences.counts, sentences.lengths
    before = np.maximum(np.arange(corpus.n_sentences) - 1, 0)
    review_lengths = np.diff(corpus.document_starts)[sentences.reviews]
    is_last = sentences.positions == review_lengths - 1

    def trend(values: Floats) -> Floats:
        """Whether the next boundary's value is higher or lower than this one's."""
        return np.where(is_last, 0, np.sign(np.round(np.roll(values, -1) - values, 12)))

    def changes(values: np.ndarray) -> Ints:
        return np.where(values != values[before], 1, -1)

    norms = np.sqrt((counts * counts).sum(axis=1))
    cosines = (counts * counts[before]).sum(axis=1) / (norms * norms[before])
    scores = np.sign(counts @ lexicon_polarity(corpus.vocabulary))
    classes, negated = _grammar(sentences)
    bias = np.ones(corpus.n_sentences)
    aspect = [
        bias,
        cosines,
        (lengths[before] - lengths) / np.maximum(lengths[before], lengths),
        sentences.positions / review_lengths,
        trend(cosines),
    ]
    sentiment = [
        bias,
        cosines,
        -scores * scores[before],
        changes(np.sign(counts @ word_signs)),
        trend(cosines),
        trend(np.sum(classes[before] * np.log(classes[before] / classes), axis=1)),
        changes(negated),
    ]
    return np.column_stack(aspect), np.column_stack(sentiment)


def _grammar(sentences: TermSentences) -> tuple[Floats, np.ndarray]:
    """Smoothed shares of nouns, adjectives, verbs and adverbs; and whether there is a negator."""
    words = sentences.text.whole_sentences(sentences.text.words)
    tags = np.array([tag[:2] for tag in word_tags(words.vocabulary)], str)
    negators = np.array([word in NEGATORS for word in words.vocabulary], bool)
    marks = np.column_stack([tags[:, None] == np.array(_OPEN_CLASSES), negators])
    counts = sum_runs(marks[words.tokens], words.sentence_starts)[sentences.places]
    classes = counts[:, :-1] + 0.5
    return classes / classes.sum(axis=1, keepdims=True), counts[:, -1] > 0
