"""What one domain has to teach: counts and topics, found without any knowledge."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, owners, starts_of
from topicloom.models.core.corpus import Corpus

MOST_WORDS = 1000
MOST_SENTENCES = 60_000  # that a fit reads; every count then fits in COUNT
COUNT = np.dtype("<u2")
PROFILE = np.dtype([("word", "<u4"), ("root", "<f4")])
PROFILE_WORDS = 400
# A fit reads only the most alike domains, so its cost does not grow with the knowledge base.
MOST_SOURCES, MOST_WITH_PAIRS = 50, 24

TopicWords = Sequence[Sequence[tuple[str, float]]]


@dataclass(frozen=True)
class Evidence:
    n_reviews: int
    n_sentences: int
    topics: TopicWords  # plain LDA's likeliest words, with their probabilities
    words: Sequence[str]  # the commonest, in order of spelling
    frequencies: Ints  # the sentences that hold each word
    links: Ints  # rows of (word, later word, topic): they share it, and often a sentence
    pairs: Ints  # rows of (word, later word, sentences that hold both)


@dataclass(frozen=True)
class EarlierDomain:
    """An earlier domain, as a new one sees it."""

    name: str
    likeness: float
    evidence: Evidence


def profile_of(words: Sequence[str], frequencies: Ints) -> np.ndarray:
    """A small sketch of a vocabulary: hashed words, with the square roots of their shares."""
    commonest = np.argsort(-frequencies.astype(np.int64), kind="stable")[:PROFILE_WORDS]
    profile = np.zeros(len(commonest), PROFILE)
    profile["word"] = [zlib.crc32(words[i].encode()) for i in commonest]
    profile["root"] = np.sqrt(frequencies[commonest] / max(frequencies[commonest].sum(), 1))
    return np.sort(profile, order="word")


def likenesses(profile: np.ndarray, others: Sequence[np.ndarray]) -> Floats:
    """Bhattacharyya coefficients: 1 for the same words in the same shares, 0 for none in common."""
    if not len(profile) or not others:
        return np.zeros(len(others))
    theirs = np.frombuffer(b"".join(other.tobytes() for other in others), PROFILE)
    ours = profile[np.searchsorted(profile["word"], theirs["word"]) % len(profile)]
    products = np.where(ours["word"] == theirs["word"], ours["root"] * theirs["root"], 0)
    whose = owners(starts_of([len(other) for other in others]))
    return np.bincount(whose, products, len(others)).astype(np.float64).round(4)


def nearest(reviews: Corpus, profiles: Mapping[str, np.ndarray]) -> list[tuple[str, float, bool]]:
    """The most alike first: each one's name, its likeness, and whether its pairs are wanted."""
    own, names = profile_of(reviews.vocabulary, reviews.word_counts()), list(profiles)
    alike = likenesses(own, list(profiles.values()))
    order = [i for i in np.argsort(-alike, kind="stable")[:MOST_SOURCES] if alike[i] > 0]
    return [(names[i], float(alike[i]), place < MOST_WITH_PAIRS) for place, i in enumerate(order)]


def most_alike(
    reviews: Corpus, profiles: Mapping[str, np.ndarray], known: Mapping[str, Evidence]
) -> list[EarlierDomain]:
    return [
        EarlierDomain(
            name, likeness, replace(known[name], pairs=known[name].pairs[: None if near else 0])
        )
        for name, likeness, near in nearest(reviews, profiles)
    ]
