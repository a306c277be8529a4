"""The constants of the default matcher. A pair of numbers is for a word and for a word pair."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    prior_reviews: int = 200  # before any is read, a word is taken to be in one of this many
    stop_word_rate: float = 0.3  # and a stop word in this share of them
    least_generic: float = 0.05  # share of a term's uses that are never put down to its objects
    name_rate: float = 0.1  # assumed chance that a review mentions a word of its object's name
    attribute_rate: float = 0.03  # likewise of its attributes
    pair_rate: float = 0.4  # a pair's assumed chance, as a share of a word's
    mention_strength: int = 5  # attributed reviews that outweigh those assumptions
    long_list: int = 2000  # a weak term of more objects than this costs time and is dropped
    least_text: float = 2.0  # nats; so that no review holds the whole name of a place called "Food"
    own_share: tuple[float, float] = (0.05, 0.015)  # assumed share of uses that an object explains
    own_strength: int = 4  # uses that outweigh that
    least_odds: float = 0.5  # learned log odds below this are dropped, which keeps the index small
    common_rate: float = 0.05  # a word in this share of reviews is no part of an object's profile

    hopeless: float = 0.15  # an object below this share of the best one's score is not nominated
    described_weights: tuple[float, ...] = (0.5, 0.3, 0.1, 0.1)  # in nominating: name, attributes
    learned_weights: tuple[float, float] = (0.6, 0.15)  # likewise, divided by the review's length

    prior_strength: float = 5.0  # trials that outweigh the assumed coefficients
    folds: int = 8  # more let each trial's index see more reviews, and cost an index each
    max_trials: int = 3500  # held-out reviews that the coefficients are fitted on
    # Reviews without an item are often about what nobody has reviewed, or the catalogue lacks.
    # Attributed reviews seldom are, so up to these shares of the trials are made so.
    unreviewed: float = 0.1
    unlisted: float = 0.05


PARAMS = Params()
