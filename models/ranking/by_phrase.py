"""The three steps of Yu et al. (2011) on raw reviews: find aspects, judge them, weigh them."""

import numpy as np

from topicloom.models.core.arrays import Floats, owners
from topicloom.models.ranking.opinions import Opinions, OverallScores, Remarks
from topicloom.models.ranking.phrases import find_mentions, group_synonyms, judged
from topicloom.models.ranking.verdicts import mention_verdicts
from topicloom.models.text.lexicon_scores import clause_scores
from topicloom.models.text.review_text import ReviewText

MOST_ASPECTS = 30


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
    remarks = Remarks(mentions.review[kept], aspects[kept], verdicts[kept], np.ones(kept.sum()))
    return names, Opinions.of(remarks, len(names), overall)
