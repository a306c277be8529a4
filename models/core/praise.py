"""Counts of mentions, and the one definition of liked and disliked. Needs no NumPy."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

PLEASES = 0.75  # the share of praise from which an aspect is liked: three praises to a complaint
LEAST_REVIEWS = 20  # with fewer, there is no best, no worst and no advice
LEAST_OPINIONS = 5  # of an aspect, to call it liked or disliked
LEAST_VOICES = 3  # reviews that it must come from
RARE = 0.02  # an aspect with fewer opinions than this for each review is neither best nor worst


class MentionCounts(NamedTuple):
    """Of one aspect, in some reviews."""

    mentions: int = 0
    positive: int = 0
    negative: int = 0
    reviews: int = 0  # that mention it
    complaining: int = 0  # reviews with a negative mention of it

    @property
    def opinions(self) -> int:
        return self.positive + self.negative

    @property
    def share(self) -> float | None:
        """Of praise, among the mentions that take a side."""
        return self.positive / self.opinions if self.opinions else None

    @property
    def satisfaction(self) -> float | None:
        """The same share, on a scale from -1 to 1."""
        return (self.positive - self.negative) / self.opinions if self.opinions else None

    @property
    def liked(self) -> bool:
        enough = self.opinions >= LEAST_OPINIONS and self.reviews >= LEAST_VOICES
        return enough and self.positive >= PLEASES * self.opinions

    @property
    def disliked(self) -> bool:
        enough = self.opinions >= LEAST_OPINIONS and self.complaining >= LEAST_VOICES
        return enough and self.positive < PLEASES * self.opinions


def total(counts: Iterable[MentionCounts]) -> MentionCounts:
    return MentionCounts(*map(sum, zip(*counts, strict=True)))


def best_and_worst(
    aspects: Mapping[str, MentionCounts], n_reviews: int
) -> tuple[str | None, str | None]:
    """The liked aspect with the highest share of praise, and the disliked one with the lowest.

    >>> lid, jar = MentionCounts(17, 0, 17, 17, 17), MentionCounts(9, 4, 5, 9, 5)
    >>> best_and_worst({"lid": lid, "jar": jar}, 30)
    (None, 'lid')
    """
    if n_reviews < LEAST_REVIEWS:
        return None, None
    common = [(name, c) for name, c in aspects.items() if c.opinions >= RARE * n_reviews]
    liked = [(-c.positive / c.opinions, -c.opinions, name) for name, c in common if c.liked]
    disliked = [(c.positive / c.opinions, -c.opinions, name) for name, c in common if c.disliked]
    return min(liked)[2] if liked else None, min(disliked)[2] if disliked else None


def too_few(n_reviews: int) -> str | None:
    """What to say in place of advice."""
    if n_reviews >= LEAST_REVIEWS:
        return None
    return f"Too few reviews to tell: {n_reviews}, where a verdict or advice takes {LEAST_REVIEWS}."
