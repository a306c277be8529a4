"""The constants of the default model's aspects. `benchmarks/aspects.py` scores changes to them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    """Likeness is the cosine of two terms' vectors. Weight is in reviews that judge a term."""

    # What a fit reads
    most_clauses: int = 60_000  # from which aspects are learned; the rest are only labelled
    most_vectors: int = 1500  # terms that get one: the encoder's budget of words
    most_quoted: int = 80  # terms whose clauses are encoded too: its budget of clauses, with
    quotations: int = 3  # this many for each
    quotation_length: int = 40  # characters: long enough to show a sense, and cheap to encode
    most_compounds: int = 200  # such as "battery life"
    compound: float = 0.1  # two nouns are one term if this share of the rarer's uses has both
    qualified: float = 0.3  # an adjective and a noun, if this share of the noun's uses has both

    # What can be an aspect
    after_opinion: float = 0.5  # the weight of "great X", where "the X is" has 1
    per_use: float = 0.04  # the weight of any other use of a judged noun
    judged_share: float = 0.1  # a noun that is judged in fewer of its uses loses weight
    per_proposed_use: float = 0.16  # the weight of a use of a seed, or of a word like "sturdy"
    pointed_at: float = 0.4  # "this X" over "the X" from which X is the thing reviewed
    had: float = 0.12  # the same for "this X" and "my X" together, if X is
    like_the_thing: float = 0.45  # this like the thing
    owned: float = 0.8  # "my X" over "the X" from which X is the reviewer's own
    bought: float = 0.06  # the share of its uses in "bought an X" that marks a product
    capitalised: float = 0.55  # the share of capitals within sentences that marks a name
    general: float = 0.45  # the part of a word's vector that marks a general verdict
    picked: float = 0.025  # the share in "ordered the X" that marks a kind, as sushi is of food

    # Vectors
    context: float = 0.5  # coefficient of a term's context, beside the encoder's vector of it
    context_alone: float = 2.0  # the same, beside the bare term, when there is no encoder
    by_chance: float = 0.8  # standard deviations of co-occurrence that say nothing
    quoted: float = 0.55  # coefficient of the term's encoded clauses
    neighbours: int = 25  # nouns nearest to a term, which say what kind of thing it is
    neighbourhood: float = 0.5  # their coefficient

    # Grouping
    most_candidates: int = 150  # judged nouns that are grouped
    peers: float = 0.76  # two groups of a size are one aspect from this likeness
    per_halving: float = 0.07  # less this much for each halving of the smaller's size,
    joins: float = 0.6  # down to this for a noun to define an aspect,
    unrelated: float = 0.45  # and to this for a group to be no aspect of its own
    attached: float = 0.56  # such a group's terms still count for the aspect from this likeness
    kind_of: float = 0.25  # and a kind's from this
    seeded: float = 0.1  # what is added to the likeness to a seeded aspect, so that none splits
    as_a_seed: float = 0.62  # from this likeness to one seed, that stands for the whole aspect
    second_name: float = 0.4  # a term with this share of the first's weight joins it in the name,
    second_weight: float = 12.0  # if it has this much,
    synonym: float = 0.78  # unless they are this alike
    keeps_name: float = 0.1  # an earlier name stays while its term has this share of the first's
    least_weight: float = 4.0  # of an aspect,
    per_clause: float = 0.0024  # or for each clause of the domain
    few_clauses: int = 2500  # beyond these,
    ample_weight: float = 28.0  # up to this
    least_judged: float = 0.1  # its weight for each review that uses its nouns
    least_share: float = 0.009  # of the weight of all groups

    # Knowledge
    borne_out: float = 0.35  # the likeness at which the text verifies a proposed word or link
    refuted: float = 0.8  # the likeness at which it rejects a cannot-link
    witnessed: float = 0.15  # the share of a quality's uses that its first two words must have
    link: float = 0.15  # what a verified link adds to likeness, or takes from it
    known: float = 0.4  # a known aspect needs this share of the weight that a new one does
    well_known: int = 2  # domains; its uses then count as weight, as those of a quality do
    carried_words: int = 5  # the best supported words, which a known aspect starts from
    shared_words: int = 10  # of each aspect, which become evidence for other domains

    # Which aspect a term leans to. Evidence is in log odds.
    like_none: float = 0.42  # the likeness at which a term is as likely to lean to none
    temperature: float = 0.08  # the likeness that is one unit of evidence
    member: float = 2.0  # the evidence of being among an aspect's terms
    no_vector: float = 2.0  # the evidence against each aspect, for a term without a vector
    size: float = 0.5  # coefficient of the log of a group's weight
    lift: float = 0.8  # coefficient of the log lift of the terms beside it
    smoothing: float = 2.0  # clauses in which each term is taken to favour nothing

    # Whether it means that aspect, and is not merely related to it
    even: float = 0.57  # the likeness at which it does so in half of its clauses
    literal: float = 0.7  # the share of that likeness that is the encoder's, to the aspect's name
    figurative: float = 0.17  # the most that this takes from it, in an aspect
    wide_share: float = 0.06  # with this share of the clauses
    of_quality: float = 0.8  # the least chance for a quality's own words, once they are borne out
    alone: float = 0.0  # what is added to likeness when there is no encoder
    as_member: float = 0.05  # and for being among the aspect's terms
    as_kind: float = 0.25  # and for being a kind, if the aspect
    listed: int = 5  # has this many kinds among its terms
    commonness: float = 0.08  # and per log of the aspect's share of clauses, over
    usual_share: float = 0.03  # this
    steepness: float = 14.0  # log odds per unit of likeness
    usual_terms: float = 5.0  # a clause with this many terms is a mention at even odds,
    dilution: float = 1.3  # and a longer one needs odds that grow with this power of its length
    plausible: float = 0.15  # the odds shrink if the whole clause gives it less chance than this,
    implausible: float = 0.1  # down to this share of them,
    beside: float = 0.5  # or to this beside a mention of the likeliest aspect
    hint: float = 0.6  # a term hints at such an aspect if it leans this far to it
    hinting: float = 0.5  # a clause implies the aspect if this share of its terms, and two, hint
    implied: float = 0.85  # and the whole clause gives it this chance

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
