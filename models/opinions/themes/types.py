"""What the theme model takes and gives, and its constants."""

from dataclasses import dataclass
from functools import cached_property

from topicloom.models.core.arrays import Floats, Ints, owners
from topicloom.models.text.review_text import ReviewText


@dataclass(frozen=True)
class Params:
    least_reviews: int = 4  # that must say a theme; fewer lets coincidences through
    least_share: float = 0.001  # of the reviews read, if that is more
    caution: float = 2.5  # times as many, for a theme that is added between fits
    least_uses: int = 2  # reviews with a wording, for it to join a theme that another leads
    lean: float = 0.55  # of a wording's uses without a verdict word, the share on its side
    strong_lean: float = 0.7  # the same for a lone word or a run of nouns, which says less
    purity: float = 0.75  # of its uses that take any side, the share on its own
    low_rating: float = 0.6  # how much a neutral use counts as complaint, in a review of 1 or 2
    gradable: float = 0.12  # an adjective describes if this share of its uses follow "is" or "very"
    overlap: float = 0.5  # a wording is an echo of a theme that has this share of its clauses
    same: float = 0.82  # two phrases with this cosine are one theme
    alike: float = 0.66  # and so are two with this, if the words in which they differ are alike:
    alike_nouns: float = 0.6  # "screen" and "display" are, "room" and "bathroom" are not
    alike_words: float = 0.43  # "dirty" and "filthy" are, "ready" and "clean" are not
    common_enough: float = (
        0.15  # a pair labels a lone word's theme if it is said this much as often
    )
    under_aspect: float = 0.4  # a theme is filed under an aspect that this share of its clauses has
    usual: float = 0.55  # a label takes in a word that stands beside it this often
    most_wordings: int = 400  # weighed on each side; this bounds the encoder's work
    reviews_per_wording: int = 12  # and so does this, in a small domain
    most_themes: int = 60  # on each side, from one search
    same_theme: float = 0.4  # it keeps an earlier theme's id if they share this much of their uses


PARAMS = Params()


@dataclass(frozen=True)
class Theme:
    label: str
    side: int  # 1 for praise, -1 for complaint
    aspect: int  # that most of its clauses mention, or NO_ASPECT
    wordings: tuple[str, ...]  # the commonest first
    id: int | None = None  # None until it is stored


@dataclass(frozen=True)
class ReadReviews:
    """Some reviews, as their domain's opinion model read them."""

    text: ReviewText
    ratings: Floats  # per review; NaN where there is none
    aspects: Ints  # (clauses, 3): those that each mentions, then NO_ASPECT
    sides: Ints  # per clause

    @cached_property
    def reviews(self) -> Ints:
        """Per clause."""
        return owners(self.text.words.document_starts)
