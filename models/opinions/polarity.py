"""Polarity from the wording, from other domains, and from the domain's other reviews."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import diags_array

from topicloom.models.core.arrays import Floats, Ints, look_up, owners, runs_of
from topicloom.models.core.ratings import rating_signs
from topicloom.models.opinions.degree_pairs import both_ends, pair_weights, tally_pairs
from topicloom.models.opinions.evidence import FIRST_PAIR, LearnedPolarity
from topicloom.models.opinions.features import Features
from topicloom.models.opinions.folds import balanced, combined, fit_folds, shifts
from topicloom.models.opinions.polarity_reader import Polarity, PolarityReader, Weights
from topicloom.models.opinions.types import Parameters, sides
from topicloom.models.text.degrees import find_degrees
from topicloom.models.text.review_text import ReviewText

__all__ = ["UNTAUGHT", "Polarity", "fit_polarity", "learn_polarity", "read_polarity"]


@dataclass(frozen=True)
class Params:
    tolerated_bias: float = 0.3  # of the gap between the sides: a bias this large is undone in full
    guess: float = 0.5  # the weight of an unrated review's first reading, where a rating has 1
    stored_features: int = 40_000  # of the knowledge, and again of the domain, for later reviews
    example_score: float = 1.0  # the score that an example of praise is brought to
    example_word: float = 4.0  # how much freer its judging words are to move than other features
    common_share: float = 0.01  # a feature in this share of reviews moves half as freely


PARAMS = Params()
# With these parameters, a text is read by its wording alone.
UNTAUGHT: Parameters = dict.fromkeys(
    ("features", "feature_weights", "sentiment_seeds", "seed_signs"), np.zeros(0)
)


def learn_polarity(text: ReviewText, ratings: Floats) -> LearnedPolarity:
    """A domain's evidence: from its ratings, pros and cons, and from no earlier knowledge."""
    features, signs = Features.of(text), rating_signs(ratings).astype(float)
    reviews = features.matrix(owners(text.words.document_starts), len(ratings))
    folds = fit_folds(text, features, reviews, signs)
    pairs, (tally,) = tally_pairs(text, find_degrees(text), signs, 1)
    sums = np.hstack([[folds.coefficient.sum(axis=0), folds.mass.sum(axis=0)], tally])
    places = np.concatenate([features.hashes[folds.columns], pairs])
    return LearnedPolarity.of(places, sums[0], sums[1], round(folds.n_examples.sum()))


def fit_polarity(
    text: ReviewText,
    ratings: Floats | None,
    learned: LearnedPolarity,
    seeds: Mapping[str, int],
    examples: tuple[ReviewText, Floats] | None = None,
) -> tuple[Polarity, Parameters]:
    """The text's polarity, and what `read_polarity` needs. No rating decides its own review.

    `examples` are a person's: texts, and for each 1, 0, -1, or NaN if its polarity is not given.
    """
    reader = PolarityReader(text, seeds)
    hashes = reader.features.hashes
    known, known_pairs = (
        np.array(learned.at(hashes), np.float32),
        np.array(learned.at(both_ends(reader.pairs))),
    )
    prior, prior_pairs = combined(known[0], known[1], learned.n_examples), pair_weights(known_pairs)
    lexical = reader.lexicon_leans(reader.grades(prior_pairs[None]))
    bias = _bias(reader, lexical, prior)
    prior[known[1] > 0] -= bias

    first = np.tanh(5 * (lexical + reader.reviews @ prior))
    signs = PARAMS.guess * first * np.abs(first)
    if ratings is not None:
        signs = np.where(np.isnan(ratings), signs, rating_signs(ratings))
    folds = fit_folds(text, reader.features, reader.reviews, signs)
    own, n_folds = folds.columns, len(folds.n_examples)
    weights = np.tile(prior, (n_folds + 1, 1))  # a row without each fold, and a last with all
    weights[:, own] += shifts(folds, known[:, own], learned.n_examples, reader.reviews, signs)
    _, tallies = tally_pairs(text, reader.wording.degrees, signs, n_folds)
    others = (np.arange(n_folds) != fold for fold in range(n_folds + 1))
    pairs = np.array([pair_weights(known_pairs + tallies[kept].sum(axis=0)) for kept in others])

    mass = known[1].copy()
    mass[own] += folds.mass.sum(axis=0)
    telling = _telling(weights[-1], mass)
    stored = _with_knowledge(
        np.append(hashes[telling], reader.pairs),
        np.append(weights[-1, telling], pairs[-1]),
        learned,
        bias,
    )
    parameters = {
        "features": stored[0],
        "feature_weights": _coarse(stored[1]),
        "sentiment_seeds": np.array(list(seeds), str),
        "seed_signs": np.array(list(seeds.values()), int),
    }
    if examples is not None and not np.isnan(examples[1]).all():
        parameters |= _corrected(reader, parameters, *examples)
    return reader.polarity(
        Weights(weights[:-1], pairs[:-1]), _corrections(reader, parameters)
    ), parameters


