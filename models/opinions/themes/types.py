"""What the theme model takes and gives, and its constants."""

from dataclasses import dataclass
from functools import cached_property

from topicloom.models.core.arrays import Floats, Ints, owners
from topicloom.models.text.review_text import ReviewText


@dataclass(frozen=True)
class Params:
    least_reviews: int = 3  # that must say a theme; fewer lets coincidences through
    least_growth: float = 0.13  # times the root of the reviews read, if that is more
    caution: float = 2  # times as many, for a theme that is added between fits
    least_uses: int = 2  # reviews with a wording, for it to join a theme that another leads
    lean: float = 0.35  # how far a wording must lean, from 0 for as any word does to 1 for always
    strong_lean: float = 0.48  # the same for a word, to make a complaint of a thing or a deed
    prior_uses: float = 3  # imagined uses that lean as usual; more keeps rare wordings out
    prior_term_uses: float = 15  # the same for a word that the lexicon does not know as a fault
    plain_lean: float = 0.7  # a word that leans this far is understood under no aspect: "freezes"
    lone_lean: float = 0.8  # a noun that leans this far is a complaint by itself, as "cockroach"
    told_of: float = 0.3  # and so is one that has a fault told of it in this share of its uses
    most_usual: float = 0.5  # a cap on the usual share, so that a flood of one fault still leans
    purity: float = 0.75  # of its uses that take any side, the share on its own
    low_rating: float = 0.75  # how much a neutral use counts as complaint, in a review of 1 or 2
    gradable: float = 0.12  # an adjective describes if this share of its uses follow "is" or "very"
    gradable_noun: float = 0.25  # the same for a word that is listed as a noun, such as "light"
    overlap: float = 0.5  # a theme is a mere echo of a larger one with this share of its clauses
    same: float = 0.82  # two phrases with this cosine are one theme
    alike: float = 0.66  # and so are two with this, if the words in which they differ are alike:
    alike_nouns: float = 0.6  # "screen" and "display" are, "room" and "bathroom" are not
    alike_words: float = 0.43  # "dirty" and "filthy" are, "ready" and "clean" are not
    usual_pair: float = 0.6  # a lone word joins the theme that has this share of its pairs
    tells_word: float = 0.3  # a phrase speaks for a lone word if it is said this much as often
    tells_thing: float = 0.1  # and a pair for a lone noun
    under_aspect: float = (
        0.25  # a theme is filed under an aspect that this share of its clauses has
    )
    placed: float = 0.45  # one like "won't charge" is dropped unless two aspects have this share
    usual: float = 0.55  # a label takes in a word that stands beside it this often
    most_wordings: int = 900  # weighed on each side; this bounds the encoder's work
    reviews_per_wording: int = 12  # and so does this, in a small domain
    most_themes: int = 100  # on each side, from one search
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
