"""The constants of the default model's aspects. `benchmarks/aspects.py` scores changes to them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    """Likeness is the cosine of two terms' vectors. Weight is in reviews that judge a term."""

    # What a fit reads
    most_clauses: int = 60_000  # from which aspects are learned; the rest are only labelled
    most_vectors: int = 1500  # terms that get one
    most_senses: int = 100  # terms that the encoder also reads beside the domain's name
    most_compounds: int = 200  # such as "battery life"
    compound: float = 0.1  # two nouns are one term if this share of the rarer's uses has both
    qualified: float = 0.3  # an adjective and a noun, if this share of the noun's uses has both

    # What can be an aspect
    after_opinion: float = 0.5  # the weight of "great X", where "the X is" has 1
    per_use: float = 0.04  # the weight of any other use of a judged noun
    judged_share: float = 0.1  # a noun, or a group, that is judged in fewer of its uses is suspect
    per_proposed_use: float = 0.16  # the weight of a use of a seed, or of a word like "sturdy"
    pointed_at: float = 0.4  # "this X" over "the X" from which X is the thing reviewed
    had: float = 0.12  # the same for "this X" and "my X" together, if X is
    like_the_thing: float = 0.45  # this like the thing
    owned: float = 0.5  # "my X" over "the X" from which X is the reviewer's own
    bought: float = 0.06  # the share of its uses in "bought an X" that marks a product
    capitalised: float = 0.55  # the share of capitals within sentences that marks a name
    general: float = 0.45  # the part of a word's vector that marks a general verdict
    picked: float = 0.025  # the share in "ordered the X" that marks a kind, as sushi is of food
    feature: float = 0.4  # the `thingness` above which a mixed domain doubts a noun
    doubted: float = 5.0  # the log of how many times more weight it needs, per unit of doubt

    # Vectors
    context: float = 0.7  # coefficient of a term's context, beside the encoder's vector of it
    context_alone: float = 2.0  # the same, beside the bare term, when there is no encoder
    by_chance: float = 0.8  # standard deviations of co-occurrence that say nothing
    sense: float = 0.65  # coefficient of its vector beside the domain's name
    neighbours: int = 15  # nouns nearest to a term, which say what kind of thing it is
    neighbourhood: float = 0.5  # their coefficient

    # Grouping
    most_candidates: int = 150  # judged nouns that are grouped
    peers: float = 0.76  # two groups of a size are one aspect from this likeness
    per_halving: float = 0.07  # less this much for each halving of the smaller's size,
    joins: float = 0.6  # down to this for a noun to define an aspect,
    unrelated: float = 0.45  # and to this for a group to be no aspect of its own
    attached: float = 0.56  # such a group's terms still count for the aspect from this likeness
    kind_of: float = 0.25  # and a kind's from this
    tie: float = 0.15  # what a compound adds to likeness with its parts, as of "battery life"
    seeded: float = 0.1  # what is added to the likeness to a seeded aspect, so that none splits
    as_a_seed: float = 0.62  # from this likeness to one seed, that stands for the whole aspect
    major: float = 0.4  # a term with this share of the first's weight joins it in the name,
    major_weight: float = 12.0  # if it has this much,
    synonym: float = 0.78  # unless they are this alike
    keeps_name: float = 0.1  # an earlier name stays while its term has this share of the first's
    least_weight: float = 4.0  # of an aspect,
    per_clause: float = 0.0024  # or for each clause of the domain
    few_clauses: int = 2500  # beyond these,
    ample_weight: float = 28.0  # up to this
    least_share: float = 0.007  # of the weight of all groups
    vouched: float = 0.4  # the share of all that for one that the last fit had, or a person taught

    # What is proposed: general qualities, and other domains' knowledge
    borne_out: float = 0.35  # the likeness at which the text verifies a proposed word
    witnessed: float = 0.1  # the share of a quality's uses that its first two words must have
    refuted: float = 0.8  # the likeness at which it rejects a cannot-link
    enough: int = 10  # reviews must use both words to refute a link, without the encoder
    thin_clauses: int = 1500  # in a domain of so many, knowledge has half its strength
    link: float = 0.4  # the most that a verified link adds to likeness, or takes from it
    lent: float = 4.0  # the most weight that a term is lent for being, elsewhere,
    carried: int = 3  # among so many first words of an aspect
    shared_words: int = 10  # of each aspect, which become evidence for other domains

    # Which aspect a term leans to. Evidence is in log odds.
    like_none: float = 0.42  # the likeness at which a term is as likely to lean to none
    temperature: float = 0.08  # the likeness that is one unit of evidence
    member: float = 2.0  # the evidence of being among an aspect's terms, or against having a vector
    size: float = 0.5  # coefficient of the log of a group's weight
    lift: float = 0.8  # coefficient of the log lift of the terms beside it
    smoothing: float = 2.0  # clauses in which each term is taken to favour nothing

    # Whether it means that aspect, and is not merely related to it
    even: float = 0.57  # the likeness at which it does so in half of its clauses
    literal: float = 0.7  # the share of that likeness that is the encoder's, to the aspect's name
    figurative: float = 0.15  # the most that this takes from it, in an aspect
    wide_share: float = 0.06  # with this share of the clauses
    of_quality: float = 0.8  # the least chance for a quality's own words, once they are borne out
    as_member: float = 0.05  # what is added to likeness for being among the aspect's terms
    as_kind: float = 0.25  # and for being a kind, if the aspect
    listed: int = 5  # has this many kinds among its terms
    commonness: float = 0.08  # and per log of the aspect's share of clauses, over
    usual_share: float = 0.03  # this
    steepness: float = 14.0  # log odds per unit of likeness
    doubtful: float = 0.4  # below this chance it fades fast, so that no emphasis makes up for it

    # The log odds that one use speaks of the aspect, and is not in passing. All but the first are
    # rounded from a logistic regression on 706 model-labelled uses.
    plain: float = -0.1  # with none of the rest: lower gives fewer mentions, and truer
    often_judged: float = 1.9  # per share of the term's reviews that judge it, up to half
    proper_name: float = -2.0  # per share of its uses that are capitalised
    quality: float = 1.25  # it is an adjective or a phrase of a general quality
    loose: float = 0.7  # the share of that for a noun or verb; chosen, not fitted
    leading: float = 1.0  # its phrase opens the clause, or follows a pause
    subject: float = 1.1  # "the room is", or "is roomy"
    beside_verdict: float = 1.0  # "lovely room"
    with_verdict: float = 0.4  # anywhere in the clause
    modifier: float = -0.7  # "room key"
    whereabouts: float = -0.8  # "to our room"
    whole_clause: float = 0.34  # per log of the chance that naive Bayes gives the aspect

    # A common aspect can be implied, with no term that means it
    hint: float = 0.6  # a term hints at it if it leans this far to it
    hinting: float = 0.5  # a clause implies the aspect if this share of its terms, and two, hint
    implied: float = 0.85  # and naive Bayes gives it this chance

    # The likeliest aspect of a clause
    term: float = 1.1  # coefficient of a term's evidence
    stop_word: float = 0.25  # and of a stop word's: "she" and "us" hint at service
    prior_clauses: float = 4.0  # a term's own leaning counts as this many clauses,
    prior_share: float = 0.4  # plus this share of its own
    named: float = 0.4  # a clause's vote for an aspect that it names, beside its chances
    other: float = 0.5  # a clause's vote for no aspect, beside each term's of up to 1
    same_sentence: float = 0.6  # the chance of staying with the aspect of the clause beside
    same_review: float = 0.2  # the same, across the end of a sentence

    # Examples
    own_change: float = 3.0  # the variance of what they add to the evidence of one term
    shared_change: float = 9.0  # and of what they add to all the terms like it


PARAMS = Params()
