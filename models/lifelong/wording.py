"""Which words stand for each topic.

The likeliest words of a small domain's topics are much the same from topic to topic, and some are
there by accident. So the leading ones are chosen to belong together, and to tell topics apart.
"""

import numpy as np

from topicloom.models.arrays import Floats, Ints
from topicloom.models.lifelong.factorise import Pins
from topicloom.models.lifelong.pairs import PairCounts, Pooled
from topicloom.models.lifelong.task import LISTED
from topicloom.models.topics.result import top_indices

LEADING = 10
HORIZON = 2000  # sentences in which a pair should turn up, to count as belonging together
CLOSE = 0.075  # the reward for a unit of log lift
REPEATED, CROWDED = 0.255, 0.02  # the cost of a word that leads another topic, and of each such
FAITHFUL, HEAVY = 0.02, 1.5  # the reward for a unit of log relevance, and of probability
PINNED = 20.0  # an affinity that outweighs all else
CANDIDATES = 100
ROUNDS = 8


def affinities(own: PairCounts, pooled: Pooled, lift: Floats, joint: Floats, pins: Pins) -> Floats:
    """From -1, for a pair that further text is not expected to show, to over 0 for a close one.

    A pair's rate draws on its lift, on its words' topics, and on its rate in earlier domains.
    """
    loyalty = (joint / joint.sum(axis=0)).astype(np.float32)
    topical = (loyalty.T * (joint.sum() / joint.sum(axis=1)).astype(np.float32)) @ loyalty
    shares = own.frequencies / own.frequencies.sum()
    by_chance = np.outer(shares, shares)
    elsewhere = pooled.together / ((pooled.together.sum() + 1e-9) * by_chance)
    lift = lift * (0.75 * topical + 0.25) ** 0.4 * (0.6 * elsewhere + 0.4) ** (0.25 * pooled.trust)
    met = -np.expm1(-HORIZON * own.mass.sum() / own.n_sentences * by_chance * lift)
    affinity: Floats = met * (1 + CLOSE * np.log1p(lift)) - 1
    np.fill_diagonal(affinity, 0)
    for (first, second), pinned in ((pins.tied.T, PINNED), (pins.parted.T, -PINNED)):
        affinity[first, second] = affinity[second, first] = pinned
    return affinity


def listed_words(joint: Floats, affinity: Floats) -> Ints:
    """From (topics, words) joint chances: the leading words by weight, the rest by relevance."""
    relevance = np.log(joint / np.sqrt(joint.sum(axis=0)))
    merit = FAITHFUL * relevance + HEAVY * joint / joint.sum(axis=1, keepdims=True)
    candidates = top_indices(relevance, CANDIDATES)
    n_leading = min(LEADING, candidates.shape[1])
    leading = np.tile(np.arange(n_leading), (len(joint), 1))  # places among the candidates
    uses = np.bincount(candidates[:, :n_leading].ravel(), minlength=joint.shape[1])
    closeness = [affinity[np.ix_(words, words)] / (LEADING - 1) for words in candidates]
    for step in range(1, ROUNDS + 1):
        repeated = REPEATED * min(1, step / (ROUNDS - 2))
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