def read_polarity(parameters: Parameters, text: ReviewText) -> Polarity:
    """For reviews that the fit did not see."""
    reader, weights = _prepared(parameters, text)
    return reader.polarity(weights, _corrections(reader, parameters))


def _prepared(parameters: Parameters, text: ReviewText) -> tuple[PolarityReader, Weights]:
    seeds = zip(parameters["sentiment_seeds"], parameters["seed_signs"], strict=True)
    reader = PolarityReader(text, dict(seeds))
    return reader, reader.looked_up(parameters["features"], parameters["feature_weights"])


def _corrected(
    domain: PolarityReader, parameters: Parameters, text: ReviewText, wanted: Floats
) -> dict[str, np.ndarray]:
    """The least change to the features that reads every example as its person did."""
    from scipy.sparse.linalg import lsqr  # slow to import, and few domains have examples

    given = np.flatnonzero(~np.isnan(wanted))
    reader, weights = _prepared(parameters, text.select(given))
    read, features, wanted = reader.polarity(weights), reader.features, wanted[given]
    wrong = (sides(read.reviews) != wanted)[reader.review_of]
    scores = np.arctanh(read.clauses.clip(-0.999999, 0.999999))
    errors = (PARAMS.example_score * wanted[reader.review_of] - scores) * wrong

    holders = np.bincount(domain.reviews.indices, minlength=domain.reviews.shape[1])
    common = PARAMS.common_share * domain.reviews.shape[0] + 20
    freedom = 1 / (1 + look_up(domain.features.hashes, holders, features.hashes) / common)
    judging = reader.text.content & ~reader.wording.targets()
    freedom[np.unique(features.columns[: len(judging)][judging])] *= PARAMS.example_word
    rows = features.matrix(np.arange(len(errors)), len(errors), presence=False) @ diags_array(
        freedom
    )
    return {"corrected": features.hashes, "corrections": freedom * lsqr(rows, errors, damp=0.02)[0]}


def _corrections(reader: PolarityReader, parameters: Parameters) -> Floats | None:
    if "corrected" not in parameters:
        return None
    return look_up(parameters["corrected"], parameters["corrections"], reader.features.hashes)


def _bias(reader: PolarityReader, lexical: Floats, prior: Floats) -> float:
    """By how much the learned weights favour praise here, going by the lexicon's verdicts.

    Text of another style misleads: after terse pros and wordy cons, all prose reads as complaint.
    A bias that is small beside the gap between the two sides is more likely the lexicon's fault.
    """
    verdicts = np.tanh(10 * lexical)
    weights, scores = balanced(verdicts * np.abs(verdicts)), reader.reviews @ prior
    bias, gap = weights @ scores, (weights * np.sign(verdicts)) @ scores
    trust = min(abs(bias) / max(PARAMS.tolerated_bias * gap, 1e-9), 1) ** 2
    return float(trust * bias / (weights @ (reader.reviews @ (prior != 0)) + 50))


def _with_knowledge(
    features: Ints, weights: Floats, learned: LearnedPolarity, bias: float
) -> tuple[Ints, Floats]:
    """The domain's features, and the most telling of the knowledge that it has yet to use."""
    coefficient, mass = learned.columns()
    held = learned.rows["feature"]
    general = (combined(coefficient, mass, learned.n_examples) - bias) * (held < FIRST_PAIR)
    there, pairs = _telling(general, mass), held[held >= FIRST_PAIR] & ~1
    pairs = pairs[runs_of(pairs)[:-1]]
    of_pairs = pair_weights(np.array(learned.at(both_ends(pairs))))
    features = np.concatenate([features, held[there], pairs[of_pairs != 0]])
    weights = np.concatenate([weights, general[there], of_pairs[of_pairs != 0]])
    kept, first_seen = np.unique(features, return_index=True)
    return kept.astype(np.int32), weights[first_seen]


def _telling(weights: Floats, mass: Floats) -> Ints:
    worth, most = np.abs(weights) * np.sqrt(mass), PARAMS.stored_features
    least = np.partition(worth, -most)[-most] if len(worth) > most else 0
    return np.flatnonzero((worth >= least) & (worth > 0))


def _coarse(weights: Floats) -> Floats:
    """To within 2%, which leaves a third of each weight's bits at zero, to be compressed away."""
    fractions, exponents = np.frexp(weights)
    return np.asarray(np.ldexp(np.rint(fractions * 64) / 64, exponents), np.float16)
