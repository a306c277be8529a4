"""Which words stand for each topic.

The likeliest words of a small domain's topics are much the same from topic to topic, and some are
there by accident. So the leading ones are chosen to belong together, and to tell topics apart.
"""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.lifelong.factorise import Pins
from topicloom.models.lifelong.pairs import PairCounts, Pooled
from topicloom.models.lifelong.task import LISTED
from topicloom.models.topics.result import top_indices

LEADING, CANDIDATES = 10, 100
# To belong together, a pair should turn up in this many sentences, or this many times the domain's.
HORIZON, HORIZON_TIMES = 2000, 2
CLOSE = 0.075  # the reward for a unit of log lift
PINNED = 20.0  # an affinity that outweighs all else
FAITHFUL, HEAVY = 0.02, 1.5  # the reward for a unit of log relevance, and of probability
STRAY = 0.3  # the cost of a unit of log probability below a quarter of the tenth likeliest word's
CROWDED = 0.02  # the cost of a word, for each other topic that it leads
# A further cost if it leads any. It rises round by round to the lowest, and on to the highest while
# too few of the leading words are distinct: 71%, and up to 90% as the vocabulary grows.
STEP, LOWEST, HIGHEST = 0.025, 0.075, 0.325


def affinities(own: PairCounts, pooled: Pooled, lift: Floats, pins: Pins) -> Floats:
    """From -1, for a pair that further text is not expected to show, to over 0 for a close one.

    A pair's rate draws on its lift, on its rate in earlier domains, and on its words' keeping the
    same company. The exponents were fitted on unseen sentences of 37 small domains.
    """
    shares = own.frequencies / own.frequencies.sum()
    by_chance = np.outer(shares, shares)
    elsewhere = pooled.together / ((pooled.together.sum() + 1e-9) * by_chance)
    company = _same_company(own, pooled)
    lift = np.sqrt(lift) * (0.6 * elsewhere + 0.4) ** (0.25 * pooled.trust)
    lift *= np.exp(2.8 * (company - company.mean()))
    chance_meetings = max(HORIZON / own.n_sentences, HORIZON_TIMES) * own.mass.sum() * by_chance
    met = -np.expm1(-lift * chance_meetings**0.85)
    affinity: Floats = met * (1 + CLOSE * np.log1p(lift)) - 1
    np.fill_diagonal(affinity, 0)
    for (first, second), pinned in ((pins.tied.T, PINNED), (pins.parted.T, -PINNED)):
        affinity[first, second] = affinity[second, first] = pinned
    return affinity


def _same_company(own: PairCounts, pooled: Pooled) -> Floats:
    """Cosines of the words' positive PMI with all others, here and in earlier domains."""
    lift = (own.together + pooled.together + 0.5) / (own.by_chance + pooled.by_chance + 0.5)
    company = np.log(np.maximum(lift, 1))
    np.fill_diagonal(company, company.max(axis=1) + 1e-3)
    company /= np.linalg.norm(company, axis=1, keepdims=True)
    return np.asarray(company @ company.T)


def listed_words(joint: Floats, affinity: Floats) -> Ints:
    """From (topics, words) joint chances: the leading words by weight, the rest by relevance."""
    relevance = np.log(joint / np.sqrt(joint.sum(axis=0)))
    merit = FAITHFUL * relevance + HEAVY * joint / joint.sum(axis=1, keepdims=True)
    candidates = top_indices(relevance, CANDIDATES)
    n_leading = min(LEADING, candidates.shape[1])
    tenth = np.partition(joint, -n_leading, axis=1)[:, -n_leading, None]
    merit += STRAY * np.log(np.minimum(4 * joint / tenth, 1))
    leading = np.tile(np.arange(n_leading), (len(joint), 1))  # places among the candidates
    uses = np.bincount(candidates[:, :n_leading].ravel(), minlength=joint.shape[1])
    closeness = [affinity[np.ix_(words, words)] / (LEADING - 1) for words in candidates]
    distinct = min(0.71 * leading.size + 0.035 * joint.shape[1], 0.9 * leading.size)
    for repeated in np.arange(1, round(HIGHEST / STEP) + 1) * STEP:
        if repeated > LOWEST + STEP / 2 and np.count_nonzero(uses) >= distinct:
            break
        for topic, (words, chosen) in enumerate(zip(candidates, leading, strict=True)):
            uses[words[chosen]] -= 1
            cost = repeated * (uses[words] > 0) + CROWDED * uses[words]
            _improve(chosen, closeness[topic], merit[topic, words] - cost)
            uses[words[chosen]] += 1
    rows = []
    for weights, words, chosen in zip(joint, candidates, leading, strict=True):
        first = words[chosen][np.argsort(-weights[words[chosen]], kind="stable")]
        rows.append(np.concatenate([first, np.delete(words, chosen)])[:LISTED])
    return np.array(rows)


def _improve(chosen: Ints, closeness: Floats, merit: Floats) -> None:
    """Make the best exchange of a chosen word for another, while one gains."""
    for _ in chosen:
        worth = merit + closeness[chosen].sum(axis=0)
        gains = worth - closeness[chosen] - worth[chosen, None]
        gains[:, chosen] = 0
        slot, word = np.unravel_index(gains.argmax(), gains.shape)
        if gains[slot, word] <= 1e-6:
            return
        chosen[slot] = word
