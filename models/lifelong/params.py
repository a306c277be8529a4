"""The constants of Weave, the default, and of the evidence that it reads."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    alpha: float = 0.3  # a sentence's prior over topics; low, as it is about one or two
    plain_beta: float = 0.05  # a topic's prior over words, without knowledge
    beta: float = 0.03  # and beside the prior that knowledge gives
    passes: int = 12  # of CVB0 under that prior

    noise_edge: float = 2.3  # in quartiles of the spectrum: each eigenvalue past it adds a topic
    spectrum_words: int = 300  # the commonest words, whose pairs give that spectrum
    fewest_topics: int = 5
    most_topics: int = 30
    words_per_topic: int = 5  # a smaller vocabulary gets fewer topics

    link_words: int = 20  # of a topic, among which it gives must-links
    link_sentences: int = 3  # that must hold both words
    must_lift: float = 2.0  # the least ratio of shared sentences to chance for a must-link
    cannot_lift: float = 0.6  # the most for a cannot-link
    apart_domains: int = 2  # that must lead different topics with a cannot-link's words
    apart_odds: int = 4  # of those to the domains that lead one topic with both
    most_must_links: int = 1500  # offered to a domain
    most_cannot_links: int = 500

    alike: float = 0.5  # the likeness at which an earlier domain counts in full
    likeness_power: float = 4  # how fast one that is less alike loses weight
    likeness_cap: float = 1.2  # so that a near twin cannot drown the rest
    full_sentences: int = 10_000  # a larger domain counts as one of this size
    least_trust: float = 0.1  # earlier domains that are less alike do not shape the topics

    prior_sentences: float = 2.0  # the weight of a pair's prior, as sentences that hold both
    promotion: float = 1.5  # multiplies an accepted must-link's prior; divides a cannot-link's
    kindred: float = 2.5  # log prior gained by a pair for each unit of cosine of its contexts
    refuted: float = 0.05  # a score under which a link is wrong here, and not just unproven
    borrowed: float = 0.5  # earlier domains' weight in a rare word's frequency
    few_sentences: int = 10  # at which that weight halves
    unknown_share: float = 0.3  # of its frequency, what a word keeps that they never use
    prior_share: float = 1.5  # the topics' prior in tokens, to the text's own
    most_prior: int = 8000  # and in all

    self_pairs: float = 0.06  # each word also pairs with itself, which draws it into fewer topics
    spare: int = 3  # EM cannot join two topics and split a third, so it starts with so many times
    first_steps: int = 15  # of EM, before the spare topics are merged
    last_steps: int = 40
    start_smoothing: float = 0.3  # of the mean topic, since a step only ever scales a chance


PARAMS = Params()
