"""The three steps of Yu et al. (2011) on raw reviews: find aspects, judge them, weigh them."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Mask, owners
from topicloom.models.core.logistic import fit_logistic
from topicloom.models.ranking.opinions import AspectRemarks, Opinions, OverallScores
from topicloom.models.ranking.phrases import NounRuns, find_mentions, group_synonyms, judged
from topicloom.models.text.en.lexicon import review_lexicon
from topicloom.models.text.lexicon_scores import box_signs, clause_scores
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import negated

MOST_ASPECTS = 30
_WINDOW = 5  # tokens
_CLEAR = 0.25
_LEXICON = 3.0  # log odds of being a pro, for the strongest word of praise


def phrase_opinions(text: ReviewText, ratings: Floats) -> tuple[list[str], Opinions]:
    """The noun phrases that are most judged, and each review's opinions of them."""
    mentions = find_mentions(text)
    verdicts = mention_verdicts(mentions)
    weights = judged(mentions, verdicts) * mentions.reviews(verdicts != 0) ** 2 / mentions.reviews()
    names, groups = group_synonyms(mentions, weights, MOST_ASPECTS)
    aspects = groups[mentions.phrase]
    kept = aspects >= 0
    scores = np.bincount(owners(text.words.document_starts), clause_scores(text, {}), len(ratings))
    overall = OverallScores.of(ratings, np.tanh(scores / 2))
    remarks = AspectRemarks(
        mentions.review[kept], aspects[kept], verdicts[kept], np.ones(kept.sum())
    )
    return names, Opinions.of(remarks, len(names), overall)


def mention_verdicts(mentions: NounRuns) -> Floats:
    """1, -1 or 0: its box if it is a pro or con, or else the nearest opinion in its clause."""
    text = mentions.text
    leaning, starts = _token_leanings(text, mentions.named), text.words.sentence_starts
    verdicts: Floats = box_signs(text)[mentions.clause].astype(float)
    for distance in range(1, _WINDOW + 1):
        for at in (mentions.first - distance, mentions.last + distance):
            inside = (starts[mentions.clause] <= at) & (at < starts[mentions.clause + 1])
            undecided = inside & (verdicts == 0)
            verdicts[undecided] = leaning[at[undecided]]
    return verdicts


def _token_leanings(text: ReviewText, named: Mask) -> Floats:
    """The lexicon's score for each word, negated or not, corrected by pros and cons."""
    words, lexicon = text.words, review_lexicon()
    assumed = np.array([lexicon.get(word, 0.0) for word in words.vocabulary])
    scores = np.concatenate([assumed, -assumed])
    terms = words.tokens + len(assumed) * negated(text)
    usable = text.content & ~named
    signs, clause = box_signs(text), owners(words.sentence_starts)
    if (signs > 0).any() and (signs < 0).any():
        entries = np.ones(usable.sum()), (clause[usable], terms[usable])
        holds = csr_array(entries, shape=(len(signs), len(scores))).sign()[signs != 0]
        learned = fit_logistic(holds, (signs[signs != 0] > 0) * 1.0) / _LEXICON
        # Halved where the lexicon has no view, since one list may happen to hold any word.
        scores += learned * np.where(scores == 0, 0.5, 1)
    return np.asarray((np.sign(scores) * (np.abs(scores) >= _CLEAR))[terms] * usable)
