"""How a clause leans by the lexicon and by rules of English alone."""

from collections.abc import Collection, Mapping

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask, owners
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.en import grammar
from topicloom.models.text.en.lexicon import review_lexicon
from topicloom.models.text.review_text import ReviewPart, ReviewText
from topicloom.models.text.terms import NEGATED, distance_from, find_phrase, is_one_of, negators

_NEGATION_REACH = 5
_COMPLAINTS_ARE_UNDERSTATED = 1.3
_SEED, _BOX = 2.5, 1.5


def negated(text: ReviewText) -> Mask:
    """Per token, whether a negator governs it."""
    distance = distance_from(text.words, negators(text))
    return (distance > 0) & (distance <= _NEGATION_REACH)


def clause_scores(text: ReviewText, seeds: Mapping[str, int]) -> Floats:
    """Per clause, mostly within -1 to 1. A person's seeds, and pros and cons, weigh more."""
    words = text.words
    clause, scores, denied = owners(words.sentence_starts), _token_scores(text), negated(text)
    seeded = np.zeros(len(scores))
    for term, sign in sorted(seeds.items(), key=lambda seed: len(seed[0])):
        bare = term.removeprefix(NEGATED)
        starts = find_phrase(text.lemmas, bare)
        starts = starts if bare == term else starts[denied[starts]]
        scores[starts[:, None] + np.arange(bare.count("_") + 1)] = 0
        seeded[starts] = np.where(denied[starts] & (bare == term), -sign, sign)
    scores[scores < 0] *= _COMPLAINTS_ARE_UNDERSTATED
    lexical = np.tanh(np.bincount(clause, scores, words.n_sentences))
    lexical[says_none(text)] = 0
    stated = np.sign(np.bincount(clause, seeded, words.n_sentences))
    return np.asarray(lexical + stated * _SEED + box_signs(text) * _BOX)


def clause_weights(text: ReviewText) -> Floats:
    """How much each clause says of its whole review: a title much, what precedes "but" little."""
    turns = is_one_of(text.words, grammar.TURNS)[text.words.sentence_starts[:-1]]
    weights = np.where(turns, 1.2, 1.0) * np.where(
        text.clauses["section"] == ReviewPart.TITLE, 2, 1
    )
    turns[text.sentence_starts()[:-1]] = False
    weights[:-1][turns[1:]] /= 2
    return weights


def says_none(text: ReviewText) -> Mask:
    """Per clause, whether it only leaves a box blank, as in "Cons: none so far"."""
    blank = is_one_of(text.words, grammar.BLANKS)[text.words.sentence_starts[:-1]]
    return blank & np.isin(text.clauses["section"], (ReviewPart.PROS, ReviewPart.CONS))


def box_signs(text: ReviewText) -> Ints:
    """Per clause: 1 in pros, -1 in cons, 0 elsewhere."""
    sections = text.clauses["section"]
    return np.asarray(
        ((sections == ReviewPart.PROS).astype(int) - (sections == ReviewPart.CONS))
        * ~says_none(text)
    )


def _token_scores(text: ReviewText) -> Floats:
    """Per token, about -1 to 1: "good" is 0.5, and in "not good" it is negative."""
    words = text.words
    scores = _look_up(words, review_lexicon())
    denied = negated(text)
    scores[_follows(words, grammar.INTENSIFIERS, 1) & ~denied] *= 1.3
    scores[
        (scores > 0) & (_follows(words, grammar.UNREAL, 8) | _follows(words, {"too"}, 1))
    ] *= -0.2
    scores[denied] *= np.where(scores[denied] > 0, -0.9, -0.6)
    # "Could not be happier" and "cannot beat it" are praise.
    scores[
        denied & is_one_of(words, grammar.UNSURPASSED) & _follows(words, {"can", "could"}, 5)
    ] = 0.75
    # A negation of nothing in the lexicon, as in "will not charge", is most often a complaint.
    idle = negators(text)
    reversed_ = np.flatnonzero(denied & (scores != 0))
    idle[reversed_ - distance_from(words, idle)[reversed_]] = False
    scores[idle] -= 0.35
    return scores


def _look_up(words: Corpus, lexicon: Mapping[str, float]) -> Floats:
    """A phrase's score goes to its first word."""
    index = {word: i for i, word in enumerate(words.vocabulary)}
    scores = np.array([lexicon.get(word, 0.0) for word in index])[words.tokens]
    halves = (phrase.split("_") for phrase in lexicon if "_" in phrase)
    phrases = {
        index[a] * len(index) + index[b]: lexicon[f"{a}_{b}"]
        for a, b in halves
        if a in index and b in index
    }
    pairs = words.tokens[:-1].astype(np.int64) * len(index) + words.tokens[1:]
    clause = owners(words.sentence_starts)
    starts = np.flatnonzero(np.isin(pairs, list(phrases)) & (clause[:-1] == clause[1:]))
    scores[starts + 1] = 0
    scores[starts] = [phrases[pair] for pair in pairs[starts].tolist()]
    return scores


def _follows(words: Corpus, triggers: Collection[str], reach: int) -> Mask:
    """Per token, whether a trigger stands at most `reach` words before it in its clause."""
    distance = distance_from(words, is_one_of(words, triggers))
    return (distance > 0) & (distance <= reach)
